"""Where a table's removal grows along curves, no prediction falls with time."""

import numpy as np
import pandas as pd
import pytest

from tests.helpers import EVERY_MODEL, REMOVAL, Trained, box_behnken, curves, quick, shap_of

TIME = "Time, min"
TIMES = np.append(np.linspace(0, 70, 57), [200, 1e3, 1e6])


def noisy_curves():
    frame, generator = curves(), np.random.default_rng(1)
    noise = generator.normal(0, 6, len(frame)) * (frame[TIME] > 0)
    return frame.assign(y=(frame["y"] + noise).clip(0, 100).round(1))


def trained_on(frame, *models, forms="plain"):
    return Trained(frame, targets=REMOVAL, modelling=quick(*models) | {"forms": forms})


def falls(trained, rows, times=TIMES):
    """Of each row's curve."""
    grid = pd.concat([rows.assign(**{TIME: at}) for at in times], ignore_index=True)
    predicted = trained.model.predict(grid)["y predicted"].to_numpy().reshape(len(times), -1)
    return (np.maximum.accumulate(predicted) - predicted).max(axis=0)


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_no_model_falls_at_any_time_or_setting(model):
    trained = trained_on(noisy_curves(), model)
    rows = trained.table.inputs[::5]
    unusual = [rows.assign(pH=np.nan), rows.assign(Salt="New", pH=13.0)]
    assert falls(trained, pd.concat([rows, *unusual])).max() < 1e-9


def test_a_blend_does_not_fall_and_a_row_predicts_the_same_alone():
    trained = trained_on(noisy_curves(), "knn", "extra_trees", "svr", forms=["plain", "kinetic"])
    rows = trained.table.inputs[::7].assign(**{TIME: np.linspace(1, 90, 18)})
    assert falls(trained, rows).max() < 1e-9
    alone = pd.concat([trained.model.predict(rows[n : n + 1]) for n in range(len(rows))])
    pd.testing.assert_frame_equal(alone, trained.model.predict(rows))


def test_shap_values_add_up_to_the_held_prediction():
    target = trained_on(noisy_curves(), "lightgbm").target
    shap = shap_of(target, 30)
    predicted = target.predictor.value(target.inputs.loc[shap.values.index])
    assert np.ptp(predicted - shap.values.sum(axis=1)) < 1e-6


def desorbing(frame, which):
    kept = frame[TIME].map({0: 1, 10: 1, 20: 1, 40: 0.5, 60: 0.15})
    return frame.assign(y=frame["y"].where(~which, frame["y"] * kept))


def test_curves_that_turn_down_keep_their_shape():
    frame = curves()
    trained = trained_on(desorbing(frame, frame["y"] >= 0), "extra_trees")
    assert np.median(falls(trained, trained.table.inputs[::5])) > 10


def test_only_the_label_whose_curves_turn_down_may_fall():
    frame = curves(36)
    trained = trained_on(desorbing(frame, frame["Salt"] == "NaCl"), "extra_trees")
    rows = trained.table.inputs[::5]
    assert falls(trained, rows[rows["Salt"] == "NaCl"]).min() > 10
    assert falls(trained, rows[rows["Salt"] != "NaCl"]).max() < 1e-9


def test_a_designs_equation_keeps_its_peak_in_time():
    trained = trained_on(box_behnken().rename(columns={"Time (min)": TIME}), "quadratic")
    assert falls(trained, trained.table.inputs[:3], np.linspace(20, 60, 9)).min() > 1
