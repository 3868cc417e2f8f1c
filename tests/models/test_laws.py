"""Rule 17: what electrochemistry knows is not left to be learned."""

import numpy as np
import pandas as pd
import pytest

import redoxlab
from redoxlab.errors import StudyError
from redoxlab.pipelines.prediction.nodes import predict
from tests.benchmarks import electrolyses as cells
from tests.benchmarks.electrolyses import AREA, TARGET, TIME, VOLUME, J
from tests.helpers import Trained, as_file, quick, smooth

TARGETS = {TARGET: {"kind": "removal"}}
LOW, VALUE, HIGH = (f"{TARGET} {part}" for part in ("low", "predicted", "high"))
AMPERES = "Current (mA)"


def trained_on(table, targets=TARGETS, modelling=None, **settings):
    modelling = modelling or smooth("rate") | {"grids": {"gaussian_process": {"scales": [1]}}}
    return Trained(table, targets=targets, modelling=modelling, **settings)


def predicted(trained, rows):
    """Goes through a file, as a user's rows do."""
    found = predict(as_file(rows), trained.model, trained.study.prediction)[0]
    return found.iloc[:, rows.shape[1] :].set_axis(rows.index)


@pytest.fixture(scope="module")
def table():
    return cells.bench()


@pytest.fixture(scope="module")
def bench(table):
    return trained_on(table)


@pytest.fixture(scope="module")
def pilots(table):
    rows = table[table[TIME] == 60].drop(columns=TARGET)
    return cells.on_rigs(rows, [0.1, 3, 200, 200, 200], [1, 1, 1, 50, 200])


def test_another_rig_is_predicted_at_the_equivalent_time(bench, pilots):
    found = predicted(bench, pilots)
    assert found[VALUE].tolist() == pytest.approx(cells.truth(pilots).tolist(), abs=4)
    assert not found["in_domain"].any()
    assert found["domain_note"].str.contains("scaled from .* same gap, voltage and mass").all()


def test_the_interval_widens_with_the_ratio(bench, table):
    rows = cells.on_rigs(table[table[TIME] == 20][:1], [1, 2, 20, 200], [1, 2, 20, 200])
    found = predicted(bench, rows)
    assert found[VALUE].std() < 0.01
    assert (np.diff(found[HIGH] - found[LOW]) > 1).all()


def test_a_forest_is_scaled_beyond_its_last_sample_too(table):
    forest = trained_on(table, modelling=quick("extra_trees"))
    slowest = table[table[TIME] == 90].nsmallest(1, TARGET).assign(**{VOLUME: 50.0})
    assert predicted(forest, slowest)[VALUE].item() == pytest.approx(
        cells.truth(slowest).item(), abs=5
    )


def test_a_table_with_no_time_is_scaled(table, pilots):
    ends = trained_on(table[table[TIME] == 60].drop(columns=TIME), modelling=smooth())
    assert predicted(ends, pilots)[VALUE].tolist() == pytest.approx(
        cells.truth(pilots).tolist(), abs=6
    )


def test_a_current_is_taken_as_its_density(table, pilots):
    def by_current(rows):
        return rows.assign(**{AMPERES: rows[J] * rows[AREA]}).drop(columns=J)

    found = predicted(trained_on(by_current(table)), by_current(pilots))
    assert found[VALUE].tolist() == pytest.approx(cells.truth(pilots).tolist(), abs=4)


def test_a_declared_rig_is_scaled_in_any_unit(table, bench, pilots):
    roles = {"volume": {"value": 0.25, "unit": "L"}, "area": {"value": 10, "unit": "cm^2"}}
    declared = trained_on(table.drop(columns=[AREA, VOLUME]), columns={"roles": roles})
    assert predicted(declared, pilots)[VALUE].tolist() == pytest.approx(
        predicted(bench, pilots)[VALUE].tolist()
    )
    assert predicted(declared, table.drop(columns=[AREA, VOLUME]))["in_domain"].all()


def test_the_data_speak_where_the_rig_was_varied(table):
    small, large = (table.assign(**{VOLUME: volume}) for volume in (250.0, 1000.0))
    trained = trained_on(pd.concat([small, large]))  # the volume does nothing
    rows = table[table[TIME] == 20]
    between, beyond = (predicted(trained, rows.assign(**{VOLUME: v})) for v in (500, 10_000))
    assert between[VALUE].mean() == pytest.approx(rows[TARGET].mean(), abs=2)
    assert beyond[VALUE].mean() < rows[TARGET].mean() / 4


def test_another_pollutants_rig_is_no_evidence():
    generator = np.random.default_rng(0)
    runs = cells.pollutants(2, 10, generator)
    runs.loc[runs["Pollutant"] == "Compound 1", VOLUME] = 1000.0
    trained = trained_on(cells.measured(runs, generator))
    rows = runs[:10].assign(**{VOLUME: 1000.0, TIME: 60.0})
    assert predicted(trained, rows)[VALUE].tolist() == pytest.approx(
        cells.truth(rows).tolist(), abs=4
    )


@pytest.mark.parametrize(
    "also",
    [
        {"UV lamp (W)": 15},
        {"Oxidant": "Persulfate"},
        {"Process": "EO/H2O2"},
        {"Biochar dose (g/L)": 1},
        {"Fe3O4 (g/L)": 1},
        {"Flow rate (mL/min)": 20},
    ],
)
def test_where_the_law_does_not_hold_another_rig_gets_no_narrow_interval(table, pilots, also):
    found = predicted(trained_on(table.assign(**also), modelling=quick("linear")), pilots)
    assert (found[HIGH] - found[LOW] > 90).all()
    assert found["domain_note"].str.contains("is not known").all()


def test_an_agent_that_is_absent_leaves_the_law_alone(table, pilots):
    trained = trained_on(
        table.assign(Oxidant="none", Light="off", Cathode="Activated carbon", **{"Na2SO4 (mM)": 50})
    )
    assert predicted(trained, pilots)["domain_note"].str.contains("scaled from").all()


def test_a_fuel_cell_of_another_size_gets_no_narrow_interval(table):
    power = "Power density (mW/m2)"
    cell = table[table[TIME] == 20].drop(columns=TIME).rename(columns={TARGET: power})
    trained = trained_on(cell, [power], quick("linear"))
    found = predicted(trained, cell.drop(columns=power).assign(**{VOLUME: 5000}))
    assert (found[f"{power} high"] - found[f"{power} low"] > np.ptp(cell[power])).all()


def test_a_fixed_rig_gets_its_own_times_and_charge(bench):
    roles = {"current_density": J, "area": AREA, "volume": VOLUME}
    asked = {
        "objectives": {"charge": "minimize"},
        "constraints": [{"terms": {TARGET: 1}, "min": 80}],
    }
    small = bench.advice(roles, **asked).frame
    advice = bench.advice(roles, fixed={"Volume (L)": 50, AREA: 500}, batch_size=2, **asked)
    for pilot in (advice.frame, advice.batch_frame):
        assert (pilot[VOLUME] == 50_000).all()
        assert (cells.truth(pilot) > 77).all()
    assert advice.frame.loc[0, TIME] > 3 * small.loc[0, TIME]
    assert advice.frame["charge (Ah/L)"].item() == pytest.approx(
        small["charge (Ah/L)"].item(), rel=0.1
    )
    with pytest.raises(StudyError, match="no rig has"):
        bench.advice(fixed={AREA: 0})


def test_a_declared_rig_can_be_fixed_at_another_size(table):
    roles = {"volume": {"value": 0.25, "unit": "L"}, "area": {"value": 10, "unit": "cm^2"}}
    declared = trained_on(table.drop(columns=[AREA, VOLUME]), columns={"roles": roles})
    best = declared.advice(roles, fixed={"Volume (L)": 50, AREA: 500}).frame
    pilot = best.assign(**{VOLUME: 50_000, AREA: 500})
    assert best[VALUE].tolist() == pytest.approx(cells.truth(pilot).tolist(), abs=5)


def test_next_experiments_alone_are_scaled_too(table):
    batch = redoxlab.suggest(table, TARGETS, optimization={"fixed": {VOLUME: 2500}})
    assert (batch[TIME] > 90).all()
    assert batch[VALUE].tolist() == pytest.approx(cells.truth(batch).tolist(), abs=6)


def test_with_no_current_nothing_is_removed(bench, table):
    rows = (
        table[table[TIME] == 90][:1]
        .drop(columns=J)
        .merge(pd.Series([0, 1, 5, 10], name=J), how="cross")
    )
    found = predicted(bench, rows)
    assert found[VALUE][0] == 0
    assert found[HIGH][0] < 3
    assert found[VALUE].is_monotonic_increasing
    assert cells.truth(rows).between(found[LOW], found[HIGH]).all()


@pytest.mark.parametrize("model", ["extra_trees", "linear"])
def test_with_no_current_the_controls_show_what_is_removed(model):
    table = cells.bench(controls=2, idle=0.002)
    trained = trained_on(table, modelling=quick(model))
    rows = table.assign(**{J: 0.0})
    assert predicted(trained, rows)[VALUE].tolist() == pytest.approx(
        cells.truth(rows, 0.002).tolist(), abs=2.5
    )


def test_controls_alone_make_no_table_predictable():
    generator = np.random.default_rng(0)
    rows = cells.conditions(32, generator).assign(**{TARGET: generator.normal(70, 3, 32)})
    rows.loc[:7, [J, TARGET]] = 0.0
    assert not trained_on(rows, modelling=quick("linear", "extra_trees")).target.predictable


def test_with_another_agent_and_no_control_no_current_is_not_known(table):
    lit = trained_on(table.assign(**{"UV lamp (W)": 15}))
    rows = table[(table[TIME] == 90) & (table[J] == 10)]
    found = predicted(lit, rows.assign(**{J: 0.0}))
    assert (found[LOW] == 0).all()
    assert (found[HIGH] > 0.9 * rows[TARGET]).all()
    assert found["domain_note"].str.contains("no control shows").all()


@pytest.mark.parametrize("change", [{AREA: 0}, {VOLUME: -250}, {J: -20}])
def test_what_cannot_be_gets_no_prediction(bench, table, change):
    found = predicted(bench, table[1:3].assign(**change))
    assert found[[LOW, VALUE, HIGH]].isna().all(axis=None)
    assert found["domain_note"].str.endswith("so nothing is predicted").all()


def test_cathodic_currents_follow_the_same_laws(table, pilots):
    cathodic = trained_on(table.assign(**{J: -table[J]}))
    found = predicted(cathodic, pilots.assign(**{J: -pilots[J]}))
    assert found[VALUE].tolist() == pytest.approx(cells.truth(pilots).tolist(), abs=5)
    assert predicted(cathodic, table.assign(**{J: 0.0}))[VALUE].max() == 0


@pytest.mark.parametrize(("efficiency", "is_held"), [(0.95, True), (1.5, False)])
def test_no_cod_removal_passes_faradays_limit_unless_a_reading_does(efficiency, is_held):
    def limit(rows):
        return (
            100 * (rows[J] * 10 / 1000 * rows[TIME] * 60 * 8 / 96485.33 / 0.25) / (rows[cod] / 1000)
        )

    cod, target, generator = "Initial COD (mg/L)", "COD removal (%)", np.random.default_rng(0)
    rows = cells.conditions(30, generator).assign(**{TIME: generator.uniform(20, 90, 30).round()})
    rows[cod] = generator.choice([1000.0, 1500.0, 2000.0], 30)
    table = rows.assign(**{target: (efficiency * limit(rows)).clip(upper=95).round(1)})
    trained = trained_on(table, [target], quick("extra_trees"))
    strong = rows.assign(**{cod: 8000.0})
    found = predicted(trained, strong)
    assert (found[f"{target} high"] <= limit(strong) * 1.0001).all() == is_held


@pytest.mark.parametrize(
    "shape", [lambda r: 0.7 * r, lambda r: 100 - 100 / (1 - np.log1p(-r / 100))]
)
def test_a_curve_goes_on_in_the_shape_that_was_measured(table, pilots, shape):
    """The first shape levels off at 70 %, and the second is of second order."""
    noise = np.random.default_rng(0).normal(0, 0.5, len(table)) * (table[TIME] > 0)
    trained = trained_on(table.assign(**{TARGET: shape(cells.truth(table)) + noise}))
    rows = pilots[cells.truth(pilots) < 99.9999]
    assert predicted(trained, rows)[VALUE].tolist() == pytest.approx(
        shape(cells.truth(rows)).tolist(), abs=4
    )


def test_a_time_that_never_varied_is_scaled_too(table):
    ends = table[table[TIME] == 60]
    rows = ends.assign(**{VOLUME: 50_000.0, TIME: 12_000.0})
    found = predicted(trained_on(ends, modelling=smooth()), rows)
    assert found[VALUE].tolist() == pytest.approx(ends[TARGET].tolist(), abs=3)


def test_a_control_is_neither_scaled_up_nor_lent_to_another_pollutant():
    volatile = cells.bench(controls=2, idle=0.004).assign(Pollutant="Toluene")
    trained = trained_on(pd.concat([volatile, cells.bench().assign(Pollutant="Phenol")]))
    row = volatile[(volatile[J] == 0) & (volatile[TIME] == 90)][:1]
    rows = pd.concat([row, row.assign(**{AREA: 100.0}), row.assign(Pollutant="Phenol")])
    found = predicted(trained, rows.reset_index(drop=True))
    assert found[VALUE].tolist() == pytest.approx([30, 30, 0], abs=2)
    assert found[HIGH][2] > 28


def test_below_the_lowest_voltage_nothing_may_be_removed(table):
    by_voltage = table.assign(**{"Cell voltage (V)": 3 + table[J] / 10}).drop(columns=J)
    found = predicted(trained_on(by_voltage), by_voltage.assign(**{"Cell voltage (V)": 2}))
    assert (found[LOW] == 0).all()


def test_a_current_stands_in_for_a_blank_density(table):
    both = table.assign(**{AMPERES: 10 * table[J]})
    found = predicted(trained_on(both), both.assign(**{J: np.nan, AMPERES: 0}))
    assert (found[VALUE] == 0).all()


def test_a_size_that_was_not_understood_is_named(bench, table):
    rows = table[:1].drop(columns=VOLUME).assign(**{"Sample volume (mL)": 2})
    findings = predict(as_file(rows), bench.model, bench.study.prediction)[1]
    assert findings["message"].str.startswith("'Sample volume (mL)' was not used").any()


def test_a_larger_rig_may_be_run_briefly(bench):
    briefly = [{"terms": {TIME: 1}, "max": 240}]
    best = bench.advice(fixed={VOLUME: 25_000}, constraints=briefly).frame
    assert best.loc[0, TIME] > 200
    assert best[VALUE].item() == pytest.approx(cells.truth(best).item(), abs=3)
