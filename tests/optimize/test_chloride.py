import pandas as pd
import pytest

import redoxlab
from redoxlab.report.text.terminal import advice_lines
from tests.helpers import REMOVAL, Trained, curves


def notes_with(columns):
    table = pd.DataFrame({"pH": [3, 5, 7, 9, 4, 6], "Removal (%)": [40, 50, 55, 42, 47, 53]})
    batch = redoxlab.suggest(table.assign(**columns), "Removal (%)")
    return batch.get("safety_note", pd.Series(""))


DRIVEN = {"Current (mA)": [50, 100, 150, 50, 100, 200]}


@pytest.mark.parametrize(
    "columns",
    [
        {"Electrolyte": "NaCl"},
        {"Electrolyte": "0.05 M KCl + Na2SO4"},
        {"Matrix": "Seawater"},
        {"Electrolito": "cloruro de sodio"},
        {"NaCl (g/L)": [1, 2, 3, 3, 2, 1]},
        {"Cl⁻ (mg/L)": 250},
    ],
)
def test_chloride_is_warned_of_however_the_table_names_it(columns):
    assert notes_with(DRIVEN | columns).str.contains("chlorine gas.*perchlorate").all()


@pytest.mark.parametrize(
    "columns",
    [
        DRIVEN | {"Electrolyte": "NaClO4"},
        DRIVEN | {"Reference electrode": "Ag/AgCl (3 M KCl)"},
        DRIVEN | {"Pollutant": "Tetracycline HCl"},
        DRIVEN | {"NaCl (g/L)": 0},
        {"Catholyte": "NaCl", "External resistance (ohm)": [10, 100, 1000] * 2},
        {"NaCl (g/L)": [1, 2, 3, 3, 2, 1], "Adsorbent dose (g/L)": [1, 2] * 3},
    ],
)
def test_no_warning_where_no_chloride_is_electrolysed(columns):
    assert (notes_with(columns) == "").all()


def test_the_warning_stands_beside_each_recommendation_that_needs_it():
    trained = Trained(curves(), targets=REMOVAL)
    advice = trained.advice(context=["Salt"], batch_size=4)
    for sheet in (advice.frame, advice.batch_frame):
        assert (sheet["safety_note"] != "").equals(sheet["Salt"] == "NaCl")
    assert "1 of the 3 optima uses chloride" in "\n".join(advice_lines(advice, trained.model))
    assert "safety_note" not in trained.advice(fixed={"Salt": "Na2SO4"}).frame
