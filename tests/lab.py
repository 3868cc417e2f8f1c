"""A user's folder with a table and a study file, and `kedro run` on it."""

import json
import os
import signal
import subprocess
import sys

import pandas as pd
import yaml
from click.testing import CliRunner

from redoxlab.cli import cli
from tests.helpers import PROJECT, curves, quick


class Lab:
    def __init__(self, folder, table=None, **settings):
        self.folder = folder
        self.table, self.study = folder / "table.csv", folder / "study.yml"
        self.output = folder / "out"
        folder.mkdir(exist_ok=True)
        (curves() if table is None else table).to_csv(self.table, index=False)
        defaults = {
            "data": {"path": "table.csv"},
            "targets": {"y": {"kind": "removal"}},
            "modelling": quick("linear", "lightgbm"),
            "optimization": {"swarm": {"iterations": 10}},
            "reporting": {"surfaces": 1, "shap_rows": 20},
            "compute": {"workers": 1},
            "output_dir": "out",
        }
        self.study.write_text(yaml.safe_dump(defaults | settings, sort_keys=False))

    def arguments(self, params="", pipelines=None):
        chosen = ["--pipelines", pipelines] if pipelines else []
        return ["run", *chosen, "--params", f"study={self.study},{params}"]

    def run(self, params="", pipelines=None, succeed=True):
        """The command, in this process. Any error but a plain message fails the test."""
        result = CliRunner().invoke(cli, self.arguments(params, pipelines), catch_exceptions=False)
        assert (result.exit_code == 0) == succeed, result.output
        return result.stderr + result.stdout

    def start(self, params="", pipelines=None):
        """The command, as a process of its own."""
        return kedro(*self.arguments(params, pipelines))

    @property
    def latest(self):
        (folder,) = self.output.glob("*/latest")
        return folder

    def records(self):
        files = sorted(self.output.glob("*/runs/*.json"))
        return [json.loads(file.read_text()) for file in files]

    def versions(self, name):
        return sorted(self.output.glob(f"*/*/{name}/*/{name}"))

    def csv(self, name):
        return pd.read_csv(self.versions(name)[-1], keep_default_na=False, na_values=[""])

    def summary(self):
        return json.loads(self.versions("summary.json")[-1].read_text())


def kedro(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "kedro", *arguments],
        cwd=PROJECT,
        env=os.environ | {"PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,  # as a terminal's job, so that a test can signal all of it
        # A shell makes its background jobs deaf to Ctrl-C, and their children inherit that.
        preexec_fn=None
        if os.name == "nt"
        else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
