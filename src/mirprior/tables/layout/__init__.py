"""Locating the table or list in a sheet."""
