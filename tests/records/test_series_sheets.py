"""Tests simulated workbooks in which each sheet varies one factor and its title states the rest."""

import random

import numpy as np
import pandas as pd
import pytest

from redoxlab.tables.layout.captions import read_caption
from redoxlab.tables.reshaping.reading import read_long_table
from tests.helpers import as_file, cleaned, study_of
from tests.tables.books import xlsx

RATIO, TIMES = "C/C0", [0, 10, 20, 30, 60]
AMOUNT = ["[{0}] = {1} {2}", "[{0}]0 = {1} {2}", "{0}: {1} {2}", "{0} {1} {2}", "{1} {2} {0}"]
# The levels of each factor, the substances that it may be of, and its unit. No two share a level.
INGREDIENTS = [
    ([0.05, 0.1, 0.2, 0.5], ["Fe2+", "Fe(II)", "Fe²⁺", "FeSO4·7H2O"], "mM"),
    ([12, 25, 50, 75], ["Na2SO4", "NaCl", "Na₂SO₄", "(NH4)2SO4"], "mM"),
    ([1.1, 1.5, 2.5, 4.5], ["PMS", "H2O2", "persulfate", "Oxone"], "mM"),
    ([6, 13, 21, 41], ["SMX", "phenol", "RhB"], "mg/L"),
]
SETTINGS = [
    ([100, 200, 300, 500], ["I = {1} mA", "{1} mA", "current {1} mA"]),
    ([3, 5, 7, 9], ["pH {1}", "initial pH = {1}", "pH0 = {1}"]),
]


def series(title, headers, rates):
    readings = [[time, *(round(np.exp(-k * time), 6) for k in rates)] for time in TIMES]
    return [[title], [None, *[RATIO] * len(headers)], ["t (min)", *headers], *readings]


def read(sheets):
    return cleaned(xlsx(sheets), "a.xlsx", targets=[RATIO])


def factors_of(dice):
    """Returns for each factor its levels, its wording in titles and its wording in headers."""
    factors = []
    for levels, substances, unit in INGREDIENTS:
        substance = dice.choice(substances)
        forms = (dice.choice(AMOUNT), dice.choice([*AMOUNT, *["{1} {2}"] * 3]))
        factors.append((levels, *(form.format(substance, "{1}", unit) for form in forms)))
    factors += [(levels, dice.choice(forms), dice.choice(forms)) for levels, forms in SETTINGS]
    return dice.sample(factors, dice.randint(2, 5))


@pytest.mark.parametrize("seed", range(25))
def test_each_curve_gets_the_level_in_its_header_and_the_others_in_its_title(seed):
    dice = random.Random(seed)
    factors, sheets, curves = factors_of(dice), {}, []
    baseline = [dice.choice(levels) for levels, *_ in factors]
    for n, (levels, _, header) in enumerate(factors):
        stated = [form.format("", at) for (_, form, _), at in zip(factors, baseline, strict=True)]
        rates = [dice.uniform(0.01, 0.06) for _ in levels]
        headers = [header.format("", level) for level in levels]
        sheets[f"Fig {n + 1}"] = series(", ".join(stated[:n] + stated[n + 1 :]), headers, rates)
        curves += [sorted([*baseline[:n], level, *baseline[n + 1 :]]) for level in levels]
    starts = read(sheets).inputs.query("`t (min)` == 0").drop(columns="t (min)")
    assert np.sort(starts.to_numpy(float)).tolist() == curves


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("[Fe2+] = 0.2 mM, pH 3", {"Fe2+ (mM)": 0.2, "pH": 3}),
        ("[SMX]₀ = 10 mg/L; [Cl-]: 5 mM", {"Initial SMX (mg/L)": 10, "Cl- (mM)": 5}),
        ("[Acid Orange 7]0 = 50 mg/L", {"Initial Acid Orange 7 (mg/L)": 50}),
        ("Cr(VI) 10 mg/L, 50 mM K3[Fe(CN)6]", {"Cr(VI) (mg/L)": 10, "K3[Fe(CN)6] (mM)": 50}),
        ("Current [mA] = 10", {"Current (mA)": 10}),
        ("[BDD] 10 mA", {"Current (mA)": 10}),
    ],
)
def test_a_concentration_is_named_as_chemists_write_it(text, conditions):
    assert {each.name: each.value for each in read_caption(text).statements} == conditions


@pytest.mark.parametrize("salts", [["NaCl", "Na2SO4"], ["NaCl", "NaCl", "Na2SO4"]])
def test_a_salt_that_takes_the_place_of_another_is_a_label(salts):
    sheets = {
        f"Fig {n}": series(f"{salt} {20 * n} mM", ["10 mA", "20 mA"], [0.01 * n, 0.015 * n + 0.02])
        for n, salt in enumerate(salts, 1)
    }
    inputs = read(sheets).inputs
    assert set(inputs["Concentration (mM)"]) == {20 * n + 20 for n in range(len(salts))}
    assert set(inputs.select_dtypes(exclude="number").squeeze()) == {"NaCl", "Na2SO4"}


def test_a_header_that_every_block_has_is_not_of_the_salt_that_one_block_lacks():
    headers, titles = ["10 mg/L", "20 mg/L"], ["NaCl 500 mg/L", "NaCl 900 mg/L", "Tap water"]
    sheets = {
        f"Fig {n}": series(title, headers, [0.01 * n, 0.007 * n])
        for n, title in enumerate(titles, 1)
    }
    raw = read_long_table([as_file(xlsx(sheets), "a.xlsx")], study_of(targets=[RATIO]))
    assert set(raw.frame["Concentration (mg/L)"]) == {10, 20}
    assert set(raw.frame["NaCl (mg/L)"]) == {500, 900, ""}


@pytest.mark.parametrize(
    ("title", "unit"),
    [("Effect of NaCl, pH 3", "mM"), ("Initial dye concentration", "mM"), ("pH 3", "µM")],
)
def test_a_bare_header_is_not_of_an_ingredient_that_its_title_or_unit_speaks_against(title, unit):
    sheets = {
        "A": series("Na2SO4 50 mM, pH 3", ["10 mA", "20 mA"], [0.01, 0.02]),
        "B": series("Na2SO4 50 mM, 10 mA", ["pH 5", "pH 7"], [0.03, 0.04]),
        "C": series(title, [f"5 {unit}", f"9 {unit}"], [0.05, 0.06]),
    }
    assert set(read(sheets).frame.get(f"Concentration ({unit})").dropna()) == {5, 9}


def test_dyes_with_names_of_two_words_stay_apart():
    dyes = ["Crystal violet", "Methyl orange", "Methylene blue"]
    table = read({"A": curves_under([f"{dye} 20 mg/L" for dye in dyes])})
    assert starts_of(table, "Pollutant") == [(dye,) for dye in dyes]
    sheets = {
        f"Fig {n}": series(f"{dye} 20 mg/L", ["10 mA", "20 mA"], [0.01 * n, 0.017 * n])
        for n, dye in enumerate(dyes, 1)
    }
    assert set(read(sheets).inputs.select_dtypes(exclude="number").squeeze()) == set(dyes)


def test_two_reagents_in_two_files_stay_two_columns():
    files = [
        as_file(pd.DataFrame({name: [1, 2, 3], "pH": [3, 5, 4], "y": [4, 5, 9 + n]}), f"{n}.csv")
        for n, name in enumerate(["PMS (mM)", "Chloride (mM)"])
    ]
    assert {"PMS (mM)", "Chloride (mM)"} <= set(read_long_table(files, study_of()).frame)


def test_a_factor_that_only_one_sheet_gives_is_blank_in_the_others():
    sheets = {
        "Iron": series("200 mA, pH 3", [f"Fe2+ {n} mM" for n in range(1, 6)], np.arange(1, 6) / 70),
        "Current": series("pH 3", ["50 mA", "100 mA", "300 mA"], [0.01, 0.02, 0.05]),
        "Acidity": series("200 mA", ["pH 2", "pH 4", "pH 7"], [0.06, 0.04, 0.03]),
    }
    table = read(sheets)
    assert table.inputs["Fe2+ (mM)"].isna().sum() == 6 * len(TIMES)
    assert "column_lacking" in [finding.kind for finding in table.findings]


def curves_under(headers, first_rate=0.01):
    return series("", headers, first_rate * np.arange(1, len(headers) + 1))[1:]


def starts_of(table, *names):
    starts = table.inputs[table.inputs[table.runs.time] == 0]
    return sorted(starts[list(names)].itertuples(index=False, name=None))


@pytest.mark.parametrize("gap_above", [0, 1])
@pytest.mark.parametrize("gap_below", [1, 2, None])
def test_conditions_in_a_footnote_count_as_those_in_a_title(gap_above, gap_below):
    notes = ["Conditions: [PMS] = 1 mM", "Reaction conditions: pH 7, BDD anode, 25 °C"]
    blocks = [curves_under(["pH 3", "pH 5"]), curves_under(["0.5 mM", "2 mM"], 0.013)]
    blocks = [[*rows, *[[]] * gap_above, [note]] for rows, note in zip(blocks, notes, strict=True)]
    apart = dict(zip("AB", blocks, strict=True))
    table = read({"A": [*blocks[0], *[[]] * gap_below, *blocks[1]]} if gap_below else apart)
    assert starts_of(table, "pH", "PMS (mM)") == [(3, 1), (5, 1), (7, 0.5), (7, 2)]


@pytest.mark.parametrize("title", ["pH 3", "Run 1, pH 3"])
@pytest.mark.parametrize("note", ["Conditions: 25 °C", "Conditions: pH 7"])
def test_a_last_footnote_neither_takes_nor_overrules_a_title(title, note):
    first, second = (curves_under(["10 mA", "20 mA"], rate) for rate in (0.01, 0.013))
    table = read({"A": [[title], *first, [], ["pH 5"], *second, [], [note]]})
    assert starts_of(table, "pH", "Current (mA)") == [(3, 10), (3, 20), (5, 10), (5, 20)]


@pytest.mark.parametrize(
    "note", ["* pH 4", "Run 2 was made at pH 4", "Note: pump failed at pH 4", "HPLC: pH 4, 40 °C"]
)
def test_a_footnote_on_some_readings_gives_no_condition(note):
    book = xlsx({"A": [*curves_under(["10 mA", "20 mA"]), [], [note]]})
    assert "pH" not in read_long_table([as_file(book, "a.xlsx")], study_of(targets=[RATIO])).frame


@pytest.mark.parametrize(
    "headers",
    [
        ["Control", "Cl- 10 mM", "HCO3- 10 mM", "HA 10 mg/L"],
        ["Tap water", "River water", "Secondary effluent"],
        ["PS alone", "EO (10 mA)", "EO/PS (10 mA, 2 mM)", "EO/PS (20 mA, 2 mM)"],
    ],
)
def test_a_curve_whose_header_is_unlike_the_others_is_one_of_them(headers):
    rows = [[RATIO], *curves_under(headers)[1:]]
    assert starts_of(read({"A": rows}), "Condition") == sorted((header,) for header in headers)


@pytest.mark.parametrize(
    "title", ["Effect of pH on SMX degradation (C/C0)", "Effect of pH on C/C0", "SMX, C/C0"]
)
def test_a_ratio_in_a_title_is_no_unit(title):
    table = read({"A": [[title], *curves_under(["pH 3", "pH 5", "pH 7"])[1:]]})
    assert starts_of(table, "pH") == [(3,), (5,), (7,)]
    assert table.schema[RATIO].quantity == "remaining"


def test_pairs_of_columns_with_a_row_of_units_and_one_of_comments():
    heading = [["Time", RATIO] * 2, ["min", None] * 2, [None, "15 °C", None, "25 °C"]]
    pairs = [[time, cool, time, warm] for time, cool, warm in curves_under("AB")[2:]]
    table = read({"A": heading + pairs})
    assert starts_of(table, "Temperature (°C)") == [(15,), (25,)]
    assert table.schema["Time"].unit == "min"
