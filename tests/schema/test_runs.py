import itertools

import numpy as np
import pandas as pd
import pytest

from tests.helpers import CARBON, PFOA, PROJECT, cleaned, curves, scattered, shared_file


def same_partition(one, other):
    return list(pd.factorize(np.asarray(one))[0]) == list(pd.factorize(np.asarray(other))[0])


def test_shuffled_curves_are_found_by_equal_conditions_despite_a_gap():
    frame = curves()
    frame.loc[7, "pH"] = np.nan
    frame = frame.sample(frac=1, random_state=0)
    runs = cleaned(frame).runs
    assert (runs.method, runs.time) == ("equal conditions", "Time, min")
    assert same_partition(runs.number, frame.index // 5)


@pytest.mark.parametrize("step", [1, -1])
def test_curves_whose_conditions_drift_are_found_by_row_order(step):
    frame = curves()
    frame.loc[2::5, "pH"] += 0.37
    runs = cleaned(frame[::step]).runs
    assert runs.method == "row order"
    assert same_partition(runs.number, np.arange(120) // 5)


def test_run_numbers_may_restart_in_each_source():
    frame = curves().assign(Batch=np.arange(120) // 5 % 6, Paper=np.arange(120) // 30)
    runs = cleaned(frame, columns={"run": "Batch", "source": "Paper"}).runs
    assert (runs.method, runs.number.nunique()) == ("run column", 24)


def test_a_column_called_run_is_no_input():
    table = cleaned(curves().assign(Run=np.arange(120) // 5))
    assert table.runs.method == "run column"
    assert "Run" not in table.inputs


def test_replicates_and_copies_of_a_curve_share_a_group():
    frame = curves(6)
    replicate = frame[:5].assign(y=frame["y"][:5] * 1.03)
    copy = frame[5:10].assign(pH=6.66)
    table = cleaned(pd.concat([frame, replicate, copy]))
    assert table.runs.number.nunique() == 8
    assert same_partition(table.group, np.repeat([0, 1, 2, 3, 4, 5, 0, 1], 5))


def test_triplicates_of_single_experiments_are_runs():
    frame = scattered(np.add, 20).loc[np.repeat(range(20), 3)]
    frame["y"] += np.tile([0, 0.1, 0.2], 20)
    runs = cleaned(frame).runs
    assert (runs.method, runs.number.nunique(), runs.curves) == ("replicates", 20, False)


def test_time_as_a_factor_of_a_design_makes_no_curves():
    corners = list(itertools.product([-1, 1], repeat=3))
    star = [tuple(1.68 * sign * np.eye(3)[k]) for k in range(3) for sign in (-1, 1)]
    design = pd.DataFrame(corners + star + [(0, 0, 0)] * 6, columns=["pH", "j", "Time"]) + 5
    assert cleaned(design.assign(y=np.arange(20.0) ** 2)).runs.method == "none"
    assert cleaned(scattered(np.add, 200).rename(columns={"a": "Time"})).runs.method == "none"


def test_the_carbon_anode_table_has_about_198_runs():
    table = cleaned(shared_file(CARBON), targets="Removal Efficiency(%)")
    assert table.runs.method == "row order"
    assert table.runs.number.nunique() == pytest.approx(198, abs=5)
    assert len(table.inputs) == 1484
    labelled = pd.read_csv(shared_file("oxidation_carbon_anode/folds.csv"), index_col="sheet_row")
    assert (table.group.groupby(labelled["run"]).nunique() == 1).all()
    later = table.frame[table.inputs["Reaction time (min)"] > 0]
    assert (table.group[later.index].groupby([later[c] for c in later]).nunique() == 1).all()


def test_the_pfoa_table_has_94_runs():
    runs = cleaned(shared_file(PFOA), targets="Removal efficiency %").runs
    assert (runs.method, runs.number.nunique()) == ("equal conditions", 94)


@pytest.mark.parametrize(
    ("name", "target"), [("power_density", "Power density (mW/m2)"), ("voltage", "Voltage (V)")]
)
def test_each_polarisation_table_has_five_curves(name, target):
    columns = {"split": "Split", "ignore": "Published prediction"}
    runs = cleaned(PROJECT / f"data/01_raw/mfc_{name}.csv", targets=target, columns=columns).runs
    assert (runs.method, runs.number.nunique(), runs.time) == ("equal conditions", 5, None)


@pytest.mark.parametrize("header", ["t", "Tiempo (min)", "Charge (Ah/L)"])
def test_curves_are_found_under_any_header_and_beside_a_row_counter(header):
    frame = curves().rename(columns={"Time, min": header}).sample(frac=1, random_state=0)
    table = cleaned(frame.assign(Run=range(1, 121)))
    assert (table.runs.axis, table.runs.number.nunique()) == (header, 24)
    assert "Run" not in table.inputs


def test_a_full_factorial_has_no_curves():
    design = pd.DataFrame(itertools.product([1, 2, 4, 8], repeat=3), columns=["a", "b", "c"])
    assert cleaned(design.assign(y=np.arange(64.0))).runs.method == "none"


def test_few_replicated_settings_stay_whole_whatever_numbers_them():
    frame = scattered(np.add, 9).loc[np.repeat(range(9), 3)]
    table = cleaned(frame.assign(Replicate=[1, 2, 3] * 9, Run=[1, 2, 3] * 9, y=np.arange(27.0)))
    assert (table.runs.method, table.group.nunique(), list(table.inputs)) == (
        "replicates",
        9,
        ["a", "b"],
    )


def test_conditions_typed_on_a_runs_first_row_only():
    frame = curves()
    sparse = frame.astype(object)
    sparse.loc[frame["Time, min"] > 0, ["j [mA/cm2]", "pH", "Salt"]] = None
    assert cleaned(sparse).frame.equals(cleaned(frame).frame)


def test_kinds_of_experiment_are_an_input_and_not_runs():
    frame = scattered(np.add).assign(Experiment=np.repeat(["EO", "EF", "PEF", "EC"], 20))
    assert "Experiment" in cleaned(frame).inputs


@pytest.mark.parametrize("rows", [60, 90, 200])
def test_random_settings_on_a_grid_have_no_curves(rows):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.integers(1, [5, 5, 9], (rows, 3)), columns=["a", "b", "c"])
    assert not cleaned(frame.assign(y=generator.random(rows))).runs.curves


def test_the_pfoa_runs_are_found_under_a_header_that_gives_no_hint():
    frame = pd.read_csv(shared_file(PFOA), keep_default_na=False)
    frame = frame.rename(columns={"electrolysis time (minutes)": "x"})
    assert cleaned(frame, targets="Removal efficiency %").runs.number.nunique() == 94


def test_a_run_column_that_groups_separate_experiments_makes_no_curves():
    frame = scattered(np.add, 60).rename(columns={"a": "Time (min)", "b": "Initial pH"})
    table = cleaned(frame.assign(Day=np.arange(60) // 4), columns={"run": "Day"})
    assert (table.runs.number.nunique(), table.runs.curves) == (15, False)
    assert table.schema["Initial pH"].role == "setting"
