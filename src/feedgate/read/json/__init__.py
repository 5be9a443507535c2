"""JSON and JSON Lines, read in blocks of whole records."""
