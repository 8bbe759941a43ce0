"""The immutable data set, and how it is built, pooled, stored and indexed."""
