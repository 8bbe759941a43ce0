"""Published methods, reimplemented from their papers."""
