"""report.html, which is one file with its figures inside, and its first screen alone."""

import base64
from itertools import count

import jinja2
import yaml

from redoxlab.chemistry.rate_laws import GOOD_FIT
from redoxlab.errors import rows_text
from redoxlab.explain.what_if import WhatIf
from redoxlab.report.figures.charts import Picture
from redoxlab.report.results import Results
from redoxlab.report.tables import curves as curve_tables
from redoxlab.report.tables import kinetics as kinetics_tables
from redoxlab.report.tables.scores import search_lines
from redoxlab.report.tables.what_if import panel_data
from redoxlab.report.text import advice, curves, designs, models, wording
from redoxlab.report.text.answers import answers
from redoxlab.report.text.findings import TO_SETTLE, questions_among
from redoxlab.report.text.methods import EMBRACE
from redoxlab.schema.columns import setting_text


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


def render_overview(results: Results) -> str:
    """The page's first screen, for a notebook."""
    return _template("overview", results).render()


def page_environment(*others: jinja2.BaseLoader) -> jinja2.Environment:
    """With the report's own templates and formats, which the app shares."""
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
    environment, table = page_environment(), results.model.table
    environment.globals |= {
        "next_figure": count(1).__next__,
        "results": results,
        "study": results.study,
        "table": table,
        "splits": results.splits,
        "questions": questions_among(results.findings),
        "to_settle": TO_SETTLE,
        "answers": answers(results),
        "embrace": EMBRACE,
        "good_fit": GOOD_FIT,
        "units": table.target_units,
        "label": table.with_unit,
        "words": models,
        "design_words": designs,
        "curve_tables": curve_tables,
        "kinetics_tables": kinetics_tables,
        "curve_words": curves,
        "search_lines": search_lines,
    }
    return environment.get_template(f"{name}.html.jinja")
