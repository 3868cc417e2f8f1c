"""Tests cells that hold more than a number, and rows that a sheet does not show."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from odf import opendocument, table

from tests.helpers import REMOVAL, cleaned, curves, rows_of, scattered
from tests.tables.books import ods_cell, saved

LEFT = "Residual COD (mg/L)"
ROWS = [["a", "b", "y"], [1, 5, 3], [2.5, 9, 4], [4, 2, 8], [7, 3, 1]]


def remaining(mark, rows):
    """Returns a simulated table with a mark in some rows. The lowest results are the first rows."""
    frame = scattered(lambda a, b: 4 + 5 * a + 3 * b, 40, noise=1).sort_values("y")
    frame = frame.reset_index(drop=True).rename(columns={"y": LEFT}).round(1).astype(object)
    frame.loc[rows, LEFT] = mark
    return frame


def questions(found):
    return [finding for finding in found.findings if finding.severity == "question"]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<0.1", 0.1),
        ("< LOQ (0.5)", 0.5),
        ("less than 2", 2),
        ("200+", 200),
        ("≤ 2", 2),
        ("＜1", 1),
        ("ND (<0.5)", 0.5),
        ("<500 µg/L", 0.5),
        (">200", 200),
    ],
)
def test_a_bound_counts_as_its_number(cell, value):
    found = cleaned(remaining(cell, [0, 1]), targets=LEFT)
    assert found.targets.loc[[2, 3], LEFT].tolist() == [value, value]
    assert (found.censored(LEFT), questions(found)) == ([2, 3], [])


@pytest.mark.parametrize("cell", ["BDL", "<LOD", "not detected", "n.n.", "未检出", "no detectado"])
def test_a_non_detect_without_a_limit_is_half_of_the_lowest_reading(cell):
    found = cleaned(remaining(cell, [0, 1]), targets=LEFT)
    assert found.targets.loc[2, LEFT] == found.targets[LEFT].drop([2, 3]).min() / 2
    assert (found.censored(LEFT), questions(found)) == ([2, 3], [])


@pytest.mark.parametrize(("rows", "counts"), [([0, 1, 2], True), ([12, 25, 38], False)])
def test_nd_counts_only_where_little_is_to_be_expected_and_is_asked_about(rows, counts):
    frame = remaining("n.d.", rows)
    found = cleaned(frame, targets=LEFT)
    assert len(found.inputs) == (40 if counts else 37)
    assert [question.rows for question in questions(found)] == [tuple(row + 2 for row in rows)]
    for meaning, count in [("<1", 40), ("not measured", 37)]:
        settled = cleaned(frame, targets=LEFT, columns={"aliases": {LEFT: {"n.d.": meaning}}})
        assert (len(settled.inputs), questions(settled)) == (count, [])


def test_a_non_detect_among_removals_is_never_taken_for_the_worst_of_the_best_rows():
    frame = remaining("BDL", [37, 38, 39]).rename(columns={LEFT: "y"})
    found = cleaned(frame, targets=REMOVAL)
    assert (found.targets.loc[[39, 40, 41], "y"] == found.targets["y"].max()).all()
    assert len(questions(found)) == 1


def test_a_non_detect_in_a_control_or_a_trace_is_never_the_best_removal():
    frame = remaining("<LOD", [39]).rename(columns={LEFT: "y"})
    frame.loc[39, "a"], frame.loc[38, "y"] = 0, "trace"
    found = cleaned(frame, targets=REMOVAL)
    assert (found.targets.loc[40, "y"], 41 in found.targets.index) == (0, False)


def test_a_result_in_words_is_asked_about():
    (question,) = questions(cleaned(remaining("TNTC", [39]), targets=LEFT))
    assert (question.rows, question.columns) == ((41,), (LEFT,))


def test_truly_low_removals_are_no_fractions():
    frame = curves()
    frame.loc[:19, "j [mA/cm2]"] = 0
    frame.loc[:19, "y"] = np.tile([0, 0.2, 0.3, 0.6, 0.9], 4)
    assert not questions(cleaned(frame, targets=REMOVAL))
    dead = curves().assign(Anode=np.where(np.arange(120) < 20, "Glass", "Pt"))
    dead.loc[:19, "y"] = frame["y"]
    found = cleaned(dead, targets=REMOVAL)
    assert (found.targets.loc[6, "y"], len(questions(found))) == (0.9, 1)


@pytest.mark.parametrize(
    ("header", "cells", "values"),
    [
        ("Stirring (rpm)", ["400 min-1", "200", "5 Hz", "100 r/min"], [400, 200, 300, 100]),
        ("T (K)", ["25 degC", "300", "50 °C"], [298.15, 300, 323.15]),
        ("Temp (C)", ["298.15 K", "30 °C", "45"], [25, 30, 45]),
        ("Time (h)", ["1 h 30 min", "1h15", "3", "1 d 2 h"], [1.5, 1.25, 3, 26]),
        ("Dosis (g/L)", ["ohne", "2", "5"], [0, 2, 5]),
        ("pH", ["none", "3", "7"], [np.nan, 3, 7]),
    ],
)
def test_a_cell_is_converted_as_a_quantity(header, cells, values):
    frame = pd.DataFrame({header: cells, "y": np.arange(len(cells)) ** 2})
    assert cleaned(frame).inputs[header].tolist() == pytest.approx(values, nan_ok=True)


def xlsx():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    return saved(book.save)


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    for (r, c), value in np.ndenumerate(np.array(ROWS, dtype=object)):
        sheet.write(r, c, value)
    sheet.row(2).hidden = sheet.col(1).hidden = True
    return saved(book.save)


def ods():
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="a")
    book.spreadsheet.addElement(sheet)
    for visibility in ("visible", "collapse", "visible"):
        sheet.addElement(table.TableColumn(visibility=visibility))
    for number, row in enumerate(ROWS):
        sheet.addElement(line := table.TableRow(visibility="filter" if number == 2 else "visible"))
        for value in row:
            line.addElement(ods_cell(value))
    return saved(book.write)


@pytest.mark.parametrize("book", [xlsx, xls, ods])
def test_hidden_rows_and_columns_are_used_and_named(book):
    found = cleaned(book(), f"book.{book.__name__}")
    assert found.frame.to_numpy().tolist() == ROWS[1:]
    hidden = [(f.rows, f.columns) for f in found.findings if f.kind == "hidden"]
    assert hidden == [((3,), ()), ((), ("b",))]


@pytest.mark.parametrize(
    "summaries",
    [
        "Średnia,,,38.2\nMaks.,,,57.3\n",
        "Mittelwert,,,38.2\n",
        "平均值,3.4,5,38.2\n",
        "Mean,,,38.2\nCV (%),82,68,56\n",
    ],
)
def test_summaries_are_dropped_in_any_language(summaries):
    body = "Pt,1,2,10.1\nTi,4,7,20.4\nPt,2,1,53.2\nTi,8,6,50\nPt,2,9,57.3\n"
    assert len(cleaned(f"m,a,b,y\n{body}{summaries}").inputs) == 5


def test_the_mean_of_each_set_of_replicates_is_dropped():
    sets = [
        f"{a},1,{y}\n{a},2,{y + 1}\n{a},3,{y + 5}\n{a},Mean,{y + 2}\n"
        for a, y in [(1, 10), (5, 30)]
    ]
    assert rows_of(cleaned("a,Replicate,y\n" + "".join(sets)).findings, "summary_row") == [5, 9]


def test_a_last_row_that_may_be_a_centre_point_is_kept_and_asked_about():
    found = cleaned("a,b,y\n10,3,61\n10,7,65\n30,3,71\n30,7,75\n20,5,68\n")
    assert (len(found.inputs), [question.rows for question in questions(found)]) == (5, [(6,)])
