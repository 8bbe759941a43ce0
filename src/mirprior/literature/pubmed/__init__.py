"""The PubMed client, and the parsers of its record formats."""
