import numpy as np
import pandas as pd
import pytest

from redoxlab.models.validation.metrics import spread
from redoxlab.report.text.models import headline_reason, level_lines
from tests.helpers import Trained, curves, quick, scattered


def test_the_spread_of_an_rmse_is_what_sampling_theory_gives():
    generator = np.random.default_rng(0)
    y = pd.Series(generator.normal(0, 3, 800))
    found = spread(y, y + generator.normal(size=800), y.index.to_series(), seed=0)
    assert found.rmse_high - found.rmse_low == pytest.approx(2 * 1.645 / 1600**0.5, rel=0.15)
    assert found.r2_low < 8 / 9 < found.r2_high


def test_repeating_each_runs_point_does_not_narrow_the_spread():
    generator = np.random.default_rng(0)
    y, predicted, run = (pd.Series(v) for v in (*generator.normal(size=(2, 20)), range(20)))
    repeated = (values.repeat(9).reset_index(drop=True) for values in (y, predicted, run))
    assert vars(spread(*repeated, 0)) == pytest.approx(vars(spread(y, predicted, run, 0)))


def test_a_model_that_knows_only_its_own_sources_is_said_not_to_travel():
    paper = np.arange(400) // 50
    frame = curves(80).assign(Paper=paper, Anode=[f"A{n}" for n in paper])
    frame["y"] = frame["y"] / 20 + np.random.default_rng(0).normal(50, 15, 8)[paper]
    target = Trained(frame, columns={"source": "Paper"}).target
    results = target.assessment.results
    assert [result.beats_the_mean for result in results.values()] == [True, True, False]
    assert target.assessment.predictable
    first, _, last = level_lines(target)
    assert first.startswith("On new runs")
    assert last.startswith("On new sources")
    assert "which the model does not clearly beat" in last


def test_a_level_without_a_score_says_why():
    single = Trained(scattered(np.add)).target.assessment
    assert list(single.unscored) == ["runs", "sources"]
    assert "each row is taken as an experiment of its own" in headline_reason(single)
    two_papers = curves().assign(Paper=np.arange(120) // 60)
    assessment = Trained(two_papers, columns={"source": "Paper"}).target.assessment
    assert assessment.unscored == {
        "sources": "it needs 3 sources among the training rows, and has 2"
    }


def test_a_headline_on_rows_of_curves_is_said_to_flatter():
    by_rows = Trained(curves(), modelling=quick("knn"), validation={"by": "rows"})
    assert "It flatters" in headline_reason(by_rows.target.assessment)
    two_runs = curves().assign(Run=np.arange(120) // 60)
    unscored = Trained(two_runs, validation={"by": "rows"}, columns={"run": "Run"})
    assert "runs" in unscored.target.assessment.unscored
    assert "It flatters" in headline_reason(unscored.target.assessment)
