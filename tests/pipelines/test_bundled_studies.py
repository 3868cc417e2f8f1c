"""Every bundled study runs to its end. Their accuracy is the business of tests/benchmarks."""

import json
import math
import subprocess

import pandas as pd
import pytest
from click.testing import CliRunner

from redoxlab.cli import cli
from tests.helpers import CARBON, PROJECT, shared_file

pytestmark = pytest.mark.slow

QUICK = (
    "modelling.models=[lightgbm],modelling.grids.lightgbm={n_estimators: [100]},"
    "optimization.swarm.iterations=5,reporting.surfaces=1,compute.workers=1"
)


def results(folder):
    (summary,), (optima,) = folder.glob("*/*/*/*/summary.json"), folder.glob("*/*/*/*/optima.csv")
    (report,) = folder.glob("*/*/*/*/report.html")
    return json.loads(summary.read_text()), pd.read_csv(optima), report.read_text(encoding="utf-8")


def run(study, folder, params=""):
    arguments = ["run", "--params", f"study={study},output_dir={folder},{QUICK},{params}"]
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return results(folder)


def test_what_runs_write_is_ignored_by_git():
    if not (PROJECT / ".git").exists():
        pytest.skip("not a git checkout")
    written = ["data/simulated_oxidation/runs/a.json", "data/downloads/a.xlsx", ".viz/stats.json"]
    ignored = subprocess.run(["git", "check-ignore", *written], capture_output=True, text=True)
    assert ignored.stdout.split() == written


@pytest.mark.parametrize(("study", "rows"), [("mfc_power", 45), ("mfc_voltage", 46)])
def test_the_polarisation_studies_optimise_power_alone(study, rows, tmp_path):
    summary, optima, page = run(study, tmp_path)
    assert summary["rows"] == {"read": rows, "used": rows, "train": rows - 9, "test": 9}
    assert set(summary["targets"]) == {"Power density (mW/m2)", "Voltage (V)"}
    assert len(summary["inputs"]) == 2
    assert list(optima["objective"]) == ["Power density (mW/m2)"]
    assert 750 <= optima.loc[0, "Current density (mA/m2)"] <= 1750
    assert "This table is simulated" not in page


def test_the_search_study(tmp_path):
    summary, _, page = run(
        "mfc_search", tmp_path, "modelling.models=[svr],modelling.evaluations=12"
    )
    (target,) = summary["targets"].values()
    searches = {line["search"]: line["evaluations"] for line in target["searches"]}
    assert searches == {"grid": 12, "random": 12, "bayesian": 12}
    lowest = min(line["log_1_plus_mse"] for line in target["searches"])
    assert lowest == pytest.approx(math.log(1 + target["models"]["svr"]["cv"]["rmse"] ** 2))
    assert "Search strategies: Power density" in page


def test_the_swarm_study(tmp_path):
    _, optima, page = run("mfc_swarm", tmp_path)
    assert list(optima["objective"]) == ["Power Density (mW/m2)", "COD Removal (%)"]
    assert "This table is simulated" in page


@pytest.mark.parametrize(("study", "level"), [("oxidation", "runs"), ("oxidation_paper", "rows")])
def test_the_oxidation_studies(study, level, tmp_path):
    summary, optima, _ = run(study, tmp_path, f"data.path={shared_file(CARBON)}")
    assert (summary["rows"]["used"], summary["validation"]["by"]) == (1484, level)
    assert "other_file" not in {finding["kind"] for finding in summary["findings"]}
    assert optima["Pollutant"].nunique() == 22
    assert optima["in_domain"].all()
    assert (optima["Reaction time (min)"] > 0).all()
    assert optima["Removal Efficiency(%) high"].max() <= 100


def test_the_least_charge_study(tmp_path):
    _, optima, _ = run("oxidation_charge", tmp_path, f"data.path={shared_file(CARBON)}")
    (batch,) = tmp_path.glob("*/*/*/*/next_experiments.csv")
    assert optima["in_domain"].all()
    for table in (optima, pd.read_csv(batch)):
        assert set(table["Pollutant"]) == {"Sulfamethoxazole (SMX)"}
        assert (table["Removal Efficiency(%) predicted"] >= 90).all()
        milliamperes = table["Current density (mA/cm²)"] * table["Effective area (cm²)"]
        charge = milliamperes * table["Reaction time (min)"] / 60 / table["Reactor volume (mL)"]
        assert list(table["charge (Ah/L)"]) == pytest.approx(list(charge))


def test_the_electrocoagulation_table_needs_only_its_target_and_source(tmp_path):
    settings = {
        "data": {"path": str(shared_file("electrocoagulation/Project_updated_trial.csv"))},
        "targets": {"Removal-C-1": {"kind": "removal"}},
        "columns": {"source": "Reference No."},
    }
    (tmp_path / "study.yml").write_text(json.dumps(settings))
    summary, optima, page = run(tmp_path / "study.yml", tmp_path)
    said = " ".join(finding["message"] for finding in summary["findings"])
    assert all(
        text in said for text in ("'Final C-1' is not", "'S.No' is not", "'al' was read as 'Al'")
    )
    assert "Reactor Volume" in summary["source_proxies"]
    assert "† Mostly stands for its source" in page
    assert set(optima["C-1"]) == {"As", "F"}
