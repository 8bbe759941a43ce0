"""Public data sources. Each module declares one source's files, credit, terms, end date and reader."""
