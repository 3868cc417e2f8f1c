import json
import re
import subprocess
import sys
from importlib import metadata
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from PIL import Image

from redoxlab.pipeline_registry import register_pipelines
from tests.helpers import (
    AREA,
    PROJECT,
    ROLES,
    TIME,
    VOLUME,
    J,
    curves,
    quick,
    scattered,
    smooth,
    treatments,
)
from tests.lab import Lab, kedro

pytestmark = pytest.mark.slow

SCRIPT, FORMULA, TARGET = "<script>alert(1)</script>", "=SUM(A1)", "../$_x^$ ${y} 温度 (%)"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A complete run on a table whose text is as awkward as can be."""
    frame = curves().rename(columns={"y": TARGET, "pH": SCRIPT}).replace("NaCl", FORMULA)
    frame = frame.replace("NO", "{=A1}").assign(Paper=np.arange(120) // 20)
    lab = Lab(
        tmp_path_factory.mktemp("lab"),
        frame,
        targets={TARGET: {"kind": "removal"}},
        columns={"source": "Paper"},
        modelling=quick("linear", "lightgbm", "quadratic") | {"search": ["grid", "random"]},
        title=SCRIPT,
    )
    lab.printed = lab.run()
    return lab


def test_the_run_ends_with_the_winner_its_score_the_optimum_and_the_report(lab):
    score = lab.summary()["targets"][TARGET]["validation"]["runs"]["r2"]
    assert "Linear regression" in lab.printed
    assert f"R² {score:.3f}" in lab.printed
    assert f"Time, min: {lab.csv('optima.csv').loc[0, 'Time, min']:g}" in lab.printed
    assert lab.printed.endswith(f"Report: {lab.latest / 'report.html'}\n")


def test_the_summary_has_the_public_keys(lab):
    summary = lab.summary()
    assert (summary["format"], summary["rows"]["read"], summary["rows"]["used"]) == (1, 120, 120)
    assert set(summary["findings"][0]) >= {"kind", "message", "rows"}
    target = summary["targets"][TARGET]
    assert target["predictable"]
    assert target["best_model"] == next(iter(target["models"]))
    assert set(target["models"]) - {"blend"} == {"linear", "lightgbm", "quadratic"}
    assert set(target["validation"]) == {"rows", "runs", "sources"}
    parts = [model[part] for model in target["models"].values() for part in ("train", "cv", "test")]
    for scores in [*parts, *target["validation"].values()]:
        assert set(scores) >= {"r2", "rmse", "mae", "r"}
        assert 0.5 < scores["r2"] <= scores["r"] ** 2 + 1e-9
    assert list(target["importance"])[:1] == ["Time, min"]
    assert set(target["importance"]) == {"j [mA/cm2]", SCRIPT, "Salt", "Time, min"}


def test_each_level_has_its_spread_and_its_baseline(lab):
    target = lab.summary()["targets"][TARGET]
    page = lab.versions("report.html")[0].read_text(encoding="utf-8")
    assert target["headline"]["level"] == "runs"
    rows = lab.summary()["rows"]["train"]
    assert [scores["groups"] for scores in target["validation"].values()][:2] == [rows, rows / 5]
    for level, scores in target["validation"].items():
        assert scores["rmse_low"] < scores["rmse"] < scores["rmse_high"]
        assert scores["rmse_high"] < target["baseline"][level]["rmse"]
        assert f"{scores['r2_low']:.3f} to {scores['r2_high']:.3f}" in page


def test_the_quadratic_and_the_time_course_are_reported(lab):
    target = lab.summary()["targets"][TARGET]
    page = lab.versions("report.html")[0].read_text(encoding="utf-8")
    assert target["quadratic"]["equation"] in page
    assert "Each run counts once" in page
    assert ("never fell with time" in page) == (target["time_course"]["falling"] == 0)
    sheets = openpyxl.load_workbook(lab.versions("results.xlsx")[0]).sheetnames
    assert {"ANOVA", "Quadratic terms", "Searches"} <= set(sheets)


def test_the_optima_have_the_public_columns(lab):
    assert list(lab.csv("optima.csv"))[:9] == [
        *("objective", "j [mA/cm2]", SCRIPT, "Salt", "Time, min"),
        *(f"{TARGET} predicted", f"{TARGET} low", f"{TARGET} high", "in_domain"),
    ]


def test_every_figure_is_a_file_and_is_in_the_page(lab):
    page = lab.versions("report.html")[0].read_text(encoding="utf-8")
    figures = list((lab.latest / "figures").glob("*.png"))
    assert {file.name.split("_")[0] for file in figures} == {
        *("winner", "driver"),
        *("category", "violin", "correlation", "search", "parity", "residual", "kinetics"),
        *("shap", "dependence", "interaction", "surface", "convergence"),
    }
    assert len(figures) == page.count("<figure")
    texts = set()
    for file in figures:
        with Image.open(file) as image:
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        texts |= set(ElementTree.parse(file.with_suffix(".svg")).getroot().itertext())
    assert {SCRIPT, FORMULA} <= texts
    assert re.findall(r'(?:src|href)="(?!data:|#)', page) == []
    assert str(lab.folder) not in page


def test_the_users_text_stays_text(lab):
    page = lab.versions("report.html")[0].read_text(encoding="utf-8")
    assert SCRIPT not in page
    assert "&lt;script&gt;" in page
    assert all(re.fullmatch(r"\w+\.png", file.name) for file in lab.output.rglob("*.png"))
    book = openpyxl.load_workbook(lab.versions("results.xlsx")[0])
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {FORMULA, "{=A1}"} <= {cell.value for cell in cells}
    assert [cell for cell in cells if cell.data_type == "f"] == []
    assert lab.csv("optima.csv").loc[0, "Salt"] == f"'{FORMULA}"


def test_every_table_of_the_page_is_in_the_workbook(lab):
    sheets = pd.read_excel(lab.latest / "results.xlsx", None, engine="calamine")
    assert {"Kinetics", "Removal curves", "Interactions", "Residuals", "Checklist"} <= set(sheets)
    assert sheets["Kinetics"]["k (/min)"].notna().sum() == 24
    assert sheets["Residuals by source"]["rows"].tolist() == [20] * 6
    residuals = sheets["Residuals"].set_index("row")
    parts = sheets["Splits"].set_index("row")["part"]
    headline = lab.summary()["targets"][TARGET]["validation"]["runs"]["rmse"]
    assert np.sqrt((residuals["residual"][parts == "train"] ** 2).mean()) == pytest.approx(headline)


def test_the_methods_say_what_this_run_did(lab):
    summary = lab.summary()
    rmse = summary["targets"][TARGET]["validation"]["runs"]["rmse"]
    rows = summary["rows"]
    for fact in [
        *("120 rows", "24 runs", "4 inputs", "6 sources", "5 folds", "random search"),
        *(f"{rows['test']} rows", f" {rows['train']} ", f"{rmse:.3g} percentage points"),
        f"scikit-learn {metadata.version('scikit-learn')}",
    ]:
        assert fact in summary["methods"]
    assert "catboost" not in summary["methods"].lower()
    assert not re.search(r"[a-z]_[a-z]|[a-z]=|hopeless", summary["methods"])


def test_an_optimum_read_back_gets_the_same_prediction(lab):
    lab.run(f"prediction.path={lab.versions('optima.csv')[0]}", "prediction")
    column = f"{TARGET} predicted"
    assert lab.csv("predictions.csv")[column].equals(lab.csv("optima.csv")[column])


def test_the_published_steps_are_fitted_on_the_training_rows(lab):
    scaled = lab.csv("scaled_table.csv")
    training = scaled.loc[scaled["part"] == "train", "j [mA/cm2]"]
    assert (training.mean(), training.std(ddof=0)) == pytest.approx((0, 1))
    assert "Salt = Na2SO4" in scaled


def test_kedro_viz_shows_layers_and_previews(lab):
    script = f"""
import json, pathlib
from kedro_viz.server import load_and_populate_data
from kedro_viz.api.rest.responses.nodes import get_node_metadata_response
from kedro_viz.api.rest.responses.pipelines import get_pipeline_response
load_and_populate_data(pathlib.Path.cwd(), extra_params={{"study": {str(lab.study)!r}}})
graph = get_pipeline_response("__default__")
data = {{n.name: get_node_metadata_response(n.id) for n in graph.nodes if n.type == "data"}}
previews = {{name: node.preview_type for name, node in data.items() if node.preview}}
print(json.dumps([graph.layers, previews]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    layers, previews = json.loads(done.stdout.splitlines()[-1])
    assert layers == [
        *("raw", "intermediate", "primary", "model_input", "models", "model_output", "reporting")
    ]
    tables = ["raw_table", "clean_table", "schema", "splits", "search_space", "scaled_table"]
    tables += ["metrics", "residuals", "description", "correlations", "optima"]
    assert {previews[name] for name in tables} == {"TablePreview"}
    assert {previews[name] for name in ("parity_figures", "shap_figures")} == {"ImagePreview"}
    assert previews["summary"] == "JSONPreview"


def test_every_node_leads_somewhere_and_every_result_is_versioned():
    pipeline = register_pipelines()["__default__"]
    entries = yaml.safe_load((PROJECT / "conf/base/catalog.yml").read_text("utf-8"))
    catalog = {n: entries.get(n) or entries["{kind}_figures"] for n in pipeline.all_outputs()}
    assert all(name in entries or name.endswith("_figures") for name in catalog)
    in_memory = {name for name, entry in catalog.items() if not entry.get("versioned")}
    assert in_memory == {"results", "predicted_curves"}
    to_inspect = {name for name in pipeline.all_outputs() if "metadata" not in catalog[name]}
    assert to_inspect == pipeline.only_nodes_with_tags("inspection").outputs() | {"long_table"}
    # What no node takes must be a file that a person can open.
    ends = {name: catalog[name].get("filepath", ".pkl") for name in pipeline.outputs()}
    assert not [name for name, file in ends.items() if file.endswith(".pkl")]
    assert "report" in pipeline.from_inputs("schema").outputs()


def test_other_demands_need_no_training_and_a_batch_goes_back_in(tmp_path):
    lab = Lab(tmp_path, treatments().replace("Dye", SCRIPT), modelling=smooth("charge"))
    lab.run("", "data_processing,modelling")
    settings = yaml.safe_load(lab.study.read_text())
    settings["columns"] = {"roles": ROLES | {"cell_voltage": {"value": 5, "unit": "V"}}}
    settings["optimization"] |= {
        "objectives": {"energy": "minimize", "y": "maximize"},
        "constraints": [{"terms": {"y": 1}, "min": 90}, {"terms": {TIME: 1}, "max": 25}],
    }
    lab.study.write_text(yaml.safe_dump(settings, sort_keys=False))
    printed = lab.run("optimization.batch_size=3", "optimization,reporting")
    assert len(lab.versions("searches.pkl")) == 1
    assert "No optimum for 'energy' in 2 of 4 cases ('Phenol, Initial" in printed
    assert f"Trade-off: {lab.latest / 'pareto.csv'}" in printed
    public = {"objective", *lab.summary()["inputs"], "y predicted", "y low", "y high", "in_domain"}
    for name in ("optima.csv", "pareto.csv", "next_experiments.csv"):
        table = lab.csv(name)
        assert public <= set(table)
        assert set(table["Pollutant"]) == {SCRIPT}
        assert ((table["y predicted"] >= 90) & (table[TIME] <= 25)).all()
        energy = 5 * table[J] * table[AREA] * table[TIME] / 60 / table[VOLUME]
        assert list(table["energy (kWh/m³)"]) == pytest.approx(list(energy))
    found = lab.summary()["optimization"]
    assert found["objectives"]["energy"]["inputs"][AREA] == "held"
    assert len(found["without_an_optimum"]) == 4
    page = lab.versions("report.html")[0].read_text(encoding="utf-8")
    assert SCRIPT not in page
    assert all(text in page for text in ('alt="Trade-off"', "Without an optimum", 'id="next"'))
    sheets = openpyxl.load_workbook(lab.versions("results.xlsx")[0]).sheetnames
    assert {"Trade-off", "Next experiments", "Nearly as good"} <= set(sheets)

    pd.concat([pd.read_csv(lab.table), table.assign(y=95)]).to_csv(lab.table, index=False)
    assert "123 rows read, 123 used" in lab.run("", "data_processing")
    assert set(lab.csv("training_table.csv")) == {"row", *treatments()}


def test_an_impossible_constraint_stops_the_run_before_training(tmp_path):
    params = "optimization.constraints=[{terms: {pH: 1}, min: 8}, {terms: {pH: 1}, max: 4}]"
    output = Lab(tmp_path).run(params, succeed=False)
    assert "nothing can have 'pH' at least 8 together with 'pH' at most 4" in output
    assert not list(tmp_path.glob("out/*/06_models"))


def test_a_small_table_of_noise_still_gets_its_report(tmp_path):
    frame = scattered(lambda a, b: 50, 20, noise=10).rename(columns={"y": "Yield"})
    lab = Lab(tmp_path, frame, targets=["Yield"], modelling=quick("linear"))
    assert "This table cannot predict 'Yield'" in lab.run()
    target = lab.summary()["targets"]["Yield"]
    assert target["predictable"] is False
    assert target["models"]["linear"]["test"] == dict.fromkeys(["r2", "rmse", "mae", "r"])
    assert lab.csv("optima.csv").empty
    assert "10-fold cross-validation over 20 rows" in lab.versions("report.html")[0].read_text(
        encoding="utf-8"
    )
    drawn = {file.name.split("_")[0] for file in (lab.latest / "figures").iterdir()}
    assert "shap" in drawn
    assert not drawn & {"dependence", "interaction", "surface", "convergence"}
    assert "cannot predict" in lab.run(f"prediction.path={lab.table}", "prediction")


def test_a_wrong_optimisation_setting_stops_the_run_before_training(tmp_path):
    output = Lab(tmp_path).run("optimization.bounds.ph2=[1,2]", succeed=False)
    assert "there is no input 'ph2'. Did you mean 'pH'?" in output
    assert not list(tmp_path.glob("out/*/06_models"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--params", "sed=1"], "unknown setting 'sed'. Did you mean 'seed'?"),
        (["--params", "data.path=gone.csv"], "data.path: there is no file"),
        (["--params", "columns.run=Sorce"], "no column 'Sorce'. Did you mean 'Source'?"),
        (["--params", "study=mfc_powr", "--params", "seed=1"], "Did you mean 'mfc_power'?"),
        (["--env", "prod"], "prod"),
        (["--pipelines", "modeling"], "Did you mean 'modelling'?"),
    ],
)
def test_a_mistake_gets_a_short_message_and_no_traceback(arguments, message, tmp_path):
    process = kedro("run", *arguments, f"--params=output_dir={tmp_path}")
    lines = process.communicate()[0].splitlines()
    assert process.returncode == 1
    assert message in lines[-1]
    assert len(lines) <= 4, lines


def test_settings_are_checked_before_any_modelling_library_loads():
    script = (
        "import sys; from click.testing import CliRunner; from redoxlab.cli import cli;"
        "assert CliRunner().invoke(cli, ['run', '--params', 'sed=1']).exit_code == 1;"
        "assert not {'sklearn', 'shap', 'lightgbm', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_help_imports_no_modelling_library():
    command = [sys.executable, "-X", "importtime", "-m", "redoxlab", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "redoxlab" in imported
    assert not imported & {
        *("numpy", "scipy", "pandas", "sklearn", "lightgbm", "xgboost", "catboost", "shap"),
        *("matplotlib", "statsmodels", "optuna", "pymoo", "pyswarms", "dask", "distributed"),
    }


def test_telemetry_is_off():
    assert yaml.safe_load((PROJECT / ".telemetry").read_text()) == {"consent": False}


def test_the_answers_are_printed_before_the_figures_are_drawn(tmp_path):
    with Lab(tmp_path).start() as process:
        printed = process.communicate()[0]
    places = [
        printed.index(text) for text in ("Best model", "Optimum", "Draw the figures", "Report:")
    ]
    assert places == sorted(places)
    assert printed.count("Best model") == 1
