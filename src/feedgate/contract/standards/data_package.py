"""A Frictionless Data Package, or one Data Resource, to a draft for each table."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import unquote

from feedgate.contract.coherence import encoding_named, stated_separator
from feedgate.contract.document import read_file
from feedgate.contract.model import File
from feedgate.contract.origin import Invalid
from feedgate.contract.standards import table_schema
from feedgate.contract.standards.draft import Draft, spoken
from feedgate.contract.standards.part import Part
from feedgate.errors import ContractError, FeedgateError
from feedgate.words import folded, quoted

_URL = re.compile(r"[A-Za-z][\w+.-]+://")
_FORMATS = {"tsv": "csv", "jsonl": "json", "ndjson": "json"} | {
    name: name for name in ("csv", "xlsx", "xls", "ods", "json", "xml", "parquet")
}
# The dialect's keys whose listed values need no setting.
_USUAL = {
    "quoteChar": ('"',),
    "doubleQuote": ("true",),
    "lineTerminator": ("\r\n", "\n", "\r"),
    "skipInitialSpace": ("true", "false"),
    "itemType": ("object",),
    "keyed": ("true",),
}
_METADATA = ("$schema", "csvddfVersion", "caseSensitiveHeader", "headerCase", "headerJoin", "name", "title")


def read(root: Part) -> list[Draft]:
    package = "resources" in root
    resources = root["resources"].items() if package else [root]
    tables = [resource for resource in resources if resource["schema"]]
    if not tables:
        (root["resources"] if package else root).fail("No resource has a `schema`, so there is nothing to check by.")
    names = [_name(table) for table in tables]
    paths = [_paths(table) for table in tables]
    # Rows that stand in the package itself come in no file, so nothing can be checked against them.
    sent = [name for name, table in zip(names, tables, strict=True) if "data" not in table]
    drafts = []
    for table, name, own in zip(tables, names, paths, strict=True):
        if package and not name:
            table.fail("A resource needs a `name`.")
        draft = Draft(root.origin, name)
        draft.mark(table, "name")
        table_schema.describe(draft.keys, table)
        others = [path for other in paths if other is not own for path in other]
        draft.keys["file_names"] = [_telling_end(path, others) for path in own]
        table_schema.fill(draft, _inline(draft, table["schema"]), [*sent, name] if package else None)
        _file(draft, table)
        draft.leave(table, "the resource")
        drafts.append(draft)
    for part in root.unread():
        for draft in drafts:
            draft.note("the package", part.key)
    for resource in resources:
        if not resource["schema"]:
            drafts[0].note("", f"the resource {quoted(_name(resource))}, which has no schema")
    return drafts


def _paths(resource: Part) -> list[PurePosixPath]:
    texts = (resource["path"] or resource["url"]).texts()
    paths = (unquote(re.split("[?#]", text)[0]) if _URL.match(text) else text.replace("\\", "/") for text in texts)
    return [path for path in map(PurePosixPath, paths) if path.name]


def _name(resource: Part) -> str:
    return resource["name"].text("") or next((path.stem for path in _paths(resource)), "")


def _telling_end(path: PurePosixPath, others: Sequence[PurePosixPath]) -> str:
    """The file's name, with as many of its folders as tell it from the other resources' files."""
    for depth in range(1, len(path.parts) + 1):
        end = "/".join(path.parts[-depth:])
        if all(folded("/".join(other.parts[-depth:])) != folded(end) for other in others):
            return end
    return str(path)


def _inline(draft: Draft, part: Part) -> Part:
    """A schema or dialect, which may be in a file of its own."""
    if not part.is_text:
        return part
    draft.mark(part, "columns")
    path = PureWindowsPath(text := part.text())
    if _URL.match(text):
        part.fail(
            f"{quoted(text)} is a URL, and feedgate fetches nothing. Save it beside this file, and give its path."
        )
    if path.anchor or ".." in path.parts or "\0" in text:
        part.fail(f"{quoted(text)} must be a path within this file's folder, as the standard requires.")
    file = part.origin.folder.joinpath(*path.parts)
    try:
        document, origin = read_file(file)
    except ContractError:
        raise
    except FeedgateError as error:
        part.fail(f"{error}.")
    draft.origin.included.append(file)
    draft.origin.content += origin.content
    return Part(document, (), origin)


def _file(draft: Draft, resource: Part) -> None:
    if given := resource["format"].text("").lower():
        if given in _FORMATS:
            draft.file["format"] = _FORMATS[given]
        else:
            draft.note("the resource", spoken(resource["format"]))
    if given == "tsv":
        draft.file["separator"] = "tab"
    if encoding := resource["encoding"]:
        if label := _encoding(encoding.text()):
            draft.file["encoding"] = label
        else:
            draft.lose("file", spoken(encoding))
    dialect = _inline(draft, resource["dialect"])
    # The Frictionless framework keeps each format's keys in a section of their own.
    for part in (*(dialect[name] for name in ("csv", "excel", "ods", "json")), dialect):
        _dialect(draft, part)


def _encoding(label: str) -> str | None:
    with suppress(Invalid):
        return encoding_named(label)
    with suppress(ValueError, LookupError):
        return encoding_named(codecs.lookup(label).name)
    return None


def _dialect(draft: Draft, dialect: Part) -> None:
    file = draft.file
    if delimiter := dialect["delimiter"]:
        try:
            file["separator"] = stated_separator(File(separator=delimiter.text()))
        except Invalid:
            draft.lose("dialect", spoken(delimiter))
    rows = dialect["headerRows"]
    if not dialect["header"].flag(True):
        file["header"] = False
    elif len(lines := rows.items()) == 1:
        file["header_line"] = lines[0].count()
        draft.mark(rows, "file", "header_line")
    elif lines:
        draft.lose("dialect", "a header of several rows")
    if comment := dialect["commentChar"].text("").strip():
        file["leave_out"] = {"starting_with": [comment]}
    for key, own in (("sheetName", "sheet"), ("sheet", "sheet"), ("property", "records")):
        if text := dialect[key].text(""):
            file[own] = text
    if null := dialect["nullSequence"].text(""):
        draft.keys.setdefault("missing", [""])
        for keys in (draft.keys, *draft.columns.values()):
            keys.get("missing", []).append(null)
    for key, usual in _USUAL.items():
        if (part := dialect[key]) and part.text().lower() not in usual:
            draft.lose("dialect", spoken(part))
    draft.leave(dialect, "dialect", _METADATA)
