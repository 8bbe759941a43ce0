"""`shortlist`: the miRNAs to test, with their biology and reagents."""
