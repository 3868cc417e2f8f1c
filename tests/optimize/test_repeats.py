"""An optimum that is no better than a measured run, or than a measured level, is that."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from redoxlab.report.text.advice import outcome_text
from tests.helpers import AREA, REMOVAL, Trained, quick, scattered, smooth, treatments


def grid(truth):
    frame = pd.DataFrame(product([10, 50, 100, 200], [3, 5, 7, 9], [1, 2, 3]), columns=[*"abc"])
    noise = np.random.default_rng(0).normal(0, 0.5, len(frame))
    return frame.assign(y=truth(frame["a"], frame["b"], frame["c"]) + noise)


def test_a_run_that_nothing_beats_is_to_be_repeated():
    frame = grid(lambda a, b, c: a / 10 + b + 5 * c)
    advice = Trained(frame).advice()
    best = advice.frame.iloc[0]
    assert best[[*"abc", "repeat_row"]].tolist() == [200, 9, 3, len(frame) + 1]
    text = outcome_text(advice.optima["y"], {"y": ""})
    assert text.endswith("row 49: repeat that run. It gave 45, the best measured.")


def test_a_setting_leaves_a_level_only_for_a_gain():
    frame = grid(lambda a, b, c: 90 - ((a - 98) / 30) ** 2 - 2 * (b - 6) ** 2 + c)
    best = Trained(frame, modelling=quick("quadratic")).advice().frame.iloc[0]
    assert (best["a"], best["c"]) == (100, 3)
    assert best["b"] == pytest.approx(6, abs=0.2)
    assert pd.isna(best["repeat_row"])


def test_a_repeat_is_on_its_own_rig_unless_the_study_fixes_one():
    frame = treatments()
    frame = frame[frame["Pollutant"] == "Phenol"].assign(**{"Initial conc (mg/L)": 20})
    frame["y"] = frame["y"] / 4 + 60 * (frame[AREA] == 16)
    trained = Trained(frame, targets=REMOVAL, modelling=smooth())
    best = trained.advice().frame.iloc[0]
    run = trained.table.inputs.loc[best["repeat_row"]]
    assert best[run.index].tolist() == run.tolist()
    assert best[AREA] == 16
    assert trained.advice(fixed={AREA: 10}).frame.loc[0, AREA] == 10


def peak(a, b):
    return 90 * np.exp(-((a - 3) ** 2 + (b - 7) ** 2) / 12)


def test_an_optimum_shows_what_prediction_gives_and_its_interval_reaches_a_flattened_peak():
    trained = Trained(scattered(peak, 60, noise=2), modelling=quick("extra_trees"))
    best, ends = trained.advice().frame, ["y predicted", "y low", "y high"]
    again = trained.model.predict(best[["a", "b"]])
    assert best[ends].to_numpy() == pytest.approx(again[ends].to_numpy())
    top = trained.model.predict(pd.DataFrame({"a": [3.0], "b": [7.0]})).iloc[0]
    assert top["y predicted"] < 88
    assert top["y high"] > 90
