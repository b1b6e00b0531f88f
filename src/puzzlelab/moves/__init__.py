"""Puzzles of states and moves: the class that states one, the searches that it gains, and its family."""
