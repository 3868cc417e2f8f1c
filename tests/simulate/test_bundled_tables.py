import pandas as pd
import pytest
from click.testing import CliRunner

from redoxlab.simulate.__main__ import write_tables
from redoxlab.simulate.fuel_cell import simulate_fuel_cell
from redoxlab.simulate.oxidation import simulate_oxidation
from tests.helpers import CARBON, PROJECT, shared_file


@pytest.mark.parametrize("name", ["simulated_oxidation.csv", "simulated_fuel_cell.csv"])
def test_the_bundled_table_is_what_the_generator_writes(name, tmp_path):
    CliRunner().invoke(write_tables, [str(tmp_path)], catch_exceptions=False)
    assert (tmp_path / name).read_bytes() == (PROJECT / "data" / "01_raw" / name).read_bytes()


def test_the_oxidation_table_has_the_papers_columns():
    paper = pd.read_excel(shared_file(CARBON), nrows=1, engine="calamine")
    assert list(simulate_oxidation().columns) == [*paper.columns, "Source"]


def test_the_fuel_cell_table_stays_within_the_papers_ranges():
    table = simulate_fuel_cell()
    assert len(table) == 226
    assert (table.min() >= [20, 0.1, 10, 12.54, 10.68]).all()
    assert (table.max() <= [80, 0.5, 150, 56.95, 90.56]).all()
