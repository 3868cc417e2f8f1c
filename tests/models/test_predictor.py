"""A value, a quantile and a distance, whatever the target and the model."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from redoxlab.models.transform import TargetTransform
from redoxlab.schema.columns import Initial
from tests.helpers import REMOVAL, Trained, curves, quick, scattered

ONE_DEVIATION = ndtr([0, -1, 1])


@pytest.fixture(scope="module")
def boosted():
    frame = scattered(lambda a, b: 50 + 10 * np.sin(a) + b, noise=1)
    return Trained(frame, modelling=quick("lightgbm")).target.predictor


def test_the_doubt_grows_away_from_the_rows_whatever_model_won(boosted):
    rows = pd.DataFrame({"a": [5.0, 14.0], "b": 5.0})
    _, low, high = boosted.forecast(rows).quantiles(ONE_DEVIATION, of_the_mean=True)
    assert 0.2 < (high - low)[0] < (high - low)[1] / 3
    assert boosted.distance(rows)[0] < boosted.domain.reach < boosted.distance(rows)[1]


def test_a_measurement_adds_its_scatter_to_the_doubt_of_the_mean(boosted):
    rows = scattered(np.add, 50, seed=1)[["a", "b"]]
    mean, single = (boosted.forecast(rows).quantiles(ONE_DEVIATION, of) for of in (True, False))
    assert (mean[0] == boosted.value(rows)).all()
    assert (np.diff([single[1], mean[1], mean[0], mean[2], single[2]], axis=0) > 0).all()


def test_every_quantile_keeps_to_the_physical_limits():
    trained = Trained(curves(), targets=REMOVAL)
    rows = trained.table.inputs.iloc[:10]
    band = trained.target.predictor.forecast(rows).quantiles([1e-300, 1 - 1e-16], of_the_mean=True)
    assert (band.min(), band.max()) == (0, 100)
    assert (band[:, rows["Time, min"] == 0] == 0).all()


def test_the_rough_predictor_is_close_and_only_the_real_one_is_held():
    frame = curves()
    frame["y"] += np.random.default_rng(0).normal(0, 5, len(frame)) * (frame["y"] > 20)
    modelling = quick("extra_trees") | {"forms": "plain"}
    target = Trained(
        frame.assign(y=frame["y"].clip(0, 100)), targets=REMOVAL, modelling=modelling
    ).target
    real, rough = (
        p.value(target.inputs).reshape(-1, 5) for p in (target.predictor, target.predictor.rough)
    )
    assert np.diff(rough).min() < 0 <= np.diff(real).min()
    assert np.median(np.abs(real - rough)) < 0.1


def test_the_transform_of_a_concentration_in_blocks_can_be_undone():
    rows = pd.DataFrame({"C0": [10.0, 50.0, 200.0]}, [2, 3, 4])
    corrections = (pd.Series(values, rows.index) for values in ([1, 1.25, 0.8], [1.0, -2, 0]))
    transform = TargetTransform((0, np.inf), Initial("C0", 1.0), *corrections)
    readings = pd.Series([6.0, 10, 40], rows.index)
    removal = transform.to_modelled(rows, transform.to_planned(readings)).to_numpy()
    assert removal == pytest.approx([50, 80, 75])
    planned = transform.from_modelled(rows, removal)
    assert transform.to_readings(planned, rows.index) == pytest.approx(readings)
    assert transform.from_modelled(rows, np.array([120, -5, 0])) == pytest.approx([0, 50, 200])
