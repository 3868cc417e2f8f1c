"""Tests a resistor box and a voltmeter, and reactors that are read day after day."""

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.errors import StudyError
from redoxlab.models.validation.splits import each_fold, make_splits
from tests.helpers import cleaned, study_of
from tests.records.sheets import ANY_MODEL, SIMULATED, drafted, from_the_draft, written

R, U = "External resistance (ohm)", "Voltage (mV)"
INTERNAL = {"Carbon cloth": 300, "Carbon felt": 200, "Carbon brush": 120}
LOADS = [10000, 4700, 2000, 1000, 500, 300, 200, 100, 50, 20]
ASKED = ANY_MODEL | {"optimization": {"batch_size": 2, "swarm": {"iterations": 15}}}


def box(loads=LOADS):
    """Returns the voltages of simulated cells of 0.6 V across each load."""
    rows = [(a, r, 600 * r / (r + inner)) for a, inner in INTERNAL.items() for r in loads]
    return pd.DataFrame(rows, columns=["Anode", R, U])


def curves_of(result):
    return pd.DataFrame(result.summary["polarisation"])


def test_the_simulated_resistor_box_from_its_draft():
    found = from_the_draft(SIMULATED / "resistor_box.csv", U, settings=ASKED)
    inner = curves_of(found)["internal resistance (Ω)"]
    np.testing.assert_allclose(inner, np.repeat(list(INTERNAL.values()), 3), rtol=0.04)
    best = found.optima.iloc[0]
    assert (best["Anode"], best[R]) == ("Carbon brush", pytest.approx(120, rel=0.4))
    assert list(found.next_experiments)[:5] == ["Anode", "COD (mg/L)", R, U, "objective"]


@pytest.mark.parametrize(
    ("size", "power", "peak", "resistance", "inner"),
    [
        ({}, "mW", 0.3, "Ω", 300),
        ({"Anode area (cm2)": 25}, "mW/m²", 120, "Ω·m²", 0.75),
        ({"Volume (mL)": 250}, "W/m³", 1.2, "Ω·m³", 0.075),
    ],
)
def test_current_and_power_follow_from_the_load_and_the_voltage(
    size, power, peak, resistance, inner
):
    first = curves_of(redoxlab.analyse(box().assign(**size), U, **ASKED)).iloc[0]
    assert first[f"peak power ({power})"] == pytest.approx(peak)
    assert first[f"internal resistance ({resistance})"] == pytest.approx(inner)
    assert (first["at resistor (Ω)"], first["peak reached"]) == (pytest.approx(300), "yes")


def test_an_area_that_the_study_gives_turns_the_figures_into_densities():
    roles = {"area": {"value": 25, "unit": "cm2"}}
    found = redoxlab.analyse(box(), [U, "Power (mW)"], columns={"roles": roles}, **ASKED)
    assert curves_of(found)["peak power (mW/m²)"][0] == pytest.approx(120)
    with pytest.raises(StudyError, match="needs an area"):
        cleaned(box(), targets=["Power density (mW/m2)"])


def test_advice_names_the_resistor_though_the_table_has_the_current():
    table = box().assign(**{"Current density (mA/m2)": box()[U] / box()[R] / 0.0025})
    table["Power density (mW/m2)"] = table[U] * table["Current density (mA/m2)"] / 1000
    found = redoxlab.analyse(table, "Power density (mW/m2)", **ASKED)
    assert found.model.inputs == ["Anode", R]
    assert list(curves_of(found)["internal resistance (Ω·m²)"]) == pytest.approx([0.75, 0.5, 0.3])


def test_a_column_for_each_cell_with_an_open_circuit_and_printed_values(tmp_path):
    wide = box().pivot(index=R, columns="Anode", values=U).loc[LOADS, list(INTERNAL)]
    rows = [[R, *(f"{anode} (mV)" for anode in wide)], ["OCV", 612, 618, 625]]
    rows += [[{10000: "10k", 4700: "4k7"}.get(r, r), *voltages] for r, voltages in wide.iterrows()]
    curves = curves_of(from_the_draft(written(tmp_path, "a.csv", rows), U, settings=ASKED))
    assert list(curves["internal resistance (Ω)"]) == pytest.approx([300, 200, 120])
    assert list(curves["open-circuit voltage (mV)"]) == pytest.approx([612, 618, 625])


def test_a_peak_beyond_the_sweep_is_marked():
    found = redoxlab.analyse(box([10000, 4700, 2000, 1000, 500, 330, 250]), U, **ASKED)
    assert list(curves_of(found)["peak reached"]) == ["yes", "no", "no"]
    assert "this one among them, the power was highest at an end" in found._repr_html_()


LOG = SIMULATED / "fuel_cell_log.xlsx"
POWER, CE = "Power density (mW/m2)", "Coulombic efficiency (%)"


def log():
    return pd.read_excel(LOG, engine="calamine")


@pytest.fixture(scope="module")
def logged():
    roles = {"volume": {"value": 250, "unit": "mL"}, "time": {"value": 1, "unit": "d"}}
    settings = ASKED | {
        "modelling": {"models": ["extra_trees"], "grids": {"extra_trees": {"n_estimators": [20]}}}
    }
    return redoxlab.analyse(LOG, POWER, columns={"roles": roles}, **settings)


@pytest.mark.parametrize(
    "targets", [[POWER], ["COD removal (%)"], [U], [POWER, "COD removal (%)", CE]]
)
def test_a_log_has_reactors_and_no_curves(targets):
    table = drafted(LOG, *targets).table
    assert (table.runs.day, table.runs.curves, table.time) == ("Day", False, None)
    assert table.schema.named("observed") == ["Day", "Temperature (C)"]
    assert list(table.inputs) == ["Day", "Anode", R, "COD in (mg/L)", "Temperature (C)"]
    assert table.runs.number.nunique() == 3


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.drop(columns="Day"),
        lambda t: t.drop(columns="Day").assign(Date=t["Date"].dt.strftime("%d/%m/%Y")),
        lambda t: t.drop(columns="Day").assign(Date=t["Date"].dt.strftime("%m/%d/%Y")),
        lambda t: t.drop(columns=["Reactor", "Date"]).rename(columns={"Day": "Time (d)"}),
        lambda t: t.sort_values("Day", kind="stable").rename(columns={"Reactor": "MFC"}),
    ],
)
def test_a_log_as_others_keep_it(change):
    table = cleaned(change(log()), targets=[POWER])
    days = table.inputs[table.runs.day].groupby(table.runs.number)
    assert days.agg(["min", "max", "count"]).to_numpy().tolist() == [[1, 90, 90]] * 3


def test_a_log_with_a_column_for_each_reactor():
    table = cleaned(
        log().pivot(index="Day", columns="Reactor", values=U).reset_index(), targets=[U]
    )
    assert (table.runs.day, table.runs.number.nunique(), len(table.inputs)) == ("Day", 3, 270)


def test_a_treatment_that_takes_days_is_still_a_batch():
    runs = pd.DataFrame({"Dose (g/L)": [1, 2, 3, 4, 5]}).merge(
        pd.DataFrame({"Day": range(14)}), "cross"
    )
    runs["Removal (%)"] = 100 - 100 * np.exp(-0.05 * runs["Dose (g/L)"] * runs["Day"])
    assert cleaned(runs, targets=["Removal (%)"]).runs.time == "Day"


def test_no_model_of_a_log_learns_from_a_later_day():
    table = cleaned(LOG, targets=[POWER])
    splits, day = make_splits(table, study_of().validation, 0), table.inputs["Day"]
    pairs = [*each_fold(splits.fold), (splits.training_rows, splits.test_rows)]
    pairs += [(splits.apart_from(held_out, day.index), held_out) for _, held_out in pairs]
    assert len(pairs) == 12
    assert all(day[training].max() < day[held_out].min() for training, held_out in pairs)


def test_many_reactors_are_held_out_whole():
    copies = [
        log().assign(Reactor=log()["Reactor"] + end, Anode=log()["Anode"] + end) for end in "abc"
    ]
    table = cleaned(
        pd.concat(copies).assign(**{POWER: lambda t: t[POWER] + np.arange(810) / 99}),
        targets=[POWER],
    )
    splits = make_splits(table, study_of().validation, 0)
    assert (splits.level, set(splits.fold.groupby(table.runs.number).nunique())) == ("runs", {1})


def test_a_log_gets_histories_and_no_advice_for_a_past_day(logged):
    summary = logged.summary["targets"][POWER]
    assert (summary["kinetics"], set(summary["validation"])) == (None, {"days", "runs"})
    assert all(8 <= reactor["start-up ended"] <= 20 for reactor in summary["reactors"])
    assert list(logged.optima["Day"]) == [90]
    batch = logged.next_experiments
    assert list(batch["Day"]) == ["", ""]
    assert set(zip(batch["Reactor"], batch["Anode"], strict=True)) <= set(
        zip(log()["Reactor"], log()["Anode"], strict=True)
    )


def test_coulombic_efficiency_and_energy_recovery(logged):
    found, table = logged.tables["Efficiencies"], log()
    np.testing.assert_allclose(found["coulombic efficiency (%)"], table[CE], atol=0.2)
    watt_hours = 24e-6 * table[U] * table["Current (mA)"]
    np.testing.assert_allclose(found["energy recovery (kWh/m³)"], watt_hours / 0.25)


def test_a_coulombic_efficiency_that_the_table_lacks_may_be_the_target():
    table = log().drop(columns=[CE, "Current (mA)"]).assign(**{"Volume (mL)": 250, "HRT (h)": 24})
    found = cleaned(table, targets=[CE])
    np.testing.assert_allclose(found.targets[CE], log()[CE], atol=0.25)
    assert not {U, "COD out (mg/L)", POWER} & set(found.inputs)


@pytest.mark.parametrize("target", [U, "Power (mW)"])
@pytest.mark.parametrize("across", ["Anode", R])
def test_wide_voltages_give_the_power(target, across, tmp_path):
    wide = box().pivot(index={"Anode": R, R: "Anode"}[across], columns=across, values=U)
    wide = wide.rename(
        columns=("{} (mV)" if across == "Anode" else "{} Ω (mV)").format
    ).reset_index()
    table = drafted(written(tmp_path, "a.csv", wide), target).table
    assert table.targets["Power (mW)"].max() == pytest.approx(0.744, abs=0.001)
    assert table.schema[table.runs.axis].quantity == "load"


@pytest.mark.parametrize("header", ["Day", "Time (d)"])
def test_a_removal_that_is_logged_from_day_zero_is_a_log(header):
    table = log()[["Reactor", "COD removal (%)"]].assign(**{header: log()["Day"] - 1})
    table.loc[table[header] == 0, "COD removal (%)"] = 0
    assert cleaned(table, targets=["COD removal (%)"]).runs.day == header


def test_dates_beside_a_column_for_each_cell():
    wide = log().pivot(index="Date", columns="Reactor", values=U).add_suffix(" (mV)").reset_index()
    assert cleaned(wide, targets=[U]).runs.day == "Day"


def test_one_experiment_a_day_is_no_log():
    settings = np.random.default_rng(0).uniform(5, 40, (20, 2)).round(1)
    table = pd.DataFrame(settings, columns=["Current density (mA/cm2)", "NaCl (g/L)"]).assign(
        Day=range(1, 21)
    )
    found = cleaned(table.assign(**{"Removal (%)": settings.sum(axis=1)}), targets=["Removal (%)"])
    assert found.runs.day is None
    assert "Current density (mA/cm2)" in found.schema.named("setting")
