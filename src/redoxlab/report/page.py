"""report.html: one file, with its figures inside."""

import base64
from collections.abc import Mapping, Sequence
from functools import partial

import jinja2
import yaml

from redoxlab.chemistry.kinetics import GOOD_FIT
from redoxlab.findings import rows_text
from redoxlab.report import advice_wording, curve_tables, curve_wording, model_wording, wording
from redoxlab.report.answers import answers
from redoxlab.report.charts import Picture
from redoxlab.report.finding_lines import TO_SETTLE, questions_among
from redoxlab.report.methods import EMBRACE, methods_paragraph
from redoxlab.report.results import Results
from redoxlab.report.tables import search_lines
from redoxlab.report.what_if_data import panel_data
from redoxlab.tables.column_units import target_units, with_unit


def render_page(results: Results, pictures: Mapping[str, Sequence[Picture]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("redoxlab.report"),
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
        "setting": wording.setting_text,
        "rows": rows_text,
        "predicted": lambda target: f"{target} predicted",
        "text_columns": lambda frame: list(frame.select_dtypes(exclude="number")),
        "base64": lambda content: base64.b64encode(content).decode(),
    }
    # The page gets passed around, so it names the table's file but none of the user's folders.
    settings = results.study.model_dump(
        mode="json",
        exclude_none=True,
        exclude={"output_dir": True, "prediction": True, "compute": True, "data": {"path"}},
    )
    table = results.model.table
    return environment.get_template("report.html.jinja").render(
        results=results,
        study=results.study,
        table=table,
        splits=results.splits,
        pictures=pictures,
        questions=questions_among(results.findings),
        to_settle=TO_SETTLE,
        answers=answers(results),
        panel=panel_data(results),
        methods=methods_paragraph(results),
        embrace=EMBRACE,
        good_fit=GOOD_FIT,
        settings=yaml.safe_dump(settings, allow_unicode=True, sort_keys=False),
        units=target_units(table),
        label=partial(with_unit, table),
        wording=wording,
        advice=advice_wording,
        words=model_wording,
        curve_tables=curve_tables,
        curve_words=curve_wording,
        search_lines=search_lines,
    )
