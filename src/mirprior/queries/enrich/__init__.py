"""`enrich`: the diseases whose miRNAs are over-represented in a list."""
