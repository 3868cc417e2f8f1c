"""Runs build on each other and never mix."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from redoxlab.cli import cli
from redoxlab.models.fitted import FittedModel
from tests.helpers import curves
from tests.lab import Lab

pytestmark = pytest.mark.slow

TRAINING = "data_processing,modelling"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("lab"))
    lab.run(pipelines=TRAINING)
    return lab


@pytest.fixture
def lab(trained, tmp_path):
    shutil.copytree(trained.folder, tmp_path / "lab")
    return Lab(tmp_path / "lab")


def predict(lab, params="", succeed=True):
    return lab.run(f"prediction.path={lab.table},{params}", "prediction", succeed)


def test_a_run_records_what_made_it(lab):
    (record,) = lab.records()
    assert record["format"] == 1
    assert record["pipelines"] == ["data_processing", "modelling"]
    assert record["settings"]["modelling"]["models"] == ["linear", "lightgbm"]
    assert record["data_sha256"] == hashlib.sha256(lab.table.read_bytes()).hexdigest()
    assert {"python", "kedro", "scikit-learn", "lightgbm"} <= set(record["libraries"])
    on_disk = {path.parent.name.split(".")[0]: path.name for path in lab.output.glob("*/0*/*/*")}
    assert record["datasets"] == on_disk


def test_stages_run_one_at_a_time_and_reuse_the_model(lab):
    lab.run("targets.y.goal=minimize,optimization.fixed.Salt=NO", "optimization")
    assert "optimization.fixed.Salt was NO" in lab.run(
        "targets.y.goal=minimize", "reporting", False
    )
    assert "goals.y was minimize" in lab.run("optimization.fixed.Salt=NO", "reporting", False)
    lab.run("targets.y.goal=minimize,optimization.fixed.Salt=NO", "reporting")
    trained, optimised, reported = lab.records()
    assert reported["builds_on"] == optimised["run_id"]
    versions = [reported["datasets"][name] for name in ("model", "optima", "report")]
    assert versions == [trained["run_id"], optimised["run_id"], reported["run_id"]]
    assert len(lab.versions("model")) == 1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ("seed=3", "seed was 0 and is now 3"),
        ("cleaning.outliers=none", "cleaning.outliers was slips and is now none"),
        ("columns.ignore=pH", "columns.ignore was [] and is now ['pH']"),
        ("modelling.grids.lightgbm={}", "modelling.grids.lightgbm"),
        ("targets.pH.goal=none", "targets was ['y'] and is now ['pH', 'y']"),
    ],
)
def test_a_stage_alone_refuses_a_changed_earlier_setting(lab, params, message):
    assert message in lab.run(params, "optimization", succeed=False)
    assert message in predict(lab, params, succeed=False)
    assert len(lab.records()) == 1


def test_a_stage_alone_refuses_a_changed_table_but_not_a_moved_one(lab, tmp_path):
    shutil.copytree(lab.folder, tmp_path / "moved")
    curves(seed=1).to_csv(lab.table, index=False)
    assert "has other contents" in lab.run("", "optimization", succeed=False)
    lab.study = tmp_path / "moved" / "study.yml"
    assert "Optimum" in lab.run("", "optimization")


def test_a_stage_alone_needs_a_complete_run(tmp_path):
    assert "no complete run of modelling" in predict(Lab(tmp_path), succeed=False)


def test_stages_cannot_skip_one_between_them(lab):
    assert "without modelling" in lab.run("", "data_processing,optimization", succeed=False)


def test_a_failed_run_leaves_nothing_and_harms_nothing(lab, monkeypatch):
    def files():
        results = (path for path in lab.output.rglob("*") if ".cache" not in path.parts)
        return {path: path.read_bytes() for path in results if path.is_file()}

    before = files()
    with monkeypatch.context() as patch:
        patch.setattr(FittedModel, "predict", lambda *_: 1 / 0)  # after a new model is saved
        with pytest.raises(ZeroDivisionError):
            lab.run("seed=1")
    assert files() == before


def test_a_killed_run_is_never_built_on(lab):
    with lab.start("seed=1,compute.workers=2,optimization.swarm.iterations=1000000") as process:
        assert any("Run the swarm" in line for line in process.stdout)
        process.kill()
        process.communicate(timeout=60)  # returns only once no worker holds the pipe
    assert len(lab.versions("model")) == 2
    predict(lab)
    first, predicted = lab.records()
    assert predicted["datasets"]["model"] == first["run_id"]


def test_concurrent_runs_each_keep_to_their_own_versions(tmp_path):
    lab = Lab(tmp_path)
    models = {1: "linear", 2: "lightgbm"}
    processes = [lab.start(f"seed={seed},modelling.models={name}") for seed, name in models.items()]
    outputs = [process.communicate()[0] for process in processes]
    for process, output in zip(processes, outputs, strict=True):
        assert process.returncode == 0, output
        assert "Warning" not in output
    assert [set(r["datasets"].values()) for r in lab.records()] == [
        {r["run_id"]} for r in lab.records()
    ]
    summaries = [json.loads(file.read_text()) for file in lab.versions("summary.json")]
    assert {s["seed"]: s["targets"]["y"]["best_model"] for s in summaries} == models


def test_a_late_prediction_does_not_bring_an_older_model_back(lab):
    predict(lab)
    lab.run(pipelines=TRAINING)
    _, late, newer = lab.records()
    late["run_id"] = "9999"
    (next(lab.output.glob("*/runs")) / "9999.json").write_text(json.dumps(late))
    predict(lab)
    assert lab.records()[-2]["datasets"]["model"] == newer["run_id"]


@pytest.mark.parametrize(
    ("option", "message"),
    [("--load-versions=model:2020", "would mix"), ("--runner=ThreadRunner", "compute.workers")],
)
def test_options_that_would_change_results_are_refused(lab, option, message):
    assert message in CliRunner().invoke(cli, [*lab.arguments("", "optimization"), option]).output


@pytest.mark.parametrize("pattern", ["*/runs/*.json", "*/*/model/*/model/model.json"])
def test_a_newer_format_is_refused(lab, pattern):
    file = next(lab.output.glob(pattern))
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 99}))
    assert "written by a newer redoxlab" in predict(lab, succeed=False)


def test_a_deleted_model_gets_a_message(lab):
    shutil.rmtree(*lab.versions("model"))
    assert "has been deleted" in predict(lab, succeed=False)


def test_a_stale_stage_file_gets_a_message(lab):
    lab.versions("comparisons.pkl")[0].write_bytes(b"cgone\nThing\n.")
    assert "Run the study without --pipelines" in lab.run(
        "", "optimization,reporting", succeed=False
    )


def members_of(process):
    """The live processes of its session."""
    listed = subprocess.run(["ps", "-A", "-o", "pgid=,stat="], capture_output=True, text=True)
    states = [line.split() for line in listed.stdout.splitlines()]
    return [state for group, state in states if int(group) == process.pid and state[0] != "Z"]


@pytest.mark.skipif(sys.platform == "win32", reason="no process groups")
def test_ctrl_c_leaves_no_worker_and_no_result_but_keeps_the_finished_fits(lab):
    slow = "modelling.grids.lightgbm={n_estimators: [10000000]},modelling.forms=plain"
    cache, latest = lab.output / ".cache", (lab.latest / "run.json").read_bytes()
    known, before = len(list(cache.iterdir())), sorted(lab.latest.parent.rglob("*"))
    with lab.start(f"seed=1,compute.workers=6,{slow}") as process:
        while len(list(cache.iterdir())) < known + 1:  # the linear model's folds
            assert process.poll() is None
            time.sleep(0.1)
        assert len(members_of(process)) > 6
        os.killpg(process.pid, signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[0]
    assert process.returncode != 0
    # A process closes its output a moment before it is gone.
    deadline = time.monotonic() + 5
    while members_of(process) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert members_of(process) == []
    assert len(lab.versions("splits.parquet")) == len(lab.records()) == 1
    assert sorted(lab.latest.parent.rglob("*")) == before
    assert (lab.latest / "run.json").read_bytes() == latest
    assert len(list(cache.iterdir())) >= known + 1
