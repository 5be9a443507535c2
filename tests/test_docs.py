import json
import re
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

import feedgate
from feedgate.cli import parser
from feedgate.contract.schema import json_schema

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
CONTRACTS = [text for page in PAGES.values() for text in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)]


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs/contract.schema.json").read_text()) == json.loads(json.dumps(json_schema()))


@pytest.mark.parametrize("text", CONTRACTS)
def test_documented_contracts_load_and_suit_the_schema(text, check):
    assert check("a\nb\n", text).verdict == "rejected"
    jsonschema.validate(YAML().load(text), json_schema())


def test_the_schema_catches_a_misspelt_key():
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"columns": {"a": {"requird": True}}}, json_schema())


def test_every_contract_key_is_documented():
    keys = {key for section in json_schema()["$defs"].values() for key in section["properties"]}
    assert not {key for key in keys if not re.search(rf"[`{{ ]{key}[`:]", PAGES["contract.md"])}


def test_every_command_and_option_is_documented():
    [commands] = parser()._subparsers._group_actions
    for name, command in commands.choices.items():
        words = [f"feedgate {name}", *(flag for flag in command._option_string_actions if flag not in ("-h", "--help"))]
        page = PAGES["standards.md" if name == "convert" else "check.md"]
        assert not [word for word in words if word not in page]


def test_the_readme_shows_what_the_example_gives():
    rows = feedgate.check(ROOT / "examples/orders.csv", ROOT / "examples/orders.yaml").summary()["rows"]
    assert f"{rows['read']} rows read: {rows['accepted']} accepted, {rows['quarantined']} quar" in PAGES["README.md"]
