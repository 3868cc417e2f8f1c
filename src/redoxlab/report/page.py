"""report.html: one file, with its figures inside."""

import base64
from collections.abc import Mapping, Sequence

import jinja2
import pandas as pd
import yaml

from redoxlab.report import advice_wording, model_wording, wording
from redoxlab.report.charts import Picture
from redoxlab.report.results import Results
from redoxlab.report.tables import search_lines


def render_page(results: Results, pictures: Mapping[str, Sequence[Picture]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("redoxlab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": wording.number_text,
        "error": wording.error_text,
        "r2": wording.r2_text,
        "setting": wording.setting_text,
        "rows": wording.rows_text,
        "predicted": lambda target: f"{target} predicted",
        "alike": _alike_in_every_row,
        "base64": lambda content: base64.b64encode(content).decode(),
    }
    # The page gets passed around, so it names the table's file but none of the user's folders.
    settings = results.study.model_dump(
        mode="json",
        exclude_none=True,
        exclude={"output_dir": True, "prediction": True, "compute": True, "data": {"path"}},
    )
    return environment.get_template("report.html.jinja").render(
        results=results,
        study=results.study,
        table=results.model.table,
        splits=results.splits,
        pictures=pictures,
        settings=yaml.safe_dump(settings, allow_unicode=True, sort_keys=False),
        wording=wording,
        advice=advice_wording,
        words=model_wording,
        search_lines=search_lines,
    )


def _alike_in_every_row(rows: pd.DataFrame) -> dict[str, object]:
    return {str(n): column.iloc[0] for n, column in rows.items() if column.nunique(False) == 1}
