import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from pandas.testing import assert_frame_equal

from knn_core.tables.notes import TableError
from knn_core.tables.reading import limits
from knn_core.tables.reading.cells import Format
from knn_core.tables.reading.table import load_table

ROWS = [["x", "kind"], [1.234, "cat"], [2, "dog"], [3.125, "cat"]]
SHEET, TEXTS = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    file = io.BytesIO()
    book.save(file)
    return file


def rewritten(**parts):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(workbook(data=ROWS)) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        content = {name: old.read(name) for name in old.namelist()}
        content[SHEET] = f"<worksheet><sheetData>{parts['rows']}</sheetData></worksheet>"
        content[TEXTS] = f"<sst>{parts.get('texts', '')}</sst>"
        for name, data in content.items():
            new.writestr(name, data)
    return file


def test_a_table_under_a_title_and_away_from_the_corner():
    table = load_table(workbook(data=[[], [None, "Pets"], [], *([None, *row] for row in ROWS)]))
    assert table.frame.to_dict("list") == {"x": [1.234, 2, 3.125], "kind": ["cat", "dog", "cat"]}
    assert table.row_numbers.tolist() == [5, 6, 7]


def test_stored_numbers_are_never_reread_by_the_decimal_mark():
    rows = [["x", "y"], [1.234, "0,5"], [2, "1.234,5"]]
    for form in (Format(), Format(decimal=",")):
        frame = load_table(workbook(data=rows), form).frame
        assert frame.to_dict("list") == {"x": [1.234, 2], "y": [0.5, 1234.5]}


def test_dates_truth_values_and_errors():
    rows = [["day", "ok", "x"], [datetime.date(2024, 1, 31), True, "#DIV/0!"], [None, False, 2]]
    frame = load_table(workbook(data=rows)).frame
    assert frame["day"][0] == "2024-01-31"
    assert frame["ok"].tolist() == ["TRUE", "FALSE"]
    assert frame["x"].isna().tolist() == [True, False]


def test_the_largest_visible_sheet_is_read_unless_another_is_chosen():
    def hide(book):
        book["secret"].sheet_state = "hidden"

    file = workbook(hide, notes=[["Read me"]], data=ROWS, few=ROWS[:2], blank=[], secret=ROWS * 9)
    table = load_table(file)
    assert (table.form.sheet, table.sheets) == ("data", ["notes", "data", "few", "blank"])
    assert len(load_table(file, Format("few")).frame) == 1
    with pytest.raises(TableError, match="no sheet “other”"):
        load_table(file, Format("other"))
    with pytest.raises(TableError, match="empty") as refusal:
        load_table(file, Format("blank"))
    assert refusal.value.sheets == table.sheets


def test_a_far_cell_is_refused_but_a_far_format_is_not():
    def write(book):
        book["data"]["ZZ9000"] = 1

    def color(book):
        book["data"]["XFD1048576"].font = openpyxl.styles.Font(bold=True)

    with pytest.raises(TableError, match="2,500,000 cells"):
        load_table(workbook(write, data=ROWS))
    assert len(load_table(workbook(color, data=ROWS)).frame) == 3


def test_cells_with_no_address_are_measured_too():
    cell = "<c><v>1</v></c>"
    with pytest.raises(TableError, match="2,500,000 cells"):
        load_table(rewritten(rows=f'<row>{cell * 100}</row><row r="30000">{cell}</row>'))


def test_a_long_text_shared_by_many_cells_is_refused():
    rows = '<row><c t="s"><v>1</v></c></row>' * 2_000
    with pytest.raises(TableError, match="50 MB of text"):
        load_table(rewritten(rows=rows, texts=f"<si><t>a</t></si><si><t>{'x' * 30_000}</t></si>"))


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    with pytest.raises(TableError, match="1 MB when unpacked"):
        load_table(rewritten(rows=" " * limits.MB))


def test_damaged_and_old_workbooks():
    whole = workbook(data=ROWS).getvalue()
    broken = rewritten(rows='<row><c r="A1"><v>1</row>').getvalue()
    for data in (whole[:-200], whole[:300] + whole[400:], broken, b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(TableError, match="Save it again as XLSX or CSV"):
            load_table(io.BytesIO(data))


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_libreoffice_workbook_is_its_own_csv_export(files, kind):
    book, export = load_table(files / f"flats.{kind}"), load_table(files / "flats.csv")
    assert book.sheets == ["Flats", "Notes"]
    assert book.row_numbers.tolist() == export.row_numbers.tolist() == list(range(4, 44))
    export.frame["Tax rate"] /= 100  # The workbook stores 0.05 where it shows 5%.
    if kind == "ods":  # Here LibreOffice stores 1 where it shows TRUE.
        export.frame["Lift"] = (export.frame["Lift"] == "TRUE").astype(int)
    assert_frame_equal(book.frame, export.frame)


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_a_far_cell_is_refused_in_the_other_formats(files, kind):
    with pytest.raises(TableError, match="cells, which is the limit"):
        load_table(files / f"far_cell.{kind}")


def test_long_texts_of_an_xls_file_are_measured_exactly(files, monkeypatch):
    letters = load_table(files / "long_texts.xls.gz").frame["text"].str.len().sum() + len("textn")
    monkeypatch.setattr(limits, "MAX_WORKBOOK_TEXT", letters)
    load_table(files / "long_texts.xls.gz")
    monkeypatch.setattr(limits, "MAX_WORKBOOK_TEXT", letters - 1)
    with pytest.raises(TableError, match="of text"):
        load_table(files / "long_texts.xls.gz")


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_damaged_workbooks_are_read_or_refused_and_never_crash(files, kind):
    whole, random = (files / f"flats.{kind}").read_bytes(), np.random.default_rng(0)
    refused = 0
    for _ in range(60):
        data = bytearray(whole)
        for at in random.integers(8, len(data), 12):
            data[at] = random.integers(256)
        try:
            load_table(io.BytesIO(data))
        except TableError:
            refused += 1
    assert refused
