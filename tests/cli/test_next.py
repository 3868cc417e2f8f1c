import pandas as pd
import pytest
from click.testing import CliRunner

from redoxlab.cli import commands
from tests.helpers import curves
from tests.lab import Lab

SETTINGS = ["j [mA/cm2]", "pH", "Salt", "Time, min"]


def next_batch(lab, *arguments):
    call = ["next", str(lab.study), *arguments]
    result = CliRunner().invoke(commands, call, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output, pd.read_csv(result.output.splitlines()[-1].split(": ", 1)[1])


def test_two_curves_are_too_few_for_a_run_but_enough_for_a_batch(tmp_path):
    lab = Lab(tmp_path, curves(2))
    assert "redoxlab next" in lab.run()
    before = lab.table.read_bytes()
    printed, batch = next_batch(lab, "--params", "optimization.batch_size=3")
    assert list(batch)[:5] == [*SETTINGS, "y"]
    assert len(batch) == 3
    assert f"3. j [mA/cm2]: {batch.loc[2, 'j [mA/cm2]']:g};" in printed
    assert lab.table.read_bytes() == before


def test_a_table_of_headers_alone_gets_its_first_runs_and_no_batch_is_replaced(tmp_path):
    lab = Lab(tmp_path, curves()[:0], optimization={"bounds": {"pH": [3, 9]}})
    for _ in range(2):
        assert next_batch(lab)[1]["pH"].between(3, 9).sum() == 5
    assert len(list(lab.output.glob("*/next/*/next_experiments.csv"))) == 2


@pytest.mark.slow
def test_a_list_of_candidates_beside_the_study_serves_both_commands(tmp_path):
    lab = Lab(tmp_path, optimization={"candidates": "library.csv"})
    listed = curves(12, seed=5)[SETTINGS].query("`Time, min` == 60")
    listed.to_csv(tmp_path / "library.csv", index=False)
    lab.run()
    whole, alone = lab.csv("next_experiments.csv"), next_batch(lab)[1]
    # With a model, a third run that has no chance of beating the best is not proposed.
    assert set(whole["candidate_row"]) <= set(alone["candidate_row"])
    assert len(alone.merge(listed, on=SETTINGS)) == 5
    assert len(whole.merge(listed, on=SETTINGS)) == len(whole) > 2
    (tmp_path / "library.csv").unlink()
    assert "optimization.candidates" in lab.run(succeed=False)


def test_a_study_with_no_table_yet_gets_its_first_runs_or_a_message(tmp_path):
    lab = Lab(tmp_path, optimization={"bounds": {"pH": [3, 9], "j": [5, 40]}})
    lab.table.unlink()
    printed, batch = next_batch(lab)
    assert "table.csv, which does not exist, has no results yet" in printed
    assert batch["pH"].between(3, 9).sum() == 5
    lab = Lab(tmp_path)
    lab.table.unlink()
    result = CliRunner().invoke(commands, ["next", str(lab.study)], catch_exceptions=False)
    assert (result.exit_code, "there is no file" in result.output) == (1, True)
