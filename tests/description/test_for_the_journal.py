"""The Word file, the figures at a journal's size, and the commands that write them."""

import re
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import redoxlab
from redoxlab.chemistry.notation import typeset
from redoxlab.cli import commands
from redoxlab.description.measured import describe
from redoxlab.report.figures.series import rate_charts
from redoxlab.report.tables.rounded import with_deviation
from tests.helpers import cleaned, curves, quick, study_of
from tests.lab import Lab

ONE_CORE = {"workers": 1}


def in_duplicate(anodes=("BDD", "Pt")):
    minutes, generator = np.array([0, 10, 20, 30, 45, 60]), np.random.default_rng(0)
    runs = [
        pd.DataFrame(
            {"Anode": anode, "Replicate": replicate, "Time (min)": minutes}
            | {"C (mg/L)": 20 * np.exp(-k * generator.normal(1, 0.03) * minutes)}
        )
        for anode, k in zip(anodes, (0.05, 0.02), strict=True)
        for replicate in (1, 2)
    ]
    return pd.concat(runs, ignore_index=True).round(2)


def text_of(file):
    document = docx.Document(file)
    cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
    return "\n".join(part.text for part in [*document.paragraphs, *cells])


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("j (mA/cm2)", "j (mA/cm²)"),
        ("Na2SO4", "Na₂SO₄"),
        ("Ti/PbO2", "Ti/PbO₂"),
        ("R2", "R2"),
        ("Run B12", "Run B12"),
    ],
)
def test_units_and_formulas_are_typeset_and_names_are_not(typed, printed):
    assert typeset(typed) == printed


@pytest.mark.parametrize("width", [90, 140, 190])
def test_a_figure_has_the_width_the_type_and_its_data(width, tmp_path):
    described = redoxlab.describe(in_duplicate(), "C (mg/L)", compute=ONE_CORE)
    files = {f.suffix: f for f in described.save_figures(tmp_path, width, ["svg", "tiff", "pdf"])}
    with Image.open(files[".tiff"]) as image:
        assert image.width == pytest.approx(600 * width / 25.4, abs=1)
        assert image.info["dpi"] == (600, 600)
    svg = files[".svg"].read_text("utf-8")
    assert min(map(float, re.findall(r"font(?:-size)?:[^;\"]*?([\d.]+)px", svg))) >= 7
    assert re.findall(r">\((\w)\)", svg) == ["a", "b"]
    assert files[".pdf"].read_bytes().startswith(b"%PDF")
    bars = pd.read_csv(files[".csv"]).query("panel == 'b'")
    assert bars["x tick"].tolist() == ["BDD", "Pt"]
    assert bars["y"].tolist() == pytest.approx(described.conditions["k (/min)"].tolist())
    assert bars["error"].tolist() == pytest.approx(described.conditions["k SD"].tolist())


def test_a_label_stays_text_in_every_file(tmp_path):
    labels = ("=1+1 $x$", "<b>a & b</b>")
    described = redoxlab.describe(in_duplicate(labels), "C (mg/L)", compute=ONE_CORE)
    text = text_of(described.save_report(tmp_path / "report.docx"))
    assert all(label in text for label in labels)
    assert "<b>a &" not in described.save_report(tmp_path / "report.html").read_text("utf-8")
    files = {file.suffix: file for file in described.save_figures(tmp_path, 140, ["svg"])}
    assert "'=1+1" in files[".csv"].read_text("utf-8")
    assert "=1+1 $x$" in files[".svg"].read_text("utf-8")


@pytest.mark.slow
def test_the_command_writes_tables_pages_and_figures(tmp_path):
    lab = Lab(tmp_path, in_duplicate(), targets=["C (mg/L)"])
    arguments = ["describe", str(lab.study), "--params", "reporting.journal.width=140"]
    done = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    assert pd.read_csv(lab.latest / "comparisons.csv")["letters"].tolist() == ["a", "b"]
    assert {"k (/min)", "k SD", "t90 (min)"} < set(pd.read_csv(lab.latest / "conditions.csv"))
    assert "Tukey" in text_of(lab.latest / "report.docx")
    assert {file.suffix for file in (lab.latest / "journal").iterdir()} == {".csv", ".pdf", ".tiff"}
    assert not lab.versions("model")


@pytest.mark.slow
def test_a_table_too_small_for_a_model_is_described(tmp_path):
    lab = Lab(tmp_path, in_duplicate()[:6], targets=["C (mg/L)"])
    assert "There is no model" in lab.run()
    assert len(pd.read_csv(lab.latest / "conditions.csv")) == 1


@pytest.mark.slow
def test_a_description_leaves_the_newest_model_in_place(tmp_path):
    lab = Lab(tmp_path)
    lab.run()
    before = (lab.latest / "report.html").read_bytes()
    lab.run(pipelines="description")
    assert (lab.latest / "report.html").read_bytes() == before
    lab.run("optimization.bounds.pH=[4,6]", "optimization,reporting")
    assert lab.csv("optima.csv")["pH"].between(4, 6).all()


@pytest.mark.slow
def test_a_whole_run_adds_its_scores_drivers_and_optimum(tmp_path):
    result = redoxlab.analyse(
        curves(), {"y": {"kind": "removal"}}, modelling=quick("linear"), compute=ONE_CORE
    )
    text = text_of(result.save_report(tmp_path / "report.docx"))
    for heading in ("What was measured", "Cross-validated scores", "SHAP", "Best conditions"):
        assert heading in text
    kinds = {file.name.partition("_")[0] for file in result.save_figures(tmp_path, 90, ["pdf"])}
    assert {"shap", "parity", "kinetics"} < kinds


def test_a_small_deviation_is_not_printed_as_none():
    assert with_deviation(0.0617, 0.000004).split() == ["0.0617", "±", "0.0001"]


def test_each_series_has_its_own_letters_and_each_label_one_colour():
    measured = describe(cleaned(in_duplicate(), targets="C (mg/L)"), study_of(targets="C (mg/L)"))
    (test,) = measured.tests
    tests = [replace(test, levels=test.levels[::step], within={"Anode": "any"}) for step in (1, -1)]
    (chart,) = rate_charts(tests, measured.treatment, "Anode", "Time (min)", None)
    *panels, bars = chart.figure.axes
    first, second = (
        {c.get_label(): c.lines[0].get_color() for c in ax.containers} for ax in panels
    )
    assert first == second
    assert sorted(text.get_text() for text in bars.texts) == ["A", "B", "a", "b"]
