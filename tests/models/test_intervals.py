import numpy as np
import pytest

from tests.helpers import Trained, curves, quick, scattered


def covered(model, new):
    predicted = model.predict(new)
    inside = new["y"].between(predicted["y low"], predicted["y high"])
    return inside, predicted["y high"] - predicted["y low"]


def noisier_when_larger(rows, seed):
    frame = scattered(lambda a, b: 10 * a + 5, rows, noise=0, seed=seed)
    return frame.assign(y=frame["y"] * np.random.default_rng(seed + 9).normal(1, 0.1, rows))


@pytest.fixture(scope="module")
def model():
    return Trained(noisier_when_larger(500, 0)).model


def test_intervals_are_narrower_where_errors_are_smaller_and_cover_there_too(model):
    new = noisier_when_larger(4000, 1)
    inside, width = covered(model, new)
    small = new["a"] < 3
    assert width[small].mean() < 0.5 * width[~small].mean()
    assert 0.84 < inside[small].mean() < 0.99
    assert 0.84 < inside[~small].mean() < 0.95


def test_outside_the_domain_an_interval_is_never_one_of_the_narrow_ones(model):
    rows = noisier_when_larger(2, 1).assign(a=2.0, b=[5.0, 50.0])
    _, (within, beyond) = covered(model, rows)
    assert beyond > 1.5 * within


def with_a_shift_for_each_run(runs, seed):
    frame = curves(runs, seed)
    return frame.assign(
        y=frame["y"] + np.repeat(np.random.default_rng(seed + 9).normal(0, 15, runs), 5)
    )


def coverage_of_new_runs(prepared=lambda frame: frame, **settings):
    """The mean over several tables, since that of one depends on its luck."""
    new = with_a_shift_for_each_run(300, 100)
    tables = [prepared(with_a_shift_for_each_run(60, seed)) for seed in range(6)]
    modelling = quick("extra_trees") | {"forms": "plain"}
    models = [Trained(table, modelling=modelling, **settings).model for table in tables]
    return np.mean([covered(model, new)[0] for model in models])


@pytest.mark.slow
def test_runs_that_err_as_a_whole_are_covered():
    assert 0.85 < coverage_of_new_runs() < 0.95


@pytest.mark.slow
def test_test_rows_from_runs_that_are_trained_on_do_not_narrow_the_intervals():
    def cut(frame):
        return frame.assign(Split=np.where(frame["Time, min"].isin([10, 40]), "test", "train"))

    assert coverage_of_new_runs(cut, columns={"split": "Split"}) > 0.85


def test_at_time_zero_the_interval_is_as_wide_as_the_readings_there():
    frame = curves()
    start = frame.query("`Time, min` == 0")
    exact = Trained(frame, targets={"y": {"kind": "removal"}}).model
    assert covered(exact, start)[1].max() == 0
    frame.loc[start.index, "y"] = np.linspace(0, 2, 24)
    noisy = Trained(frame, targets={"y": {"kind": "removal"}}).model
    assert covered(noisy, start)[1].to_numpy() == pytest.approx(1.8)


def test_a_model_without_errors_has_intervals_without_width():
    frame = scattered(np.add, noise=0).assign(a=np.arange(80) % 2, y=np.arange(80) % 2 * 10)
    modelling = {"models": ["extra_trees"], "grids": {"extra_trees": {"n_estimators": [4]}}}
    assert covered(Trained(frame, modelling=modelling).model, frame)[1].max() == 0
