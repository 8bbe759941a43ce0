"""Assigning roles to columns, and parsing their values."""
