import re
from pathlib import Path

import pytest

import feedgate

ROOT = Path(__file__).parent.parent / "examples/university"
FAILING = re.findall(r"^\| `(\S+)` \|.*\| (`.+`) \| (\w+) \|$", (ROOT / "README.md").read_text(), re.MULTILINE)


def test_the_valid_files_pass_as_their_own_feeds():
    summaries = [result.summary() for result in feedgate.check_all(ROOT / "valid", ROOT / "contracts")]
    assert len(summaries) == 9
    for summary in summaries:
        assert (f"{summary['feed']}.csv", summary["verdict"], summary["findings"]) == (summary["file"], "passed", [])


def test_the_readme_lists_every_failing_file():
    assert sorted(name for name, _, _ in FAILING) == sorted(path.name for path in (ROOT / "failing").iterdir())


@pytest.mark.parametrize(("name", "rules", "verdict"), FAILING)
def test_each_failing_file_has_its_one_fault(name, rules, verdict):
    parents = [ROOT / f"valid/{feed}.csv" for feed in ("students", "sections", "courses")]
    result, *_ = feedgate.check_all([ROOT / "failing" / name, *parents], ROOT / "contracts")
    assert ", ".join(f"`{finding['rule']}`" for finding in result.summary()["findings"]) == rules
    assert result.verdict == verdict
