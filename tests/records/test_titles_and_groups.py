"""Tests conditions in corners, lists and names, and several results under one header."""

import pytest

import redoxlab
from tests.records.sheets import written

R, TIME = "Removal (%)", "Time (min)"
TIMES = [10, 20, 30, 60]


def curves(header, first=0):
    """Returns a rising curve under each header but the first, with no reading twice."""
    columns = range(1, len(header))
    return [header, *([t, *(first + t + n / 10 for n in columns)] for t in TIMES)]


def levels(reading, target=R):
    inputs = reading.table.drop(columns=target)
    return {name: sorted(set(column)) for name, column in inputs.items()}


def read(folder, rows, target=R, name="a"):
    """Returns the proposed reading, which must give the same once it is written down."""
    path = written(folder, f"{name}.{'xlsx' if isinstance(rows, dict) else 'csv'}", rows)
    reading = redoxlab.read(path, target)
    assert redoxlab.read(path, target, data={"tables": reading.tables}).table.equals(reading.table)
    return reading


def beside(left, right):
    return [[*a, "", *b] for a, b in zip(left, right + [[]] * len(left), strict=False)]


@pytest.mark.parametrize(
    ("rows", "conditions"),
    [
        (
            [[R, "Current (mA)", ""], ["pH", 10, 20], [3, 11, 26], [7, 42, 54], [9, 60, 71]],
            {"Current (mA)": [10, 20], "pH": [3, 7, 9]},
        ),
        (
            [
                *(["pH 3", "10 mA", "20 mA"], ["10 min", 11, 12], ["20 min", 21, 23], []),
                *(["pH 7", "10 mA", "20 mA"], ["10 min", 14, 15], ["20 min", 25, 27]),
            ],
            {"pH": [3, 7], "Current (mA)": [10, 20], TIME: [10, 20]},
        ),
        (
            [["Baffles", 2, 2, 4, 4], *curves([TIME, "Fe", "Al", "Fe", "Al"])],
            {"Baffles": [2, 4], "Condition": ["Al", "Fe"], TIME: TIMES},
        ),
        (
            {
                f"Run{ph}": beside(curves([TIME, R], ph), [["pH", ph], ["Current (mA)", 10 * ph]])
                for ph in (3, 7)
            },
            {"pH": [3, 7], "Current (mA)": [30, 70], TIME: TIMES},
        ),
        (
            [
                *(["pH", "Current (mA)"], [3, 10], *curves([TIME, R]), []),
                *(["pH", "Current (mA)"], [7, 20], *curves([TIME, R], 5)),
            ],
            {"pH": [3, 7], "Current (mA)": [10, 20], TIME: TIMES},
        ),
        (
            {f"NaCl {dose}": curves([TIME, R], dose) for dose in (0.5, 1, 1.5)},
            {"NaCl": [0.5, 1, 1.5], TIME: TIMES},
        ),
        (
            [["", "pH 3", "", "pH 7", ""], *curves([TIME, "C (mg/L)", R, "C (mg/L)", R])],
            {"pH": [3, 7], TIME: TIMES},
        ),
        (curves([TIME, "1:1", "1:2", "2:1"]), {"Condition": ["1:1", "1:2", "2:1"], TIME: TIMES}),
        (
            [["pH", 4, 4, 6, 6], [TIME, 5, 15, 5, 15], ["", 4.1, 16.2, 7.3, 21.4]],
            {"pH": [4, 6], TIME: [5, 15]},
        ),
    ],
)
def test_each_reading_gets_its_conditions(rows, conditions, tmp_path):
    assert levels(read(tmp_path, rows)) == conditions


@pytest.mark.parametrize("name", ["current_density", "energy_study", "initial_tests", "anode_test"])
def test_the_name_of_the_only_file_says_nothing_of_its_readings(name, tmp_path):
    reading = read(tmp_path, curves([TIME, "Fe", "Al", "Zn"]), name=name)
    assert levels(reading) == {"Condition": ["Al", "Fe", "Zn"], TIME: TIMES}


def test_of_a_sheet_for_each_result_only_that_of_the_target_is_read(tmp_path):
    firsts = {"Colour": 5, "COD": 0, "Sludge": 9}
    sheets = {name: curves([TIME, "pH 3", "pH 7"], first) for name, first in firsts.items()}
    readings = read(tmp_path, sheets, "COD removal (%)").table["COD removal (%)"]
    assert sorted(readings) == sorted(t + tenth for t in TIMES for tenth in (0.1, 0.2))


def test_a_block_under_another_name_than_the_target_is_a_question(tmp_path):
    header, target = [TIME, "pH 3", "pH 7"], "Phenol removal (%)"
    rows = [[target], *curves(header), [], ["Hydroquinone"], *curves(header, 5)]
    reading = read(tmp_path, rows, target)
    assert (len(reading.table), list(reading.questions["kind"])) == (8, ["unused_cells"])


@pytest.mark.parametrize(("second", "questions"), [(lambda y: y + 1, 0), (lambda y: y / 30, 1)])
def test_columns_with_no_header_are_replicates_only_if_they_agree(second, questions, tmp_path):
    rows = [[t, t + 20, second(t + 20), t + 30, second(t + 30)] for t in TIMES]
    asked = read(tmp_path, [[TIME, "10 mA", "", "20 mA", ""], *rows]).questions["message"]
    assert ["C2:C5, E2:E5" in message for message in asked] == [True] * questions


def test_a_key_to_the_runs_is_not_passed_over_in_silence(tmp_path):
    key = [["Exp", "pH", "Current (mA)"], ["E1", 3, 10], ["E2", 7, 20], ["E3", 9, 30]]
    asked = read(tmp_path, [*curves([TIME, "E1", "E2", "E3"]), [], *key]).questions["message"]
    assert any("B8:C10" in message for message in asked)


def test_labels_that_all_read_like_fits_are_still_experiments(tmp_path):
    rows = [[ph, 90 - (ph - 5) ** 2, f"Simulated lab {ph % 3}"] for ph in range(2, 10)]
    assert len(read(tmp_path, [["pH", R, "Source"], *rows]).table) == 8


def test_a_column_at_levels_that_was_never_varied_on_its_own_is_not_searched(tmp_path):
    heights = iter([1, 2, 2, 4, 1, 1, 3, 4, 2, 2, 3, 5])
    rows = [[ph, i, next(heights), 5 * ph + 9 * i] for ph in (3, 7, 9) for i in (1, 2, 3, 4)]
    reading = read(tmp_path, [["pH", "Current (A)", "Foam height (cm)", R], *rows])
    assert list(reading.questions["columns"]) == ["Foam height (cm)"]
    assert list(reading.table) == ["pH", "Current (A)", R]
