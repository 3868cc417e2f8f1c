import numpy as np
import pytest

from tests.helpers import Trained, quick, scattered, shap_of


@pytest.fixture(scope="module")
def trained():
    frame = scattered(lambda a, b: 3 * a + b, 6000)
    frame.loc[::50, "b"] = np.nan
    modelling = quick("lightgbm", "svr") | {"blend": False, "forms": "plain"}
    modelling["grids"]["svr"] = {"max_iter": [5]}
    return Trained(frame, modelling=modelling, validation={"folds": 3})


def test_what_samples_a_large_table_says_so(trained):
    said = [f.message for f in trained.comparison.findings if f.kind == "model_sampled"]
    assert len(said) == 4
    assert all(
        part in " ".join(said)
        for part in ("svr", "intervals and caution", "domain check", "A blank")
    )


def test_every_training_row_is_still_in_the_domain(trained):
    predicted = trained.model.predict(trained.table.inputs)
    assert predicted["in_domain"].all()
    assert trained.target.assessment.headline.scores.r2 > 0.95


def test_it_is_explained(trained):
    attribution = shap_of(trained.target, 20)
    assert trained.comparison.best.model == "lightgbm"
    assert attribution.importance.index[0] == "a"
