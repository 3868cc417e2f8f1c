import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from tests.helpers import cleaned, curves, rows_of, scattered, shared_file


def test_spellings_merge_but_formulas_do_not():
    labels = ["Al", "al", "Al", "Fe ", "Fe", "Co", "CO", "Na2SO4", "Na₂SO₄", "2,4-D", ""]
    table = cleaned(pd.DataFrame({"metal": labels * 2, "y": range(22)}))
    assert list(table.inputs["metal"][:11]) == [
        *("Al", "Al", "Al", "Fe", "Fe", "Co", "CO", "Na2SO4", "Na2SO4", "2,4-D", "(blank)")
    ]
    assert rows_of(table.findings, "merged_spelling") == [3, 10, 14, 21]
    assert rows_of(table.findings, "similar_labels") == [7, 8, 18, 19]


def test_a_row_is_dropped_only_when_it_has_no_target_at_all():
    table = cleaned("a,y,z\n1,1,\n5,,\n3,,7\n9,2,8\n", targets=["y", "z"])
    assert list(table.inputs.index) == [2, 4, 5]
    assert rows_of(table.findings, "no_target") == [2, 3, 4]


def test_targets_and_bookkeeping_columns_are_never_inputs():
    frame = curves().assign(
        z=lambda f: f["y"] ** 2, Batch=np.arange(120) // 5, Lab="A", Part="train"
    )
    columns = {"run": "Batch", "source": "Lab", "split": "Part", "ignore": "pH"}
    table = cleaned(frame, targets=["y", "z"], columns=columns)
    assert list(table.inputs) == ["j [mA/cm2]", "Salt", "Time, min"]


def test_computed_targets():
    targets = {"P": None, "V": {"quotient": ["P", "j"]}, "jP": {"product": ["j", "P"]}}
    table = cleaned("j,P\n0,0\n100,75\n500,250\n", targets=targets)
    assert table.targets["V"].tolist() == pytest.approx([np.nan, 0.75, 0.5], nan_ok=True)
    assert table.targets["jP"].tolist() == [0, 7500, 125000]


def test_only_a_point_repeated_within_its_curve_is_dropped():
    frame = curves(4)
    replicate = frame[:5].assign(y=frame["y"][:5] * 1.02)  # equal to the first run at time zero
    frame = pd.concat([frame[:8], frame[7:], replicate])
    table = cleaned(frame)
    assert rows_of(table.findings, "duplicate_dropped") == [10]
    assert rows_of(table.findings, "duplicate_kept") == [23]
    assert rows_of(
        cleaned(frame, cleaning={"duplicates": "all"}).findings, "duplicate_dropped"
    ) == [10, 23]
    assert len(cleaned(frame, cleaning={"duplicates": "none"}).inputs) == len(frame)


def test_equal_replicates_of_a_design_are_kept():
    frame = scattered(np.add, 20)
    assert len(cleaned(pd.concat([frame, frame[:1], frame[:1]])).inputs) == 22


def test_a_source_named_on_its_first_row_only():
    table = cleaned("Paper,a,y\nA,1,\n,5,2\nB,3,3\n,9,4\n", columns={"source": "Paper"})
    assert list(table.source) == ["A", "B", "B"]


def test_columns_that_would_flatter_a_model_are_left_out_unless_kept():
    frame = scattered(lambda a, b: 5 * a + b).assign(
        **{"No.": range(1, 81), "Notes": [f"note {n}" for n in range(80)], "Volume": 250},
        Date="2024-01-05",
        C0=lambda f: 10 + f["b"],
        Ct=lambda f: (f["C0"] * (1 - f["y"] / 100)).round(2),
    )
    frame.loc[40:, "Date"] = "2024-02-01"
    table = cleaned(frame)
    assert list(table.inputs) == ["a", "b", "C0"]
    assert sum(finding.kind == "column_left_out" for finding in table.findings) == 5
    assert "Ct" in cleaned(frame, columns={"keep": "Ct"}).inputs


def test_voltage_gives_power_away():
    current = np.tile([100, 300, 500, 700, 900], 4)
    voltage = 0.7 - 0.0004 * current + np.repeat([0, 0.03, 0.05, 0.08], 5)
    frame = pd.DataFrame({"j": current, "V": voltage, "y": current * voltage})
    assert list(cleaned(frame, targets={"y": {"kind": "power_density"}}).inputs) == ["j"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"columns": {"time": "Time"}},
            "columns.time: there is no column 'Time'. Did you mean 'Time, min'?",
        ),
        (
            {"columns": {"time": "Salt"}},
            "'Salt' is the time or sweep column, so it must hold numbers",
        ),
        ({"columns": {"ignore": ["ph2"]}}, "columns.ignore: there is no column 'ph2'"),
        ({"columns": {"run": "y"}}, "'y' is named by both targets and columns.run"),
        ({"columns": {"keep": "y"}}, "never an input"),
        ({"columns": {"split": "Salt"}}, "row 2 of 'Salt' says 'NaCl'. Write train or test"),
        ({"targets": {"y": {"range": [0, 1]}}}, "targets.y.range allows 0 to 1"),
    ],
)
def test_settings_that_do_not_fit_the_table(settings, message):
    with pytest.raises(StudyError) as error:
        cleaned(curves(), **settings)
    assert message in str(error.value)


def test_fractions_are_not_taken_for_percentages():
    with pytest.raises(StudyError, match="If these are fractions"):
        cleaned("a,y\n1,0.2\n5,0.85\n", targets={"y": {"kind": "removal"}})


def test_the_electrocoagulation_table():
    file = shared_file("electrocoagulation/Project_updated_trial.csv")
    table = cleaned(file, targets="Removal-C-1", columns={"source": "Reference No."})
    assert not {"S.No", "Final C-1"} & set(table.inputs)
    assert {"Al", "Fe"} <= set(table.inputs["Electrode Material"])
    assert not {"al", "Fe "} & set(table.inputs["Electrode Material"])


@pytest.mark.parametrize(
    "extra",
    [
        lambda y: {"C/C0": (1 - y / 100).round(3)},
        lambda y: {"C0": 50, "Ct": (50 - y / 2).round(2)},
        lambda y: {"Predicted": y + np.sin(y), "Removal SD": y % 3, "StdOrder": y.rank()},
        lambda y: {"Reference No.": y.index // 10},
    ],
)
def test_results_and_bookkeeping_are_no_inputs(extra):
    frame = scattered(lambda a, b: 5 * a + 3 * b)
    table = cleaned(frame.assign(**extra(frame["y"])), targets={"y": {"kind": "removal"}})
    assert list(table.inputs) == ["a", "b"]
