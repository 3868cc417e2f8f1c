"""The next experiments alone."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import redoxlab
from redoxlab.errors import StudyError
from tests.helpers import REMOVAL, ROLES, SHARED, Trained, scattered, smooth, treated, treatments

R, MOST = "Removal (%)", {"y": {"goal": "maximize"}}
RANGES = {"pH": [3, 9], "Current (mA)": [50, 400], "Time (min)": [10, 90]}
ANODES = ["BDD", "Graphite", "PbO2"]
ALLOWED = {"bounds": RANGES, "categories": {"Anode": ANODES}, "steps": {"Current (mA)": 10}}
SETTINGS = [*RANGES, "Anode"]


def hill(a, b):
    return 90 - (a - 3) ** 2 - (b - 7) ** 2


def assert_is_allowed(batch):
    assert len(batch.drop_duplicates(SETTINGS)) == 5
    assert all(batch[name].between(*ends).all() for name, ends in RANGES.items())
    assert batch["Anode"].isin(ANODES).all()
    assert (batch["Current (mA)"] % 10 == 0).all()
    assert batch[R].replace("", np.nan).isna().all()


@settings(max_examples=15)
@given(st.lists(st.sampled_from([np.nan, 0, 12.5, 40, 71, 88, 100]), max_size=8), st.integers(0, 9))
def test_any_number_of_rows_and_results_gives_a_batch(results, seed):
    first = redoxlab.suggest(None, R, optimization=ALLOWED | {"batch_size": 8}, seed=seed)
    table = first[: len(results)].assign(**{R: results})
    batch = redoxlab.suggest(table, R, optimization=ALLOWED)
    assert_is_allowed(batch)
    assert batch.merge(table, on=SETTINGS).empty
    assert table.empty or "objective (redoxlab)" not in batch


def test_with_no_rows_the_study_must_say_what_may_be_tried():
    with pytest.raises(StudyError, match="must say what may be tried"):
        redoxlab.suggest(None, R)


def test_nothing_is_predicted_from_a_handful_of_results():
    table = redoxlab.suggest(None, R, optimization=ALLOWED).assign(**{R: [40, 60, 20, 75, 50]})
    few, enough = (redoxlab.suggest(table[:n], R, optimization=ALLOWED) for n in (3, 5))
    assert few[f"{R} predicted"].isna().all()
    assert (few["objective"] == "exploration").all()
    assert enough[f"{R} predicted"].between(enough[f"{R} low"], enough[f"{R} high"]).all()


def test_a_whole_run_proposes_the_same_sheet_and_begins_in_the_same_place():
    frame = scattered(hill, 25, noise=1)
    whole = Trained(frame, modelling=smooth()).advice(batch_size=5).batch_frame
    alone = redoxlab.suggest(frame, MOST)
    assert list(alone) == list(whole)
    assert alone.loc[0, ["a", "b"]].tolist() == pytest.approx(
        whole.loc[0, ["a", "b"]].tolist(), abs=1
    )


def test_pending_rows_are_not_proposed_again_until_they_are_deleted():
    frame = scattered(hill, 20, noise=1)
    first = redoxlab.suggest(frame, MOST)
    second = redoxlab.suggest(pd.concat([frame, first]), MOST)
    assert cdist(first[["a", "b"]], second[["a", "b"]]).min() > 0.5
    (pending,) = [text for text in second.attrs["findings"] if "no result" in text]
    assert pending.endswith("delete its row to release it. Rows: 22–26")


def test_five_runs_of_ones_own_lead_to_combining_what_helped():
    file = SHARED.parent / "cases/advice/five_own_runs.csv"
    if not file.exists():
        pytest.skip("../shared/cases is absent")
    batch = redoxlab.suggest(file, {"Removal Efficiency(%)": {"kind": "removal"}})
    gains = [
        batch["Electrolyte"] == "NaCl",
        batch["Initial pH"] < 4,
        batch["Current density (mA/cm²)"] > 15,
    ]
    assert np.all(gains, axis=0).any()
    assert (np.sum(gains, axis=0) >= 2).sum() >= 3


def test_a_label_that_was_never_tried_is_proposed_but_is_no_optimum():
    frame = scattered(hill, 30, noise=1).assign(c=["Ti", "Pt"] * 15)
    frame["y"] += 8 * (frame["c"] == "Pt")
    advice = Trained(frame, modelling=smooth()).advice(
        categories={"c": ["Ti", "Pt", "Au"]}, batch_size=5
    )
    assert advice.frame.loc[0, "c"] == "Pt"
    new = advice.batch_frame[advice.batch_frame["c"] == "Au"]
    assert len(new)
    assert not new["in_domain"].any()


def test_a_new_pollutant_is_planned_for():
    asked = {"categories": {"Pollutant": ["Caffeine"]}}
    batch = redoxlab.suggest(treatments(40), REMOVAL, optimization=asked)
    assert batch["Pollutant"].tolist() == ["Caffeine"] * 5


@pytest.mark.parametrize("whole", [1, 100])
def test_the_parts_of_a_mixture_still_add_up(whole):
    tenths = np.random.default_rng(0).multinomial(10, [0.25] * 4, 20)
    frame = pd.DataFrame(tenths * whole / 10, columns=["Fe", "Ni", "Co", "Mn"])
    frame = frame.assign(pH=np.arange(20) % 5 + 9, y=tenths[:, 0] * tenths[:, 1] + tenths[:, 2])
    advice = Trained(frame, modelling=smooth()).advice(batch_size=5)
    for sheet in (redoxlab.suggest(frame, MOST), advice.frame, advice.batch_frame):
        parts = sheet[["Fe", "Ni", "Co", "Mn"]]
        assert parts.sum(axis=1).tolist() == pytest.approx([whole] * len(sheet))
        assert parts.min(axis=None) >= 0


def test_runs_for_the_least_charge_lie_near_the_removal_that_is_asked():
    asked = {"objectives": {"charge": "minimize"}, "constraints": [{"terms": {"y": 1}, "min": 90}]}
    table = treatments(60)
    batch = redoxlab.suggest(table, REMOVAL, columns={"roles": ROLES}, optimization=asked)
    assert 78 < treated(batch).median() < 96


@pytest.fixture
def library():
    rows = pd.DataFrame(product(range(11), range(11)), columns=["a", "b"])
    return rows.assign(Name=[f"Sample {number}" for number in rows.index])


def test_only_candidates_are_proposed_and_none_that_was_run(library):
    run = library.sample(20, random_state=0)
    batch = redoxlab.suggest(run.assign(y=hill(run["a"], run["b"])), MOST, library)
    listed = library.iloc[batch["candidate_row"] - 2]
    assert batch[list(library)].to_numpy().tolist() == listed.to_numpy().tolist()
    assert listed.index.is_unique
    assert listed.index.intersection(run.index).empty
    assert hill(batch["a"], batch["b"]).max() >= 89


def test_results_in_the_list_of_candidates_are_never_looked_at(library):
    frame = scattered(hill, 15)
    misleading = library.assign(y=-hill(library["a"], library["b"]))
    batches = [redoxlab.suggest(frame, MOST, listed) for listed in (library, misleading)]
    pd.testing.assert_frame_equal(*batches)


@pytest.mark.parametrize("count", [9, 12], ids=["a factorial", "scattered levels"])
def test_a_column_that_looks_measured_is_chosen_if_the_list_offers_it(count):
    generator = np.random.default_rng(0)
    levels = [*product([2, 4, 6], [10, 20, 30]), (2, 10), (2, 20), (2, 10)]
    frame = pd.DataFrame(levels[:count], columns=["a", "b"])
    frame["r"] = generator.permutation(np.linspace(1.13, 2.47, count)).round(2)
    frame["y"] = frame["a"] + 10 * frame["r"] + generator.normal(0, 0.2, count)
    assert any("Do you set 'r'" in text for text in redoxlab.suggest(frame, MOST).attrs["findings"])
    listed = pd.DataFrame(product([5], [20], [1.2, 1.6, 2.0, 2.4]), columns=["a", "b", "r"])
    batch = redoxlab.suggest(frame, MOST, pd.concat([listed, listed.assign(a=3)]))
    assert batch[["a", "r"]].iloc[0].tolist() == [5, 2.4]
    assert len(batch) == 5
    assert not any("'r'" in text for text in batch.attrs["findings"])


def test_a_list_that_runs_out_gives_a_shorter_batch_and_says_so(library):
    batch = redoxlab.suggest(scattered(hill, 15), MOST, library[:2])
    assert sorted(batch["candidate_row"]) == [2, 3]
    assert any("2 of its 5 runs" in text for text in batch.attrs["findings"])


def test_a_list_must_give_every_setting(library):
    with pytest.raises(StudyError, match="lacks 'b'"):
        redoxlab.suggest(scattered(hill, 15), MOST, library[["a"]])


def test_the_optimum_and_the_front_come_from_the_list_or_the_runs(library):
    frame = scattered(hill, 40, noise=0.5).assign(z=lambda rows: rows["a"] + rows["b"])
    targets = MOST | {"z": {"goal": "minimize"}}
    result = redoxlab.analyse(
        frame,
        targets,
        modelling=smooth(),
        optimization={"candidates": library},
        compute={"workers": 1},
    )
    exist = {*map(tuple, pd.concat([library, frame])[["a", "b"]].to_numpy())}
    for sheet in (result.optima, result.pareto, result.next_experiments):
        assert len(sheet)
        assert {*map(tuple, sheet[["a", "b"]].to_numpy())} <= exist
