import io

import openpyxl
import pytest

from gateway.errors import Refusal
from gateway.files.spreadsheets import MAX_ROWS, read_table, write_table

COLUMNS = ["name", "time zone", "assets"]
CLEAN = 'name,time zone,assets\nDov Ferré,UTC,"Rope, Hook; Thief’s Tools"\n'
CELLS = {"name": "Dov Ferré", "time zone": "UTC", "assets": "Rope, Hook; Thief’s Tools"}


def read(data):
    return read_table("cast.csv", data, COLUMNS, {"character": "name"})


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be")),
        *(f"\ufeff{CLEAN}".encode(encoding) for encoding in ("utf-32-le", "utf-32-be")),
        CLEAN.replace("\n", "\r").encode("mac-roman"),
        CLEAN.replace("é", "e\u0301").replace(",", ", ").replace(",  ", ", ").encode(),
        'sep=;\r\nNAME;Time_Zone;Assets;;\r\n;;;;\r\nDov Ferré ;UTC;"Rope, Hook; Thief’s Tools";;'.encode(),
        "Cast, 2027\n\nAssets\tCharacter\tTimezone\nRope, Hook; Thief’s Tools\tDov\xa0Ferré\tUTC".encode(),
        (CLEAN + "name,time zone,assets\n\x1a").encode(),
    ],
)
def test_a_file_as_spreadsheets_save_it_reads_as_the_clean_one(data):
    assert [row.cells for row in read(data)] == [CELLS]


def test_rows_are_numbered_as_the_spreadsheet_shows_them():
    rows = read(b'Title\n\nname,assets\nAda,"one\ntwo"\n\nBen\n')
    assert [(row.number, row.cells["assets"]) for row in rows] == [(4, "one\ntwo"), (6, "")]


def test_a_workbook_is_read_from_the_sheet_that_has_the_header():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Our cast"], [], [None, "Name", "Assets"], [None, "Ada", 7.0]):
        sheet.append(row)
    book.save(saved := io.BytesIO())
    assert [(row.number, row.cells) for row in read(saved.getvalue())] == [
        (4, {"name": "Ada", "assets": "7"})
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header row"),
        (b"name,Name,assets\n", "two columns for “name”: “name” and “Name”"),
        (b"name,assets\nAda,Rope, Hook\n", "Row 2 of cast.csv has more cells"),
        (b'name,assets\nAda,"Rope\nBen,Hook\n', "Row 2 of cast.csv opens a double quote"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff", "CSV UTF-8"),
        (b"PK\x03\x04broken", "cannot be read as an Excel workbook"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (b"name,assets\n" + b"a,b\n" * 2 * MAX_ROWS, "more than 10,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_for_sure_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)


ROWS = [["=1+1", "-2", "@x\x07"], ["Ferré", -2, None]]


def test_no_cell_of_a_workbook_is_a_formula():
    sheet = openpyxl.load_workbook(io.BytesIO(write_table("a.xlsx", COLUMNS, ROWS))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), ("-2", "s"), ("@x ", "s")]
    assert sheet["B3"].value == -2


def test_no_cell_of_a_csv_file_is_a_formula_and_it_reads_back():
    data = write_table("a.csv", COLUMNS, ROWS)
    assert data.decode("utf-8-sig").splitlines()[1:] == ['"\'=1+1","\'-2","\'@x "', '"Ferré",-2,""']
    assert list(read(data)[0].cells.values()) == ["=1+1", "-2", "@x"]
