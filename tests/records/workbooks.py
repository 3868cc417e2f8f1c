"""Deals simulated studies at random to files, sheets, titles, header rows and label columns."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from redoxlab.tables.files.grids import column_letters
from tests.tables.books import xlsx


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list
    headers: list[str]  # for its column, or its row
    phrases: list[str]  # that give one level, and say of what


TIME = Factor(
    "Time (min)",
    [0, 10, 20, 30, 45, 60],
    ["Time (min)", "t (min)", "Reaction time, min", "time_min", "Electrolysis time [Min]"],
    ["{} min", "t = {} min", "{}min", "after {} minutes"],
)
REPLICATE = Factor(
    "Replicate", [1, 2, 3], ["Replicate", "Rep"], ["rep {}", "Replicate {}", "trial {}", "run {}"]
)
FACTORS = [
    Factor("Anode", ["BDD", "Pt", "Graphite"], ["Anode", "Electrode"], ["{}", "Anode: {}"]),
    Factor("Electrolyte", ["NaCl", "Na2SO4"], ["Electrolyte", "Salt"], ["{}", "{} electrolyte"]),
    Factor(
        "j (mA/cm2)",
        [5, 12.5, 20, 40],
        ["Current density (mA/cm2)", "j (mA cm-2)", "J / mA·cm⁻²", "CD [mAcm-2]"],
        ["{} mA/cm2", "j = {} mA/cm²", "{} mA cm-2", "Current density {} mA/cm2"],
    ),
    Factor("pH", [3, 5.5, 9], ["pH", "Initial pH", "pH0"], ["pH {}", "pH={}", "initial pH {}"]),
    Factor("H2O2 (mM)", [1, 5, 10], ["H2O2 (mM)", "H2O2 dose, mM"], ["{} mM H2O2", "H2O2 {} mM"]),
    Factor("T (°C)", [20, 35], ["Temperature (°C)", "Temp. (degC)"], ["{} °C", "T = {} °C"]),
]
RESULTS = {  # each with another result that may stand near it
    "Removal (%)": "TOC (mg/L)",
    "COD removal (%)": "TOC removal (%)",
    "C (mg/L)": "C/C0",
    "Degradation (%)": "Energy consumption (kWh/m3)",
}
PLACES = ["file", "sheet", "title", "header", "label"]
NOTES = ["Measured in duplicate by HPLC", "* cell cleaned on Monday", "see lab book p. 12"]


@dataclass
class Page:
    """Holds the cells of one sheet, by row and column from 0."""

    cells: dict = field(default_factory=dict)
    merges: list = field(default_factory=list)

    def corner(self, is_beside, top):
        if not self.cells or max(row for row, _ in self.cells) < top:
            return top, 0
        bottom, right = (max(ends) for ends in zip(*self.cells, strict=True))
        return (top, right + 2) if is_beside else (bottom + 2, 0)

    @property
    def rows(self):
        bottom, right = (max(ends) for ends in zip(*self.cells, strict=True))
        return [[self.cells.get((r, c)) for c in range(right + 1)] for r in range(bottom + 1)]


class Dealt:
    """Deals one simulated study to files.

    `truth` is the long table, and `tables` says where its readings stand in the `files`.
    """

    def __init__(self, seed):
        self._random = random = np.random.default_rng(seed)
        chosen = random.choice(len(FACTORS), random.integers(2, 4), replace=False)
        self.factors = [FACTORS[n] for n in chosen] + [TIME] * (random.random() < 0.7)
        dimensions = self.factors + [REPLICATE] * (random.random() < 0.3)
        self.target = self._any(list(RESULTS) if TIME in dimensions else ["Removal (%)"])
        self.truth = self._simulated(dimensions)
        self._at = self._dealt(dimensions)
        self._header = {dimension.name: self._any(dimension.headers) for dimension in dimensions}
        self._phrase = {dimension.name: self._any(dimension.phrases) for dimension in dimensions}
        self._is_bare = {dimension.name: random.random() < 0.3 for dimension in dimensions}
        self._repeats = self._any(["written", "written", "blank", "merged", "ditto"])
        self._quantity_in = self._any(["title", "row", "each", "nowhere"])
        self._is_one_row, self._is_beside = random.random(2) < 0.3
        self._extra = self._any([None, None, "SD", "fit", "mean", "block", "notes", "footer"])
        self._is_text = not self._at["sheet"] and random.random() < 0.4
        self.files, self.tables = {}, []
        for levels in self._combinations("file"):
            self._write_file(levels)

    def _any(self, choices):
        return choices[self._random.integers(len(choices))]

    def _simulated(self, dimensions):
        rows = pd.DataFrame(product(*(dimension.levels for dimension in dimensions)))
        rows.columns = [dimension.name for dimension in dimensions]
        rate = np.full(len(rows), 0.015)
        for factor in (dimension for dimension in self.factors if dimension is not TIME):
            speeds = self._random.uniform(0.6, 1.6, len(factor.levels))
            rate *= rows[factor.name].map(dict(zip(factor.levels, speeds, strict=True)))
        left = np.exp(-rate * rows.get(TIME.name, 45)) * self._random.normal(0.99, 0.003, len(rows))
        values = 50 * left if self.target == "C (mg/L)" else 100 - 100 * left
        return rows.assign(**{self.target: values.round(3)})

    def _dealt(self, dimensions):
        while True:
            at = {place: [] for place in PLACES}
            for dimension in dimensions:
                odds = [0, 0, 0, 0.5, 0.5] if dimension is TIME else [0.1, 0.13, 0.17, 0.3, 0.3]
                at[self._random.choice(PLACES, p=odds)].append(dimension)
            if [label for label in at["label"] if label is not REPLICATE]:
                return at

    def _combinations(self, place):
        names = [dimension.name for dimension in self._at[place]]
        levels = product(*(dimension.levels for dimension in self._at[place]))
        return [dict(zip(names, combination, strict=True)) for combination in levels]

    def _said(self, levels, between=", "):
        return between.join(self._phrase[name].format(level) for name, level in levels.items())

    def _as_a_name(self, levels):
        """Writes the levels as the name of a file or a sheet, which may have no slash or colon."""
        return self._said(levels, " ").replace("mA/cm", "mA_cm").replace(":", "")

    def _write_file(self, of_the_file):
        name = (self._as_a_name(of_the_file) or "study") + (".csv" if self._is_text else ".xlsx")
        pages = {}
        for of_the_sheet in self._combinations("sheet"):
            title, page = self._as_a_name(of_the_sheet) or "Data", Page()
            if has_a_note := self._extra == "notes":
                page.cells[0, 0] = "Electrooxidation, lab book 4"
            for of_the_block in self._combinations("title"):
                corner = page.corner(self._is_beside, 2 * has_a_note)
                table = self._block(page, corner, of_the_block, of_the_file | of_the_sheet)
                self.tables.append({"file": name, "sheet": title} | table)
                if self._extra == "block":
                    corner = page.corner(self._is_beside, 0)
                    self._block(page, corner, of_the_block, of_the_file | of_the_sheet, True)
            pages[title] = page
        if self._is_text:
            rows = pd.DataFrame(pages["Data"].rows, dtype=object)
            self.files[name] = rows.to_csv(header=False, index=False).encode()
        else:
            merges = {title: page.merges for title, page in pages.items()}
            self.files[name] = xlsx({title: page.rows for title, page in pages.items()}, merges)

    def _block(self, page, corner, titled, given, is_another=False):
        (top, left), holds = corner, RESULTS[self.target] if is_another else self.target
        labels, columns = self._combinations("label"), self._combinations("header")
        quantity_in = self._quantity_in if self._at["header"] else "each"
        if self._extra == "block" and quantity_in == "nowhere":
            quantity_in = "title"
        if title := ", ".join(filter(None, [holds * (quantity_in == "title"), self._said(titled)])):
            page.cells[top, left], top = title, top + 1
        first = left + len(self._at["label"])
        kinds = ["", self._extra] if self._extra in ("SD", "fit") else [""]
        lines = self._header_lines(columns, holds, quantity_in)
        for row, (_, name_of_the_row, texts) in enumerate(lines, top):
            is_last = row == top + len(lines) - 1
            cells = [
                f"{text} {kind}" if kind and is_last else text for text in texts for kind in kinds
            ]
            self._line(page, cells, (row, first), (0, 1), may_continue=not is_last)
            if name_of_the_row:
                page.cells[row, first - 1] = name_of_the_row
        above = {row + 1: line[0] for row, line in enumerate(lines, top) if line[0]}
        top += len(lines) + bool(lines[-1][1])
        for column, factor in enumerate(self._at["label"], left):
            page.cells[top - 1, column] = self._header[factor.name]
            cells = [levels[factor.name] for levels in labels]
            self._line(page, cells, (top, column), (1, 0), may_continue=True)
        readings = self._readings(labels, columns, titled | given) / (3 if is_another else 1)
        for (row, column), value in np.ndenumerate(readings.round(3)):
            place = first + column * len(kinds)
            page.cells[top + row, place] = value
            if kinds[1:]:
                page.cells[top + row, place + 1] = round(value + 0.4 if "fit" in kinds else 0.7, 1)
        self._add_extras(page, readings, top, left, first)
        spans = [column_letters(first + n * len(kinds)) for n in range(len(columns))]
        beside = {
            column_letters(n): dimension.name for n, dimension in enumerate(self._at["label"], left)
        }
        return {
            "cells": ", ".join(f"{n}{top + 1}:{n}{top + len(labels)}" for n in spans),
            "holds": holds,
            "beside": beside,
            "above": above,
            "all": titled | given,
            "continues": list(beside),
        }

    def _readings(self, labels, columns, given):
        names = list(self.truth.columns[:-1])
        value_of = dict(
            zip(self.truth[names].itertuples(False), self.truth[self.target], strict=True)
        )
        return np.array(
            [
                [value_of[tuple((given | row | column)[n] for n in names)] for column in columns]
                for row in labels
            ]
        )

    def _header_lines(self, columns, holds, quantity_in):
        """Returns the header rows, each with the conditions it gives, its name and its texts."""
        names, lines = [dimension.name for dimension in self._at["header"]], []
        for group in [names] if self._is_one_row or not names else [[name] for name in names]:
            is_bare = (
                len(group) == 1 and self._is_bare[group[0]] and self._extra not in ("SD", "fit")
            )
            texts = [{name: levels[name] for name in group} for levels in columns]
            texts = [
                conditions[group[0]] if is_bare else self._said(conditions) for conditions in texts
            ]
            lines.append([group, self._header[group[0]] if is_bare else None, texts])
        if quantity_in == "row" or (quantity_in == "each" and lines[-1][1]):
            lines.insert(0, [[], None, [holds] * len(columns)])
        elif quantity_in == "each":
            stem, bracket, unit = holds.partition(" (")
            lines[-1][2] = [f"{stem} {text}".strip() + bracket + unit for text in lines[-1][2]]
        return lines

    def _line(self, page, cells, start, step, may_continue):
        places = [(start[0] + n * step[0], start[1] + n * step[1]) for n in range(len(cells))]
        first = 0
        for n, (place, cell) in enumerate(zip(places, cells, strict=True)):
            is_a_repeat = may_continue and n and cell == cells[n - 1]
            if not is_a_repeat or self._repeats == "written":
                page.cells[place], first = cell, n
            elif self._repeats == "ditto" and step[0]:
                page.cells[place] = '"'
            elif self._repeats == "merged" and cells[n + 1 : n + 2] != [cell]:
                page.merges.append((*places[first], *place))

    def _add_extras(self, page, readings, top, left, first):
        (height, width), names = (
            readings.shape,
            [dimension.name for dimension in self._at["header"]],
        )
        if self._extra == "mean" and names == [REPLICATE.name]:
            for column, (name, values) in enumerate(
                {"Mean": readings.mean(axis=1), "SD": readings.std(axis=1)}.items(), first + width
            ):
                cells = [name, *values.round(2)]
                self._line(page, cells, (top - 1, column), (1, 0), may_continue=False)
        elif self._extra == "mean":
            page.cells[top + height, left] = "Average"
            self._line(
                page, [*readings.mean(axis=0).round(3)], (top + height, first), (0, 1), False
            )
        elif self._extra == "footer" and self._at["label"] == [TIME]:
            page.cells[top + height + 1, left] = "k (1/min)"
            rates = [*self._random.uniform(0.01, 0.04, width).round(4)]
            self._line(page, rates, (top + height + 1, first), (0, 1), may_continue=False)
        elif self._extra == "notes":
            page.cells[top + height, left] = self._any(NOTES)

    def is_read_as(self, table):
        """Tells whether the table has each reading once, with its conditions and no others."""
        inputs = table.drop(columns=self.target, errors="ignore")
        if self.target not in table or inputs.shape[1] != len(self.factors):
            return False
        names = [factor.name for factor in self.factors]
        found = [
            next((n for n in inputs if set(inputs[n]) == set(factor.levels)), None)
            for factor in self.factors
        ]
        return None not in found and sorted(
            table[[*found, self.target]].to_numpy().tolist()
        ) == sorted(self.truth[[*names, self.target]].to_numpy().tolist())
