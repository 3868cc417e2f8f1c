"""The docs' examples work, and the reference is complete."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel

import redoxlab
from redoxlab.project.yaml_text import load_yaml
from redoxlab.study import (
    Constraint,
    Desirability,
    Meaning,
    Rectangle,
    Role,
    Study,
    Target,
    parse_study,
)
from tests.helpers import PROJECT, J, box_truth, curves, quick

PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/**/*.md"))]


def setting_names(section):
    for name, field in section.model_fields.items():
        nested = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
        yield from setting_names(field.annotation) if nested else [name]


def test_every_setting_is_in_the_reference():
    reference = (PROJECT / "docs/study-file.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"`(?:\w+\.)?(\w+)`|## (\w+)", reference))
    documented = {name for pair in documented for name in pair}
    assert {
        name
        for part in (Study, Target, Role, Constraint, Desirability, Meaning, Rectangle)
        for name in setting_names(part)
    } - documented == set()


@pytest.mark.parametrize("page", ["README.md", "docs/study-file.md"])
def test_the_example_study_is_valid(page):
    (example,) = re.findall(r"```yaml\n(.*?)```", (PROJECT / page).read_text("utf-8"), re.DOTALL)
    assert parse_study(load_yaml(example)).targets["Removal (%)"].kind == "removal"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", (PROJECT / page).read_text("utf-8"), re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


@pytest.fixture
def clone(tmp_path):
    """With the files that the pages speak of, and small models as the user's own defaults."""
    folder = tmp_path
    for name in ("conf", "data/01_raw"):
        shutil.copytree(PROJECT / name, folder / name)
    shutil.copy(PROJECT / "pyproject.toml", folder)
    for name in ("src", "lab"):
        (folder / name).mkdir()
    defaults = {
        "modelling": quick("linear"),
        "optimization": {"swarm": {"iterations": 5}},
        "compute": {"workers": 1},
    }
    (folder / "conf/local/parameters.yml").write_text(json.dumps(defaults))
    headers = ["Current density (mA/cm2)", "pH", "Electrolyte", "Time (min)", "Removal (%)"]
    table = curves().set_axis(headers, axis=1)
    table.to_excel(folder / "lab/my.xlsx", index=False)
    left = table.assign(Run=1 + table.index // 5, C=(50 - table["Removal (%)"] / 2).round(2))
    wide = left.pivot(index=["Run", *headers[:3]], columns="Time (min)", values="C")
    wide.rename(columns="C {} min (mg/L)".format).reset_index().to_excel(
        folder / "lab/runs.xlsx", index=False
    )
    table.iloc[:3, :4].to_csv(folder / "new.csv", index=False)
    return folder


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
@pytest.mark.slow
def test_the_commands_work(page, clone):
    for uv, run, *command in commands_in(page):
        assert (uv, run) == ("uv", "run")
        if command[0] == "pytest" or command[-1] == "app":
            continue  # this is the one, and tests/app starts the other
        if command == ["kedro", "viz", "run"]:
            command[-1] = "build"  # the server would ask PyPI for a newer version
        done = subprocess.run([sys.executable, "-m", *command], cwd=clone, capture_output=True)
        assert done.returncode == 0, (command, done.stdout.decode(), done.stderr.decode())
    (latest,) = clone.glob("data/*-*/latest")
    (predictions,) = latest.parent.glob("*/predictions.csv/*/predictions.csv")
    assert len(pd.read_csv(predictions)) == 3
    assert "Kinetics" in (latest / "report.html").read_text(encoding="utf-8")


def python_in(page):
    return "\n".join(re.findall(r"```python\n(.*?)```", (PROJECT / page).read_text("utf-8"), re.S))


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_work(page, clone):
    (clone / "example.py").write_text(python_in(page), encoding="utf-8")
    done = subprocess.run([sys.executable, "example.py"], cwd=clone, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert "Kinetics" in (clone / "report.html").read_text(encoding="utf-8")


def test_the_examples_use_only_public_names_and_the_reference_has_them_all():
    cells = json.loads((PROJECT / "notebooks/explore_a_study.ipynb").read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    code = "\n".join([*code, python_in("README.md"), python_in("docs/python.md")])
    assert set(re.findall(r"redoxlab\.(\w+)", code)) <= set(redoxlab.__all__)
    assert not re.findall(r"kedro|\._", code)
    names = [*redoxlab.__all__, *dir(redoxlab.Result), *dir(redoxlab.Model), *dir(redoxlab.Design)]
    reference = (PROJECT / "docs/python.md").read_text("utf-8")
    assert [name for name in names if name[0] != "_" and f"`{name}" not in reference] == []


@pytest.mark.slow
def test_the_notebook_runs(tmp_path):
    script = (
        "import nbclient, nbformat;"
        "book = nbclient.execute(nbformat.read('explore_a_study.ipynb', 4));"
        "assert not [o for c in book.cells for o in c.get('outputs', []) if 'text' in o];"
        "print(book.cells[-1].outputs[-1].data['text/plain'])"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=PROJECT / "notebooks",
        env=environment,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    assert b"COD Removal" in done.stdout


@pytest.mark.slow
def test_three_factors_lead_to_a_confirmed_optimum(clone):
    page = "docs/tasks/design-an-experiment.md"
    (study,) = re.findall(r"```yaml\n(.*?)```", (PROJECT / page).read_text("utf-8"), re.DOTALL)
    (clone / "lab/plan.yml").write_text(study, encoding="utf-8")
    defaults = {"modelling": quick("quadratic", "linear", "knn"), "compute": {"workers": 1}}
    (clone / "conf/local/parameters.yml").write_text(json.dumps(defaults))
    sheet, generator = clone / "lab/plan.xlsx", np.random.default_rng(0)
    commands = (command for _, _, *command in commands_in(page))

    def run():
        done = subprocess.run(
            [sys.executable, "-m", *next(commands)], cwd=clone, capture_output=True
        )
        assert done.returncode == 0, (done.stdout.decode(), done.stderr.decode())

    def truth(rows):
        return box_truth(rows.assign(**{J: rows["Current density (mA/cm2)"], "Salt (g/L)": 1.6}))

    def measured(rows):
        return rows.assign(**{"Removal (%)": truth(rows) + generator.normal(0, 1, len(rows))})

    run()
    runs = measured(pd.read_excel(sheet, engine="calamine"))
    assert len(runs) == 15
    runs.to_excel(sheet, index=False)
    run()
    (latest,) = clone.glob("data/plan-*/latest")
    best = pd.read_csv(latest / "optima.csv")[runs.columns[1:-1]]
    assert truth(best)[0] > 0.995 * 92
    pd.concat([runs, measured(pd.concat([best] * 3))]).to_excel(sheet, index=False)
    run()
    found = json.loads((latest / "summary.json").read_bytes())["targets"]["Removal (%)"]["design"]
    assert [run["row"] for run in found["confirmation"]] == [17, 18, 19]
    assert sum(run["confirmed"] for run in found["confirmation"]) >= 2


@pytest.mark.parametrize(
    ("page", "file", "column"),
    [
        ("describe-a-thesis-chapter", "conditions.csv", "MCE (%)"),
        ("follow-a-fuel-cell", "cycles.csv", "coulombic efficiency (%)"),
        ("scale-up", "scale_up.csv", "area (m²)"),
    ],
)
@pytest.mark.slow
def test_the_example_of_a_job_gives_what_its_page_says(page, file, column, clone):
    (_, _, *command), *_ = commands_in(f"docs/tasks/{page}.md")
    done = subprocess.run([sys.executable, "-m", *command], cwd=clone, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    (table,) = clone.glob(f"data/simulated_*/latest/{file}")
    assert pd.read_csv(table)[column].count() >= 12
