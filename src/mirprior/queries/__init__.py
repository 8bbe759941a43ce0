"""One module or package for each query, and their registry."""
