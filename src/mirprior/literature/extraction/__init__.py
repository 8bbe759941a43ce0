"""Extraction of miRNA-disease findings and mentions from a record."""
