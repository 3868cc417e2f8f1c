"""Writes report.docx: the tables, figures, captions and methods, to paste into a paper."""

import io
from itertools import count

import docx
import pandas as pd
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.shared import Mm, Pt
from PIL import Image

from redoxlab.chemistry.notation import typeset
from redoxlab.description.measured import Measured
from redoxlab.report.figures.rendering import Pictures
from redoxlab.report.figures.style import DOTS_PER_INCH
from redoxlab.report.results import Results
from redoxlab.report.tables.curves import polarisation_table
from redoxlab.report.tables.rounded import rounded
from redoxlab.report.text.advice import outcome_text
from redoxlab.report.text.curves import cell_text
from redoxlab.report.text.designs import NOT_SCORED, findings_text
from redoxlab.report.text.measured import Passage, headlines, passages
from redoxlab.report.text.models import level_lines, model_text, title
from redoxlab.report.text.wording import SIMULATED
from redoxlab.study import Study

_PAGE, _MARGIN = (297, 210), 15  # A4 on its side, in millimetres, for the wide tables
_MOST_ROWS = 250
_NOT_IN_XML = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF], " ")


def measured_passages(measured: Measured, study: Study) -> list[Passage]:
    if not measured.opens_the_report:
        return []
    found = [Passage("What was measured", " ".join(headlines(measured)))]
    found += passages(measured, study.description)
    if measured.kinetics and not measured.tests:
        found.append(Passage("Kinetics", "", figures="kinetics"))
    if cell := measured.cell:
        table = polarisation_table(cell).filter(
            regex="^(?!rows|ohmic|highest|largest|peak reached)"
        )
        found.append(Passage("Polarisation", cell_text(cell), [rounded(table)], "polarisation"))
    return found


def model_passages(results: Results) -> list[Passage]:
    found, units = [], results.model.table.target_units
    for name, design in results.designs.items():
        surface = results.explanations[name].quadratic
        tables = [design.effects, *([surface.anova] if surface else [])]
        shown = [rounded(table) for table in tables if len(table)]
        found.append(Passage(f"The design: {name}", findings_text(design, surface), shown))
    found += [Passage("", "", figures="design")]
    for name, target in results.model.targets.items():
        scores = [
            {
                "model": title(model),
                "R²": contender.scores["cv"].r2,
                "RMSE": contender.scores["cv"].rmse,
            }
            for model, contender in results.comparisons[name].contenders.items()
            if contender.scores["cv"].rmse is not None
        ]
        lines = [NOT_SCORED] if target.is_untested else level_lines(target)
        text = " ".join([f"Best model: {model_text(target)}.", *lines, target.verdict or ""])
        table = [] if target.is_untested else [rounded(pd.DataFrame(scores).sort_values("RMSE"))]
        found.append(Passage(f"Cross-validated scores: {name}", text, table))
    found += [
        Passage("", "", figures="winner"),
        Passage("What drives the result", "", figures="shap"),
    ]
    for optima in results.recommendations.optima.values():
        table = pd.concat([optima.settings, optima.outcomes.select_dtypes("float")], axis=1)
        text = "In the first row: " * (len(table) > 1) + outcome_text(optima, units)
        found.append(Passage("Best conditions", text, [rounded(table, list(optima.settings))]))
    return found


def write_document(study: Study, parts: list[Passage], pictures: Pictures, methods: str) -> bytes:
    document, tables, figures = docx.Document(), count(1), count(1)
    page, heading = document.sections[0], _plain(study.title or study.study)
    page.orientation, (page.page_width, page.page_height) = WD_ORIENT.LANDSCAPE, map(Mm, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = heading[:255], "redoxlab", ""
    cells = document.styles.add_style("Table text", WD_STYLE_TYPE.PARAGRAPH)
    cells.font.name = "Arial"
    cells.font.size, cells.paragraph_format.space_after = Pt(8), Pt(0)
    document.add_heading(heading, 0)
    for part in [
        *[Passage("", SIMULATED)] * study.data.simulated,
        *parts,
        Passage("Methods", methods),
    ]:
        if part.heading:
            document.add_heading(_plain(part.heading), 1)
        if part.text:
            document.add_paragraph(_plain(part.text))
        for table in part.tables:
            caption = f"Table {next(tables)}. {part.heading.removesuffix('?')}."
            caption += f" The first {_MOST_ROWS} rows." * (len(table) > _MOST_ROWS)
            document.add_paragraph(
                _plain(caption), "Caption"
            ).paragraph_format.keep_with_next = True
            _add_table(document, table.head(_MOST_ROWS), cells.style_id)
        for picture in pictures.get(part.figures, []):
            width, height = (
                25.4 * n / DOTS_PER_INCH for n in Image.open(io.BytesIO(picture.png)).size
            )
            scale = min(1, (_PAGE[0] - 2 * _MARGIN) / width, (_PAGE[1] - 4 * _MARGIN) / height)
            document.add_picture(io.BytesIO(picture.png), Mm(scale * width))
            document.paragraphs[-1].paragraph_format.keep_with_next = True
            text = f"Figure {next(figures)}. {picture.title}. {picture.caption}"
            document.add_paragraph(_plain(text), "Caption")
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def _add_table(document: Document, frame: pd.DataFrame, style: str) -> None:
    table = document.add_table(len(frame) + 1, frame.shape[1], "Table Grid")
    lines = [list(map(str, frame.columns)), *frame.to_numpy().tolist()]
    longest = [
        max(*(len(word) + 1 for word in header.split()), *map(len, frame[header]), 4)
        for header in frame
    ]
    widths = [min(size, 17) + 3 for size in longest]
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width * min(1.9, (_PAGE[0] - 2 * _MARGIN) / sum(widths)))
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # on every page
    sizes = [column.width for column in table.columns]
    for row, line in zip(table.rows, lines, strict=True):
        for cell, text, size in zip(row.cells, line, sizes, strict=True):
            cell.width, paragraph = size, cell.paragraphs[0]
            paragraph.add_run(_plain(text)).bold = line is lines[0] or None
            paragraph._p.style = style  # by its name, each cell would search all styles
    document.add_paragraph()


def _plain(text: str) -> str:
    return typeset(text.translate(_NOT_IN_XML))
