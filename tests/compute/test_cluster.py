"""A real scheduler and real worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from functools import partial

import pytest

from redoxlab.compute import cluster
from redoxlab.compute.environment import environment
from redoxlab.compute.queue import TaskQueue, each_result, run_tasks, running_on
from redoxlab.errors import StudyError
from tests.helpers import quick, smooth, treatments
from tests.lab import Lab

pytestmark = pytest.mark.slow


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        options = ["--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
        self.scheduler = self._start("scheduler", options)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]
        self.queue = TaskQueue(scheduler=self.address)

    def worker(self, **variables):
        options = [self.address, "--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        worker = self._start("worker", [*options, "--dashboard-address", "127.0.0.1:0"], variables)
        while b"Registered to" not in (self.folder / f"{len(self.processes)}.log").read_bytes():
            assert worker.poll() is None
            time.sleep(0.1)
        return worker

    def _start(self, kind, options, variables=None):
        command = [sys.executable, "-m", "dask", kind, "--host", "127.0.0.1", "--no-dashboard"]
        with (self.folder / f"{len(self.processes) + 1}.log").open("wb") as log:
            process = subprocess.Popen(
                [*command, *options],
                stderr=log,
                cwd=self.folder,
                env=os.environ | (variables or {}),
            )
        self.processes.append(process)
        return process


@pytest.fixture
def dask(tmp_path):
    started = Cluster(tmp_path)
    with running_on(started.queue):
        yield started
    for process in started.processes:
        process.kill()
        process.wait()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 3)


def test_a_study_gets_the_local_numbers_though_a_worker_is_killed_midway(dask, tmp_path):
    modelling = quick("lightgbm", "catboost", "extra_trees", "neural_network")
    modelling["models"] += smooth()["models"]
    modelling["grids"]["gaussian_process"] = {"max_iter": [5]}
    settings = {"modelling": modelling | {"forms": ["plain", "kinetic"]}}
    local, remote = (Lab(tmp_path / name, treatments(260), **settings) for name in ("a", "b"))
    local.run()
    doomed, _ = dask.worker(), dask.worker()
    with remote.start(f"compute.scheduler={dask.address}") as run:
        while len(list(remote.output.glob(".cache/*"))) < 6:
            assert run.poll() is None, run.stdout.read()
            time.sleep(0.05)
        doomed.kill()
        printed = run.communicate()[0]
    assert run.returncode == 0, printed
    assert "Warning" not in printed
    assert remote.summary() == local.summary()
    for name in ("optima.csv", "next_experiments.csv", "metrics.csv"):
        assert (remote.latest / name).read_bytes() == (local.latest / name).read_bytes()


def test_both_workers_work_and_a_tasks_own_error_comes_back(dask):
    workers = {dask.worker().pid, dask.worker().pid}
    task = partial(eval, "__import__('time').sleep(0.3) or __import__('os').getpid()")
    assert set(run_tasks([task] * 8, "")) == workers
    with pytest.raises(ZeroDivisionError):
        run_tasks([partial(divmod, 1, 0)], "")


@pytest.mark.usefixtures("impatient")
def test_no_scheduler_stops_the_run_before_any_work(dask, tmp_path):
    dask.scheduler.kill()
    dask.scheduler.wait()
    printed = Lab(tmp_path / "lab").run(f"compute.scheduler={dask.address}", succeed=False)
    assert f"no Dask scheduler answers at {dask.address}" in printed
    assert not list(tmp_path.glob("lab/out/*/0*"))


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(("lost", "message"), [("worker", "no workers"), ("scheduler", "was lost")])
def test_a_loss_midway_is_an_error_and_no_hang(dask, lost, message):
    victim = {"worker": dask.worker(), "scheduler": dask.scheduler}[lost]
    results = each_result([partial(time.sleep, 0.3)] * 50)
    next(results)
    victim.kill()
    with pytest.raises(StudyError, match=message):
        list(results)


def test_a_worker_without_the_package_is_named(dask, tmp_path):
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare/sitecustomize.py").write_text("import sys; sys.modules['redoxlab'] = None")
    dask.worker(PYTHONPATH=str(tmp_path / "bare"))
    with pytest.raises(StudyError, match="a worker lacks redoxlab"):
        run_tasks([partial(int)], "")


def test_a_worker_with_other_versions_is_refused(dask, monkeypatch):
    dask.worker()
    monkeypatch.setitem(environment(), "lightgbm", "0.1")
    with pytest.raises(StudyError, match=r"This run has lightgbm 0\.1, not \d"):
        run_tasks([partial(int)], "")
