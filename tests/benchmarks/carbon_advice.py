"""Every recommendation on the carbon-anode table: `python -m tests.benchmarks.carbon_advice`."""

import sys

import pandas as pd
import yaml

from tests.helpers import CARBON, PROJECT, SHARED, Trained

TARGET, TIME, PH = "Removal Efficiency(%)", "Reaction time (min)", "Initial pH"
NINETY = {"terms": {TARGET: 1}, "min": 90}
# Each has its settings, and what they demand of a row.
DEMANDS = {
    "most removal": ({}, "True"),
    "least charge for 90 %": (
        {"objectives": {"charge": "minimize"}, "constraints": [NINETY]},
        f"`{TARGET} predicted` >= 90",
    ),
    "removal against charge, at pH 5 to 9 within 2 h and 1 Ah/L": (
        {
            "objectives": {TARGET: "maximize", "charge": "minimize"},
            "bounds": {PH: [5, 9]},
            "constraints": [{"terms": {TIME: 1}, "max": 120}, {"terms": {"charge": 1}, "max": 1}],
        },
        f"5 <= `{PH}` <= 9 and `{TIME}` <= 120 and `charge (Ah/L)` <= 1",
    ),
}


def main():
    study = yaml.safe_load((PROJECT / "conf/studies/oxidation_charge.yml").read_text("utf-8"))
    roles = study["columns"].pop("roles")
    trained = Trained(
        SHARED / CARBON,
        targets=study["targets"],
        columns=study["columns"],
        modelling={},
        compute={},
    )
    numbers, passed = trained.table.inputs.select_dtypes("number"), True
    for name, (settings, demand) in DEMANDS.items():
        advice = trained.advice(roles, batch_size=5, swarm={}, **settings)
        tables = [advice.frame, advice.front_frame, advice.batch_frame]
        rows = pd.concat([table for table in tables if len(table)], ignore_index=True)
        in_range = (
            rows[numbers.columns].ge(numbers.min()) & rows[numbers.columns].le(numbers.max())
        ).all(axis=1)
        is_a_trial = rows.index >= len(rows) - len(advice.batch_frame)  # it may leave the domain
        sound = (
            in_range
            & (rows["in_domain"] | is_a_trial)
            & rows[f"{TARGET} predicted"].between(0, 100)
            & rows.eval(demand)
        )
        print(
            f"{name}: {len(advice.frame)} optima ({advice.frame['thin_margin'].sum()} with a thin "
            f"margin, {advice.frame['repeat_row'].count()} repeats), "
            f"{len(advice.misses)} cases without, {len(advice.front_frame)} on fronts, "
            f"{len(advice.batch_frame)} next; {sound.sum()} of {len(rows)} rows are sound",
            flush=True,
        )
        passed &= sound.all()
    return passed


if __name__ == "__main__":
    sys.exit(0 if main() else "A recommendation left the data or broke a constraint.")
