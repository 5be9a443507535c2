"""The keys of a contract. The JSON Schema and the loader's messages both come from these classes."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from feedgate.results import Level

Type = Literal["string", "integer", "decimal", "number", "boolean", "date", "datetime", "time"]
Count = Annotated[int, Meta(ge=0)]
Mark = Literal[".", ","]
Texts = tuple[str, ...]
Position = Annotated[int, Meta(ge=1)]
Format = Literal["csv", "fixed-width", "xlsx", "xls", "ods", "json", "xml", "parquet"]


def _means(description: str) -> Meta:
    return Meta(description=description)


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class ValueFile(Section, frozen=True):
    """Values kept in a file."""

    file: Annotated[str, _means("Its path, from the contract's folder. It holds one value a line.")]
    column: Annotated[str | None, _means("Read the file as a table, and take the values from this column.")] = None


class Column(Section, frozen=True):
    """One column, and what its values must be."""

    description: Annotated[str | None, _means("A note for people.")] = None
    type: Annotated[Type, _means("What the text is read as.")] = "string"
    aliases: Annotated[Texts, _means("Other names that the header may use.")] = ()
    optional: Annotated[bool, _means("The file may lack this column.")] = False
    width: Annotated[Position | None, _means("In a fixed-width file, how many characters the column takes.")] = None
    start: Annotated[Position | None, _means("Its first character, if it does not follow the column before.")] = None
    required: Annotated[bool, _means("No cell may be empty.")] = False
    missing: Annotated[Texts | None, _means("Texts that mean an empty cell, in place of the contract's.")] = None
    trim: Annotated[bool, _means("Remove white space around each value.")] = True
    normalise: Annotated[bool, _means("Compose accents (Unicode NFC).")] = True
    format: Annotated[Texts, _means("How dates or times are written, such as %d/%m/%Y.")] = ()
    timezone: Annotated[str | None, _means("The zone of datetimes that have no offset, such as Europe/Oslo.")] = None
    decimal_mark: Annotated[Mark | None, _means("The mark before a number's fraction.")] = None
    scale: Annotated[Annotated[int, Meta(ge=0, le=37)] | None, _means("The most decimal places allowed.")] = None
    true_values: Annotated[Texts, _means("The spellings of true, in any letter case.")] = ()
    false_values: Annotated[Texts, _means("The spellings of false, in any letter case.")] = ()
    min_length: Annotated[Count | None, _means("The fewest characters.")] = None
    max_length: Annotated[Count | None, _means("The most characters.")] = None
    minimum: Annotated[str | None, _means("The least value allowed.")] = None
    maximum: Annotated[str | None, _means("The greatest value allowed.")] = None
    pattern: Annotated[str | None, _means("A regular expression that the whole value must match.")] = None
    masks: Annotated[Texts | None, _means("The shapes allowed: A a capital, a another letter, 9 a digit.")] = None
    characters: Annotated[str | None, _means("The characters allowed, with ranges such as A-Z.")] = None
    enum: Annotated[Texts | ValueFile | None, _means("The values allowed.")] = None
    forbidden: Annotated[Texts | ValueFile | None, _means("Values that are not allowed.")] = None
    check_digit: Annotated[str | None, _means("luhn, iban, gtin, or a python-stdnum module such as es.dni.")] = None
    unique: Annotated[bool, _means("No two rows may share a value.")] = False
    level: Annotated[Level, _means("An error quarantines the row; a warning lets it pass.")] = "error"
    message: Annotated[str | None, _means("Your own words for this column's findings. ${value} is the cell.")] = None
    sensitive: Annotated[bool, _means("Findings and reports show the value's mask, never the value.")] = False


class Rule(Section, frozen=True):
    """A condition on a whole row."""

    name: Annotated[str, _means("The rule's name in findings.")]
    check: Annotated[str, _means("SQL that must not be false.")]
    when: Annotated[str | None, _means("SQL that picks the rows to check.")] = None
    level: Annotated[Level, _means("An error quarantines the row; a warning lets it pass.")] = "error"
    message: Annotated[str | None, _means("Your own words. ${name} is that column's cell.")] = None


class Reference(Section, frozen=True):
    """Values that must stand in another row: of this file, of another feed's, or of a lookup file."""

    columns: Annotated[Texts, _means("The columns that refer.")]
    to: Annotated[Texts, _means("The columns referred to; if not stated, the feed's key or the same names.")] = ()
    feed: Annotated[str | None, _means("The feed referred to, whose file is checked in the same call.")] = None
    file: Annotated[str | None, _means("A lookup file, from the contract's folder.")] = None
    level: Annotated[Level, _means("An error quarantines the row; a warning lets it pass.")] = "error"
    message: Annotated[str | None, _means("Your own words. ${name} is that column's cell.")] = None


class LeaveOut(Section, frozen=True):
    """Lines among the rows that are not data. They count as deleted."""

    first_cell: Annotated[Texts, _means("Lines whose first filled cell is one of these, in any letter case.")] = ()
    starting_with: Annotated[Texts, _means("Lines whose first filled cell starts with one of these.")] = ()
    repeated_header: Annotated[bool, _means("Lines that repeat the header.")] = False


class File(Section, frozen=True):
    """How the file is written. What is stated is enforced; the rest is detected."""

    format: Annotated[Format | None, _means("The kind of file. json covers JSON Lines too.")] = None
    sheet: Annotated[str | None, _means("The name of a workbook's sheet.")] = None
    records: Annotated[str | None, _means("JSON: the dotted path of the list. XML: the element's name.")] = None
    encoding: Annotated[str | None, _means("Such as utf-8 or windows-1252.")] = None
    separator: Annotated[str | None, _means("One character, or the word tab.")] = None
    header: Annotated[bool, _means("False if there is no header: the columns are then in the contract's order.")] = True
    header_line: Annotated[Position | None, _means("The line, or the sheet's row, that the header is on.")] = None
    decimal_mark: Annotated[Mark | None, _means("The mark before the fraction, in every column of numbers.")] = None
    leave_out: LeaveOut = field(default_factory=LeaveOut)


class Limits(Section, frozen=True):
    """When the whole file is rejected."""

    max_quarantined: Annotated[str | None, _means("A number of rows, or a share such as 5%.")] = None
    min_rows: Annotated[Count | None, _means("The fewest rows that must be accepted; 1 if not stated.")] = None


class Contract(Section, frozen=True):
    """The rules of one feed."""

    columns: Annotated[dict[str, Column], _means("The columns, by name.")]
    name: Annotated[str | None, _means("The feed's name; the contract file's stem if not stated.")] = None
    description: Annotated[str | None, _means("A note for people.")] = None
    key: Annotated[Texts, _means("The columns that identify a record: required, and unique together.")] = ()
    file_names: Annotated[Texts, _means("Names, with * and ?, that pick this feed whatever the header says.")] = ()
    file: File = field(default_factory=File)
    missing: Annotated[Texts, _means("Texts that mean an empty cell.")] = ("",)
    extra_columns: Annotated[Literal["keep", "drop", "reject"], _means("The fate of unlisted columns.")] = "keep"
    unique: Annotated[tuple[Texts, ...], _means("Sets of columns whose values no two rows may share.")] = ()
    rules: Annotated[tuple[Rule, ...], _means("Conditions across columns.")] = ()
    references: Annotated[tuple[Reference, ...], _means("Values that must stand in another row or file.")] = ()
    unchecked: Annotated[Texts, _means("Agreed rules that this contract can't express. Each check warns of them.")] = ()
    limits: Limits = field(default_factory=Limits)

    @property
    def has_secrets(self) -> bool:
        return any(column.sensitive for column in self.columns.values())


NO_CONTRACT = Contract(columns={})
