"""Renders report.html, which is one file with its figures inside, and its first screen alone."""

import base64
from itertools import count

import jinja2
import yaml

from redoxlab.chemistry.rate_laws import GOOD_FIT
from redoxlab.description.measured import Measured
from redoxlab.errors import rows_text
from redoxlab.explain.what_if import WhatIf
from redoxlab.findings import Finding
from redoxlab.optimize.sheets import run_names
from redoxlab.report.figures.charts import Picture
from redoxlab.report.results import Results
from redoxlab.report.tables import curves as curve_tables
from redoxlab.report.tables import kinetics as kinetics_tables
from redoxlab.report.tables.scores import search_lines
from redoxlab.report.tables.what_if import panel_data
from redoxlab.report.text import advice, curves, designs, models, wording
from redoxlab.report.text.answers import answers, measured_answers
from redoxlab.report.text.best_conditions import case_name
from redoxlab.report.text.findings import TO_SETTLE, questions_among
from redoxlab.report.text.measured import passages
from redoxlab.report.text.methods import EMBRACE
from redoxlab.schema.columns import setting_text
from redoxlab.study import Study


def render_page(
    results: Results, methods: dict[str, str], what_if: WhatIf, pictures: dict[str, list[Picture]]
) -> str:
    # The page gets passed around, so it names the table's file but none of the user's folders.
    settings = results.study.model_dump(
        mode="json",
        exclude_none=True,
        exclude={"output_dir": True, "prediction": True, "compute": True, "data": {"path"}},
    )
    return _template("report", results).render(
        pictures=pictures,
        what_if=what_if,
        panel=panel_data(results, what_if),
        methods=" ".join(methods.values()),
        settings=yaml.safe_dump(settings, allow_unicode=True, sort_keys=False),
    )


def render_description(
    measured: Measured,
    study: Study,
    findings: list[Finding],
    methods: str,
    pictures: dict[str, list[Picture]],
) -> str:
    """Returns the page of a run that has no model."""
    environment = _with_what_was_measured(measured, study, findings)
    template = environment.get_template("description.html.jinja")
    return template.render(
        results=None, answers=measured_answers(measured), methods=methods, pictures=pictures
    )


def render_overview(results: Results) -> str:
    """Returns the page's first screen, for a notebook."""
    return _template("overview", results).render()


def page_environment(*others: jinja2.BaseLoader) -> jinja2.Environment:
    """Returns a Jinja environment with the report's templates and formats, which the app shares."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*others, jinja2.PackageLoader("redoxlab.report")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {
        "number": wording.number_text,
        "error": wording.error_text,
        "r2": wording.r2_text,
        "setting": setting_text,
        "rows": rows_text,
        "predicted": lambda target: f"{target} predicted",
        "text_columns": lambda frame: list(frame.select_dtypes(exclude="number")),
        "base64": lambda content: base64.b64encode(content).decode(),
    }
    environment.globals |= {"wording": wording, "advice": advice}
    return environment


def _template(name: str, results: Results) -> jinja2.Template:
    environment = _with_what_was_measured(results.measured, results.study, results.findings)
    environment.globals |= {
        "results": results,
        "splits": results.splits,
        "answers": answers(results),
        "embrace": EMBRACE,
        "run_names": run_names,
        "case_name": case_name,
        "units": results.model.table.target_units,
        "words": models,
        "design_words": designs,
        "search_lines": search_lines,
    }
    return environment.get_template(f"{name}.html.jinja")


def _with_what_was_measured(
    measured: Measured, study: Study, findings: list[Finding]
) -> jinja2.Environment:
    environment = page_environment()
    environment.globals |= {
        "next_figure": count(1).__next__,
        "study": study,
        "measured": measured,
        "passages": passages(measured, study.description) if measured.opens_the_report else [],
        "table": measured.table,
        "findings": findings,
        "questions": questions_among(findings),
        "to_settle": TO_SETTLE,
        "good_fit": GOOD_FIT,
        "label": measured.label,
        "curve_tables": curve_tables,
        "kinetics_tables": kinetics_tables,
        "curve_words": curves,
    }
    return environment
