"""Follows a plan, through simulated results and a shuffled sheet, back to the true effects."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import redoxlab
from redoxlab.designs.fitting import fit_design
from redoxlab.designs.recognition.recognise import recognise
from redoxlab.designs.terms import CURVATURE
from redoxlab.tables.cleaning.run_values import run_values
from tests.helpers import cleaned

Y, NOISE = {"y": {"goal": "maximize"}}, 0.1
NUMBERS = {
    "factorial": 4,
    "fractional": 6,
    "plackett_burman": 7,
    "definitive": 6,
    "central_composite": 3,
    "box_behnken": 3,
    "optimal": 3,
    "space_filling": 3,
    "orthogonal_array": 3,
    "simplex_lattice": 3,
    "simplex_centroid": 3,
    "extreme_vertices": 4,
}
MIXTURES = {"simplex_lattice": [0, 100], "simplex_centroid": [5, 100], "extreme_vertices": [5, 50]}


def plan_of(kind, has_a_label=False, seed=0, **design):
    unit, ends = (" (%)", MIXTURES[kind]) if kind in MIXTURES else ("", [10, 30])
    asked = {"bounds": {f"x{letter}{unit}": ends for letter in "ABCDEFG"[: NUMBERS[kind]]}}
    asked |= {"categories": {"Anode": ["Pt", "BDD"]}} if has_a_label else {}
    return redoxlab.design(Y, optimization=asked, design={"kind": kind} | design, seed=seed)


def terms_shown_by(plan):
    """Returns the main effects, and two more terms that the plan says are clear."""
    numbers = list(plan.runs.filter(regex="^x"))
    effects = plan.effects[plan.effects["aliased with"] != "Block"].set_index("term")[
        "aliased with"
    ]
    is_clear = effects.map(lambda text: all(alias.count("×") != 1 for alias in text.split(";")))
    clear = effects.index[is_clear & ~effects.str.contains("partly")]
    every = {" × ".join(pair): pair for pair in combinations(numbers, 2)}
    every |= {f"({name})²": (name, name) for name in numbers}
    further = [term for name, term in every.items() if name in clear]
    return [(name,) for name in numbers] + further[:1] + further[1:][-1:]


def columns_of(rows, terms):
    coded = rows.filter(regex="^x").pipe(lambda x: x / 100 if "%" in x.columns[0] else x / 10 - 2)
    return np.column_stack([coded[list(term)].prod(axis=1) for term in terms])


def fitted(sheet):
    table = cleaned(sheet)
    assert table.design, "The sheet was not known as a design."
    rows, y = run_values(table, table.inputs, table.targets["y"])
    return table, fit_design(table.design, rows, y, table.block)


def round_trip(kind, has_a_label, blocks, replicates, seed):
    generator = np.random.default_rng(seed)
    plan = plan_of(kind, has_a_label, seed, blocks=blocks, replicates=replicates)
    terms, runs = terms_shown_by(plan), plan.runs
    sizes = generator.uniform(3, 8, len(terms)) * generator.choice([-1, 1], len(terms))
    sizes *= 8 if kind in MIXTURES else 1

    def truth(rows):
        of_the_anode = 4 * (rows["Anode"] == "BDD") if has_a_label else 0
        return 150 + columns_of(rows, terms) @ sizes + of_the_anode

    def result(rows):
        shift = 6 * (rows["Block"] - 1.5) if blocks > 1 else 0
        return (truth(rows) + shift + generator.normal(0, NOISE, len(rows))).round(3)

    # The run to confirm takes each factor from a run of its own or, in a mixture, lies between two.
    numbers, later = (
        list(runs.filter(regex="^x")),
        runs.iloc[[-1]].drop(columns=["Run", "design_kind"], errors="ignore"),
    )
    if kind in MIXTURES:
        later[numbers] = [generator.dirichlet(np.ones(len(runs))) @ runs[numbers].to_numpy()]
    else:
        later[numbers] = [[generator.choice(runs[name]) for name in numbers]]
        later[numbers[0]] = 17.0 if "gives the full quadratic" in repr(plan) else later[numbers[0]]
    sheet = pd.concat([runs, *[later] * 3], ignore_index=True).assign(Run=lambda s: s.index + 1)
    sheet = sheet.assign(y=result(sheet)).sample(frac=1, random_state=seed)

    table, fit = fitted(sheet)
    assert fit.is_significant
    rows, y = table.inputs, table.targets["y"]
    assert np.abs(fit.predict(rows) - truth(rows)).max() < 6 * NOISE
    assert (blocks > 1) == bool(fit.block_shifts)

    # The same terms, built apart and fitted by statsmodels.
    beside = rows.join(table.block) if blocks > 1 else rows
    columns = [np.ones((len(rows), 1))]
    for term in filter(None, fit.tested.terms):
        if term == CURVATURE:
            columns.append(columns_of(rows, [(n, n) for n in numbers]).mean(axis=1, keepdims=True))
            continue
        by_factor = [
            columns_of(rows, [(name,)])
            if name in numbers and kind != "orthogonal_array"
            else pd.get_dummies(beside[name], drop_first=True, dtype=float).to_numpy() * 2 - 1
            for name in term
        ]
        columns += [
            np.prod(columns_chosen, axis=0)[:, None]
            for columns_chosen in product(*(x.T for x in by_factor))
        ]
    reference = sm.OLS(y, np.hstack(columns)).fit()
    assert fit.tested.residuals == pytest.approx(reference.resid.to_numpy(), abs=1e-6)
    assert fit.tested.residual.df == reference.df_resid
    if kind not in (*MIXTURES, "orthogonal_array"):
        for term, size in zip(terms, sizes, strict=True):
            halves = np.prod([fit.equation.coding.middle_and_half(name)[1] / 10 for name in term])
            assert fit.equation.coefficient(term) / halves == pytest.approx(size, abs=0.5)


@pytest.mark.parametrize("kind", NUMBERS)
@pytest.mark.parametrize(
    ("has_a_label", "blocks", "replicates"), list(product([False, True], [1, 2], [1, 2]))
)
def test_a_filled_sheet_gives_the_true_effects(kind, has_a_label, blocks, replicates):
    round_trip(kind, has_a_label, blocks, replicates, seed=blocks + 2 * replicates)


@pytest.mark.parametrize("kind", [kind for kind in NUMBERS if kind != "space_filling"])
def test_noise_passes_the_test_one_time_in_twenty(kind):
    runs, generator = plan_of(kind).runs, np.random.default_rng(0)
    rows = runs.filter(regex="^x")
    design = recognise(rows, runs.get("design_kind"))
    noises = (pd.Series(generator.normal(50, 5, len(rows))) for _ in range(200))
    assert 2 <= sum(fit_design(design, rows, y, None).gives_advice for y in noises) <= 20


@pytest.mark.parametrize(
    "kind", ["factorial", "fractional", "box_behnken", "central_composite", "orthogonal_array"]
)
def test_a_level_that_is_a_little_off_changes_no_term(kind):
    sheet = plan_of(kind).runs
    sheet["y"] = (
        50 + sheet["xA"] - sheet["xB"] + np.random.default_rng(0).normal(0, 0.3, len(sheet))
    )
    exact = fitted(sheet)[1]
    sheet.loc[sheet["xA"].idxmax(), "xA"] -= 0.8
    table, fit = fitted(sheet)
    assert (table.design.kind, table.design.further) == (exact.design.kind, ())
    assert sorted(map(len, fit.tested.terms)) == sorted(map(len, exact.tested.terms))
    assert fit.is_significant


@pytest.mark.parametrize("kind", ["factorial", "box_behnken", "central_composite"])
def test_a_covariate_is_allowed_for(kind):
    sheet, generator = plan_of(kind).runs, np.random.default_rng(1)
    warmth = sheet["Temperature (°C)"] = generator.normal(24, 2, len(sheet)).round(1)
    sheet["y"] = (
        sheet["xA"]
        + sheet["xB"] * sheet["xC"] / 20
        + 2 * warmth
        + generator.normal(0, 0.1, len(sheet))
    )
    table, fit = fitted(sheet)
    assert (table.design.kind, list(fit.equation.coding.covariates)) == (kind, ["Temperature (°C)"])
    assert fit.equation.residual.mean < 0.05
    assert ("xB", "xC") in fit.equation.terms


def test_a_run_off_the_fraction_tells_two_aliased_interactions_apart():
    asked = {"bounds": {f"x{letter}": [10, 30] for letter in "ABCD"}}
    sheet = redoxlab.design(Y, optimization=asked, design={"kind": "fractional"}).runs
    sheet = pd.concat([sheet, *[sheet[:1].assign(xD=40 - sheet["xD"][0], Run=None)] * 3])
    x = columns_of(sheet, [("xA",), ("xB",), ("xC", "xD")])
    sheet["y"] = 50 + x @ [9, 8, 5] + np.random.default_rng(0).normal(0, 0.2, len(sheet))
    assert fitted(sheet)[1].equation.coefficient(("xC", "xD")) == pytest.approx(5, abs=0.3)
