"""The measured tables, cut into their frozen folds, and the RMSE that each case must reach."""

from dataclasses import dataclass

import pandas as pd

from tests.helpers import CARBON, PFOA, PROJECT, SHARED

GROUPING = ["run", "source"]


@dataclass(frozen=True)
class Case:
    name: str
    rows: pd.DataFrame  # inputs, the target and, where there are any, `run` and `source`
    target: str
    kind: str
    axis: dict
    level: str
    fold: pd.Series  # blank for a row that is never held out
    scored: pd.Series
    must_reach: float
    flaml_seconds: int

    @property
    def inputs(self):
        return [name for name in self.rows if name not in (self.target, *GROUPING)]

    def splits(self):
        """The rows to learn from, and the inputs to predict on."""
        for number in sorted(self.fold.dropna().unique()):
            held_out = self.fold == number
            yield self.rows[~held_out], self.rows.loc[held_out, self.inputs]


def oxidation(name, table, file, target, time, seconds, limits):
    folds = pd.read_csv((SHARED / file).with_name("folds.csv"))
    rows = table.join(folds.filter(GROUPING))
    for level, limit in limits.items():
        split = folds[f"fold_{level}"], folds["scored"] == 1
        role = target, "removal", {"time": time}
        yield Case(f"{name}-{level}", rows, *role, level, *split, limit, seconds)


def polarisation(name, file, target, kind, limit):
    table = pd.read_csv(PROJECT / "data/01_raw" / file)
    is_test = table["Split"] == "test"
    rows = table.drop(columns=["Split", "Published prediction"])
    role = target, kind, {"sweep": "Current density (mA/m2)"}
    return Case(name, rows, *role, "rows", is_test.map({True: 0}), is_test, limit, 30)


def all_cases():
    carbon = pd.read_excel(SHARED / CARBON, engine="calamine")
    pfoa = pd.read_csv(SHARED / PFOA)
    return [
        *oxidation(
            *("carbon", carbon, CARBON, "Removal Efficiency(%)", "Reaction time (min)", 60),
            {"rows": 7.3, "runs": 12.4, "sources": 25.5},
        ),
        *oxidation(
            *("pfoa", pfoa, PFOA, "Removal efficiency %", "electrolysis time (minutes)", 30),
            {"rows": 3.2, "runs": 14.8},
        ),
        polarisation(
            "power", "mfc_power_density.csv", "Power density (mW/m2)", "power_density", 35
        ),
        polarisation("voltage", "mfc_voltage.csv", "Voltage (V)", "voltage", 0.022),
    ]
