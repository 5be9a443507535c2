"""Sizes past which a file is refused."""

RECORD_BYTES = 16 << 20
COLUMNS = 20_000
EXPANSION = 500  # gzip can't pass about 1,030, and tables seldom pass 50
EXPANSION_FREE_BYTES = 64 << 20
NESTING = 64  # of JSON's lists and objects, and of XML's elements
MEMBERS = 10_000  # files in one zip archive
