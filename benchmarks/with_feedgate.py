"""The Python call, which always keeps its rows: with_feedgate.py FILE CONTRACT [OUT]"""

import sys

import feedgate

results = feedgate.check_all(sys.argv[1], sys.argv[2], out=sys.argv[3] if sys.argv[3:] else None)
print(sum(result.summary()["rows"]["accepted"] for result in results))
