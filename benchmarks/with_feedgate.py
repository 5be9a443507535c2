"""The Python call, which always keeps its rows: with_feedgate.py FILE CONTRACT [OUT]"""

import sys

import feedgate

result = feedgate.check(sys.argv[1], sys.argv[2], out=sys.argv[3] if sys.argv[3:] else None)
print(result.summary()["rows"]["accepted"])
