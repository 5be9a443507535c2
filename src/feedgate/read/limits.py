"""Sizes past which a file is refused."""

RECORD_BYTES = 16 << 20
COLUMNS = 20_000
EXPANSION = 500  # gzip can't pass about 1,030, and tables seldom pass 50
EXPANSION_FREE_BYTES = 64 << 20
