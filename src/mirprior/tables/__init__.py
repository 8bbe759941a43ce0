"""Parsing a user's file into a table with column roles, and a parse report of everything that was skipped."""
