import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from redoxlab.chemistry.units import header_endings
from redoxlab.errors import StudyError
from redoxlab.tables.files import sheet_markup, size_limits
from redoxlab.tables.files.opening import open_file
from tests.helpers import cleaned
from tests.tables.books import ods, saved, xlsx

ROWS = [["a", "y"], [1.5, 2], [3, 5], [7, 4]]


def rewritten(content, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w", 8) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return buffer.getvalue()


def test_the_limits_lie_well_above_real_use():
    assert size_limits.MOST_ROWS >= 100_000
    assert size_limits.MOST_COLUMNS >= 1_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,y\n" + "1,2\n" * 200_300, "row 200,301 .* limit is 200,000 rows"),
        ("y" + "".join(f",x{n}" for n in range(2000)) + "\n1\n", "limit is 2,000 columns"),
    ],
    ids=["rows", "columns"],
)
def test_a_table_past_the_limits_is_refused(content, message):
    with pytest.raises(StudyError, match=message):
        cleaned(content)


def test_too_many_labels_are_refused():
    frame = pd.DataFrame({"a": [f"kind {n % 1001}" for n in range(3003)], "y": range(3003)})
    with pytest.raises(StudyError, match="'a' has 1,001 different labels, and the limit is 1,000"):
        cleaned(frame)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(size_limits.MOST_FILE_BYTES + 10**6)
    with pytest.raises(StudyError, match="has 201 MB, and the limit is 200 MB"):
        open_file(tmp_path / "huge.csv")


def test_a_small_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(sheet_markup, "MOST_UNPACKED_BYTES", 10**7)
    content = rewritten(xlsx({"A": ROWS}), "xl/worksheets/sheet1.xml", lambda x: x + b" " * 11**7)
    assert len(content) < 10**5
    with pytest.raises(StudyError, match="unpacks to 20 MB, and the limit is 10 MB"):
        cleaned(content, "a.xlsx")


def test_a_stray_cell_in_the_far_corner_is_named_but_mere_formatting_is_not():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.0"
    assert len(cleaned(saved(book.save), "a.xlsx").inputs) == 3
    book.active["XFD1048576"] = "x"
    with pytest.raises(StudyError, match="reaches row 1,048,576 and column 16,384"):
        cleaned(saved(book.save), "a.xlsx")


def test_an_ods_cell_that_repeats_without_end_is_refused():
    def repeat(content):
        content = content.replace(
            b"<table:table-row", b'<table:table-row table:number-rows-repeated="900000"'
        )
        return content.replace(
            b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="900"'
        )

    with pytest.raises(StudyError, match="the limit is 200,000 rows"):
        cleaned(rewritten(ods({"A": ROWS}), "content.xml", repeat), "a.ods")


def test_a_long_log_on_another_sheet_does_no_harm():
    book = openpyxl.load_workbook(io.BytesIO(xlsx({"Log": [["t", "E"]], "Results": ROWS})))
    book["Log"]["B500000"] = 0.5
    assert len(cleaned(saved(book.save), "a.xlsx").inputs) == 3


def test_only_the_end_of_a_whole_line_is_searched_for_a_unit():
    """Checks that a long header has few endings.

    Under the wrong delimiter a line is one header, and a misspelt target took minutes.
    """
    line = ",".join(f"x{number}" for number in range(300))
    assert len(header_endings(line)) < 12
    assert header_endings(f"{line}, mg/L")[-2] == (line, "mg/L")
