"""The verbs: one function each, which is the Python API and which the command line calls."""
