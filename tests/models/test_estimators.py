import numpy as np
import pytest
from redoxlab.models.estimators.standardised import NeuralNetwork, SupportVectors
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from redoxlab.errors import Unsupported
from redoxlab.models.estimators.gaussian_process import BASES, KERNELS, GaussianProcess
from redoxlab.models.estimators.quadratic import Quadratic

GENERATOR = np.random.default_rng(0)
X, NEW = GENERATOR.normal(size=(40, 3)), GENERATOR.normal(size=(70, 3))
Y = np.sin(X[:, 0]) + X[:, 1] + GENERATOR.normal(0, 0.05, 40)


@pytest.mark.parametrize("basis", BASES)
@pytest.mark.parametrize("kernel", KERNELS)
def test_the_gaussian_processs_gradient_is_that_of_its_loss(kernel, basis):
    process = GaussianProcess(kernel, basis, column_groups=[0, 1, 1], max_iter=1).fit(X, Y)
    blocks, start = [(X, Y, np.linspace(0.5, 2, 40))], process._prior()[0]
    by_steps = approx_fprime(start, lambda at: process._loss(at, blocks)[0], 1e-5)
    assert process._loss(start, blocks)[1] == pytest.approx(by_steps, abs=5e-3)


@pytest.mark.parametrize(
    ("kernel", "reference"),
    [
        ("squared_exponential", kernels.RBF()),
        ("exponential", kernels.Matern(nu=0.5)),
        ("matern32", kernels.Matern(nu=1.5)),
        ("matern52", kernels.Matern(nu=2.5)),
        ("rational_quadratic", kernels.RationalQuadratic(alpha=1)),
    ],
)
def test_at_the_same_settings_it_predicts_as_scikit_learns_does(kernel, reference):
    process = GaussianProcess(kernel, scales=1).fit(X, Y)
    (lengths,), (signal,), _, weighted_noise, noise = process.settings_
    theirs = GaussianProcessRegressor(
        signal * reference, alpha=weighted_noise + noise + 1e-6, optimizer=None, normalize_y=True
    ).fit(X / lengths, Y)
    assert process.predict(NEW) == pytest.approx(theirs.predict(NEW / lengths), abs=1e-5)
    assert lengths[2] > 3 * lengths[0]  # the third column has no effect


def test_it_learns_from_more_rows_than_it_tunes_on_at_once():
    x = np.random.default_rng(1).normal(size=(450, 3))
    process = GaussianProcess(scales=1, max_iter=10).fit(x, np.sin(x[:, 0]) + x[:, 1])
    assert process.predict(X) == pytest.approx(np.sin(X[:, 0]) + X[:, 1], abs=0.05)


def test_a_misspelt_kernel_gets_a_hint():
    with pytest.raises(ValueError, match="Did you mean 'matern52'"):
        GaussianProcess("matern25").fit(X, Y)


@pytest.mark.parametrize(
    "estimator",
    [
        SupportVectors("gaussian"),
        SupportVectors("polynomial"),
        *(NeuralNetwork([6], name, random_state=0) for name in ("relu", "tanh", "sigmoid")),
        NeuralNetwork([6, 6, 6], random_state=0),
        GaussianProcess(),
    ],
    ids=repr,
)
def test_the_targets_unit_makes_no_difference(estimator):
    in_volts = estimator.fit(X, Y).predict(X)
    assert estimator.fit(X, 1024 * Y).predict(X) == pytest.approx(1024 * in_volts)
    assert np.corrcoef(in_volts, Y)[0, 1] > 0.98


def test_a_quadratic_needs_more_rows_than_terms():
    assert len(Quadratic().fit(X[:12], Y[:12]).terms_) == 10
    with pytest.raises(Unsupported, match="its 10 terms need 12 training rows"):
        Quadratic().fit(X[:11], Y[:11])
