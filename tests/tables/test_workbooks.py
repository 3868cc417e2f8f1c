import openpyxl
import pytest
import xlsxwriter

from redoxlab.errors import StudyError
from tests.helpers import cleaned, rows_of
from tests.tables.books import BOOKS, Percent, saved

HEADER = ["Anode", "Cathode", "j", "y"]
ROWS = [["Pt", "Pt", 5, 12.5], ["Ti", "Cu", 5, 7], ["Ti", "Pt", 1250, 85], ["NO", "NA", 20, 40]]


def changed(cells):
    return [[cells.get((r, c), cell) for c, cell in enumerate(row)] for r, row in enumerate(ROWS)]


LAYOUTS = {
    "plain": ([HEADER, *ROWS], []),
    "a title merged across": ([["y", None, None, None], [], HEADER, *ROWS], [(0, 0, 0, 3)]),
    "empty rows and columns": ([[None, *r[:2], None, *r[2:]] for r in [[], HEADER, [], *ROWS]], []),
    "a row of units": ([HEADER, [None, "-", "(mA/cm²)", "%"], *ROWS], []),
    "headers merged over the units": (
        [HEADER, [None, None, "mA/cm²", None], *ROWS],
        [(0, 0, 1, 0), (0, 1, 1, 1), (0, 3, 1, 3)],
    ),
    "a header of two rows": (
        [["Electrodes", None, "j", "y"], ["Anode", "Cathode", None, None], *ROWS],
        [(0, 0, 0, 1), (0, 2, 1, 2), (0, 3, 1, 3)],
    ),
    "merged down and across": (
        [HEADER, *changed({(0, 1): None, (1, 2): None, (2, 0): None})],
        [(1, 0, 1, 1), (1, 2, 2, 2), (2, 0, 3, 0)],
    ),
    "totals and a footnote": (
        [HEADER, *ROWS, ["Total", None, 1280, 144.5], [], ["* at 25 °C", None, None, None]],
        [(7, 0, 7, 3)],
    ),
    "an unmarked total": ([HEADER, *ROWS, [None, None, 1280, 144.5]], []),
    "an unmarked mean": ([HEADER, *ROWS, ["Mittelwert", None, 320, 36.125]], []),
    "numbers as text": ([HEADER, *changed({(0, 3): "12.5", (2, 2): " 1250 ", (3, 2): "20"})], []),
    "percentages": ([HEADER, *([*row[:3], Percent(row[3] / 100)] for row in ROWS)], []),
    "some percentages": ([HEADER, *changed({(1, 3): Percent(0.07)})], []),
    "the header again": ([HEADER, *ROWS[:2], [], HEADER, *ROWS[2:]], []),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("suffix", BOOKS)
@pytest.mark.slow
def test_a_workbook_as_users_keep_it_reads_like_a_clean_one(suffix, layout):
    rows, merges = LAYOUTS[layout]
    content = BOOKS[suffix]({"Notes": [["See the next sheet"]], "Results": rows}, merges)
    table = cleaned(content, f"book.{suffix}", targets={"y": {"kind": "removal"}})
    assert list(table.frame) == HEADER
    assert table.frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("suffix", BOOKS)
def test_what_is_skipped_is_said_by_its_row(suffix):
    rows = [["Results"], [], HEADER, [None, None, "mA", "%"], *ROWS[:2], HEADER, *ROWS[2:]]
    table = cleaned(BOOKS[suffix]({"Results": rows}), f"book.{suffix}")
    skipped = [rows_of(table.findings, k) for k in ("above_header", "units_row", "repeated_header")]
    assert skipped == [[1], [4], [7]]
    assert list(table.inputs.index) == [5, 6, 8, 9]
    assert table.units == {"j": "mA", "y": "%"}


def test_a_format_that_only_appends_the_sign_scales_nothing():
    book = openpyxl.Workbook()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    for cell in book.active["D"]:
        cell.number_format = '0.0" %"'
    book.active["F9"].number_format = "0%"
    assert list(cleaned(saved(book.save), "a.xlsx").targets["y"]) == [12.5, 7, 85, 40]


@pytest.mark.parametrize("suffix", BOOKS)
def test_a_fraction_among_percentages_is_named(suffix):
    rows = [HEADER, *([*row[:3], Percent(row[3] / 100)] for row in ROWS), ["Pt", "Cu", 9, 0.4]]
    with pytest.raises(StudyError, match=r"cell D6 could be 0\.4 % or 40 %"):
        cleaned(BOOKS[suffix]({"Results": rows}), f"book.{suffix}")


@pytest.mark.parametrize("suffix", BOOKS)
def test_a_damaged_workbook_gets_a_message(suffix):
    content = BOOKS[suffix]({"Results": [HEADER, *ROWS]})
    with pytest.raises(StudyError, match="cannot be opened as a workbook"):
        cleaned(content[: len(content) // 4], f"book.{suffix}")


@pytest.mark.parametrize("days", [1e9, -1e12])
def test_a_duration_beyond_any_calendar_gets_a_message(days, tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "long.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Time", "y"])
        sheet.write_row(1, 0, [days, 1], book.add_format({"num_format": "[h]:mm:ss"}))
    with pytest.raises(StudyError, match="far too large"):
        cleaned(file)
