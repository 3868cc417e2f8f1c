"""Starts `kedro run` as a process of its own, which goes on whatever the browser does."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from kedro.framework.project import pipelines

from redoxlab.project.shell import as_an_argument
from redoxlab.project.stages import TELL_PROGRESS, step_title

STAGES = {
    "data_processing": "Clean the table",
    "modelling": "Compare the models",
    "optimization": "Find the best conditions",
    "reporting": "Explain, and write the report",
}
WITHOUT_TRAINING = ("optimization", "reporting")
_SECONDS_TO_TIDY_UP = 5


def run_arguments(study: str, stages: tuple[str, ...] = ()) -> list[str]:
    return ["run", *["--pipelines", ",".join(stages)] * bool(stages), "--params", f"study={study}"]


def kedro_command(study: str, stages: tuple[str, ...] = ()) -> str:
    return " ".join(["kedro", *map(as_an_argument, run_arguments(study, stages))])


class Job:
    """Follows one `kedro run` that the app has started."""

    def __init__(self, root: Path, study: str, stages: tuple[str, ...] = ()) -> None:
        self.command, self.is_cancelled = kedro_command(study, stages), False
        self.trains, self.work, self._share = not stages, "", 0.0
        self._begun, self._since_the_step = list[str](), list[str]()
        self._steps = {
            stage: [
                step_title(node.name)
                for node in pipelines[stage].nodes
                if "inspection" not in node.tags
            ]
            for stage in stages or STAGES
        }
        self._titles = {step_title(node.name) for node in pipelines["__default__"].nodes}
        self._start = self._end = time.monotonic()
        # With -P, no file of the workspace is taken for a module.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "redoxlab", *run_arguments(study, stages)],
            cwd=root,
            env=os.environ | {"PYTHONIOENCODING": "utf-8", "DO_NOT_TRACK": "1", TELL_PROGRESS: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def is_running(self) -> bool:
        return self._reader.is_alive()

    @property
    def seconds(self) -> int:
        return round((time.monotonic() if self.is_running else self._end) - self._start)

    @property
    def progress(self) -> dict[str, tuple[float, int]]:
        """Returns for each stage the steps that are done, and all its steps.

        Kedro runs a few steps of the last two stages early. They count once there is a model.
        """
        progress, is_reached = {}, True
        for stage, steps in self._steps.items():
            done = sum(self._share if step == self.step else step in self._begun for step in steps)
            progress[STAGES[stage]] = done * is_reached, len(steps)
            is_reached &= done == len(steps) or stage in WITHOUT_TRAINING
        return progress

    @property
    def step(self) -> str:
        return self._begun[-1] if self._begun else "Starting"

    @property
    def has_succeeded(self) -> bool:
        return self._process.returncode == 0

    @property
    def ending(self) -> str:
        """Returns the results or the error, as the terminal would show them at the end."""
        return "\n".join(self._since_the_step).strip()

    def cancel(self) -> None:
        """Acts as Ctrl-C, after which a run removes its files. Windows can only end it."""
        if self.is_running:
            self.is_cancelled = True
            self._process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
            self._reader.join(_SECONDS_TO_TIDY_UP)
            self._process.kill()
            self._reader.join(_SECONDS_TO_TIDY_UP)

    def _read(self) -> None:
        with self._process as process:
            for line in process.stdout or []:
                self._take(line.rstrip())
        self._end = time.monotonic()

    def _take(self, line: str) -> None:
        if told := re.fullmatch(r"  (.+): (\d+) %", line):
            # A step may have several pieces of work, and its bar should not go back.
            self.work, self._share = told[0].strip(), max(self._share, 0.009 * int(told[2]))
        elif line in self._titles:
            self._begun.append(line)
            self.work, self._share, self._since_the_step = "", 0.0, []
        else:
            self._since_the_step.append(line)
