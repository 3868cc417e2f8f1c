"""Fits Gaussian process regression (Rasmussen and Williams 2006, chapters 2 and 5).

scikit-learn's holds an n × n matrix for each length scale and cannot share one between the
one-hot columns of a label, which makes it too slow for a thousand rows in every fold.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import LinAlgError, blas, cho_factor, cho_solve, cholesky, lapack
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from redoxlab.errors import Unsupported, did_you_mean

Kernel = Callable[[np.ndarray], tuple[np.ndarray, Callable[[], np.ndarray]]]
BASES = ("none", "constant", "linear", "quadratic")
_JITTER = 1e-6
_HOPELESS = 1e3  # as a loss, which is about 10 at the start
_MOST_LOG = 300.0  # whose exponential a float can still square
_BLOCK_ROWS = 400
_ROWS_AT_ONCE = 32  # keeps a block of covariances in the processor's cache


def squared_distances_to(second: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    cross, second_norms = -2 * second.T, (second**2).sum(axis=1)

    def distances(first: np.ndarray) -> np.ndarray:
        squared = first @ cross
        squared += (first**2).sum(axis=1)[:, None]
        squared += second_norms
        return np.maximum(squared, 0, out=squared)

    return distances


def _squared_exponential(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    value = np.exp(-0.5 * s)
    return value, lambda: -0.5 * value


def _exponential(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    r = np.sqrt(s)
    value = np.exp(-r)
    # The slope is infinite at r = 0, where no length scale has any effect.
    return value, lambda: np.divide(-0.5 * value, r, out=np.zeros_like(r), where=r > 1e-6)


def _matern32(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    r = np.sqrt(3 * s)
    decay = np.exp(-r)
    return (1 + r) * decay, lambda: -1.5 * decay


def _matern52(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    r = np.sqrt(5 * s)
    decay = np.exp(-r)
    return (1 + r + r**2 / 3) * decay, lambda: -5 / 6 * (1 + r) * decay


def _rational_quadratic(s: np.ndarray) -> tuple[np.ndarray, Callable[[], np.ndarray]]:
    value = 1 / (1 + 0.5 * s)  # with the mixing parameter α = 1
    return value, lambda: -0.5 * value**2


# Functions of the squared scaled distance s = r². Each gives its value, and a function for the
# slope dk/ds, which only fitting needs.
KERNELS: dict[str, Kernel] = {
    "squared_exponential": _squared_exponential,
    "exponential": _exponential,
    "matern32": _matern32,
    "matern52": _matern52,
    "rational_quadratic": _rational_quadratic,
}


class _Settings(NamedTuple):
    """Holds what the marginal likelihood tunes. Variances are in units of the target's variance."""

    lengths: np.ndarray  # a row for each kernel of the sum, a column for each encoded column
    signals: np.ndarray  # the variance of each kernel
    trend: float  # of each basis function's coefficient
    weighted_noise: float  # divided by a row's weight
    noise: float


class GaussianProcess(RegressorMixin, BaseEstimator):
    """Fits a Gaussian process to z-scores and one-hot labels.

    `ard` gives each of the user's columns a length scale of its own; `column_groups` says which
    encoded columns belong together. With `scales=2` the covariance is the sum of a broad kernel
    and a fine one. `basis` adds a trend: "quadratic" has squares but no products.
    With `log_result` it fits the logarithm of a result, in which effects that multiply add up.
    """

    def __init__(
        self,
        kernel: str = "matern32",
        basis: str = "constant",
        ard: bool = True,
        scales: int = 2,
        max_iter: int = 25,
        log_result: bool = False,
        column_groups: Sequence[int] | None = None,
    ) -> None:
        self.kernel = kernel
        self.basis = basis
        self.ard = ard
        self.scales = scales
        self.max_iter = max_iter
        self.log_result = log_result
        self.column_groups = column_groups

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        for name, known in [("kernel", KERNELS), ("basis", BASES)]:
            if (value := getattr(self, name)) not in known:
                raise ValueError(f"unknown {name} '{value}'. {did_you_mean(str(value), known)}")
        x, y = validate_data(self, x, y, dtype=float, y_numeric=True)
        if self.log_result:
            if y.max() <= 0:
                raise Unsupported("no result is above zero, so none has a logarithm.")
            y = y.clip(y[y > 0].min())  # it was chosen without the test rows, which may hold a zero
            sample_weight, y = (y / y.max()) ** 2, np.log(y)
        groups = np.arange(x.shape[1]) if self.column_groups is None else self.column_groups
        self.inputs_ = max(groups) + 1
        self.groups_ = np.asarray(groups) * bool(self.ard)
        self.centre_ = 0.0 if self.basis == "none" else float(y.mean())
        self.size_ = float(np.sqrt(np.mean((y - self.centre_) ** 2))) or 1.0
        y = (y - self.centre_) / self.size_
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        if weights.shape != y.shape or not (weights > 0).all():
            raise ValueError("each row needs one weight, above zero: it is the row's precision")
        looseness = np.median(weights) / weights

        blocks = [(x[rows], y[rows], looseness[rows]) for rows in _blocks(x, np.arange(len(y)))]
        start, _ = self._prior()
        tuned = minimize(
            self._loss,
            start,
            (blocks,),
            method="L-BFGS-B",
            jac=True,
            bounds=np.column_stack([start - 9, start + 7]),
            options={"maxiter": self.max_iter, "ftol": 1e-4},
        )
        self.settings_ = settings = self._unpack(tuned.x)
        self.x_, self.noise_, self.n_iter_ = x, _noise(settings, looseness), tuned.nit
        self.coefficients_ = cho_solve(cho_factor(self._noisy_covariance()), y)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        x = validate_data(self, x, dtype=float, reset=False)
        means = [block @ self.coefficients_ for block in self._covariances(x, self.x_)]
        return self._as_result(self.centre_ + self.size_ * np.concatenate(means))

    def band(self, x: np.ndarray) -> np.ndarray:
        """Returns the mean, and that less and plus its standard deviation, as three rows."""
        mean, deviation, _ = self.posterior(x)
        return self._as_result(mean + np.outer([0, -1, 1], deviation))

    def posterior(self, x: np.ndarray, count: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns the mean and standard deviation of the noiseless response.

        The third array is the covariance of the first `count` rows with all.
        """
        settings, across = self.settings_, self._covariance(x, self.x_)
        mean = self.centre_ + self.size_ * (across @ self.coefficients_)
        explained = blas.dtrmm(1.0, self._whitener, across.T, lower=True, overwrite_b=True)
        prior = settings.trend * (self._basis(x) ** 2).sum(axis=1) + settings.signals.sum()
        deviation = np.sqrt(np.maximum(prior - (explained**2).sum(axis=0), 0))
        across = self._covariance(x[:count], x) if count else np.empty((0, len(x)))
        across -= explained[:, :count].T @ explained
        return mean, self.size_ * deviation, self.size_**2 * across

    def whitened(self, values: np.ndarray) -> np.ndarray:
        """Returns values by training row, freed of the covariance that the process gives those."""
        return self._whitener @ values

    @property
    def leave_one_out_r2(self) -> float:
        """Scores each row as predicted from the rest (Rasmussen and Williams, equation 5.12)."""
        return 1 - float(np.mean((self.coefficients_ / (self._whitener**2).sum(axis=0)) ** 2))

    @cached_property
    def _whitener(self) -> np.ndarray:
        """Returns L⁻¹, where L Lᵀ is the training rows' covariance. Few fits need it."""
        return lapack.dtrtri(cholesky(self._noisy_covariance(), lower=True), lower=True)[0]

    def _as_result(self, response: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(response, _MOST_LOG)) if self.log_result else response

    def _noisy_covariance(self) -> np.ndarray:
        covariance = self._covariance(self.x_, self.x_)
        covariance.flat[:: len(self.x_) + 1] += self.noise_
        return covariance

    def _covariance(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.vstack(list(self._covariances(first, second)))

    def _covariances(self, first: np.ndarray, second: np.ndarray) -> Iterator[np.ndarray]:
        """Yields the covariances between two sets of rows, in blocks of the rows of `first`."""
        settings = self.settings_
        basis = self._basis(second).T
        distances_by_kernel = [
            squared_distances_to(second / lengths) for lengths in settings.lengths
        ]
        for block in np.split(first, range(_ROWS_AT_ONCE, len(first), _ROWS_AT_ONCE)):
            total = settings.trend * self._basis(block) @ basis
            for lengths, signal, distances in zip(
                settings.lengths, settings.signals, distances_by_kernel, strict=True
            ):
                total += signal * KERNELS[self.kernel](distances(block / lengths))[0]
            yield total

    def _basis(self, x: np.ndarray) -> np.ndarray:
        powers = {"linear": [x], "quadratic": [x, x**2]}.get(self.basis, [x[:, :0]])
        return np.hstack(powers) / np.sqrt(self.inputs_)

    def _prior(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns the means and deviations of the settings' logarithms, in `_Settings` order.

        Without a prior, a few dozen rows would drive length scales to extremes.
        """
        fineness = np.arange(self.scales)
        lengths = np.repeat(0.5 * (np.log(self.inputs_) - fineness), self.groups_.max() + 1)
        means = np.concatenate([lengths, -2.0 * fineness, [-3.0, -3.0, -4.0]])
        return means, np.repeat([1.5, 2.0, 3.0], [len(lengths), self.scales, 3])

    def _unpack(self, logarithms: np.ndarray) -> _Settings:
        lengths, signals, rest = np.split(np.exp(logarithms), [-3 - self.scales, -3])
        return _Settings(lengths.reshape(self.scales, -1)[:, self.groups_], signals, *rest)

    def _loss(
        self, logarithms: np.ndarray, blocks: list[tuple[np.ndarray, np.ndarray, np.ndarray]]
    ) -> tuple[float, np.ndarray]:
        """Returns the settings' negative log posterior for each ten rows, and its gradient."""
        settings, (means, deviations) = self._unpack(logarithms), self._prior()
        surprise = (logarithms - means) / deviations
        try:
            losses, gradients = zip(
                *(self._misfit(settings, *block) for block in blocks), strict=True
            )
        except LinAlgError:  # a trial step so far out that rounding swamps the noise: step back
            return _HOPELESS, np.zeros_like(logarithms)
        loss = sum(losses) + 0.5 * surprise @ surprise
        tens = sum(len(y) for _, y, _ in blocks) / 10
        return loss / tens, (sum(gradients) + surprise / deviations) / tens

    def _misfit(
        self, settings: _Settings, x: np.ndarray, y: np.ndarray, looseness: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """Returns the negative log marginal likelihood, and its gradient by the log settings."""
        basis, count = self._basis(x), len(y)
        scaled = [x / lengths for lengths in settings.lengths]
        kernels = [KERNELS[self.kernel](squared_distances_to(z)(z)) for z in scaled]
        covariance = settings.trend * basis @ basis.T
        for (value, _), signal in zip(kernels, settings.signals, strict=True):
            covariance += signal * value
        covariance.flat[:: count + 1] += _noise(settings, looseness)
        lower, _ = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        coefficients = cho_solve((lower, True), y, check_finite=False)
        loss = 0.5 * y @ coefficients + np.log(lower.diagonal()).sum()

        # d loss = Σ pull * d covariance / 2. LAPACK fills one triangle of the inverse.
        pull = np.tril(lapack.dpotri(lower, lower=True, overwrite_c=True)[0])
        pull = pull + pull.T
        pull.flat[:: count + 1] /= 2
        pull -= np.outer(coefficients, coefficients)
        by_length, by_signal = [], []
        for z, (value, slope), signal in zip(scaled, kernels, settings.signals, strict=True):
            # Σ g_ij (z_i - z_j)² for each column, without an n × n matrix for each.
            g = slope() * pull
            spread = 2 * g.sum(axis=1) @ z**2 - 2 * (z * (g @ z)).sum(axis=0)
            by_length.append(-signal * np.bincount(self.groups_, spread))
            by_signal.append(0.5 * signal * np.vdot(pull, value))
        by_rest = [
            0.5 * settings.trend * np.vdot(basis, pull @ basis),
            0.5 * settings.weighted_noise * pull.diagonal() @ looseness,
            0.5 * settings.noise * pull.trace(),
        ]
        return loss, np.concatenate([*by_length, by_signal, by_rest])


def _blocks(x: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Splits the rows into blocks of neighbours.

    Tuning takes the blocks as independent, so its cost grows as n.
    """
    if len(rows) <= _BLOCK_ROWS:
        return [rows]
    centred = x[rows] - x[rows].mean(axis=0)
    longest_axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    halves = np.array_split(rows[np.argsort(centred @ longest_axis, kind="stable")], 2)
    return [block for half in halves for block in _blocks(x, half)]


def _noise(settings: _Settings, looseness: np.ndarray) -> np.ndarray:
    return settings.weighted_noise * looseness + settings.noise + _JITTER
