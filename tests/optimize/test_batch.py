import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from tests.helpers import (
    REMOVAL,
    ROLES,
    Trained,
    cleaned,
    curves,
    scattered,
    smooth,
    treated,
    treatments,
)


def hill(a, b):
    return 90 - (a - 3) ** 2 - (b - 7) ** 2


def test_a_batch_is_varied_new_and_promising():
    frame = scattered(hill, 25, noise=1)
    trained = Trained(frame, modelling=smooth())
    batch = trained.advice(batch_size=5, steps={"a": 0.1}).batch_frame
    assert list(batch["objective"][:3]) == ["y"] * 3
    assert batch["in_domain"].all()
    assert pdist(batch[["a", "b"]]).min() > 1
    assert batch.loc[0, ["a", "b"]].tolist() == pytest.approx([3, 7], abs=1)
    assert hill(batch["a"], batch["b"]).mean() > frame["y"].quantile(0.75)
    assert batch["a"].equals(batch["a"].round(1))
    assert batch.equals(trained.advice(batch_size=5, steps={"a": 0.1}).batch_frame)


def test_a_batch_keeps_to_the_constraints_and_gives_each_pollutant_a_turn(lab):
    ninety = [{"terms": {"y": 1}, "min": 90}]
    batch = lab.advice(
        ROLES, objectives={"charge": "minimize"}, constraints=ninety, batch_size=6
    ).batch_frame
    assert len(batch) == 6
    assert (batch["y predicted"] >= 90).all()
    assert set(batch["Pollutant"]) == {"Dye", "Phenol"}


def test_a_batch_goes_to_bounds_that_lie_beyond_the_data(plane):
    advice, most = plane.advice(bounds={"a": [0, 50]}, batch_size=3), plane.table.inputs["a"].max()
    assert advice.frame.loc[0, "a"] == most
    assert 2 * most < advice.batch_frame.loc[1, "a"] <= 50
    assert not advice.batch_frame.loc[1, "in_domain"]


def test_a_batch_never_repeats_a_run_to_fill_its_size(plane):
    batch = plane.advice(fixed={"a": 5, "b": 5}, batch_size=5).batch_frame
    assert sorted(batch["c"]) == ["NO", "Pt", "Ti"]


def test_a_table_that_cannot_predict_gets_runs_to_explore():
    advice = Trained(scattered(lambda a, b: 50, 20, noise=5)).advice(batch_size=5)
    assert advice.frame.empty
    assert list(advice.batch_frame["objective"]) == ["exploration"] * 5
    assert pdist(advice.batch_frame[["a", "b"]]).min() > 1


def test_two_runs_differ_in_more_than_when_they_are_sampled():
    batch = Trained(curves()).advice(batch_size=5).batch_frame
    assert not batch.duplicated(["j [mA/cm2]", "pH", "Salt"]).any()


@pytest.mark.parametrize("runs", [np.arange(120) // 2, [f"R{n // 2}" for n in range(120)]])
@pytest.mark.parametrize("whole_rows", [True, False])
@pytest.mark.slow
def test_a_filled_in_batch_goes_straight_back_twice(runs, whole_rows):
    table = treatments().assign(Run=runs, Paper=np.arange(120) // 30, Cell="Undivided", Notes="")
    table = table.assign(Split=["train"] * 100 + ["test"] * 20, No=range(1, 121))
    settings = {"targets": REMOVAL, "columns": {"run": "Run", "source": "Paper", "split": "Split"}}
    users, inputs = list(table), list(cleaned(table, **settings).inputs)
    for _ in range(2):
        roles = ROLES | {"cell_voltage": {"value": 5, "unit": "V"}}
        batch = Trained(table, **settings).advice(roles, batch_size=3).batch_frame
        assert list(batch)[: len(users)] == users
        assert set(batch["y"]) == {""}
        batch["y"] = treated(batch)
        table = pd.concat([table, batch if whole_rows else batch[users]], ignore_index=True)
    again = cleaned(table, **settings)
    assert list(again.inputs) == inputs
    assert len(again.inputs) == 126
    assert again.runs.number.nunique() == 66
    assert again.source.nunique() == 5
    assert again.given_test.sum() == 20
    assert again.inputs.notna().all().all()


def test_a_researchers_own_charge_column_is_not_taken_for_ours():
    table = treatments().assign(**{"charge (Ah/L)": np.linspace(0.1, 2, 120)})
    batch = Trained(table).advice(ROLES, batch_size=3).batch_frame.assign(y=50)
    assert "charge (Ah/L) (redoxlab)" in batch
    assert cleaned(pd.concat([table, batch])).headers == list(table)


def test_notes_stay_out_of_what_a_model_stores():
    table = treatments().assign(Notes=[f"private {n}" for n in range(120)])
    assert set(cleaned(table).cells["Notes"]) == {""}


def test_a_batch_leads_with_the_optimum_until_that_is_run_or_pending():
    frame = scattered(hill, 25, noise=1)
    advice = Trained(frame, modelling=smooth()).advice(batch_size=3)
    optimum = advice.frame.loc[[0], ["a", "b"]]
    assert advice.batch.confirms
    assert advice.batch_frame.loc[[0], ["a", "b"]].equals(optimum)
    pending = Trained(pd.concat([frame, optimum]), modelling=smooth()).advice(batch_size=3)
    assert not pending.batch.confirms


@pytest.mark.parametrize("size", [2, 5, 10])
def test_few_runs_are_long_shots_and_those_are_marked(size):
    frame = scattered(hill, 60, noise=0.5)
    batch = Trained(frame, modelling=smooth()).advice(batch_size=size).batch_frame
    is_marked = batch["objective"] == "exploration"
    assert len(batch) == size
    assert is_marked.sum() <= 0.4 * size
    assert is_marked.equals(batch["y high"] < frame["y"].max())
