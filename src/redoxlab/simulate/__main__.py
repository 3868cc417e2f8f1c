"""`python -m redoxlab.simulate FOLDER` writes the bundled simulated tables."""

from pathlib import Path

import click

from redoxlab.simulate.fuel_cell import simulate_fuel_cell
from redoxlab.simulate.laboratory import simulate_design, simulate_logger, simulate_thesis
from redoxlab.simulate.oxidation import simulate_oxidation


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def write_tables(folder: Path) -> None:
    tables = {"oxidation": simulate_oxidation(), "fuel_cell": simulate_fuel_cell()}
    tables |= {"design": simulate_design(), "thesis": simulate_thesis()}
    tables["logger"], tables["feeds"] = simulate_logger()
    for name, table in tables.items():
        file = folder / f"simulated_{name}.csv"
        table.to_csv(file, index=False, encoding="utf-8-sig", lineterminator="\n")


if __name__ == "__main__":
    write_tables()
