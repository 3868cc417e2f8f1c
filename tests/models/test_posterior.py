import numpy as np
import pandas as pd
import pytest

from redoxlab.models.estimators.gaussian_process import GaussianProcess
from tests.helpers import Trained, curves, quick, scattered


def test_marginals_and_covariances_are_the_textbooks():
    generator = np.random.default_rng(0)
    x, new = generator.normal(size=(30, 2)), generator.normal(size=(5, 2))
    process = GaussianProcess(basis="linear").fit(x, np.sin(x).sum(axis=1))
    across = process._covariance(new, x)
    inverse = np.linalg.inv(process._covariance(x, x) + np.diag(process.noise_))
    covariance = process.size_**2 * (process._covariance(new, new) - across @ inverse @ across.T)
    mean, deviation = process.marginals(new, process.whitener())
    across = process.with_first(new, 2, process.whitener())[2]
    assert mean == pytest.approx(process.predict(new))
    assert deviation == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-4)
    assert across == pytest.approx(covariance[:2], abs=1e-4)


def test_the_band_widens_away_from_the_rows_whatever_model_won():
    frame = scattered(lambda a, b: 50 + 10 * np.sin(a) + b, noise=1)
    posterior = Trained(frame, modelling=quick("lightgbm")).target.posterior
    _, low, high = posterior.band(pd.DataFrame({"a": [5.0, 14.0], "b": 5.0}), 1)
    assert 0.2 < (high - low)[0] < 2 < (high - low)[1]
    assert posterior.leave_one_out_error == pytest.approx(1.1, abs=0.3)


def test_the_band_keeps_to_the_physical_limits():
    trained = Trained(curves(), targets={"y": {"kind": "removal"}})
    rows = trained.table.inputs.iloc[:10]
    band = trained.target.posterior.band(rows, 200)
    assert (band.min(), band.max()) == (0, 100)
    assert (band[:, rows["Time, min"] == 0] == 0).all()
