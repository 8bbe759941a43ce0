"""Decoding a user's text file or workbook into sheets of text cells."""
