"""XML records as a table."""
