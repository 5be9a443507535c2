"""Sources to chunks of text rows, each with the line that it starts on."""
