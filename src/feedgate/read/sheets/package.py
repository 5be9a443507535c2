"""The zip archive that holds a workbook's XML."""

from collections.abc import Collection, Iterator
from pathlib import Path

from feedgate.read.packing import member_blocks, open_zip
from feedgate.read.sheets.book import damaged
from feedgate.read.sheets.markup import Part


class Package:
    """Names match in any letter case. The archive is open only while a part is being read."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with open_zip(path, "workbook") as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
        self._members = {member.filename.replace("\\", "/").lstrip("/").lower(): member for member in members}
        if len(self._members) < len(members):  # two programs could each read a different one
            raise damaged()

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def part(self, name: str, wanted: Collection[str] = ()) -> Part:
        if name not in self:
            raise damaged()
        return Part(self._blocks(name), wanted)

    def _blocks(self, name: str) -> Iterator[bytes]:
        with open_zip(self._path, "workbook") as archive:
            yield from member_blocks(archive, self._members[name.lower()], "workbook")
