"""The files of one call: which they are, which feed each is, and the order that their references need."""
