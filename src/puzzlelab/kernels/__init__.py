"""Numba, made safe to cache and to stop. Importing anything from this package loads Numba."""
