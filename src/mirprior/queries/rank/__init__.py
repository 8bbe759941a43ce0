"""`rank`: the candidate miRNAs of a disease."""
