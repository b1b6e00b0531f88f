"""A grid for the terminal and as SVG, with the marks of its rules."""
