"""A contract to steps."""
