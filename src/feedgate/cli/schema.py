"""Print the contract's JSON Schema, for editors."""

import argparse
import json

from feedgate.cli.console import ALL_WELL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Save it, and start a contract with: # yaml-language-server: $schema=contract.schema.json"


def command(_: argparse.Namespace) -> int:
    from feedgate.contract.schema import json_schema

    print(json.dumps(json_schema(), indent=2), flush=True)
    return ALL_WELL
