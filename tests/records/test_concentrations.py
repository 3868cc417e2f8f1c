"""Tests that a concentration gets all that a removal gets, and that rate constants suit a paper."""

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.errors import StudyError
from redoxlab.schema.columns import Initial
from redoxlab.tables.cleaning.run_names import name_runs
from tests.helpers import Trained, cleaned
from tests.records.sheets import (
    ANY_MODEL,
    C0,
    CONDITIONS,
    SETTINGS,
    SIMULATED,
    TIME,
    TIMES,
    J,
    conditions_on_top,
    drafted,
    from_the_draft,
    rate,
    rows_of,
    sheet_for_each_run,
    study,
    times_across,
    written,
)

C, K = "C (mg/L)", "k (/min)"
ASKED = SETTINGS | {"optimization": {"batch_size": 0, "swarm": {"iterations": 30}}}


def layouts(long, folder):
    sheets, result = sheet_for_each_run(long), long.columns[-1]
    halves = [written(folder, f"lab {n}.csv", long[(long["Run"] > 7) == n]) for n in (0, 1)]
    yield written(folder, "long.csv", long), {}
    yield written(folder, "across.csv", times_across(long, result + " at {} min")), {}
    yield written(folder, "bare.xlsx", {"Data": rows_of(times_across(long, "{} min"))}), {}
    yield written(folder, "columns.csv", conditions_on_top(long)), {}
    yield written(folder, "sheets.xlsx", sheets), {"sheet": list(sheets)}
    yield halves, {}


@pytest.mark.slow
def test_every_layout_of_a_removal_or_a_concentration_gives_one_answer(tmp_path):
    answers = []
    for result in ("Removal (%)", C, "C/C0"):
        for paths, form in layouts(study(result, seed=1), tmp_path):
            found = from_the_draft(paths, result, settings=ASKED, **form)
            optima = found.optima.sort_values(C0)
            removal = optima.get(f"{result} removal (%)", optima[f"{result} predicted"])
            answers.append((found.tables["Kinetics"][K], optima[[*CONDITIONS, TIME]], removal))
    for answer in answers[1:]:
        for values, first, tolerance in zip(answer, answers[0], [1e-6, 0.02, 1e-3], strict=True):
            np.testing.assert_allclose(values, first, rtol=tolerance)
    np.testing.assert_allclose(answers[0][0], rate(study(seed=1))[::6], rtol=0.1)


@pytest.fixture(scope="module")
def result():
    roles = {"current_density": J, "area": {"value": 10, "unit": "cm2"}}
    roles |= {"volume": {"value": 250, "unit": "mL"}, "cell_voltage": {"value": 5, "unit": "V"}}
    return redoxlab.analyse(study(C, replicates=2), C, columns={"roles": roles}, **SETTINGS)


def test_predictions_are_in_its_unit_with_the_removal_beside_them(result):
    rows = pd.DataFrame({J: 17, "pH": 5, C0: 50, TIME: np.arange(0, 61)})
    found = result.model.predict(rows)
    left = found[f"{C} predicted"]
    assert left[0] == 50
    assert left.is_monotonic_decreasing
    np.testing.assert_allclose(left, 50 * np.exp(-rate(rows) * rows[TIME]), atol=1)
    np.testing.assert_allclose(found[f"{C} removal (%)"], 100 - 2 * left, atol=1e-6)
    np.testing.assert_allclose(
        found[f"{C} removal (%) low"], 100 - 2 * found[f"{C} high"], atol=1e-6
    )
    assert (found[f"{C} low"][1:] < left[1:]).all()


def test_the_lowest_is_sought_and_priced_by_the_order(result):
    best = result.optima.iloc[0]
    assert (best["direction"], best[TIME]) == ("lowest", 60)
    orders = np.log10(best[C0] / best[f"{C} predicted"])
    assert best["energy per order (kWh/m³)"] == pytest.approx(best["energy (kWh/m³)"] / orders)
    assert best["energy per order (kWh/m³) low"] < best["energy per order (kWh/m³) high"]


@pytest.mark.parametrize(
    "limit", [{"terms": {"removal": 1}, "min": 60}, {"terms": {C: 1}, "max": 4}]
)
def test_a_limit_may_be_on_the_concentration_or_on_its_removal(limit, result):
    asked = {"objectives": {"charge": "minimize"}, "constraints": limit, "fixed": {C0: 10}}
    best = result.recommend(**asked, batch_size=0).optima.iloc[0]
    assert 60 <= best[f"{C} removal (%)"] < 66


def test_knowing_the_initial_amount_is_no_skill():
    long = study(C, runs=20)
    long[C] = long[C0] * np.random.default_rng(0).uniform(0.4, 0.6, len(long)) ** (long[TIME] > 0)
    target = Trained(long, targets=[C], modelling=ANY_MODEL["modelling"]).target
    assert target.assessment.headline.scores.r2 > 0.9
    assert not target.predictable


@pytest.mark.parametrize(
    ("change", "header", "start"),
    [
        (lambda t: t, C, Initial(C0, 1, "mg/L")),
        (
            lambda t: t.assign(**{C: 1000 * t[C]}),
            "C (µg/L)",
            Initial(C0, pytest.approx(1000), "µg/L"),
        ),
        (lambda t: t.assign(**{C: 0.02 * t[C]}), "Absorbance", Initial(C0, 0.02, None)),
        (lambda t: t.assign(**{C: t[C] / t[C0]}), "COD/COD0", Initial(None, 1, None)),
        (lambda t: t.assign(**{C: 100 * t[C] / t[C0]}), "C/C0 (%)", Initial(None, 100, "%")),
        (lambda t: t.query(f"`{TIME}` > 0"), "Residual COD (mg/L)", Initial(C0, 1, "mg/L")),
        (lambda t: t.drop(columns=C0), C, Initial(f"{C} at the start", 1, "mg/L")),
        (lambda t: t[t[C0] == 50].drop(columns=C0), "Phenol (mg/L)", Initial(None, 50, "mg/L")),
        (lambda t: t[t[C0] == 50], C, Initial(None, 50, "mg/L")),
    ],
)
def test_the_initial_amount_comes_from_its_column_or_the_first_sample(
    change, header, start, tmp_path
):
    draft = drafted(
        written(tmp_path, "a.csv", change(study(C)).rename(columns={C: header})), header
    )
    assert draft.table.schema[header].start == start
    assert "{goal: minimize, kind: remaining}" in draft.text


def test_first_samples_that_scatter_are_of_a_few_solutions():
    long = study(C).drop(columns=C0)
    long[C] *= np.repeat(np.random.default_rng(0).normal(1, 0.02, 14), 6)
    starts = cleaned(long, targets=[C]).inputs[f"{C} at the start"]
    assert sorted(starts.unique()) == pytest.approx([10, 50], rel=0.03)


def test_another_substances_amount_is_not_taken_and_the_study_can_give_one():
    long = (
        study(C).query(f"`{TIME}` > 0").rename(columns={C: "TOC (mg/L)", C0: "Initial COD (mg/L)"})
    )
    table = cleaned(long, targets={"TOC (mg/L)": {"kind": "remaining"}})
    assert table.schema["TOC (mg/L)"].start is None
    assert "no_initial_amount" in [finding.kind for finding in table.findings]
    told = cleaned(long, targets={"TOC (mg/L)": {"kind": "remaining", "initial": 60}})
    assert told.schema["TOC (mg/L)"].start == Initial(None, 60, "mg/L")
    with pytest.raises(StudyError, match="initial: there is no column 'TOC0'"):
        cleaned(long, targets={"TOC (mg/L)": {"initial": "TOC0"}})


def test_replicates_are_fitted_singly(result):
    laws = result.tables["Rate laws"].query("law == 'first order'").groupby("run", sort=False)["k"]
    kinetics = result.tables["Kinetics"]
    assert list(kinetics["replicates"]) == [2] * 14
    np.testing.assert_allclose(kinetics[[K, "SD (/min)"]], laws.agg(["mean", "std"]))


def test_zero_and_second_order_constants_are_in_the_concentrations_unit():
    long = study(C)
    t, first = long[TIME], long["Run"] == 2
    long.loc[first, C], long.loc[long["Run"] == 4, C] = 50 - 0.6 * t, 1 / (1 / 50 + 0.002 * t)
    long.loc[long["Run"] == 6, C] = 20 + 30 * np.exp(-0.15 * t)
    found = redoxlab.analyse(long, C, **ANY_MODEL, optimization={"batch_size": 0}).tables[
        "Kinetics"
    ][1:6:2]
    assert list(found["best law"]) == ["zero order", "second order", "first order to a plateau"]
    assert list(found["its k"]) == pytest.approx([0.6, 0.002, 0.15])
    assert list(found["its unit"]) == ["(mg/L) /min", "/(mg/L) /min", "/min"]
    assert found["its plateau (%)"].iloc[2] == pytest.approx(60)


def test_a_run_is_named_by_what_sets_it_apart():
    usual = {"Pollutant": "Phenol", "Anode": "BDD", J: 10, "pH": 7, "NaCl (mM)": 5, "Gap (mm)": 10}
    changes = [
        {},
        {J: 20},
        {J: 30},
        {"pH": 3},
        {"NaCl (mM)": 50},
        {"Gap (mm)": 20},
        {"Anode": "Pt"},
    ]
    runs = pd.DataFrame([usual | change for change in [*changes, {"Pollutant": "Atrazine"}]])
    long = runs.merge(pd.DataFrame({TIME: TIMES}), "cross")
    long["y"] = 100 * (1 - np.exp(-0.001 * (1 + long.index // 6) * long[TIME]))
    telling = [run.telling for run in name_runs(cleaned(long)).values()]
    assert telling[1:7] == [{"Pollutant": "Phenol"} | change for change in changes[1:]]
    assert telling[7] == {"Pollutant": "Atrazine"}


@pytest.mark.parametrize("header", ["Removal (%)", C])
def test_a_dark_period_is_ordinary_and_no_part_of_k(header):
    long = study(C)
    adsorbed = np.where(long["Run"] % 4 == 0, 0.35, 0.02)
    dark = long[long[TIME] == 0].assign(**{TIME: -30})
    long = pd.concat([dark, long.assign(**{C: long[C] * (1 - adsorbed)})]).sort_values(
        ["Run", TIME]
    )
    if header != C:
        long[header] = 100 * (1 - long.pop(C) / long[C0])
    found = redoxlab.analyse(long, header, **ANY_MODEL)
    assert not (found.findings["severity"] != "note").any()
    kinetics = found.tables["Kinetics"]
    np.testing.assert_allclose(kinetics[K], rate(dark), rtol=0.1)
    assert list(kinetics["removed by time zero (%)"][2:4]) == pytest.approx([2, 35])
    assert min(found.optima[TIME].min(), found.next_experiments[TIME].min()) > 0


def test_a_stray_minus_sign_is_no_dark_period():
    long = study()
    long.loc[3, TIME] = -30
    assert [
        f.rows for f in cleaned(long, targets=["Removal (%)"]).findings if f.kind == "impossible"
    ] == [(5,)]


@pytest.mark.parametrize("header", ["COD (mg/L)", "COD removal (%)"])
def test_current_efficiency_by_faradays_law(header, tmp_path):
    runs = pd.DataFrame(
        {"Current (A)": [0.5, 0.1, 0.7, 0.9, 1.2], "Volume (mL)": 250, "Initial COD (mg/L)": 1000}
    )
    long = runs.merge(pd.DataFrame({TIME: [0, 15, 30, 60]}), "cross")
    removed = np.repeat([200, 160, 260, 310, 380], 4) * long[TIME] / 60
    long[header] = removed / 10 if "removal" in header else 1000 - removed
    found = from_the_draft(written(tmp_path, "a.csv", long), header, settings=ANY_MODEL)
    efficiencies = [row["current efficiency (%)"] for row in found.summary["efficiencies"]]
    assert efficiencies[:2] == pytest.approx([33.5, 134], abs=0.01)
    assert list(found.findings.query("kind == 'above_faraday'")["rows"]) == ["7–9"]
    assert 0 < found.next_experiments["current efficiency (%)"].min() < 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("concentration.csv", C),
        ("c_over_c0.csv", "C/C0"),
        ("removal_by_time.xlsx", "Removal 60 min (%)"),
        ("bare_times.xlsx", "60 min"),
    ],
)
def test_the_simulated_box_behnken_study_promises_what_is_true(file, target):
    def truth(rows):
        salt = 1 + 2 * rows["NaCl (mM)"] / (rows["NaCl (mM)"] + 15)
        return 0.55 * rate(rows) * salt

    modelling = {"models": ["gaussian_process", "quadratic"]}
    found = from_the_draft(SIMULATED / file, target, settings=SETTINGS | {"modelling": modelling})
    optima, runs = found.optima, pd.read_csv(SIMULATED / "c_over_c0.csv").drop_duplicates("Run")
    promised = optima.filter(regex=r"removal \(%\)$|^Removal \(%\) predicted").squeeze()
    np.testing.assert_allclose(
        promised, 100 - 100 * np.exp(-truth(optima) * optima[TIME]), atol=2.5
    )
    best = optima.assign(**{J: 25, "pH": 4.5, "NaCl (mM)": 45})
    assert (truth(optima) > 0.93 * truth(best)).all()
    assert np.median(np.abs(found.tables["Kinetics"][K] / truth(runs).to_numpy() - 1)) < 0.05


def test_a_solution_that_came_out_strong_is_no_slow_run():
    exact = study(C)
    strength = np.repeat(np.resize([1.08, 0.93, 1, 1.04, 0.96, 1, 1], 14), 6)
    rows, settings = (
        exact[[*CONDITIONS, TIME]],
        {"targets": [C], "modelling": SETTINGS["modelling"]},
    )
    one, other = (
        Trained(frame, **settings).target
        for frame in (exact, exact.assign(**{C: exact[C] * strength}))
    )
    np.testing.assert_allclose(
        one.predictor.value(rows.astype(float)),
        other.predictor.value(rows.astype(float)),
        rtol=1e-3,
    )
    assert other.assessment.headline.of_the_removal.rmse == pytest.approx(
        one.assessment.headline.of_the_removal.rmse, rel=0.01
    )


def test_a_dyes_concentration_is_not_its_cod():
    long = study().rename(columns={C0: "Initial dye (mg/L)", "Removal (%)": "COD removal (%)"})
    assert (
        cleaned(long, targets=["COD removal (%)"]).schema["COD removal (%)"].concentration is None
    )
