"""redoxlab outside its checkout, in an empty environment."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from redoxlab.models.zoo import ZOO
from tests.helpers import PROJECT
from tests.served import served

UV = os.environ.get("UV") or shutil.which("uv")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(UV is None, reason="uv is not on the PATH")]


_OF_THE_CHECKOUT = ("PYTHONPATH", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")


def variables():
    return {name: value for name, value in os.environ.items() if name not in _OF_THE_CHECKOUT}


def call(*command, cwd=None):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=variables(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository of its own, with the locked versions beside it."""
    folder = tmp_path_factory.mktemp("source") / "redoxlab"
    for name in ("src", "conf", "data/01_raw"):
        shutil.copytree(PROJECT / name, folder / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Copy"]):
        call("git", *command, cwd=folder)
    locked = ["--frozen", "--no-hashes", "--no-emit-project", "-o", folder.parent / "locked.txt"]
    call(UV, "export", *locked, cwd=PROJECT)
    return folder


def installed(what, python, repository, folder):
    """The folder of the commands, after `redoxlab init workspace`."""
    if subprocess.run(
        [UV, "python", "find", "--no-project", python], capture_output=True
    ).returncode:
        pytest.skip(f"Python {python} is not installed")
    call(UV, "venv", "--python", python, "env", cwd=folder)
    constraints = ["--constraint", repository.parent / "locked.txt"]
    call(UV, "pip", "install", "--python", "env", *constraints, what, cwd=folder)
    commands = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    call(commands / "redoxlab", "init", "workspace", cwd=folder)
    return commands


def check_the_default_study(workspace, printed):
    latest = workspace / "data/simulated_oxidation/latest"
    assert printed.endswith(f"Report: {latest / 'report.html'}\n")
    assert "Warning" not in printed
    summary = json.loads((latest / "summary.json").read_bytes())
    (target,) = summary["targets"].values()
    failures = {name: model["error"] for name, model in target["models"].items()}
    assert failures == dict.fromkeys([*ZOO, "blend"])
    slips = [f["rows"] for f in summary["findings"] if f["kind"] in ("outlier", "impossible")]
    assert sorted(row for rows in slips for row in rows) == [26, 161, 278]
    assert summary["runs"]["count"] == 80
    assert target["validation"]["runs"]["r2"] > 0.95
    assert pd.read_csv(latest / "optima.csv")["in_domain"].tolist() == [True] * 12
    assert "This table is simulated" in (latest / "report.html").read_text(encoding="utf-8")
    assert "This table is simulated" in printed
    assert {path.name for path in workspace.iterdir()} <= {
        *("conf", "data", "pyproject.toml", ".telemetry", ".viz"),
        *("Start redoxlab.bat", "Start redoxlab.command"),
    }


def test_from_a_wheel_on_the_newest_python(repository, tmp_path):
    call(UV, "build", "--out-dir", tmp_path, cwd=repository)
    commands = installed(next(tmp_path.glob("*.whl")), "3.14", repository, tmp_path)
    workspace = tmp_path / "workspace"
    check_the_default_study(workspace, call(commands / "redoxlab", "run", cwd=workspace))
    assert "RMSE" in call(commands / "redoxlab", "compare", cwd=workspace)
    with served(workspace, [commands / "redoxlab"], variables()) as app:
        static = (f"static/{file.name}" for file in (PROJECT / "src/redoxlab/app/static").iterdir())
        for file in (*static, "report/base.css"):
            assert app.ask(app.path(file))[0] == 200, file
        copy = app.ask(app.path("example"), form={"example": "mfc_power"})[2]["Location"]
        assert "What each column was taken for" in app.ask(copy)[1]
        explored = app.path("explore", study="conf/studies/simulated_oxidation.yml")
        assert "Within the data." in app.ask(explored)[1]


def test_from_a_git_url_on_the_oldest_python(repository, tmp_path):
    commands = installed(f"git+{repository.as_uri()}", "3.11", repository, tmp_path)
    workspace = tmp_path / "workspace"
    check_the_default_study(workspace, call(commands / "kedro", "run", cwd=workspace))
    # `kedro viz run` would ask PyPI for a newer version. This loads the same graph.
    call(commands / "kedro", "viz", "build", "--include-previews", cwd=workspace)
    graph = json.loads((workspace / "build/api/main").read_bytes())
    assert {"tune_the_models", "report"} <= {node["name"] for node in graph["nodes"]}
