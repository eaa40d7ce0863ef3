"""Tables in CSV and Excel files: read as they are really saved, and written so that text stays text."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from gateway.errors import Refusal
from gateway.files.text import decode_text, unix_lines

MAX_FILE_BYTES = 5 * 2**20
MAX_UNPACKED_BYTES = 50 * 2**20
MAX_ROWS = 10_000
MAX_COLUMNS = 100
HEADER_WITHIN = 30  # Rows of titles and notes may stand above the header.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_SAVE_AGAIN = "Save it as “CSV UTF-8” or as an Excel workbook (.xlsx)."

Cell = str | int | float | None
Grid = Iterator[list[str]]


@dataclass(frozen=True)
class Row:
    number: int  # As the spreadsheet shows it.
    # By column, for the columns that the file has. One that was not expected keeps its own heading.
    cells: Mapping[str, str]


def read_table(
    filename: str,
    data: bytes,
    expected_columns: Sequence[str],
    aliases: Mapping[str, str] | None = None,
) -> list[Row]:
    """Return the filled rows under the header. `aliases` gives other headings for expected columns."""
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(f"{filename} is larger than {MAX_FILE_BYTES // 2**20} MB.")
    columns = {_key(name): name for name in expected_columns}
    columns |= {_key(alias): name for alias, name in (aliases or {}).items() if name in expected_columns}
    best: tuple[int, int, list[list[str]], Grid] | None = None
    for grid in _sheets(filename, data) if data.startswith(b"PK\x03\x04") else _dialects(filename, data):
        top = list(islice(grid, HEADER_WITHIN))
        for place, cells in enumerate(top):
            known = len({columns[key] for key in map(_key, cells) if key in columns})
            if known > (best[0] if best else 0):
                best = (known, place, top, grid)
    if not best or best[0] < min(2, len(expected_columns)):
        raise Refusal(f"{filename} has no header row. It should name these: {', '.join(expected_columns)}.")
    _, place, top, rest = best
    header = [columns.get(_key(cell), _tidy(cell)) for cell in top[place]]
    for name in expected_columns:
        if header.count(name) > 1:
            both = " and ".join(
                f"“{_tidy(top[place][at])[:40]}”" for at, each in enumerate(header) if each == name
            )
            raise Refusal(
                f"{filename} has two columns for “{name}”: {both}. Rename the one that is not meant."
            )
    below = [*top[place + 1 :], *islice(rest, MAX_ROWS)]
    if any(any(cells) for cells in islice(rest, MAX_ROWS)):
        raise Refusal(f"{filename} has more than {MAX_ROWS:,} rows.")
    return list(_rows(filename, header, top[place], enumerate(below, start=place + 2)))


def _rows(
    filename: str, header: list[str], as_written: list[str], below: Iterable[tuple[int, list[str]]]
) -> Iterator[Row]:
    for number, cells in below:
        values = [_tidy(cell) for cell in cells]
        if not any(values) or cells == as_written:
            continue
        if any(values[len(header) :]):
            raise Refusal(
                f"Row {number} of {filename} has more cells than the header. "
                "A cell with a comma or semicolon in it needs double quotes around it."
            )
        values += [""] * (len(header) - len(values))
        yield Row(number, {name: value for name, value in zip(header, values, strict=False) if name})


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading[:200].casefold()))


def _tidy(cell: str) -> str:
    text = _INVISIBLE.sub("", _UNPRINTABLE.sub(" ", cell)).replace("\xa0", " ")
    text = unicodedata.normalize("NFC", unix_lines(text)).strip()
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def _dialects(filename: str, data: bytes) -> Iterator[Grid]:
    """Yield the file as cut at each common separator. The header will tell which is right."""
    text = _decoded(filename, data).rstrip("\x1a")
    for separator in ",;\t|":
        yield _csv_rows(filename, text, separator)


def _csv_rows(filename: str, text: str, separator: str) -> Grid:
    # The reader lets an unclosed quote swallow the rest of the file, so a last line is there to be missed.
    end = "\x00end"
    reader = csv.reader(io.StringIO(f"{text}\n{end}", newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, start=1):
            if cells == [end]:
                return
            if cells and cells[-1].endswith(end):
                raise Refusal(f"Row {number} of {filename} opens a double quote and never closes it.")
            yield cells
    except csv.Error:
        raise Refusal(
            f"Line {reader.line_num} of {filename} has an overlong cell or an open quote."
        ) from None


def _decoded(filename: str, data: bytes) -> str:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal(f"{filename} is an old or password-protected Excel file. {_SAVE_AGAIN}")
    text = decode_text(data)
    if "\ufffd" in text:
        raise Refusal(f"{filename} is not a table in any encoding that can be told for sure. {_SAVE_AGAIN}")
    return text


def _sheets(filename: str, data: bytes) -> list[Grid]:
    import openpyxl  # Slow to import, and most commands never need it.

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise Refusal(f"{filename} unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MB.")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            last = HEADER_WITHIN + 2 * MAX_ROWS
            grids = (s.iter_rows(max_row=last, max_col=MAX_COLUMNS, values_only=True) for s in shown)
            return [iter([_sheet_row(row) for row in grid]) for grid in grids]
    except Refusal:
        raise
    except Exception:  # A damaged workbook raises whatever its zip, XML or cell reader happens to.
        raise Refusal(f"{filename} cannot be read as an Excel workbook. {_SAVE_AGAIN}") from None


def _sheet_row(values: Sequence[object]) -> list[str]:
    if not any(value is not None for value in values):
        return []
    whole = (int(value) if isinstance(value, float) and value.is_integer() else value for value in values)
    return ["" if value is None else str(value) for value in whole]


def write_table(filename: str, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """Write an Excel workbook if the name ends in `.xlsx`, and otherwise CSV. No cell is a formula."""
    printable = ([_printable(cell) for cell in row] for row in (columns, *rows))
    if filename.lower().endswith(".xlsx"):
        return _workbook(printable)
    out = io.StringIO()
    for row in printable:
        csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, row))
    # Without the byte-order mark Excel takes UTF-8 for the local code page.
    return out.getvalue().encode("utf-8-sig")


def _printable(cell: Cell) -> Cell:
    return _UNPRINTABLE.sub(" ", cell) if isinstance(cell, str) else cell


def _inert(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" \n").startswith(_FORMULA_STARTS) else cell


def _workbook(rows: Iterable[list[Cell]]) -> bytes:
    import openpyxl
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    wrapped, widths = Alignment(wrap_text=True, vertical="top"), dict[int, int]()
    for number, row in enumerate(rows, start=1):
        for column, value in enumerate(row, start=1):
            cell = sheet.cell(number, column, value)
            cell.alignment = wrapped
            if isinstance(value, str):
                cell.data_type = "s"
            if number == 1:
                cell.font = Font(bold=True)
            widths[column] = max(widths.get(column, 8), min(60, len(str(value)) + 2))
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "A2"
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()
