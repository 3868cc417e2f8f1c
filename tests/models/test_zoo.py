"""One contract, for every model."""

import pickle

import numpy as np
import pytest

from redoxlab.errors import StudyError
from redoxlab.models.blend import fit_choice
from redoxlab.models.preparation.preprocessing import columns_of
from redoxlab.models.recipe import Recipe
from redoxlab.models.training import prepare
from redoxlab.models.validation.splits import each_fold
from redoxlab.models.zoo import ZOO, models_for
from redoxlab.study import Cleaning, Modelling
from tests.helpers import EVERY_MODEL, PROJECT, Trained, cleaned, curves, quick, scattered, shap_of


@pytest.fixture(scope="module", params=EVERY_MODEL)
def trained(request):
    frame = curves().rename(columns={"pH": "温度 <$x$>"})
    frame.loc[50:54, "j [mA/cm2]"] = np.nan
    frame.loc[10:14, "Salt"] = None
    return Trained(frame, targets={"y": {"kind": "removal"}}, modelling=quick(request.param))


def test_it_learns_under_awkward_headers_and_with_gaps(trained):
    assert trained.target.assessment.results["runs"].scores.r2 > 0.5
    assert trained.target.assessment.predictable


def test_each_candidates_folds_are_what_separate_fits_give(trained):
    search, table = trained.search, trained.table
    assert not search.failures
    for rows, held_out in each_fold(trained.splits.fold):
        training = prepare(table, "y", rows, trained.study.cleaning)
        for position, recipe in enumerate(search.recipes):
            expected = fit_choice(recipe, training).predict(table.inputs.loc[held_out])
            assert search.predictions(position)[held_out].to_numpy() == pytest.approx(expected)


def test_one_strange_row_gets_a_possible_prediction_and_a_flag(trained):
    row = trained.table.inputs.iloc[[4], ::-1].assign(**{"Salt": "KBr", "Time, min": 1e4})
    predicted = trained.model.predict(row).iloc[0]
    assert 0 <= predicted["y low"] <= predicted["y predicted"] <= predicted["y high"] <= 100
    assert not predicted["in_domain"]
    assert "Salt 'KBr' was never measured" in predicted["domain_note"]
    assert "Time, min 10000 is outside 0 to 60" in predicted["domain_note"]


def test_shap_values_add_up_to_the_prediction_by_the_users_columns(trained):
    attribution = shap_of(trained.target, 30)
    total = attribution.base + attribution.values.sum(axis=1)
    assert total.to_numpy() == pytest.approx(
        trained.target.predictor.value(attribution.rows), abs=1e-2
    )
    assert list(attribution.values) == trained.model.inputs
    assert attribution.importance.index[0] == "Time, min"


def test_removal_starts_from_nothing(trained):
    start = trained.table.inputs.assign(**{"Time, min": 0.0})
    assert not trained.target.predictor.value(start).any()


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_its_space_holds_only_settings_that_it_takes(name):
    modelling = {"models": [name], "search": "random", "evaluations": 2}
    trained = Trained(scattered(np.add, 70), modelling=modelling, validation={"folds": 3})
    assert not trained.search.failures
    assert set(ZOO[name].space) <= set(ZOO[name].hyperparameters())


def test_it_survives_storage(trained):
    restored = pickle.loads(pickle.dumps(trained.model))
    assert restored.predict(trained.table.inputs).equals(
        trained.model.predict(trained.table.inputs)
    )


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_it_takes_a_single_input_of_either_kind(name):
    frame = curves().assign(y=lambda f: 10.0 * (f["Salt"] == "NO") + f["pH"] / 10)
    by_rows = {"modelling": quick(name), "validation": {"by": "rows"}}
    assert Trained(frame[["Salt", "y"]], **by_rows).target.assessment.predictable
    assert Trained(scattered(lambda a, b: a)[["a", "y"]], **by_rows).target.assessment.predictable


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_it_learns_labels_that_have_few_rows(name):
    anode = np.arange(48) % 6
    frame = scattered(lambda a, b: 20.0 * (anode * 5 % 6), 48).assign(b=[f"A{n}" for n in anode])
    frame["Split"] = ["train"] * 42 + ["test"] * 6
    trained = Trained(frame, modelling=quick(name), columns={"split": "Split"})
    assert trained.target.assessment.results["rows"].scores.r2 > 0.7


@pytest.mark.parametrize("name", EVERY_MODEL)
def test_the_default_grid_suits_45_rows(name):
    columns = {"split": "Split", "ignore": "Published prediction"}
    trained = Trained(
        PROJECT / "data/01_raw/mfc_power_density.csv",
        targets="Power density (mW/m2)",
        columns=columns,
        validation={"by": "rows", "folds": 3},
        modelling={"models": [name]},
    )
    assert not trained.search.failures
    assert trained.comparison.contenders[name].scores["cv"].r2 > 0.25


def test_shap_values_add_up_through_a_log_link():
    grids = {"lightgbm": {"objective": ["poisson"], "n_estimators": [20]}}
    target = Trained(curves(), modelling={"models": ["lightgbm"], "grids": grids}).target
    attribution = shap_of(target, 10)
    total = attribution.base + attribution.values.sum(axis=1)
    assert total.to_numpy() == pytest.approx(target.predictor.value(attribution.rows))


def test_the_seed_reaches_the_model():
    training = Trained(curves()).target.training
    first, again, other = (
        fit_choice(Recipe("random_forest", {"n_estimators": 3}, seed), training).predict(
            training.inputs
        )
        for seed in (1, 1, 2)
    )
    assert list(first) == list(again) != list(other)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ["lightgmb"]}, "unknown model 'lightgmb'. Did you mean 'lightgbm'"),
        ({"grids": {"lightgbm": {"num_leafs": [3]}}}, "'num_leafs'. Did you mean 'num_leaves'"),
        ({"grids": {"xgboost": {"max_dept": [3]}}}, "'max_dept'. Did you mean 'max_depth'"),
        ({"grids": {"knn": {"p": []}}}, "list at least one value"),
    ],
)
def test_a_wrong_name_is_refused(settings, message):
    with pytest.raises(StudyError, match=message):
        models_for(Modelling(**settings))


def test_the_default_grids_pass_the_same_check():
    defaults = {name: entry.grid for name, entry in ZOO.items()}
    assert models_for(Modelling(grids=defaults)) == list(ZOO)


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        ("lightgbm", "subsample", [0.3, 1.0]),
        ("catboost", "min_data_in_leaf", [1, 30]),
        ("catboost", "eta", [0.05, 0.5]),
        ("catboost", "colsample_bylevel", [0.3, 1.0]),
        ("catboost", "random_state", [1, 2]),
        ("catboost", "n_estimators", [5, 20]),
    ],
)
def test_a_grid_setting_has_an_effect(model, name, values):
    grid = {name: values} | ({} if name == "n_estimators" else {ZOO[model].size: [20]})
    modelling = {"models": [model], "grids": {model: grid}, "forms": "plain"}
    search = Trained(scattered(lambda a, b: a * b), modelling=modelling).search
    assert not search.failures
    assert not np.allclose(*search.out_of_fold)


def test_two_names_for_one_setting_are_refused():
    with pytest.raises(StudyError, match="'eta' is 'learning_rate'"):
        models_for(Modelling(grids={"catboost": {"eta": [0.1], "learning_rate": [0.2]}}))


@pytest.mark.parametrize(
    ("model", "params"),
    [
        *(("lightgbm", p) for p in [{}, {"objective": "poisson"}, {"boosting_type": "dart"}]),
        *(("xgboost", p) for p in [{}, {"objective": "count:poisson"}]),
    ],
)
def test_a_boosters_short_cut_gives_its_own_predictions(model, params):
    table = cleaned(curves())
    training = prepare(table, "y", table.inputs.index, Cleaning())
    fitted = Recipe(model, {"n_estimators": 95} | params, 0).fit(training)
    x = fitted.encode(columns_of(training.inputs.replace("NO", "never seen")))
    by_the_library = fitted.estimator.predict(x)
    assert ZOO[model].predict(fitted.estimator, x) == pytest.approx(by_the_library, abs=1e-9)
