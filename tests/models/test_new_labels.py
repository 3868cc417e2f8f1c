import numpy as np
import pytest

from redoxlab.report.text.models import level_lines
from tests.benchmarks import electrolyses as cells
from tests.benchmarks.electrolyses import TARGET, TIME
from tests.helpers import Trained, quick

LOW, VALUE, HIGH = (f"{TARGET} {part}" for part in ("low", "predicted", "high"))


def eight_of_forty(described):
    generator = np.random.default_rng(1)
    table = cells.measured(cells.pollutants(40, 3, generator, described), generator)
    is_known = table["Pollutant"].isin(table["Pollutant"].unique()[:8])
    modelling = quick("linear") | {"forms": ["rate"]}
    trained = Trained(table[is_known], targets={TARGET: {"kind": "removal"}}, modelling=modelling)
    return trained, table[~is_known & (table[TIME] > 0)]


@pytest.fixture(scope="module")
def by_name():
    return eight_of_forty(described=False)


def test_a_new_pollutant_gets_the_errors_of_held_out_pollutants(by_name):
    trained, new = by_name
    found = trained.model.predict(new)
    assert 0.82 <= new[TARGET].between(found[LOW], found[HIGH]).mean() < 0.99
    true_error = np.sqrt(np.mean((found[VALUE] - new[TARGET]) ** 2))
    score = trained.target.assessment.on_new_labels["Pollutant"].scores.rmse
    assert score == pytest.approx(true_error, rel=0.4)
    assert level_lines(trained.target)[-1].startswith("On a new Pollutant: R²")


def test_with_too_few_labels_a_new_one_spans_the_limits(by_name):
    trained, _ = by_name
    rows = trained.table.inputs.iloc[:3].assign(Anode="Glass")
    found = trained.model.predict(rows)
    assert found[LOW].tolist() == [0, 0, 0]
    assert found[HIGH].tolist() == [0, 100, 100]  # the first is at time zero


def test_a_property_carries_a_new_pollutant_only_where_it_is_given():
    trained, new = eight_of_forty(described=True)
    told, untold = map(trained.model.predict, (new, new.assign(**{"log Kow": np.nan})))
    assert new[TARGET].between(told[LOW], told[HIGH]).mean() >= 0.82
    assert (told[HIGH] - told[LOW]).mean() < 0.7 * (untold[HIGH] - untold[LOW]).mean()
