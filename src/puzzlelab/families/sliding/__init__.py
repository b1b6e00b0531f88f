"""Sliding tiles, such as the 15-puzzle. It uses public names only, as a user's family would."""
