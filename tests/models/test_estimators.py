import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from redoxlab.errors import Unsupported
from redoxlab.models.estimators.gaussian_process import BASES, KERNELS, GaussianProcess
from redoxlab.models.estimators.quadratic import Quadratic
from redoxlab.models.preparation.preprocessing import Encoder
from redoxlab.models.zoo import ZOO

GENERATOR = np.random.default_rng(0)
X, NEW = GENERATOR.normal(size=(40, 3)), GENERATOR.normal(size=(70, 3))
Y = np.sin(X[:, 0]) + X[:, 1] + GENERATOR.normal(0, 0.05, 40)
FRAME = pd.DataFrame(X, columns=[*"abc"])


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
    by_sklearn = GaussianProcessRegressor(
        signal * reference, alpha=weighted_noise + noise + 1e-6, optimizer=None, normalize_y=True
    ).fit(X / lengths, Y)
    assert process.predict(NEW) == pytest.approx(by_sklearn.predict(NEW / lengths), abs=1e-5)
    assert lengths[2] > 3 * lengths[0]  # the third column has no effect


def test_it_learns_from_more_rows_than_it_tunes_on_at_once():
    x = np.random.default_rng(1).normal(size=(450, 3))
    process = GaussianProcess(scales=1, max_iter=10).fit(x, np.sin(x[:, 0]) + x[:, 1])
    assert process.predict(X) == pytest.approx(np.sin(X[:, 0]) + X[:, 1], abs=0.05)


def test_a_misspelt_kernel_gets_a_hint():
    with pytest.raises(ValueError, match="Did you mean 'matern52'"):
        GaussianProcess("matern25").fit(X, Y)


def test_its_posterior_is_the_textbooks():
    process, new = GaussianProcess(basis="linear").fit(X, Y), NEW[:5]
    across = process._covariance(new, X)
    inverse = np.linalg.inv(process._covariance(X, X) + np.diag(process.noise_))
    covariance = process.size_**2 * (process._covariance(new, new) - across @ inverse @ across.T)
    mean, deviation, with_first = process.posterior(new, 2)
    assert mean == pytest.approx(process.predict(new))
    assert deviation == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-4)
    assert with_first == pytest.approx(covariance[:2], abs=1e-4)


def test_its_leave_one_out_score_tells_a_signal_from_noise():
    assert GaussianProcess().fit(X, Y).leave_one_out_r2 > 0.98
    assert GaussianProcess().fit(X, Y[::-1]).leave_one_out_r2 < 0.2


def test_on_a_log_scale_effects_that_multiply_add_up():
    process = GaussianProcess(basis="linear", log_result=True).fit(X, np.exp(X @ [0.3, 0.2, 0]))
    assert process.predict(NEW) == pytest.approx(np.exp(NEW @ [0.3, 0.2, 0]), rel=0.02)
    with pytest.raises(Unsupported, match="none has a logarithm"):
        process.fit(X, -np.abs(Y))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("model", "params"),
    [
        *(("svr", {"kernel": name}) for name in ("gaussian", "polynomial")),
        *(("neural_network", {"activation": name}) for name in ("relu", "tanh", "sigmoid")),
        ("neural_network", {"hidden_layer_sizes": [6, 6, 6]}),
        ("gaussian_process", {}),
    ],
    ids=repr,
)
def test_the_targets_unit_makes_no_difference(model, params):
    estimator = ZOO[model].build(params, 0, Encoder().fit(FRAME), None)
    in_volts = estimator.fit(X, Y).predict(X)
    assert estimator.fit(X, 1024 * Y).predict(X) == pytest.approx(1024 * in_volts)
    assert np.corrcoef(in_volts, Y)[0, 1] > 0.98


def test_a_quadratic_needs_more_rows_than_terms():
    assert len(Quadratic().fit(FRAME[:12], Y[:12]).equation_.terms) == 10
    with pytest.raises(Unsupported, match="its 10 terms need 12 training rows"):
        Quadratic().fit(FRAME[:11], Y[:11])
