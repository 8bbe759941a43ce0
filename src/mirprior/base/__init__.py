"""Shared infrastructure: notes, errors, directories, limits, atomic writes, the cache and the HTTP policy."""
