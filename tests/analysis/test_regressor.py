"""`redoxlab.Regressor`, and our own estimators, as scikit-learn sees them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import redoxlab
from redoxlab.models.estimators.gaussian_process import GaussianProcess
from tests.helpers import Trained, curves, quick, scattered

LINEAR = {"modelling": quick("linear")}
# docs/python.md lists these too.
WEIGHTS = "check_sample_weight_equivalence_on_dense_data"
EXCEPTIONS = {
    GaussianProcess: {WEIGHTS: "a weight is a row's precision, and no count of its copies"},
}


@parametrize_with_checks(
    [
        redoxlab.Regressor(modelling={"models": "linear", "forms": "plain"}),
        GaussianProcess(max_iter=5),
    ],
    expected_failed_checks=lambda estimator: EXCEPTIONS.get(type(estimator), {}),
    xfail_strict=True,
)
@pytest.mark.slow
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_it_predicts_what_a_study_of_that_table_would():
    frame, removal = curves(), {"kind": "removal"}
    x = frame.drop(columns="y")
    model = redoxlab.Regressor(target=removal, **LINEAR).fit(x, frame["y"])
    trained = Trained(frame, targets={"y": removal})
    assert list(model.predict(x)) == list(trained.target.predictor.value(trained.table.inputs))
    assert (model.best_model_, model.predictable_) == ("linear", True)
    assert model.model_.predict(x)["y low"].le(model.predict(x)).all()


@pytest.mark.slow
def test_it_works_in_a_pipeline_under_a_search():
    frame = scattered(np.multiply)
    pipeline = make_pipeline(StandardScaler(), clone(redoxlab.Regressor(seed=2)))
    grid = {"regressor__modelling": [quick("linear"), quick("quadratic")]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(frame[["a", "b"]], frame["y"])
    assert search.best_estimator_[-1].best_model_ == "quadratic"
    assert search.best_score_ > 0.99


def test_groups_stay_whole_so_a_model_that_only_knows_its_groups_is_of_no_use():
    generator, groups = np.random.default_rng(0), np.arange(120) // 4
    x = generator.uniform(0, 1, (30, 2))[groups] + generator.normal(0, 0.001, (120, 2))
    y, model = generator.normal(size=30)[groups], redoxlab.Regressor(modelling=quick("knn"))
    assert clone(model).fit(x, y).predictable_
    assert not clone(model).fit(x, y, groups).predictable_
    options = {"groups": groups, "params": {"groups": groups}, "cv": GroupKFold(2)}
    assert cross_val_score(model, x, y, **options).mean() < 0


def test_it_uses_every_column_unless_told_otherwise():
    frame = scattered(np.add).assign(Constant=1.0, Run=range(80))
    x = frame.drop(columns="y").assign(**{"Final pH": frame["y"] / 3, "y": frame["a"] ** 2})
    assert redoxlab.Regressor(**LINEAR).fit(x, frame["y"]).model_.inputs == list(x)
    model = redoxlab.Regressor(columns={"ignore": "Final pH"}, **LINEAR).fit(x, frame["y"])
    assert "Final pH" not in model.model_.inputs


def test_labels_and_blanks_need_no_preparation():
    frame = curves()
    x = frame.drop(columns="y").mask(np.eye(120, 4, dtype=bool))
    model = redoxlab.Regressor(**LINEAR).fit(x, frame["y"])
    blank = pd.DataFrame(np.nan, [0], x.columns)
    assert np.isfinite(model.predict(pd.concat([blank, x.assign(Salt="KBr")]))).sum() == 121


def test_a_wrong_setting_is_a_value_error_at_the_fit():
    model = redoxlab.Regressor(modelling={"models": "lineer"})
    with pytest.raises(ValueError, match="Did you mean 'linear'"):
        model.fit(np.eye(9), np.arange(9))


def test_a_transformed_removal_is_not_held_to_the_limits_of_its_name():
    frame = scattered(np.add)
    y = ((frame["y"] - frame["y"].mean()) / frame["y"].std()).rename("Removal (%)")
    assert redoxlab.Regressor(**LINEAR).fit(frame[["a", "b"]], y).score(frame[["a", "b"]], y) > 0.99
