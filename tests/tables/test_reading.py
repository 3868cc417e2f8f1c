import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from redoxlab.errors import StudyError
from tests.helpers import cleaned, rows_of

PLAIN = "j (mA/cm²),Salt,y\n1.5,NaCl,10.25\n2,None,20\n1250,NA,30\n4,NO,45\n"


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


ROWS = [
    ["j (mA/cm²)", "Salt", "y"],
    [1.5, "NaCl", 10.25],
    [2, "None", 20],
    [1250, "NA", 30],
    [4, "NO", 45],
]
SAME_TABLE = {
    "plain.csv": PLAIN,
    "bom.csv": PLAIN.encode("utf-8-sig"),
    "utf16.txt": PLAIN.replace(",", "\t").encode("utf-16"),
    "windows.csv": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "german.csv": PLAIN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "thousands.csv": PLAIN.replace("1250", '"1,250"'),
    "titled.csv": "Results,,\n\n" + PLAIN + ",,\n",
    "units_row.csv": PLAIN.replace("y\n", "y\nmA/cm²,,%\n"),
    "totals.csv": PLAIN + "Total,,105.25\n",
    "footer.csv": PLAIN + "Mean value,,26.3\nStd. dev.,,14.8\n",
    "typed_units.csv": PLAIN.replace("1.5", "1.5 mA/cm²"),
    "full_width.csv": PLAIN.replace("45", "４５"),
    "spaces.csv": PLAIN.replace(",", " , "),
    "book.xlsx": workbook(Results=ROWS),
    "later_sheet.xlsx": workbook(Notes=[["See the next sheet"]], Results=[["Title"], [], *ROWS]),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_a_file_as_users_save_it_reads_like_a_clean_one(name):
    assert cleaned(SAME_TABLE[name], name).frame.to_dict("list") == {
        "j (mA/cm²)": [1.5, 2, 1250, 4],
        "Salt": ["NaCl", "None", "NA", "NO"],
        "y": [10.25, 20, 30, 45],
    }


@pytest.mark.parametrize("name", ["titled.csv", "later_sheet.xlsx"])
def test_rows_are_numbered_as_the_spreadsheet_shows_them(name):
    assert list(cleaned(SAME_TABLE[name], name).inputs.index) == [4, 5, 6, 7]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_few_subscripts_are_not_garbled(encoding):
    content = ("m,y\n" + "Al,1\nNa₂SO₄,2\n" * 2).encode(encoding)
    assert set(cleaned(content).inputs["m"]) == {"Al", "Na₂SO₄"}


def test_units_typed_throughout_a_column():
    table = cleaned("Anode,Time,y\n304 SS,5 min,1%\n316 SS,9 min,2%\nTi,20 min,3%\n")
    assert table.frame.to_numpy().tolist() == [["304 SS", 5, 1], ["316 SS", 9, 2], ["Ti", 20, 3]]
    assert rows_of(table.findings, "unit_removed") == [2, 2, 3, 3, 4, 4]


def test_a_merged_cell_holds_for_each_of_its_rows():
    content = workbook(merge="A2:A3", Results=[["a", "y"], [5, 1], [None, 2], [7, 3]])
    assert list(cleaned(content, "a.xlsx").inputs["a"]) == [5, 5, 7]


def test_a_header_matches_in_another_form_and_keeps_its_own_spelling():
    table = cleaned("a,Removal  (%)\n1,5\n4,6\n", targets="removal (%)")
    assert list(table.targets) == ["Removal  (%)"]


@pytest.mark.parametrize("cell", ["n.d.", "-", "#DIV/0!", "<0.1", "5-7", "inf", "10³"])
def test_a_non_number_among_numbers_is_a_reported_blank(cell):
    table = cleaned(f"a,y\n1.5,1\n{cell},2\n3,3\n9,4\n")
    assert table.inputs["a"].isna().tolist() == [False, True, False, False]
    assert rows_of(table.findings, "not_a_number") == [3]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.csv", "a.csv is empty"),
        (b"a,y\n\x81\x8d,1\n", "a.csv", "is not text in UTF-8, UTF-16 or Windows-1252"),
        ("a,y\n", "a.csv", "no rows below its header"),
        ("a,a,y\n1,2,3\n", "a.csv", "the header 'a' is repeated"),
        ("a,y\n1,2\n1,5,3\n", "a.csv", "row 3 has more cells than the header"),
        ('a,y\n1,2\n"3,4\n5,6\n', "a.csv", "row 3 has a stray quotation mark"),
        ("a;y\n1,500;2\n3;4\n", "a.csv", "row 2: '1,500' could be 1.5 or 1500"),
        ("a,y\n1,1\n2 mA,2\n3 A,3\n", "a.csv", "row 3: '2 mA' may be in another unit"),
        ("t (min),y\n2 h,1\n3 h,2\n", "a.csv", "row 2: '2 h' may be in another unit"),
        ("a,y\n1,0.5\n2,85%\n", "a.csv", "row 3: '85%' may be in another unit"),
        ("a;y\n250;2\n1.500;4\n", "a.csv", "row 3: '1.500' could be 1500 or 1.5"),
        ("a,yy\n1,2\n", "a.csv", "there is no column 'y'. Did you mean 'yy'?"),
        ("a,y\n1,low\n2,high\n", "a.csv", "'y' holds no numbers"),
        ("a,y\n1,2\n", "a.xlsx", "cannot be opened as a workbook"),
        (workbook(Raw=ROWS, Means=ROWS), "a.xlsx", "'Raw', 'Means' all have the columns"),
    ],
    ids=range(15),
)
def test_a_bad_file_gets_a_message_with_the_cause(content, name, message):
    with pytest.raises(StudyError) as error:
        cleaned(content, name)
    assert message in str(error.value)


def test_settings_settle_what_is_ambiguous():
    comma = cleaned("a;y\n1,500;2\n3;4\n", data={"path": "a", "decimal": "comma"})
    assert list(comma.inputs["a"]) == [1.5, 3]
    two_sheets = workbook(Raw=ROWS, Means=ROWS[:3])
    assert len(cleaned(two_sheets, "a.xlsx", data={"path": "a", "sheet": "Means"}).inputs) == 2
    japanese = "温度,y\n20,1\n35,2\n".encode("shift_jis")
    assert list(cleaned(japanese, data={"path": "a", "encoding": "shift_jis"}).inputs) == ["温度"]


@given(
    st.lists(st.floats(-1e9, 1e9).map(lambda v: round(v, 6)), min_size=3, max_size=8, unique=True),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
)
def test_numbers_survive_a_round_trip(values, notation):
    frame = pd.DataFrame({"a": [0.25 * n for n in range(len(values))], "y": values})
    text = frame.to_csv(index=False, sep=notation[0], decimal=notation[1])
    assert list(cleaned(text).targets["y"]) == values
