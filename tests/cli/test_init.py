import os

import pytest
from click.testing import CliRunner

from redoxlab.cli import commands
from tests.served import served


def invoke(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def test_a_folder_keeps_its_files_and_init_may_be_repeated(tmp_path):
    (tmp_path / "my.xlsx").write_text("mine")
    assert [invoke("init", tmp_path).exit_code for _ in range(2)] == [0, 0]
    assert (tmp_path / "my.xlsx").read_text() == "mine"
    assert (tmp_path / "conf/studies/mfc_power.yml").exists()


def test_another_projects_file_is_never_replaced(tmp_path):
    (tmp_path / "pyproject.toml").write_text("mine")
    result = invoke("init", tmp_path)
    assert result.exit_code == 1
    assert "Nothing was written" in result.output
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_outside_a_workspace_the_way_to_one_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "redoxlab init" in invoke("run").output


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="It starts the file that is for a Mac")
def test_a_double_click_starts_the_app_whatever_the_folder_is_called(tmp_path):
    folder = tmp_path / "my data [2026]"
    CliRunner().invoke(commands, ["init", str(folder)], catch_exceptions=False)
    assert b"-m redoxlab app || pause\r\n" in (folder / "Start redoxlab.bat").read_bytes()
    with served(tmp_path, [folder / "Start redoxlab.command"], arguments=()) as app:
        assert app.root == folder
        page = app.ask(app.path("example"), form={"example": "mfc_power"})[2]["Location"]
        assert "Check the table" in app.ask(page)[1]
        assert "javascript" in app.ask(app.path("static/forms.js"))[2]["Content-Type"]
