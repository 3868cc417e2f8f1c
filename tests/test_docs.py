"""The docs' examples work, and the reference is complete."""

import os
import re
import subprocess
import sys

import pytest
from pydantic import BaseModel

from redoxlab.project.yaml_text import load_yaml
from redoxlab.study import Constraint, Role, Study, Target, parse_study
from tests.helpers import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


def setting_names(section):
    for name, field in section.model_fields.items():
        nested = isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
        yield from setting_names(field.annotation) if nested else [name]


def test_every_setting_is_in_the_reference():
    reference = (PROJECT / "docs/study-file.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"`(?:\w+\.)?(\w+)`|## (\w+)", reference))
    documented = {name for pair in documented for name in pair}
    assert {
        name for part in (Study, Target, Role, Constraint) for name in setting_names(part)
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


def test_the_notebook_runs(tmp_path):
    script = (
        "import nbclient, nbformat;"
        "book = nbclient.execute(nbformat.read('explore_a_study.ipynb', 4));"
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
