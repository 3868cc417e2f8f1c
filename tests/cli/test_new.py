import re
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from redoxlab.cli import cli, commands
from redoxlab.cli.asking import with_answers
from redoxlab.project.new_study import draft_study
from redoxlab.project.yaml_text import load_yaml
from redoxlab.report.text.findings import questions_among
from redoxlab.study import parse_study
from tests.helpers import AREA, VOLUME, J, curves, scattered, treatments
from tests.tables.books import xlsx

TARGET = "Removal: ${x} #1 'a' \"b\" (%)"


def new(*arguments, succeed=True):
    result = CliRunner().invoke(commands, ["new", *map(str, arguments)], catch_exceptions=False)
    assert (result.exit_code == 0) == succeed, result.output
    return result.output


def study_in(file):
    return parse_study(load_yaml(file.read_bytes()))


@pytest.fixture
def table(tmp_path):
    frame = curves().rename(columns={"y": TARGET})
    frame = frame.assign(**{"Reference": np.arange(120) // 20, AREA: 10, VOLUME: 250})
    frame.loc[5, TARGET] = 99
    frame.to_csv(tmp_path / "my table.csv", index=False)
    return tmp_path / "my table.csv"


@pytest.mark.slow
def test_the_draft_has_roles_and_units_shows_the_audit_and_runs(table, tmp_path):
    before = table.read_bytes()
    assert re.search("cannot be at time zero.* Rows: 7\n", new(table, "--target", TARGET.lower()))
    file = tmp_path / "my table.yml"
    study = study_in(file)
    assert (study.targets[TARGET].kind, study.targets[TARGET].goal) == ("removal", "maximize")
    assert (study.columns.time, study.columns.source) == ("Time, min", "Reference")
    meanings = study.columns.meanings
    assert {name: meanings[role.column].unit for name, role in study.columns.roles if role} == {
        "current_density": "mA/cm2",
        "area": "cm2",
        "volume": "mL",
        "time": "min",
    }
    file.write_text(re.sub("# (objectives|constraints)", r"\1", file.read_text("utf-8")), "utf-8")
    params = f"study={file},output_dir={tmp_path},modelling.models=linear,compute.workers=1"
    stages = "data_processing,modelling,optimization"
    result = CliRunner().invoke(cli, ["run", "--pipelines", stages, "--params", params])
    assert "Lowest charge (Ah/L)" in result.output
    assert table.read_bytes() == before


def test_an_existing_file_is_never_overwritten(table, tmp_path):
    (tmp_path / "my table.yml").write_text("mine")
    assert "Name another file with --output" in new(table, "--target", TARGET, succeed=False)
    assert "should end in .yml" in new(table, "--target", TARGET, "-o", table, succeed=False)
    assert (tmp_path / "my table.yml").read_text() == "mine"
    new(table, "--target", TARGET, "--output", tmp_path / "studies/a.yml")
    assert study_in(tmp_path / "studies/a.yml").data.path.as_posix() == "../my table.csv"


def test_no_area_or_unit_is_guessed(tmp_path):
    frame = treatments().rename(columns={VOLUME: "Volume"}).assign(**{"Total area (cm2)": 40})
    frame.to_csv(tmp_path / "a.csv", index=False)
    new(tmp_path / "a.csv", "--target", "y")
    roles = study_in(tmp_path / "a.yml").columns.roles
    assert (roles.area, roles.volume, roles.current_density.column) == (None, None, J)
    assert (tmp_path / "a.yml").read_text("utf-8").count("# choose one") == 2


def test_a_row_of_units_and_the_sheet_are_used_and_a_small_table_is_told(tmp_path):
    rows = [["Volume", "Removal"], ["mL", "%"], [100, 20], [250, 35], [200, 50]]
    (tmp_path / "a.xlsx").write_bytes(xlsx({"Raw": rows, "Means": rows}))
    assert "Too few rows" in new(tmp_path / "a.xlsx", "--target", "Removal", "--sheet", "Raw")
    study = study_in(tmp_path / "a.yml")
    assert (study.data.sheet, study.columns.roles.volume.column) == ("Raw", "Volume")
    assert study.columns.meanings["Volume"].unit == "mL"


def test_a_kind_that_would_not_fit_is_not_written(tmp_path):
    curves().assign(Removal=lambda f: 100 - f.pop("y")).to_csv(tmp_path / "a.csv", index=False)
    assert "No kind was written" in new(tmp_path / "a.csv", "--target", "Removal")
    assert study_in(tmp_path / "a.yml").targets["Removal"].kind is None


def test_a_wrong_target_gets_the_nearest_and_no_file(table, tmp_path):
    assert "--target: there is no column 'Slt'. Did you mean 'Salt'?" in new(
        table, "--target", "Slt", succeed=False
    )
    assert not list(tmp_path.glob("*.yml"))


@pytest.mark.slow
def test_it_works_outside_a_project_and_loads_no_modelling_library(table, tmp_path):
    script = (
        "import atexit, sys; from redoxlab.__main__ import main;"
        "atexit.register(lambda: print({'sklearn', 'lightgbm', 'matplotlib'} & set(sys.modules)));"
        "main()"
    )
    command = [sys.executable, "-c", script, "new", table.name, "--target", TARGET]
    lines = subprocess.run(
        command, cwd=tmp_path, capture_output=True, check=True
    ).stdout.splitlines()
    assert (lines[0], lines[-1]) == (b"my table.csv: 120 rows read, 120 used.", b"set()")


def test_answers_are_taken_at_the_terminal_and_each_changes_one_thing(tmp_path):
    frame = scattered(np.add, 30).round(1).astype(object)
    frame.loc[3, "y"] = "complete"
    frame.to_csv(tmp_path / "a.csv", index=False)
    draft = draft_study([tmp_path / "a.csv"], ["y"], {}, tmp_path)
    with CliRunner().isolation(input="2\n1\n>19\n"):
        text = with_answers(draft.text, questions_among(draft.findings))
    before, after = load_yaml(draft.text), load_yaml(text)
    before["targets"]["y"] = {"goal": "minimize"}
    before["columns"]["aliases"] = {"y": {"complete": ">19"}}
    assert after == before
    with CliRunner().isolation(input="\n\n"):
        assert with_answers(draft.text, questions_among(draft.findings)) == draft.text
