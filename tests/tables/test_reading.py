import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from redoxlab.errors import StudyError
from redoxlab.tables.cleaning.new_rows import read_inputs
from redoxlab.tables.files.grids import guard_formula
from redoxlab.tables.reshaping.reading import read_table
from tests.helpers import as_file, cleaned, rows_of, study_of
from tests.tables.books import BOOKS, xlsx

PLAIN = "j (mA/cm²),Salt,y\n1.5,NaCl,10.25\n2,None,20\n1250,NA,30\n4,NO,45\n"


def workbook(**sheets):
    return xlsx(sheets)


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
    "spreads.csv": PLAIN.replace("10.25", "10.25 ± 0.4").replace("45", "45±2"),
    "dated.csv": "".join(
        f"{d},{line}\n"
        for d, line in zip(["Date", 45352, 45353, 45360, 45361], PLAIN.splitlines(), strict=True)
    ),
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


def test_a_repeated_header():
    assert list(cleaned("a,a,y\n1.5,1.5,3\n4,4,5\n").inputs) == ["a"]
    assert list(cleaned("a,a,y\n1.5,2,3\n4,7,5\n").inputs) == ["a (column A)", "a (column B)"]
    assert list(cleaned("j,j,y\nmA,A/m2,\n1.5,2,3\n4,7,5\n").inputs) == ["j (mA)", "j (A/m2)"]


@pytest.mark.parametrize("header", ["a,y,objective,in_domain\n", ""])
def test_lines_of_a_batch_pasted_under_the_table(header):
    table = cleaned(f"a,y\n1.5,3\n4,5\n{header}7,2,y,True\n9,8,y,False\n")
    assert table.frame.to_dict("list") == {"a": [1.5, 4, 7, 9], "y": [3, 5, 2, 8]}


@pytest.mark.parametrize(
    "cell", ["n.d.", "-", "#DIV/0!", "<0.1", "5-7", "not detected", "(0.25)", "12*"]
)
def test_a_column_that_is_mostly_non_numbers_stays_numeric(cell):
    table = cleaned("a,y\n1.5,1\n3,2\n" + "".join(f"{cell},{n}\n" for n in range(3, 9)))
    assert table.inputs["a"].dropna().tolist() == [1.5, 3]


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
        ("a,y,y\n1,2,3\n", "a.csv", "the header 'y' is repeated, in columns B, C"),
        ("a,y\n1,2\n1,5,3\n", "a.csv", "row 3 has more cells than the header"),
        ('a,y\n1,2\n"3,4\n5,6\n', "a.csv", "row 3 has a stray quotation mark"),
        ("a;y\n1,500;2\n3;4\n", "a.csv", "row 2: '1,500' could be 1.5 or 1500"),
        ("a,y\n1,1\n2 mA,2\n3 A,3\n", "a.csv", "row 3: '2 mA' may be in another unit"),
        ("t (min),y\n2 V,1\n3 V,2\n", "a.csv", "row 2: '2 V' may be in another unit"),
        ("a,y\n1,0.5\n2,85%\n", "a.csv", "row 2: '0.5' among percentages"),
        ("a;y\n250;2\n1.500;4\n", "a.csv", "row 3: '1.500' could be 1500 or 1.5"),
        ("a,yy\n1,2\n", "a.csv", "there is no column 'y'. Did you mean 'yy'?"),
        ("a,y\n1,low\n2,high\n", "a.csv", "'y' holds no numbers"),
        ("a,y\n1,2\n", "a.xlsx", "cannot be opened as a workbook"),
    ],
    ids=range(14),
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


HEADERS = ["j [mA/cm2]", "Gap, cm", "initial con. mg/L", "cost_$_per_m3_$", "温度", 'a "b"; c']
LABELS = ["2,4-D", "None", "NA", "NO", "Ti/SnO₂", "=A1", "a;b", "<script>", "'${x}'"]
TEXT_FORMS = [
    (",", ".", "utf-8"),
    (";", ",", "utf-8-sig"),
    ("\t", ".", "utf-16"),
    (",", ",", "utf-8"),
]


@st.composite
def tables(draw):
    count = draw(st.integers(3, 7))
    numbers = st.floats(-1e9, 1e9).map(lambda v: round(v, 5))
    *inputs, label = draw(st.lists(st.sampled_from(HEADERS), min_size=2, max_size=4, unique=True))
    # The first rows hold what a real table has too: a clear decimal mark, and some variety.
    columns = {
        name: [
            0.25,
            *draw(st.lists(numbers | st.none(), min_size=count - 1, max_size=count - 1)),
            7.5,
        ]
        for name in inputs
    }
    columns[label] = draw(
        st.lists(st.sampled_from(LABELS), min_size=count + 1, max_size=count + 1, unique=True)
    )
    columns["y"] = [*draw(st.lists(numbers, min_size=count, max_size=count, unique=True)), 0.123456]
    return pd.DataFrame(columns)[draw(st.permutations(list(columns)))]


@given(tables(), st.sampled_from([*TEXT_FORMS, *BOOKS]), st.integers(0, 2), st.booleans())
@pytest.mark.slow
def test_a_table_survives_a_round_trip(frame, form, title_rows, with_units):
    units = [["kg" if frame[name].dtype == float else None for name in frame]] * with_units
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [*[["Results"]] * title_rows, list(frame), *units, *cells]
    if form in BOOKS:
        # A text that begins with "=" would be saved as a formula.
        rows = [[guard_formula(c) if isinstance(c, str) else c for c in row] for row in rows]
        table = cleaned(BOOKS[form]({"Data": rows}), f"a.{form}")
    else:
        delimiter, decimal, encoding = form
        text = io.StringIO()
        typed = [
            [repr(c).replace(".", decimal) if isinstance(c, float) else c for c in r] for r in rows
        ]
        csv.writer(text, delimiter=delimiter).writerows(typed)
        table = cleaned(text.getvalue().encode(encoding))
    frame.index += title_rows + with_units + 2
    pd.testing.assert_frame_equal(table.frame[list(frame)], frame, check_names=False)


def column_of(header, *cells, above=""):
    lines = "".join(f'"{cell}",{number * number}\n' for number, cell in enumerate(cells))
    return cleaned(f'"{header}",y\n{above}{lines}').inputs[header].fillna(-1).tolist()


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("Voltage (V)", ["5V", "10", "15 V"], [5, 10, 15]),
        ("Speed", ["100rpm", "250rpm", "300 rpm"], [100, 250, 300]),
        ("T (°C)", ["25℃", "30 °C", "RT"], [25, 30, -1]),
        ("j (mA/cm2)", ["10 mA cm-2", "5 mA/cm²", "20 A/m2"], [10, 5, 2]),
        ("Conc (mg/L)", ["30 mg/l", "10 mg L-1", "0.5 g/L"], [30, 10, 500]),
        ("Time, min", ["30 mins", "1 h", "90 s"], [30, 60, 1.5]),
        ("Time", ["10 min", "20 min", "1h"], [10, 20, 60]),
        ("E", ["–0.5", "−0.8", "0.2"], [-0.5, -0.8, 0.2]),
        ("k", ["1.2×10-3", "2 x 10^2", "5×10⁻¹"], [0.0012, 200, 0.5]),
        ("Cost", ["$1.20", "$3", "$7.5"], [1.2, 3, 7.5]),
        ("Share", ["31.1%", "55", "0"], [31.1, 55, 0]),
        ("Anode", ["304 SS", "316 SS", "316L"], ["304 SS", "316 SS", "316L"]),
        ("Salt", ["0.1 M NaCl", "0.1 M KCl", "none"], ["0.1 M NaCl", "0.1 M KCl", "none"]),
    ],
)
def test_numbers_with_their_units(header, cells, values):
    assert column_of(header, *cells) == values


def test_a_row_of_units_says_what_typed_units_become():
    assert column_of("Time", "30 min", "2 h", "45", above="min,\n") == [30, 120, 45]


BODY = "1,2.5,10.1\n4,7.5,20.4\n2,1.5,33.2\n8,3.5,41.7\n5,9.5,57.3\n"


@pytest.mark.parametrize(
    "text",
    [
        "a,b,y\n" + BODY + "Mean ± SD,,32.5\nOverall average,,32.5\nTotal (n=5),,162.7\n",
        "a,b,y\n" + BODY + "20,24.5,162.7\n4,4.9,32.54\n",
        "a,b,y\n" + BODY.replace("\n", "\nAverage,,1.5\n"),
        "a,b,y\n" + BODY + "\nconc,abs,fit\n1,0.1,0.11\n2,0.2,0.21\n",
        "a,b,y,,conc,abs\n" + BODY.replace("\n", ",,1,0.1\n", 1).replace("20.4", "20.4,,2,0.3"),
        "Conditions,,y\na,b,\n" + BODY,
        "a,b,y\n" + BODY + "Measured on Monday, by day, twice, indoors\n",
    ],
    ids=range(7),
)
def test_what_stands_around_a_table_is_not_trained_on(text):
    assert cleaned(text).frame.equals(
        cleaned("a,b,y\n" + BODY).frame.set_axis(cleaned(text).frame.index)
    )


def test_means_among_the_rows_are_dropped_but_a_label_of_that_name_is_not():
    blocks = "SD,1,2\nPt,2,7\nMean,1.5,4.5\nPt,3,1\nTi,5,9\nMean,4,5\n"
    assert list(cleaned("m,a,y\n" + blocks).inputs["m"]) == ["SD", "Pt", "Pt", "Ti"]
    levels = "Low,1,2\nAverage,2,7\nHigh,4,4\nLow,3,1\nAverage,5,9\nTotal phenols,6,8\n"
    assert len(cleaned("m,a,y\n" + levels).inputs) == 6


def test_a_heading_between_rows_is_a_condition_and_a_lone_note_is_asked_about():
    headed = cleaned(f"a,b,y\nAl anode,,\n{BODY}Fe anode,,\n3,3,3\n")
    assert list(headed.inputs["Anode"]) == ["Al"] * 5 + ["Fe"]
    noted = cleaned(f"a,b,y\n{BODY}repeated on Monday,,\n3,3,3\n")
    assert (list(noted.inputs), len(noted.inputs)) == (["a", "b"], 6)
    assert rows_of(noted.findings, "unused_cells") == [7]


def test_the_header_again_in_another_order():
    table = cleaned("a,b,y\n1,2,3\n4,5,6\nb,a,y\n7,8,9\n")
    assert table.frame.to_dict("index")[5] == {"a": 8, "b": 7, "y": 9}


def test_a_sheet_of_means_and_a_copy_add_no_readings():
    assert len(cleaned(workbook(Raw=ROWS, Means=ROWS[:3]), "a.xlsx").inputs) == 4
    copied = cleaned(workbook(Data=ROWS, Plot=ROWS), "a.xlsx")
    assert copied.frame.to_numpy().tolist() == ROWS[1:]


def test_clock_times_of_no_known_form_are_named():
    with pytest.raises(StudyError, match="row 2: '00:10:00' could be hours, minutes"):
        cleaned("Time,y\n00:10:00,1\n00:20:00,5\n")


def test_the_content_counts_where_the_name_misleads():
    assert len(cleaned(PLAIN.replace(",", "\t"), "instrument.xls").inputs) == 4
    assert len(cleaned(workbook(Results=ROWS), "book.csv").inputs) == 4


def test_a_sheet_of_explanations_is_no_rival():
    readme = [["Column", "Meaning"], ["Salt", "the electrolyte"], ["y", "removal"]]
    assert len(cleaned(workbook(README=readme, Results=ROWS), "a.xlsx").inputs) == 4


@pytest.mark.parametrize(
    ("training", "new", "values"),
    [
        ("t,y\nmin,\n10,1\n60,5\n", "t\nh\n0.5\n", [30]),
        ("t,y\n10 min,1\n60 min,5\n", "t\n1 h\n15\n", [60, 15]),
        ("t;y\n470;1,5\n1000;5\n", "t\n1.000\n", [1000]),
        ("t,y\n1.5,1\n4,5\n", "t\n2,5\n3,5\n", [2.5, 3.5]),
        ("t,y\n1.5,1\n4,5\n", "t,y\n,tbd\n3,\n", [-1, 3]),
    ],
)
def test_a_file_to_predict_on_is_read_in_the_tables_terms(training, new, values):
    study = study_of()
    raw = read_table(as_file(new), study.prediction, ["t"], "prediction")
    assert read_inputs(raw, cleaned(training), {})[0]["t"].fillna(-1).tolist() == values
