"""Nothing is done twice, and the cache changes no number."""

import os
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest

from redoxlab.compute.cache import MISSING, Cache, task_keys
from redoxlab.compute.environment import environment
from redoxlab.compute.queue import TaskQueue, attempt, run_tasks, running_on
from redoxlab.models.blend import FittedChoice
from redoxlab.models.recipe import Recipe
from redoxlab.report.figures.charts import Chart
from tests.helpers import Trained, curves, quick
from tests.lab import Lab

CALLS = []


def noted(value):
    CALLS.append(value)
    return 1 / value


@pytest.fixture
def cache(tmp_path):
    CALLS.clear()
    with running_on(TaskQueue(cache=Cache(tmp_path, megabytes=10))):
        yield tmp_path


@pytest.fixture
def work(monkeypatch):
    """Counts the fits by model, the figures by title, and the model's predictions."""
    counts = Counter()

    def count(owner, method, key):
        real = getattr(owner, method)

        def counting(self, *arguments):
            counts[key(self)] += 1
            return real(self, *arguments)

        monkeypatch.setattr(owner, method, counting)

    count(Recipe, "fit", lambda recipe: recipe.model)
    count(Chart, "render", lambda chart: chart.title)
    count(FittedChoice, "predict", lambda _: "predict")
    return counts


def test_an_interrupted_queue_resumes(cache):
    with pytest.raises(ZeroDivisionError):
        run_tasks([partial(noted, n) for n in (1, 2, 0, 4)], "")
    assert run_tasks([partial(noted, n) for n in (1, 2, 4)], "") == [1, 0.5, 0.25]
    assert CALLS == [1, 2, 0, 4]


def test_a_failure_is_tried_again(cache):
    for _ in range(2):
        assert "ZeroDivision" in run_tasks([partial(attempt, noted, 0)], "")[0].reason
    assert CALLS == [0, 0]


def test_other_versions_and_damaged_entries_are_not_used(cache, monkeypatch):
    run_tasks([partial(noted, 2)], "")
    (entry,) = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:-3])
    run_tasks([partial(noted, 2)], "")
    monkeypatch.setitem(environment(), "numpy", "0.1")
    assert run_tasks([partial(noted, 2)], "") == [0.5]
    assert CALLS == [2, 2, 2]


def test_any_difference_in_an_argument_is_another_key():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]})
    alike = [frame, frame.replace(2.0, 2.0000001), frame.replace("y", "Y"), frame.set_axis([5, 6])]
    alike += [Recipe("bagging", {"max_samples": n}, 0) for n in (1, 1.0)]
    assert len(set(task_keys([partial(noted, argument) for argument in alike]))) == len(alike)


def test_the_least_recently_used_go_first_and_foreign_files_stay(tmp_path):
    cache = Cache(tmp_path, megabytes=0.35)
    (tmp_path / "notes.txt").write_text("mine")
    for key in "abcd":
        cache.put(key, np.zeros(12_000))
        os.utime(tmp_path / f"{key}.task", (0, ord(key)))
    cache.get("a")
    cache.put("too large", np.zeros(30_000))
    cache.trim()
    assert {file.stem for file in tmp_path.iterdir()} == {"a", "c", "d", "notes"}
    assert cache.get("b") is MISSING


def test_adding_a_model_trains_only_that_model(tmp_path, work):
    def train(*models):
        modelling, compute = quick(*models) | {"blend": False}, {"workers": 1, "cache_mb": 50}
        return Trained(curves(), modelling=modelling, compute=compute, output_dir=tmp_path)

    before = train("linear", "lightgbm")
    work.clear()
    assert train("knn", "linear", "lightgbm").comparison.best == before.comparison.best
    assert set(work) == {"knn", "predict"}


@pytest.mark.slow
def test_other_optimisation_settings_fit_explain_and_draw_nothing_again(tmp_path, work):
    lab = Lab(tmp_path)
    lab.run()
    work.clear()
    lab.run("optimization.fixed.Salt=NO,experiment=again")
    assert set(work) == {"predict", "Swarm convergence: y"}
    cached = lab.summary(), lab.csv("optima.csv")
    predictions = work["predict"]
    lab.run("optimization.fixed.Salt=NO,experiment=again,compute.cache_mb=0")
    assert work["predict"] > 2 * predictions
    assert lab.summary() == cached[0]
    assert lab.csv("optima.csv").equals(cached[1])


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"cleaning": {"neighbours": 1}}, {"targets": {"y": {"range": [0, 95]}}}]
)
@pytest.mark.slow
def test_a_changed_setting_gets_what_it_would_without_the_cache(change, tmp_path):
    frame = curves().assign(**{"j [mA/cm2]": lambda f: f["j [mA/cm2]"].mask(f.index < 10)})
    cached = {"compute": {"workers": 1, "cache_mb": 50}, "output_dir": tmp_path}
    first, second = Trained(frame, **cached), Trained(frame, **cached, **change)
    before, after, fresh = (
        trained.model.predict(trained.table.inputs)
        for trained in (first, second, Trained(frame, **change))
    )
    assert after.equals(fresh)
    assert not after.equals(before)
