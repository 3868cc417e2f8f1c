import pandas as pd
import pytest
from click.testing import CliRunner

from redoxlab.cli import commands
from tests.helpers import BOX, box_truth, quick
from tests.lab import Lab


def design(lab, params="", succeed=True):
    call = ["design", str(lab.study), "--params", params]
    result = CliRunner().invoke(commands, call, catch_exceptions=False)
    assert (result.exit_code == 0) == succeed, result.output
    return result.output


def lab_in(folder, file, **settings):
    asked = {"bounds": {n: list(ends) for n, ends in BOX.items()}, "fixed": {"Volume (mL)": 250}}
    modelling = quick("quadratic", "linear")
    return Lab(folder, data={"path": file}, optimization=asked, modelling=modelling, **settings)


@pytest.mark.slow
def test_a_screening_grows_into_a_composite_in_blocks_that_runs_and_predicts(tmp_path):
    lab = lab_in(tmp_path, "runs.xlsx", design={"kind": "factorial", "centre_points": 3})
    assert "Run sheet:" in design(lab)
    assert len(list(lab.output.glob("*/design/*/points.png"))) == 1
    first = pd.read_excel(tmp_path / "runs.xlsx", engine="calamine")
    first.assign(y=box_truth(first) + first["Run"] % 3 / 10).to_excel(
        tmp_path / "runs.xlsx", index=False
    )
    before = (tmp_path / "runs.xlsx").read_bytes()
    assert "never replaced" in design(lab, succeed=False)
    assert "Set data.path to runs_2.xlsx" in design(
        lab, "design.add=star_points,design.centre_points=2"
    )
    assert (tmp_path / "runs.xlsx").read_bytes() == before

    both = pd.read_excel(tmp_path / "runs_2.xlsx", engine="calamine")
    assert set(both["Volume (mL)"]) == {250}
    both.fillna({"y": pd.Series(box_truth(both) - 6)}).to_csv(tmp_path / "both.csv", index=False)
    table = f"data.path={tmp_path / 'both.csv'}"
    assert "central composite design of 4 factors and 29 runs, in 2 blocks" in lab.run(table)
    best = lab.csv("optima.csv")
    assert box_truth(best)[0] > 91.9

    for pickle in lab.output.glob("*/06_models/model/*/model/model.pkl.gz"):
        pickle.unlink()
    best[list(BOX)].to_csv(tmp_path / "new.csv", index=False)
    lab.run(f"{table},prediction.path={tmp_path / 'new.csv'}", "prediction")
    ends = ["y predicted", "y low", "y high"]
    assert lab.csv("predictions.csv")[ends].to_numpy() == pytest.approx(best[ends].to_numpy())


def test_a_sheet_with_decimal_commas(tmp_path):
    lab = lab_in(tmp_path, "runs.csv")
    design(lab, "data.decimal=comma")
    sheet = pd.read_csv(tmp_path / "runs.csv", sep=";", decimal=",")
    assert sorted(set(sheet["Salt (g/L)"])) == [0.5, 1.5, 2.5]
