"""Faults that are reported against similar tools, tried with every model."""

import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from redoxlab.pipelines.prediction.nodes import predict
from tests.helpers import EVERY_MODEL, Trained, as_file, quick, scattered, shap_of

NUMBERS = ["j [mA/cm2]", "Time, min", "initial con. mg/L", "cost_$_per_m3_$", "温度"]
ALIASES = {"aliases": {"Herbicide": {"2,4-dichlorophenoxyacetic acid": "2,4-D"}}}


def awkward():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.uniform(1, 10, (150, 5)).round(2), columns=NUMBERS)
    frame["Herbicide"] = ["2,4-D", "NA", "", "2,4-dichlorophenoxyacetic acid", "NA"] * 30
    frame["y"] = 5 * frame[NUMBERS[0]] + 2 * frame["温度"] + generator.normal(0, 1, 150)
    frame["Constant"], frame["Rare"] = 25, np.nan
    frame.loc[[0, 1], "Rare"] = [1.5, 2.5]
    frame["Batch"] = np.arange(150) // 3  # the two known values share a run, and so a fold
    return pd.concat([frame, frame[["温度"]]], axis=1)


@pytest.fixture(scope="module", params=EVERY_MODEL)
def trained(request):
    modelling = quick(request.param) | {"forms": "plain"}
    return Trained(awkward(), columns={"run": "Batch"} | ALIASES, modelling=modelling)


def straight_line(rows):
    return scattered(lambda a, b: 2 * a, rows)[["a", "y"]]


def predicted(trained, frame):
    return predict(as_file(frame), trained.model, trained.study.prediction)[0]


def test_it_learns_and_explains_under_the_users_names(trained):
    assert trained.model.inputs == [*NUMBERS, "Herbicide", "Rare"]
    assert set(trained.table.labels["Herbicide"]) == {"2,4-D", "NA", "(blank)"}
    assert not trained.search.failures
    assert trained.target.assessment.headline.scores.r2 > 0.4
    assert shap_of(trained.target, 10).importance.index[0] == NUMBERS[0]


def test_one_row_in_another_order_and_spelling(trained):
    whole = predicted(trained, awkward())
    row = awkward().iloc[[3], ::-1].rename(columns=str.upper)
    assert predicted(trained, row).loc[0, "y predicted"] == pytest.approx(
        whole.loc[3, "y predicted"]
    )
    assert whole.loc[3, "in_domain"]


def test_an_unseen_label_of_a_result_with_no_limit_is_flagged_and_not_predicted(trained):
    row = predicted(trained, awkward()[:1].assign(Herbicide="MCPA")).iloc[0]
    assert row[["y low", "y predicted", "y high"]].isna().all()
    assert "'MCPA' was never measured" in row["domain_note"]


def test_a_missing_column_is_named(trained):
    with pytest.raises(StudyError, match="lacks the input 'Time, min'"):
        predicted(trained, awkward().drop(columns="Time, min"))


@pytest.mark.parametrize("model", EVERY_MODEL)
@pytest.mark.parametrize("name", ["a", "label"])
@pytest.mark.slow
def test_a_single_input(model, name):
    frame = scattered(lambda a, b: 10 * (a // 4), noise=1)
    frame["label"] = "kind " + (frame["a"] // 4).astype(str)
    trained = Trained(frame[[name, "y"]], modelling=quick(model) | {"forms": "plain"})
    assert trained.target.assessment.predictable
    assert trained.model.predict(trained.advice().frame)["y predicted"][0] > 15


def test_a_table_too_small_says_what_it_needs():
    with pytest.raises(StudyError, match="At least 8 training rows are needed"):
        Trained(straight_line(7))


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_the_smallest_table_allowed_is_fitted(model):
    trained = Trained(straight_line(8), modelling=quick(model))
    assert not trained.search.failures
    assert trained.target.choice.model == model
    low, high = trained.model.predict(pd.DataFrame({"a": [1.0, 8.0]}))["y predicted"]
    if model == "lightgbm":  # its leaves need five rows each, so it is flat, and must say so
        assert "cannot predict" in trained.target.verdict
    else:
        assert low < high
