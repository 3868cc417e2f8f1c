"""Offers the choice of a model, as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from redoxlab.analysis.reading import with_categorical
from redoxlab.analysis.result import Model
from redoxlab.compute.queue import TaskQueue, running_on
from redoxlab.errors import StudyError
from redoxlab.models.validation.splits import FEWEST_TRAINING_ROWS, make_splits
from redoxlab.models.zoo import models_for
from redoxlab.pipelines.modelling.nodes import train
from redoxlab.report.tables.scores import metrics_table
from redoxlab.report.text.findings import findings_table
from redoxlab.schema.declared import read_declared
from redoxlab.schema.names import match_column
from redoxlab.study import Study, parse_study
from redoxlab.tables.cleaning.new_rows import read_inputs
from redoxlab.tables.cleaning.steps import clean_table
from redoxlab.tables.files.frames import FIRST_ROW, FrameTable
from redoxlab.tables.layout.raw_table import RawTable

Section = dict[str, Any] | None


class Regressor(RegressorMixin, BaseEstimator):
    """Compares the zoo's models by cross-validation, and predicts with the best or their blend.

    Unlike `analyse`, it uses every column that it is given, so leave other results out of `X`.
    Labels and blanks need no preparation. A DataFrame's headers let it find the time and the runs.

    Parameters
    ----------
    target : dict, optional
        The settings of the one target, such as ``{"kind": "removal"}``.
    columns, cleaning, validation, modelling : dict, optional
        The study file's sections of those names.
    compute : dict, optional
        Likewise, but with one process by default, since scikit-learn may start several itself.
    seed : int
        Seeds the folds and the models.

    Attributes
    ----------
    model_ : Model
        Its `predict` also gives the intervals and the domain flag. Columns that had no names are
        called x0, x1 and so on.
    best_model_ : str
        A name from the zoo, or "blend".
    predictable_ : bool
        Whether it clearly beats predicting the mean.
    metrics_, findings_ : DataFrame
        Each model's scores, and what was dropped, changed or noticed.
    n_features_in_ : int
    feature_names_in_ : ndarray
        Only after a fit on a DataFrame whose headers are text.

    Examples
    --------
    >>> import numpy as np, redoxlab
    >>> from sklearn.model_selection import cross_val_score
    >>> X = np.random.default_rng(0).uniform(1, 9, (90, 2))  # simulated
    >>> model = redoxlab.Regressor(modelling={"models": ["linear", "quadratic"]})
    >>> cross_val_score(model, X, X[:, 0] * X[:, 1], cv=3).round(3)
    array([1., 1., 1.])
    """

    def __init__(
        self,
        *,
        target: Section = None,
        columns: Section = None,
        cleaning: Section = None,
        validation: Section = None,
        modelling: Section = None,
        compute: Section = None,
        seed: int = 0,
    ) -> None:
        self.target = target
        self.columns = columns
        self.cleaning = cleaning
        self.validation = validation
        self.modelling = modelling
        self.compute = compute
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose a model, and fit it on all rows.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, inputs)
        y : array of shape (rows,)
        groups : array of shape (rows,), optional
            Equal for the rows of one experiment, which then stay together in every fold.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If a setting or the data is wrong. The message says what to change.
        """
        frame, name = self._as_frame(X, reset=True), getattr(y, "name", None)
        values = column_or_1d(y, warn=True)
        values = check_array(values, ensure_2d=False, input_name="y", estimator=self)
        check_consistent_length(frame, values, groups)
        target, run = _unused(name if isinstance(name, str) else "y", frame), _unused("Run", frame)
        added = {target: values}
        if groups is not None:
            added[run] = pd.factorize(column_or_1d(groups), use_na_sentinel=False)[0]
        try:
            raw = _as_cells(frame.join(pd.DataFrame(added)))
            study = self._study(list(raw.frame), target, run if groups is not None else None)
            study = with_categorical(study, list(frame.select_dtypes("category")))
            table = clean_table(raw, study)
            splits = make_splits(table, study.validation, study.seed)
            with running_on(TaskQueue.of(study.compute, None)):
                self._fitted, _, comparisons = train(table, splits, study)
        except StudyError as error:
            raise ValueError(str(error)) from None
        (chosen,), (comparison,) = self._fitted.targets.values(), comparisons.values()
        self.model_, self.metrics_ = Model(self._fitted), metrics_table(comparisons)
        self.best_model_, self.predictable_ = chosen.choice.model, chosen.predictable
        found = [*table.findings, *splits.findings, *chosen.outliers, *comparison.findings]
        self.findings_ = findings_table(list(dict.fromkeys(found)))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict each row, within the target's physical limits.

        Parameters
        ----------
        X : DataFrame or array of shape (rows, inputs)
            With the columns that `fit` was given, in that order.

        Returns
        -------
        ndarray of shape (rows,)
        """
        check_is_fitted(self)
        try:
            raw = _as_cells(self._as_frame(X, reset=False))
            inputs = read_inputs(raw, self._fitted.table, self._fitted.study.columns.aliases)[0]
        except StudyError as error:
            raise ValueError(str(error)) from None
        # A score needs a number for every row, even where its interval would have no end.
        (target,) = self._fitted.targets.values()
        return target.predictor.value(inputs)

    def _as_frame(self, X: ArrayLike, reset: bool) -> pd.DataFrame:
        if not isinstance(X, pd.DataFrame):
            fewest = FEWEST_TRAINING_ROWS if reset else 1
            array = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest)
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(array)
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(frame.shape[1])])
        return frame.set_axis(names, axis=1).reset_index(drop=True)

    def _study(self, headers: list[str], target: str, run: str | None) -> Study:
        settings = self.get_params() | {"compute": {"workers": 1} | (self.compute or {})}
        settings["targets"] = {target: settings.pop("target")}
        if run and (self.columns or {}).get("run"):
            raise StudyError("Give groups or columns.run, not both.")
        settings["columns"] = (self.columns or {}) | ({"run": run} if run else {})
        study = parse_study(settings)
        models_for(study.modelling)
        declared = read_declared(headers, study.targets, study.columns)
        keep = [name for name in headers if not declared.is_never_an_input(name)]
        return study.model_copy(update={"columns": study.columns.model_copy(update={"keep": keep})})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _unused(name: str, frame: pd.DataFrame) -> str:
    return _unused(f"{name}_", frame) if match_column(name, frame.columns) else name


def _as_cells(frame: pd.DataFrame) -> RawTable:
    """Returns the frame as a raw table.

    Every row is an experiment, so there is no header to find and nothing to skip.
    """
    file = FrameTable.of(frame)
    rows = pd.RangeIndex(FIRST_ROW, FIRST_ROW + len(frame), name="row")
    cells = pd.DataFrame(file.cells[1:], rows, frame.columns, dtype=object)
    return RawTable(cells, {}, [], "X", file.sha256)
