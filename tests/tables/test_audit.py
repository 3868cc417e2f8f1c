import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from redoxlab.models.training import prepare
from redoxlab.study import Cleaning
from tests.helpers import (
    AREA,
    CARBON,
    REMOVAL,
    TIME,
    J,
    Trained,
    box_behnken,
    cleaned,
    curves,
    rows_of,
    scattered,
    shared_file,
    treatments,
)

AMOUNT, MINUTES = "Initial conc (mg/L)", "Time, min"


def message_of(table, kind):
    (message,) = {finding.message for finding in table.findings if finding.kind == kind}
    return message


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("Final (µg/L)", lambda f: 10 * f[AMOUNT] * (100 - f["y"])),
        ("Removed (mg/L)", lambda f: f[AMOUNT] * f["y"] / 100),
        ("ln(C0/C)", lambda f: -np.log(1 - f["y"] / 100.01)),
        ("k (1/min)", lambda f: -np.log(1 - f["y"] / 100.01) / f[TIME]),
        ("Absorbance", lambda f: 0.05 + 0.012 * (100 - f["y"])),
    ],
)
def test_an_input_that_gives_removal_away_is_left_out_unless_kept(name, formula):
    frame = treatments()
    inputs = list(frame.drop(columns="y"))
    frame[name] = formula(frame).round(4)
    table = cleaned(frame, targets=REMOVAL)
    assert list(table.inputs) == inputs
    assert f"'{name}' is not an input" in message_of(table, "column_left_out")
    assert name in cleaned(frame, targets=REMOVAL, columns={"keep": name}).inputs


def test_power_is_given_away_by_itself_in_other_units_or_by_voltage_over_a_load():
    frame = scattered(lambda a, b: 0.1 + 0.05 * a, noise=0.02).rename(columns={"y": "U"})
    frame["R"] = [100, 470, 1000, 2200] * 20
    frame["y"] = frame["U"] ** 2 / frame["R"] * 1e6
    table = cleaned(frame.assign(mW=frame["y"] / 1e3), targets={"y": {"kind": "power_density"}})
    assert list(table.inputs) == ["a", "b", "R"]


def test_a_strong_but_measured_dependence_is_no_leak():
    assert list(cleaned(scattered(lambda a, b: 5 * a, noise=0.2)).inputs) == ["a", "b"]


@pytest.mark.slow
def test_a_leak_is_found_among_hundreds_of_inputs():
    noise = pd.DataFrame(np.random.default_rng(1).random((120, 200))).add_prefix("x")
    frame = pd.concat([noise, treatments()], axis=1)
    table = cleaned(frame.assign(Ct=frame[AMOUNT] * (1 - frame["y"] / 100)), targets=REMOVAL)
    assert list(table.inputs) == list(frame.drop(columns="y"))


@pytest.mark.parametrize("rule", ["slips", "three_sigma"])
def test_impossible_rows_are_named_and_not_trained_on_but_noise_is(rule):
    frame = curves().assign(**{AMOUNT: np.repeat([10, 500, 50], 40)})
    faults = [
        (1, "y", 130),
        (2, "y", -20),
        (5, "y", 40),
        (7, MINUTES, -1),
        (8, AMOUNT, -2),
        (9, "pH", 19),
    ]
    for row, column, value in [*faults, (10, "y", -0.4), (14, "y", 100.3)]:
        frame.loc[row, column] = value
    table = cleaned(frame, targets=REMOVAL)
    assert rows_of(table.findings, "impossible") == [row + 2 for row, _, _ in faults]
    training = prepare(table, "y", table.inputs.index, Cleaning(outliers=rule))
    assert list(table.inputs.index.difference(training.y.index)) == rows_of(
        table.findings, "impossible"
    )


def test_a_coded_factor_and_a_logarithm_may_be_negative():
    frame = box_behnken().assign(**{"Time (min)": lambda f: (f["Time (min)"] - 40) / 20})
    frame["log concentration"] = [-1, 1, 2, 3, 4] * 6
    assert rows_of(cleaned(frame).findings, "impossible") == []


@pytest.mark.parametrize(
    "frame",
    [
        curves().assign(y=lambda f: 100 - f["y"]),
        curves()
        .assign(y=lambda f: 100 - f["y"], pH=np.linspace(3, 9, 120))
        .sample(frac=1, random_state=0),
        curves().assign(y=lambda f: 20 * f["y"]),
    ],
    ids=["falls along curves", "falls from time zero", "out of range"],
)
def test_a_column_that_is_no_removal_stops_the_run_and_names_kind(frame):
    with pytest.raises(StudyError, match=r"targets\.y\.kind"):
        cleaned(frame, targets=REMOVAL)
    assert len(cleaned(frame).inputs) == 120


def test_a_clean_table_has_nothing_to_report():
    assert {finding.kind for finding in cleaned(curves(), targets=REMOVAL).findings} == {"runs"}


def test_drift_and_collapse_within_a_run():
    frame = curves()
    frame.loc[12, "pH"] += 0.4
    frame.loc[19, "y"] = 3
    table = cleaned(frame, targets=REMOVAL)
    assert (rows_of(table.findings, "drift"), rows_of(table.findings, "collapse")) == ([14], [21])
    assert message_of(table, "drift").startswith("'pH' drifts within 1 of 24 runs")


@pytest.mark.parametrize("headers", [{}, {J: "Current density", AREA: "Area", "I (mA)": "Current"}])
def test_a_current_that_disagrees_with_density_times_area(headers):
    frame = treatments().assign(**{"I (mA)": lambda f: (f[J] * f[AREA]).round()})
    frame.loc[[3, 8], "I (mA)"] *= [10, 0.5]
    assert rows_of(cleaned(frame.rename(columns=headers)).findings, "current_mismatch") == [5, 10]


def test_a_current_in_the_wrong_unit_throughout():
    frame = treatments().assign(**{AREA: 10, "I (A)": lambda f: f[J] * 10})
    assert "a factor of up to 1e+03" in message_of(cleaned(frame), "current_mismatch")


def test_repeats_give_a_noise_floor_and_those_far_apart_are_named():
    frame = scattered(lambda a, b: 5 * a + 4 * b, 20)
    again = frame[:4].assign(y=frame["y"][:4] + np.array([1, -1, 2, 30]))
    table = cleaned(pd.concat([frame, again]))
    assert table.audit.noise_floors["y"] == pytest.approx(np.sqrt((1 + 1 + 4 + 900) / 2 / 4))
    assert "scatter by 10.6" in message_of(table, "noise_floor")
    assert rows_of(table.findings, "conflicting_repeats") == [5, 25]


def test_inputs_that_stand_for_their_source():
    paper = np.arange(120) // 20
    frame = curves().assign(Paper=paper, Gap=1 + paper % 3, Dye=[f"D{n // 5}" for n in range(120)])
    assert cleaned(frame, columns={"source": "Paper"}).audit.source_proxies == ["Gap", "Dye"]
    assert cleaned(frame.drop(columns="Paper")).audit.source_proxies == []


def test_aliases_merge_synonyms_in_the_table_and_in_the_study():
    frame = treatments().replace("Dye", "Paracetamol")
    frame.loc[frame.index[frame["Pollutant"] == "Paracetamol"][:2], "Pollutant"] = "acetaminophen"
    trained = Trained(frame, columns={"aliases": {"pollutant": {"Acetaminophen": "Paracetamol"}}})
    assert set(trained.table.inputs["Pollutant"]) == {"Paracetamol", "Phenol"}
    assert len(rows_of(trained.table.findings, "alias")) == 2
    assert set(trained.advice(fixed={"Pollutant": "Acetaminophen"}).frame["Pollutant"]) == {
        "Paracetamol"
    }


@pytest.mark.parametrize(
    ("aliases", "message"),
    [
        ({"Pollutant": {"Phenl": "Dye"}}, "no row says 'Phenl'. Did you mean 'Phenol'"),
        ({"Polutant": {"Phenol": "Dye"}}, "no column 'Polutant'"),
        ({"Pollutant": {"Phenol": "Dye", "Dye": "X"}}, "'Dye' is itself renamed"),
    ],
)
def test_a_wrong_alias_is_named(aliases, message):
    with pytest.raises(StudyError, match=message):
        cleaned(treatments(), columns={"aliases": aliases})


def test_the_carbon_anode_table():
    table = cleaned(shared_file(CARBON), targets={"Removal Efficiency(%)": {"kind": "removal"}})
    assert rows_of(table.findings, "impossible") == [177, 305, 311, 317, 323, 1285, 1318]
    assert any(f.kind == "drift" and "'Spacing (cm)'" in f.message for f in table.findings)
    assert table.audit.noise_floors["Removal Efficiency(%)"] == pytest.approx(5, abs=0.5)
    assert table.inputs.shape[1] == 14


@pytest.mark.parametrize(
    "extra",
    [
        lambda f: {"Left": (f[AMOUNT] * (1 - f["y"] / 100)).round()},
        lambda f: {"Final conc (mg/L)": 50 - f["y"] / 3 + f["pH"]},
        lambda f: {"y1": f["y"] + f["pH"] - 6, "y2": f["y"] - f["pH"] + 6},
        lambda f: {"Test": range(101, 221), "Obs.": ["foam", "clear"] * 60},
    ],
)
def test_more_results_and_bookkeeping_that_are_left_out(extra):
    frame = treatments()
    assert list(cleaned(frame.assign(**extra(frame)), targets=REMOVAL).frame) == list(frame)


def test_power_density_is_given_away_by_voltage_with_current_and_area():
    frame = scattered(lambda a, b: 0.1 + 0.05 * a, noise=0.02).rename(columns={"y": "U"})
    frame = frame.assign(I=[1, 2, 4, 8] * 20, Area=[7, 12, 25, 12, 7] * 16)
    frame["y"] = frame["U"] * frame["I"] / frame["Area"]
    assert "U" not in cleaned(frame, targets={"y": {"kind": "power_density"}}).inputs


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Cycle", range(1, 81)),
        ("NO (ppm)", np.random.default_rng(0).permutation(80)),
        ("Temperature (±1 °C)", [20, 30] * 40),
        ("CF thickness (mm)", [3, 5] * 40),
        ("Pt type", ["foil", "mesh"] * 40),
        ("Reference", ["Ag/AgCl (3 M KCl)", "SCE"] * 40),
    ],
)
def test_real_inputs_that_only_look_like_bookkeeping(name, values):
    assert name in cleaned(scattered(np.add).assign(**{name: values}), targets=REMOVAL).inputs


def test_a_lone_instant_removal_and_a_ph_under_other_headers():
    frame = treatments().rename(columns={"pH": "pH (initial)"})
    frame.loc[0, [TIME, "y"]], frame.loc[4, "pH (initial)"] = [0, 85], 15.5
    assert rows_of(cleaned(frame, targets=REMOVAL).findings, "impossible") == [2, 6]
