"""Tests that a written reading can be corrected, takes new rows, and notices another file."""

import copy

import pytest

import redoxlab
from redoxlab.errors import StudyError
from redoxlab.project.yaml_text import load_yaml
from tests.records.sheets import drafted, written

R = "Removal (%)"
WIDE = [
    ["BDD anode, pH 7"],
    ["", "10 mA", "", "20 mA", ""],
    ["Time (min)", "run 1", "run 2", "run 1", "run 2"],
    [0, 0, 0.1, 0.2, 0.3],
    [10, 11, 12, 21, 22],
    [30, 31, 32, 51, 52],
]
TIDY = [["pH", "Current (mA)", R], [3, 10, 41], [5, 10, 36], [3, 20, 62], [5, 20, 55]]
STACKED = [
    ["pH 3"],
    [TIDY[0][1], R],
    [10, 41],
    [20, 62],
    [],
    ["pH 5"],
    [TIDY[0][1], R],
    [10, 36],
    [20, 55],
]
CURVES = [["Time (min)", "pH 3", "pH 7"], [10, 11, 12], [20, 21, 23], [30, 31, 34], [60, 52, 55]]
TWO_ANODES = [["BDD"], *CURVES, [], ["Pt"], *CURVES]
TRANSPOSED = [list(row) for row in zip(*TIDY, strict=True)]


def again(folder, before, after, **data):
    """Reads the changed file under the draft of the first."""
    settings = load_yaml(drafted(written(folder, "a.xlsx", {"Data": before}), R).text)
    del settings["data"]["path"]
    settings["data"] |= data
    return redoxlab.read(written(folder, "a.xlsx", {"Data": after}), **settings)


def with_a_column(rows, position, cells):
    return [[*row[:position], cell, *row[position:]] for row, cell in zip(rows, cells, strict=True)]


def test_the_draft_says_where_the_readings_are_and_what_each_column_is(tmp_path):
    settings = load_yaml(drafted(written(tmp_path, "a.csv", WIDE), R).text)
    assert settings["data"]["tables"] == [
        {
            "cells": "B4:E",
            "holds": R,
            "beside": {"A": "Time (min)"},
            "above": {"2": "Current (mA)", "3": "Replicate"},
            "all": {"pH": 7},
        }
    ]
    assert settings["columns"]["meanings"]["Current (mA)"] == {"role": "setting", "unit": "mA"}


@pytest.mark.parametrize(
    ("rows", "added", "count"),
    [
        (WIDE, [[60, 55, 56, 78, 79]], 16),
        (TIDY, [[9, 30, 50]], 5),
        (TIDY, [[], [9, 30, 50], ["Mean", "", 48.8]], 5),
        (TIDY, [[], TIDY[0], [9, 30, 50]], 5),
        (STACKED, [[30, 70]], 5),
    ],
)
def test_rows_added_below_are_read(rows, added, count, tmp_path):
    reading = again(tmp_path, rows, rows + added)
    assert (len(reading.table), len(reading.questions)) == (count, 0)


def test_a_row_of_another_quantity_under_a_transposed_table_is_no_reading(tmp_path):
    reading = again(tmp_path, TRANSPOSED, [*TRANSPOSED, ["TOC (mg/L)", 5, 6, 7, 8]])
    assert list(reading.table[R]) == [41, 36, 62, 55]


def test_a_sheet_that_is_added_is_a_question(tmp_path):
    later = [CURVES[0], *([time, a + 1, b + 2] for time, a, b in CURVES[1:])]
    settings = load_yaml(drafted(written(tmp_path, "a.xlsx", {"BDD": CURVES}), R).text)
    del settings["data"]["path"]
    reading = redoxlab.read(written(tmp_path, "a.xlsx", {"BDD": CURVES, "Pt": later}), **settings)
    assert ["sheets 'Pt'" in message for message in reading.questions["message"]] == [True]


def test_a_unit_that_is_corrected_in_the_draft_is_the_unit(tmp_path):
    path = written(tmp_path, "a.csv", WIDE)
    settings = load_yaml(drafted(path, R).text)
    del settings["data"]["path"]
    settings["columns"]["meanings"]["Current (mA)"]["unit"] = "A"
    assert (
        redoxlab.read(path, **settings).columns.set_index("column")["unit"]["Current (mA)"] == "A"
    )


def test_an_ordinary_table_takes_a_new_column(tmp_path):
    wider = with_a_column(TIDY, 1, ["NaCl (g/L)", 1, 2, 2, 1])
    assert list(again(tmp_path, TIDY, wider).table["NaCl (g/L)"]) == [1, 2, 2, 1]


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        (TIDY, [["Results"], *TIDY], "header is now in row 2"),
        (WIDE, [["Results"], *WIDE], "header is now in row 4"),
        (WIDE, with_a_column(WIDE, 0, ["", "", "No.", 1, 2, 3]), "column A is headed"),
        (WIDE, [["BDD anode, pH 9"], *WIDE[1:]], "gives 'pH' as 9"),
        (WIDE, [["TOC (mg/L)"], *WIDE[1:]], r"are of 'TOC \(mg/L\)'"),
        (WIDE, [WIDE[0], ["", "Pt", "", "BDD", ""], *WIDE[2:]], "'Pt' in row 2 gives no 'Current"),
        (STACKED, STACKED[5:] + STACKED[4:5] + STACKED[:4], "gives 'pH' as 5"),
        (STACKED, [*STACKED[:4], [30, 70], *STACKED[4:]], "header is now in row 8"),
        (CURVES, [["Time (h)", *CURVES[0][1:]], *CURVES[1:]], r"headed 'Time \(h\)'"),
        (CURVES, [["Time (min)", "3 mA", "7 mA"], *CURVES[1:]], "'3 mA' in row 1 gives no 'pH'"),
        (TWO_ANODES, [["Pt"], *CURVES, [], ["BDD"], *CURVES], "says 'Pt', and not 'BDD'"),
        (TWO_ANODES, TWO_ANODES[:3] + TWO_ANODES[4:], "row 9 is not that of 'pH'"),
    ],
)
def test_a_file_that_no_longer_fits_gets_a_message(before, after, why, tmp_path):
    with pytest.raises(StudyError, match=f"does not fit the reading in the study: .*{why}"):
        again(tmp_path, before, after)


def test_numbers_that_go_unused_are_a_question_with_two_answers(tmp_path):
    wider = with_a_column(WIDE, 5, ["", "40 mA", "run 1", 0, 35, 70])
    wider[0] = WIDE[0]
    (question,) = again(tmp_path, WIDE, wider).questions.itertuples()
    assert "F4:F6" in question.message
    leave, afresh = (load_yaml(line)["data"] for line in question.answers.values())
    left, whole = (again(tmp_path, WIDE, wider, **data) for data in (leave, afresh))
    assert [(len(r.table), len(r.questions)) for r in (left, whole)] == [(12, 0), (15, 0)]


def test_a_header_row_that_gives_no_condition_is_a_question(tmp_path):
    tables = {
        "cells": "B4:E6",
        "holds": R,
        "beside": {"A": "Time (min)"},
        "above": {3: "Replicate"},
    }
    reading = redoxlab.read(written(tmp_path, "a.csv", WIDE), R, data={"tables": tables})
    assert ["B2:E2" in message for message in reading.questions["message"]] == [True]


def test_rows_and_cells_are_excluded_or_corrected_and_each_change_is_listed(tmp_path):
    path = written(tmp_path, "a.csv", WIDE)
    before = path.read_bytes()
    reading = redoxlab.read(path, R, data={"exclude": [4, "C5"], "corrections": {"E6": 25.5}})
    assert sorted(reading.table[R]) == [11, 21, 22, 25.5, 31, 32, 51]
    said = " ".join(reading.findings["message"])
    assert "Cell E6 says '52', and is read as '25.5'" in said
    assert "row 4 (0, 0.1, 0.2, 0.3); C5 (12)" in said
    assert path.read_bytes() == before


def test_an_address_names_its_sheet_where_there_are_several(tmp_path):
    second = copy.deepcopy(TIDY)
    second[1][2] = 44
    path = written(tmp_path, "a.xlsx", {"BDD": TIDY, "Pt": second})
    assert 44 not in set(redoxlab.read(path, R, data={"exclude": "Pt!2"}).table[R])
    with pytest.raises(StudyError, match="which sheet is '2' on\\? Write one of 'BDD!2', 'Pt!2'"):
        redoxlab.read(path, R, data={"exclude": 2})


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"exclude": "C99"}, "ends before C99"),
        ({"exclude": "C-9"}, "is no cell"),
        ({"corrections": {"C2:C3": 1}}, "must be one cell"),
        ({"tables": {"cells": "C5:B2", "holds": R}}, "from its top left"),
        ({"tables": {"cells": "C2:C", "beside": {"A": "pH"}}}, "need holds"),
        ({"tables": {"cells": "C2:C", "holds": R, "beside": {"1": "pH"}}}, "not the letter of a"),
        ({"tables": {"cells": "C2:C", "holds": R, "beside": {"A": "x", "B": "x"}}}, "named twice"),
        ({"tables": {"cells": "A2:", "file": "b.csv"}}, "'b.csv' is not in data.path"),
    ],
)
def test_a_wrong_address_gets_a_message(data, message, tmp_path):
    with pytest.raises(StudyError, match=message):
        redoxlab.read(written(tmp_path, "a.csv", TIDY), R, data=data)


def test_a_role_that_is_corrected_in_the_draft_holds(tmp_path):
    path = written(tmp_path, "a.csv", TIDY)
    for role in ("context", "observed", "result", "unused"):
        columns = redoxlab.read(path, R, columns={"meanings": {"pH": {"role": role}}}).columns
        assert list(columns["role"]) == [role, "setting", "target"]


def test_what_a_paper_did_not_report_stays_blank(tmp_path):
    rows = [["Paper", "pH", "Current (mA)", R]]
    for paper, ph in enumerate([3, 7, "", 9]):
        rows += [[f"Lee {2015 + paper}", ph, 10, 20 + paper], ["", "", 20, 40 + paper]]
    table = redoxlab.read(written(tmp_path, "a.csv", rows), R).table
    assert list(table["pH"].fillna(0))[4:6] == [0, 0]
