from pathlib import Path

import pandas as pd
import pytest

from redoxlab.project.latest import replace_latest
from tests.lab import Lab


@pytest.fixture
def publish(tmp_path):
    def publish(**texts):
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        return replace_latest(tmp_path, {f"{name}.csv": tmp_path / name for name in texts})

    return publish


def held(folder):
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


def test_it_holds_one_runs_files(publish, tmp_path):
    publish(optima="old", predictions="old")
    assert publish(optima="new") == []
    assert held(tmp_path / "latest") == {"optima.csv": "new"}


def test_nothing_that_the_user_wrote_there_is_lost(publish, tmp_path):
    latest = tmp_path / "latest"
    for week in ("first", "second"):
        publish(batch="proposed")
        (latest / "batch.csv").write_text(f"{week} results")
    (latest / "mine").mkdir()
    (latest / "mine/notes.txt").write_text("notes")
    (note,) = publish(batch="newer")
    assert note.endswith(f"is kept as {latest / 'batch (edited) (edited).csv'}")
    assert held(latest) == {
        "batch.csv": "newer",
        "batch (edited).csv": "first results",
        "batch (edited) (edited).csv": "second results",
        "mine/notes.txt": "notes",
    }


def test_nor_after_a_run_was_killed_while_swapping(publish, tmp_path):
    publish(batch="proposed")
    (tmp_path / "latest/batch.csv").write_text("results")
    (tmp_path / "latest").rename(tmp_path / ".latest-old")
    publish(batch="newer")
    assert held(tmp_path / "latest") == {"batch.csv": "newer", "batch (edited).csv": "results"}


@pytest.mark.slow
def test_a_run_fills_it_and_later_stages_keep_it_true(tmp_path, monkeypatch):
    lab = Lab(tmp_path)
    lab.run("optimization.fixed.Salt=NO")
    lab.run(f"prediction.path={lab.table}", "prediction")
    lab.run("seed=2", "data_processing")
    names = ["report.html", "results.xlsx", "summary.json", "optima.csv", "predictions.csv"]
    for name in names:
        assert (lab.latest / name).read_bytes() == lab.versions(name)[-1].read_bytes()

    lab.run("optimization.fixed.Salt=NaCl", "optimization")
    assert "NaCl" in (lab.latest / "optima.csv").read_text(encoding="utf-8")
    assert not (lab.latest / "report.html").exists()  # it describes the other optimum

    def refuse(*_):
        raise PermissionError(13, "A file is open")

    monkeypatch.setattr(Path, "rename", refuse)
    printed = lab.run("", "optimization")
    assert "still holds an earlier run: A file is open" in printed
    assert f"Optima: {lab.versions('optima.csv')[-1]}" in printed


@pytest.mark.slow
def test_a_sheet_that_was_filled_in_there_and_is_read_keeps_its_name(tmp_path):
    lab = Lab(tmp_path)
    lab.run()
    sheet = lab.latest / "next_experiments.csv"
    pd.read_csv(sheet, keep_default_na=False).assign(y=50.5).to_csv(sheet, index=False)
    filled, both = sheet.read_bytes(), f"data.path=[{lab.table},{sheet}]"
    for params in (both, "", both):
        printed = lab.run(params)
        assert sheet.read_bytes() == filled
    assert lab.summary()["rows"]["read"] == 125
    assert f"Next experiments: {lab.latest / 'next_experiments_2.csv'}" in printed
