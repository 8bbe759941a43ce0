"""The evidence on a disease or a pair, shared by all queries."""
