"""Labelled runs, their comparison, and prediction from an earlier one."""

import re

import pytest
from click.testing import CliRunner

from redoxlab.cli import commands
from tests.helpers import curves
from tests.lab import Lab

pytestmark = pytest.mark.slow

TRAINING = "data_processing,modelling"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    lab.predicted = {}
    for params in [
        "experiment=1.10,modelling.models=linear",
        "experiment=trees,modelling.models=lightgbm",
        "experiment=flattering,modelling.models=lightgbm,validation.by=rows",
        "modelling.models=lightgbm,seed=3",
    ]:
        lab.run(f"{params},prediction.path={lab.table}", f"{TRAINING},prediction")
        lab.predicted[lab.records()[-1]["run_id"]] = lab.csv("predictions.csv")
    return lab


def compared(*arguments):
    result = CliRunner().invoke(commands, ["compare", *map(str, arguments)], env={"COLUMNS": "200"})
    lines = (re.split(r"\s{2,}", line) for line in result.output.splitlines())
    return {cells[0]: cells[1:] for cells in lines}, result.output


def predict(lab, params, succeed=True):
    return lab.run(f"prediction.path={lab.table},{params}", "prediction", succeed)


def test_runs_stand_side_by_side_with_what_differs(lab):
    predict(lab, "prediction.run=trees")
    lines, _ = compared(lab.study)
    assert lines["experiment"] == ["1.10", "trees", "flattering", "–"]
    assert lines["run"] == list(lab.predicted)
    assert lines["seed"] == ["0", "0", "0", "3"]
    assert lines["modelling.models"][:2] == ["[linear]", "[lightgbm]"]
    assert lines["y: best model"][:2] == ["linear", "lightgbm"]
    assert "validation.folds" not in lines
    assert compared("--params", f"study={lab.study}")[0] == lines


def test_scores_that_cannot_be_compared_are_marked(lab):
    lines, printed = compared(lab.study)
    assert [cell[-3:] for cell in lines["y: RMSE"]] == ["[a]", "[a]", "[b]", "[c]"]
    assert "in [b] other things are held out" in printed
    assert "in [c] other rows are scored" in printed


def test_a_study_without_runs_gets_a_message(tmp_path):
    assert "no complete run" in compared(Lab(tmp_path).study)[1]


@pytest.mark.parametrize(
    ("params", "position"),
    [("prediction.run=1.10", 0), ("experiment=trees", 1), ("prediction.run={2}", 2)],
)
def test_any_earlier_run_predicts_without_its_overrides(lab, params, position):
    printed = predict(lab, params.format(*lab.predicted))
    assert lab.csv("predictions.csv").equals(list(lab.predicted.values())[position])
    assert f"Predictions: {lab.versions('predictions.csv')[-1]}" in printed
    newest = list(lab.predicted)[-1]
    assert newest in (lab.latest / "run.json").read_text()


def test_an_earlier_run_still_predicts_after_the_table_has_grown(tmp_path):
    lab = Lab(tmp_path)
    lab.run("experiment=first", TRAINING)
    curves(30).to_csv(lab.table, index=False)
    assert "add prediction.run=" in predict(lab, "", succeed=False)
    predict(lab, "prediction.run=first")
    assert len(lab.csv("predictions.csv")) == 150


@pytest.mark.parametrize("setting", ["prediction.run", "experiment"])
def test_a_misspelt_run_never_falls_back_on_the_newest(lab, setting):
    assert "Did you mean 'trees'?" in predict(lab, f"{setting}=tres", succeed=False)


def test_an_earlier_run_cannot_be_mixed_with_training(lab):
    params = f"prediction.run=trees,prediction.path={lab.table}"
    assert "prediction alone" in lab.run(params, f"{TRAINING},prediction", succeed=False)
