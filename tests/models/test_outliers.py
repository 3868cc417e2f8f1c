import numpy as np
import pandas as pd
import pytest

from redoxlab.models.training import prepare
from redoxlab.study import Cleaning
from tests.helpers import CARBON, PFOA, cleaned, curves, scattered, shared_file


def outliers(content, rule="slips", **settings):
    """Positions in the frame, which start two above the spreadsheet's rows."""
    table = cleaned(content, **settings)
    training = prepare(table, table.targets.columns[0], table.inputs.index, Cleaning(outliers=rule))
    rows = sorted({row for finding in training.outliers for row in finding.rows})
    assert sorted(table.inputs.index.difference(training.y.index)) == rows
    return [row - 2 for row in rows]


def levelled():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "pH": generator.choice([3.0, 5, 7, 9], 90),
            "Current": generator.choice([5.0, 10, 15, 20], 90),
            "Temperature": generator.uniform(20, 35, 90).round(1),
        }
    )
    return frame.assign(y=100 + 10 * frame["Current"] + generator.normal(0, 5, 90))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("pH", 70),
        ("pH", 0.7),
        ("Current", 150),
        ("Temperature", 255),
        ("Temperature", 2.55),
        ("Temperature", -999),
        ("y", 2150),
    ],
)
def test_a_slip_is_caught(column, value):
    frame = levelled()
    frame.loc[11, column] = value
    assert outliers(frame) == [11]
    assert outliers(frame, "none") == []


def test_one_slip_does_not_hide_another():
    frame = levelled()
    frame.loc[[3, 40], "Temperature"] = [2550, 231]
    assert outliers(frame) == [3, 40]


def test_a_misplaced_decimal_within_a_run_is_caught_even_inside_the_columns_range():
    frame = curves()
    frame.loc[:4, "j [mA/cm2]"] = [2.5, 2.5, 25, 2.5, 2.5]
    assert outliers(frame) == [2]


def test_impossible_removals_are_caught_and_noise_is_not():
    frame = curves()
    frame.loc[[0, 4, 5, 9], "y"] = [-0.4, 100.3, 99, 850]
    assert outliers(frame, targets={"y": {"kind": "removal"}}) == [5, 9]


@pytest.mark.parametrize(
    ("rows", "column", "value"),
    [([5, 6], "Current", 100), ([5], "Temperature", 60), ([5], "Current", 0), ([5], "pH", 1)],
)
def test_a_level_set_on_purpose_is_spared(rows, column, value):
    frame = levelled()
    frame.loc[rows, column] = value
    assert outliers(frame) == []


def test_the_last_step_of_a_geometric_series_is_spared():
    frame = levelled().assign(Dose=[1000] + [1, 10, 100] * 29 + [1, 1])
    assert outliers(frame) == []


def test_a_labs_best_result_is_spared_though_plain_three_sigma_takes_it():
    frame = levelled()
    best = frame["y"].idxmax()
    frame.loc[best, ["Current", "y"]] = [50, 700]
    assert outliers(frame) == []
    assert outliers(frame, "three_sigma") == [best]


@pytest.mark.parametrize("seed", range(10))
def test_clean_tables_lose_nothing(seed):
    assert outliers(scattered(lambda a, b: np.exp(a / 3) + b, seed=seed)) == []


def test_the_carbon_anode_table():
    settings = {"targets": {"Removal Efficiency(%)": {"kind": "removal"}}}
    assert len(outliers(shared_file(CARBON), "three_sigma", **settings)) == 172
    time_zero_rows = [177, 305, 311, 317, 323, 1285, 1318]
    assert outliers(shared_file(CARBON), **settings) == [row - 2 for row in time_zero_rows]


def test_the_pfoa_table_loses_nothing():
    assert outliers(shared_file(PFOA), targets="Removal efficiency %") == []


def test_one_factor_at_a_time_loses_nothing_but_its_slip():
    base = {"Na2SO4": 0.05, "C0": 20, "Gap": 7}
    trials = {"Na2SO4": [0.01, 0.025, 0.1, 0.5], "C0": [10, 30, 40, 100], "Gap": [3, 5, 9, 11]}
    frame = pd.DataFrame(
        [base | {name: v} for name, values in trials.items() for v in values] + [base]
    )
    frame["y"] = [52, 55, 50, 51, 58, 54, 53, 52, 40, 70, 51, 53, 56]
    assert outliers(frame) == []
    frame.loc[11, "Gap"] = 110
    assert outliers(frame) == [11]


def test_a_record_on_a_new_material_is_spared():
    frame = levelled().assign(Anode="Felt")
    frame.loc[11, ["Anode", "y"]] = ["CNT", 1900]
    assert outliers(frame) == []


@pytest.mark.parametrize(("column", "value"), [("Current", 200), ("Current", -20)])
def test_the_best_row_can_hold_a_slip_too(column, value):
    frame = levelled()
    best = frame["y"].idxmax()
    frame.loc[best, column] = value
    assert outliers(frame) == [best]


@pytest.mark.parametrize("rows", [15, 30, 50])
@pytest.mark.slow
def test_false_alarms_in_small_clean_tables_are_rare(rows):
    def saturating(a, b):
        return 100 * (1 - np.exp(-a * b / 15))

    assert sum(bool(outliers(scattered(saturating, rows, seed=seed))) for seed in range(40)) <= 1
