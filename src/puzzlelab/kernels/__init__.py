"""What compiled searches share: Numba made safe to cache and to stop, the state table, and the drivers."""
