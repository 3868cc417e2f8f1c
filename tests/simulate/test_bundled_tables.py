import pandas as pd
from click.testing import CliRunner

import redoxlab
from redoxlab.simulate.__main__ import write_tables
from redoxlab.simulate.fuel_cell import simulate_fuel_cell
from redoxlab.simulate.laboratory import simulate_thesis
from redoxlab.simulate.oxidation import simulate_oxidation
from tests.helpers import CARBON, PROJECT, shared_file


def test_the_bundled_tables_are_what_the_generators_write(tmp_path):
    CliRunner().invoke(write_tables, [str(tmp_path)], catch_exceptions=False)
    written, bundled = (
        {file.name: file.read_bytes() for file in folder.glob("simulated_*")}
        for folder in (tmp_path, PROJECT / "data" / "01_raw")
    )
    assert written == bundled


def test_the_oxidation_table_has_the_papers_columns():
    paper = pd.read_excel(shared_file(CARBON), nrows=1, engine="calamine")
    assert list(simulate_oxidation().columns) == [*paper.columns, "Source"]


def test_the_fuel_cell_table_stays_within_the_papers_ranges():
    table = simulate_fuel_cell()
    assert len(table) == 226
    assert (table.min() >= [20, 0.1, 10, 12.54, 10.68]).all()
    assert (table.max() <= [80, 0.5, 150, 56.95, 90.56]).all()


def test_the_thesis_has_its_voltage_as_a_reading_and_its_runs_in_duplicate():
    found = redoxlab.describe(simulate_thesis(), "C (mg/L)")
    assert found.conditions["runs"].tolist() == [2] * 16
    assert set(found.comparisons["factor"]) == {"Anode", "j (mA/cm2)", "pH", "Scavenger"}
