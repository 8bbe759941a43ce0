"""Resolving a user's labels, lists and tables to molecules."""
