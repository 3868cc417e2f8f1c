"""Windows and macOS, by their errors and their input, and disks that are full or locked."""

import errno
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import redoxlab
from redoxlab.project import disk_space, latest
from redoxlab.project.new_study import draft_study
from redoxlab.project.shell import as_an_argument
from redoxlab.project.yaml_text import load_yaml
from redoxlab.report.figures import style
from tests.helpers import PROJECT, curves, quick
from tests.lab import Lab

LONG = "Removal of the pollutant, as measured by the second method, after filtering (%)"


def refusing(monkeypatch, method, code, when=lambda path: True):
    original = getattr(Path, method)

    def attempt(path, *arguments, **options):
        if when(path):
            raise OSError(code, os.strerror(code), str(path))
        return original(path, *arguments, **options)

    monkeypatch.setattr(Path, method, attempt)


@pytest.mark.slow
def test_no_path_is_longer_than_the_room_that_is_checked(tmp_path):
    lab = Lab(tmp_path, curves().rename(columns={"y": LONG}), targets={LONG: {"kind": "removal"}})
    lab.run()
    folder = lab.latest.parent
    names = [file.relative_to(folder).as_posix() for file in folder.rglob("*")]
    assert (
        max(len(name.replace("latest", ".latest-new")) for name in names) < disk_space.LONGEST_PATH
    )
    assert list(lab.latest.glob("figures/kinetics_01_removal_curves_*.svg"))


def test_a_folder_too_deep_for_windows_is_refused_before_any_work(tmp_path, monkeypatch):
    lab = Lab(tmp_path / ("OneDrive - A university with a long name " * 3).strip())
    refusing(monkeypatch, "write_bytes", errno.ENOENT, lambda path: len(str(path)) > 259)
    assert "is too long" in lab.run(succeed=False)
    assert not [file for file in lab.output.rglob("*") if file.is_file()]


def test_a_read_only_folder_or_a_full_disk_is_refused_before_any_work(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(9, 9, 2e6))
    assert "has only 2 MB free" in lab.run(succeed=False)
    refusing(monkeypatch, "write_bytes", errno.EROFS)
    assert "Read-only file system" in lab.run(succeed=False)


def test_a_disk_that_fills_midway_gets_a_message_and_earlier_runs_stay(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    lab.run("", "data_processing")
    before = sorted(file for file in lab.output.rglob("*") if file.is_file())
    refusing(monkeypatch, "write_bytes", errno.ENOSPC, lambda path: "clean_table" in path.parts)
    printed = lab.run("", "data_processing", succeed=False)
    assert "No space left on device. Make room" in printed
    assert "Traceback" not in printed
    assert sorted(file for file in lab.output.rglob("*") if file.is_file()) == before


@pytest.fixture
def published(tmp_path, monkeypatch):
    monkeypatch.setattr(latest, "_PAUSES", (0, 0))

    def publish(text):
        (tmp_path / "optima").write_text(text)
        return latest.replace_latest(tmp_path, {"optima.csv": tmp_path / "optima"})

    publish("old")
    return publish


def test_a_rename_that_an_antivirus_holds_up_is_tried_again(published, tmp_path, monkeypatch):
    answers = iter([False, True, True])
    refusing(monkeypatch, "rename", errno.EACCES, lambda _: next(answers, False))
    published("new")
    assert (tmp_path / "latest/optima.csv").read_text() == "new"


def test_a_second_rename_that_is_refused_is_rolled_back(published, tmp_path, monkeypatch):
    refusing(monkeypatch, "rename", errno.EACCES, lambda path: path.name == ".latest-new")
    with pytest.raises(PermissionError):
        published("new")
    assert (tmp_path / "latest/optima.csv").read_text() == "old"


@pytest.mark.slow
def test_what_happens_to_latest_is_said(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    lab.run()
    assert "The report was taken out" in lab.run("", "optimization")
    first = sorted(lab.output.glob("*/runs/*.json"))[0]
    first.write_text(first.read_text()[:100])
    assert f"{first} is damaged" in lab.run()
    assert (lab.latest / "report.html").exists()
    assert "is damaged" in lab.run("", "optimization", succeed=False)

    monkeypatch.setattr(latest, "_PAUSES", ())
    refusing(monkeypatch, "rename", errno.EACCES, lambda path: path.name == "latest")
    refusing(monkeypatch, "open", errno.EACCES, lambda path: path == lab.latest / "optima.csv")
    assert "Close 'optima.csv'" in lab.run()


@pytest.mark.parametrize(
    ("platform", "text", "quoted"),
    [
        ("win32", r"study=C:\lab\my.yml", r"study=C:\lab\my.yml"),
        ("win32", r"study=C:\R&D lab\my.yml", r'"study=C:\R&D lab\my.yml"'),
        ("darwin", "study=my lab/my.yml", "'study=my lab/my.yml'"),
    ],
)
def test_commands_are_quoted_for_the_users_shell(platform, text, quoted, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert as_an_argument(text) == quoted


def test_no_command_in_the_docs_needs_a_unix_shell():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md")]:
        assert " \\\n" not in page.read_text("utf-8"), page


def test_a_windows_path_can_be_pasted_into_the_draft(tmp_path):
    lab, pasted = Lab(tmp_path), r"C:\Users\ana\new\table.csv"
    text = draft_study([lab.table], ["y"], {}, tmp_path).text.replace("table.csv", pasted)
    assert load_yaml(text)["data"]["path"] == pasted
    for path in (pasted, r"D:\new\table.csv"):
        lab.study.write_text(f'data: {{path: "{path}"}}\ntargets: [y]')
        assert "put a path in single quotes" in lab.run(succeed=False)


@pytest.mark.slow
def test_a_worker_ends_with_its_run_though_its_parent_never_seems_to_change():
    run = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
    code = f"""
import os, time
from redoxlab.compute.local import _start_worker
os.getppid = lambda: 4
_start_worker({run.pid})
print(flush=True)
time.sleep(60)"""
    with psutil.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        time.sleep(1)
        assert worker.poll() is None
        run.kill()
        run.wait()
        assert worker.wait(20) == 1


def test_labels_that_no_font_can_draw_are_named(monkeypatch):
    monkeypatch.setattr(style, "FONTS", ("DejaVu Sans",))
    table = curves().replace({"NO": "硫酸钠", "Na2SO4": "Na₂SO₄"})
    found = redoxlab.analyse(table, "y", modelling=quick("linear"), compute={"workers": 1}).findings
    (message,) = found.query("kind == 'no_font'")["message"]
    assert "every character of '硫酸钠', so" in message
