import os

import pytest
from click.testing import CliRunner

from redoxlab.cli import commands
from tests.lab import Lab


def clean(lab, *options):
    result = CliRunner().invoke(
        commands, ["clean", str(lab.study), *options], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.slow
def test_it_shows_first_and_spares_all_that_is_needed(tmp_path):
    lab, trained = Lab(tmp_path), "data_processing,modelling"
    lab.run("", trained)  # 0: the labelled one builds on it
    lab.run("experiment=kept", "optimization")  # 1
    lab.run("seed=1", trained)  # 2: nothing needs it
    lab.run("seed=1", "optimization")  # 3: nor this
    lab.run("seed=2", "data_processing")  # 4: a file of it is edited
    lab.run("seed=3", trained)  # 5: the newest model
    lab.run("seed=4", "data_processing")  # 6: the newest run
    ids = [record["run_id"] for record in lab.records()]
    with lab.versions("long_table.csv")[2].open("a") as edited:
        edited.write("mine")
    for file in lab.output.rglob("*"):  # as in a copy of the workspace, whose times say nothing
        os.utime(file, (1e9, 1e9))
    before = sorted(lab.output.rglob("*"))

    shown = clean(lab)
    assert [run for run in ids if run in shown] == ids[2:4]
    assert sorted(lab.output.rglob("*")) == before

    assert "Deleted 2" in clean(lab, "--yes")
    assert sorted(lab.output.rglob("*")) == [
        p for p in before if not any(run in str(p) for run in ids[2:4])
    ]
    lab.run(f"prediction.run=kept,prediction.path={lab.table}", "prediction")


@pytest.mark.slow
def test_a_file_that_was_moved_in_keeps_its_run(tmp_path):
    lab = Lab(tmp_path)
    for seed in range(2):
        lab.run(f"seed={seed}", "data_processing")
    (mine := lab.versions("long_table.csv")[0].with_name("mine.csv")).write_text("results")
    os.utime(mine, (1e9, 1e9))
    assert "nothing to delete" in clean(lab, "--yes")
    assert mine.exists()
