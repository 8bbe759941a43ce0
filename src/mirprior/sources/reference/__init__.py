"""Reference databases of miRNAs, targets and disease genes."""
