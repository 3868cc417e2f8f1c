from click.testing import CliRunner

from redoxlab.cli import commands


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
