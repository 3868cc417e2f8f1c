"""Support vectors and neural networks on a z-scored target, so one grid suits volts and mW/m²."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.validation import check_is_fitted, validate_data


class _Standardised(RegressorMixin, BaseEstimator):
    def _regressor(self) -> Any:
        raise NotImplementedError

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        x, y = validate_data(self, x, y, y_numeric=True)
        self.model_ = TransformedTargetRegressor(self._regressor(), transformer=StandardScaler())
        with warnings.catch_warnings():
            # `max_iter` is a budget: cross-validation judges the fit that it buys.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.model_.fit(x, y, sample_weight=sample_weight)
        self.n_iter_ = self.model_.regressor_.n_iter_
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, x, reset=False))


class SupportVectors(_Standardised):
    """scikit-learn's SVR, whose "rbf" kernel may be called "gaussian", and "poly" "polynomial"."""

    def __init__(
        self,
        kernel: str = "gaussian",
        C: float = 10.0,
        epsilon: float = 0.05,
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        max_iter: int = 100_000,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.epsilon = epsilon
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.max_iter = max_iter

    def _regressor(self) -> SVR:
        kernel = {"gaussian": "rbf", "polynomial": "poly"}.get(self.kernel, self.kernel)
        return SVR(**self.get_params() | {"kernel": kernel})


class NeuralNetwork(_Standardised):
    """scikit-learn's perceptron under L-BFGS, which suits small tables. "sigmoid" is "logistic"."""

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (24,),
        activation: str = "tanh",
        alpha: float = 0.1,
        max_iter: int = 200,
        random_state: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.alpha = alpha
        self.max_iter = max_iter
        self.random_state = random_state

    def _regressor(self) -> MLPRegressor:
        activation = "logistic" if self.activation == "sigmoid" else self.activation
        return MLPRegressor(solver="lbfgs", **self.get_params() | {"activation": activation})
