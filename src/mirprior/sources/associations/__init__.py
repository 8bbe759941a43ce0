"""Sources of miRNA-disease associations."""
