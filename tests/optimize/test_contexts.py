import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from redoxlab.pipelines.optimization.nodes import plan_of
from tests.helpers import (
    AREA,
    CARBON,
    PFOA,
    REMOVAL,
    TIME,
    VOLUME,
    J,
    Trained,
    cleaned,
    shared_file,
    study_of,
    treatments,
)

AMOUNT = "Initial conc (mg/L)"


def space_of(content, name="table.csv", targets=REMOVAL, **optimization):
    table = cleaned(content, name, targets=targets)
    study = study_of(targets=targets, optimization=optimization)
    return plan_of(table, study).space


def not_free(space):
    return {name: part for name, part in space.parts.items() if part != "free"}


def test_a_study_that_names_nothing_gets_a_stated_default(lab):
    advice = lab.advice()
    assert sorted(advice.frame[["Pollutant", AMOUNT]].to_numpy().tolist()) == [
        *(["Dye", 20], ["Dye", 50], ["Phenol", 20], ["Phenol", 50])
    ]
    cases = space_of(treatments()).cases
    assert {(case.constants[AREA], case.constants[VOLUME]) for case in cases} == {(10, 250)}
    messages = {finding.kind: finding.message for finding in advice.findings}
    assert f"'Pollutant', '{AMOUNT}'" in messages["assumed_context"]
    assert f"'{AREA}', '{VOLUME}'" in messages["assumed_held"]


@pytest.mark.parametrize(
    ("settings", "cases", "parts"),
    [
        ({"fixed": {"Pollutant": "Dye"}}, 2, ["fixed", "context", "held", "held"]),
        ({"context": ["Pollutant"]}, 2, ["context", "held", "held", "held"]),
        ({"categories": {"Pollutant": ["Dye"]}}, 2, ["context", "context", "held", "held"]),
        ({"free": ["Pollutant", AMOUNT, AREA]}, 1, ["free", "free", "free", "held"]),
        (
            {"bounds": {VOLUME: [200, 220]}, "fixed": {AREA: 12}},
            4,
            ["context", "context", "fixed", "free"],
        ),
    ],
)
def test_the_study_overrides_the_default(settings, cases, parts):
    space = space_of(treatments(), **settings)
    assert len(space.cases) == cases
    assert [space.parts[name] for name in ("Pollutant", AMOUNT, AREA, VOLUME)] == parts


def test_a_concentration_measured_afresh_in_each_run_is_held():
    frame = treatments().assign(**{AMOUNT: np.linspace(10, 60, 120)})
    space = space_of(frame)
    assert [case.context for case in space.cases] == [
        {"Pollutant": p} for p in frame["Pollutant"].unique()
    ]
    assert all(25 < case.constants[AMOUNT] < 45 for case in space.cases)


def test_each_pollutant_keeps_its_own_rig():
    frame = treatments()
    frame.loc[frame["Pollutant"] == "Dye", [AREA, VOLUME]] = [40, 1000]
    rigs = {
        case.constants["Pollutant"]: (case.constants[AREA], case.constants[VOLUME])
        for case in space_of(frame).cases
    }
    assert rigs == {"Dye": (40, 1000), "Phenol": (10, 250)}


def test_a_fixed_pollutant_gets_only_its_own_concentrations():
    frame = treatments()
    frame.loc[frame["Pollutant"] == "Dye", AMOUNT] += 1
    cases = space_of(frame, fixed={"Pollutant": "Dye"}).cases
    assert sorted(case.context[AMOUNT] for case in cases) == [21, 51]


def test_a_control_without_current_is_never_recommended():
    frame = treatments()
    frame.loc[:5, J] = 0
    lowest = frame[6:].groupby("Pollutant")[J].min()
    for case in space_of(frame).cases:
        assert case.parameters[J].scale.low == lowest[case.context["Pollutant"]]


@pytest.mark.parametrize(
    "header",
    [
        *("Electrolyte concentration (g/L)", "Initial pH", "Initial NaCl concentration (mM)"),
        *("BET surface area (m2/g)", "Pore volume (cm3/g)", "Initial Fe2+ (mM)", "Voltage (V)"),
    ],
)
@pytest.mark.slow
def test_what_only_sounds_given_stays_free(header):
    frame = treatments().assign(**{header: np.random.default_rng(5).choice([3, 5, 7], 120)})
    assert space_of(frame).parts[header] == "free"


def test_a_pollutant_is_known_by_its_concentration():
    frame = treatments().rename(columns={"Pollutant": "C-1", AMOUNT: "Initial C-1"})
    assert list(space_of(frame).cases[0].context) == ["C-1", "Initial C-1"]


def test_a_fuel_cells_feed_is_for_the_lab_to_choose():
    frame = pd.DataFrame({"Initial COD (mg/L)": [100, 200, 400] * 10, "pH": np.linspace(5, 9, 30)})
    assert (
        not_free(space_of(frame.assign(y=range(30)), targets={"y": {"kind": "power_density"}}))
        == {}
    )


def test_the_defaults_on_the_measured_tables():
    carbon = space_of(shared_file(CARBON), targets="Removal Efficiency(%)")
    assert not_free(carbon) == dict.fromkeys(
        ["Pollutant", "Pollutant Concentration (mg/L)"], "context"
    ) | dict.fromkeys(
        ["Single Electrode Area (cm²)", "Effective area (cm²)", "Reactor volume (mL)"], "held"
    )
    pfoa = space_of(shared_file(PFOA), targets="Removal efficiency %")
    assert not_free(pfoa) == dict.fromkeys(["initial con. mg/L", "water matrix"], "context")


@pytest.mark.parametrize(
    "names",
    [
        ["Antibiotic", "C_0 (mg/L)", "A (cm2)", "V (mL)"],
        ["Dye", "Concentration (mg/L)", "Anode area", "Working volume"],
        ["Compound", "Phenol concentration (ppm)", "electrode_area_cm2", "volume_L"],
    ],
)
def test_other_headers_for_what_is_given(names):
    frame = treatments().rename(
        columns=dict(zip(["Pollutant", AMOUNT, AREA, VOLUME], names, strict=True))
    )
    assert not_free(space_of(frame)) == dict(
        zip(names, ["context"] * 2 + ["held"] * 2, strict=True)
    )


def test_a_column_that_never_varies_may_be_called_given_at_its_own_value():
    frame = treatments().assign(**{"Pollutant": "Dye", "pH": 7})
    assert len(space_of(frame, fixed={"pH": 7}, context=["Pollutant"]).cases) == 2
    with pytest.raises(StudyError, match="is 7 in every row, so the table cannot tell what 3"):
        space_of(frame, fixed={"pH": 3})


def test_the_box_has_no_run_of_no_length():
    (case, *_) = space_of(treatments(), region="box", bounds={TIME: [0, 200]}).cases
    assert (case.parameters[TIME].scale.low, case.parameters[TIME].scale.high) == (
        treatments()[TIME].min(),
        200,
    )


@pytest.mark.slow
def test_a_target_that_one_pollutant_lacks_does_not_stop_the_other_target():
    frame = treatments().assign(TOC=lambda f: (f["y"] / 2 + f["pH"]).where(f["Pollutant"] != "Dye"))
    advice = Trained(frame, targets={name: {"goal": "maximize"} for name in ("y", "TOC")}).advice(
        categories={"Pollutant": ["Dye"]}, batch_size=2
    )
    assert set(advice.frame["objective"]) == set(advice.batch_frame["objective"]) == {"y"}
    assert any(f.message.startswith("No advice on 'TOC'") for f in advice.findings)
