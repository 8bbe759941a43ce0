"""The SQLite store of the papers that searches and updates have read."""
