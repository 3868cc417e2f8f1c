"""Tests rule 10: a guess may cost accuracy, never truth."""

import numpy as np
import pandas as pd
import pytest

from redoxlab.errors import StudyError
from redoxlab.project.new_study import draft_study
from tests.helpers import (
    AREA,
    CARBON,
    PFOA,
    PROJECT,
    REMOVAL,
    ROLES,
    TIME,
    VOLUME,
    J,
    Trained,
    cleaned,
    curves,
    scattered,
    shared_file,
    treatments,
)
from tests.schema.drafts import SIMULATED, Drafted


def schema_of(frame, **settings):
    return cleaned(frame, **{"targets": REMOVAL} | settings).schema


def levels(rows=60, seed=0):
    """Returns simulated experiments at levels of three settings, under headers that say nothing."""
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(generator.choice([1, 2, 5, 10], (rows, 3)), columns=["a", "b", "c"])
    noise = generator.normal(1, 0.05, rows)
    return frame.assign(y=(80 * np.tanh(frame["a"] * frame["c"] / 30) * noise).round(1))


@pytest.mark.parametrize(
    ("goal", "headers"),
    [
        ("maximize", "COD removal (%)|Yield|Power density (mW/m2)|COD removed (g/kWh)"),
        ("maximize", "Turbidity removal (%)|Energy recovery (kWh/m3)|Current efficiency (%)"),
        ("maximize", "qe (mg/g)|k (1/min)|Removal rate (mg/L/h)|CSB-Abbau (%)|COD reduction (%)"),
        ("minimize", "Final COD (mg/L)|Turbidity (NTU)|EEO|Internal resistance|Removal cost"),
        ("minimize", "Energy (kWh/m3)|Energy consumption (kWh/kg COD removed)|Sludge production"),
        ("minimize", "C/C0|Effluent TOC|Residual Cr(VI) (mg/L)|Overpotential (mV)|出水COD（mg/L）"),
        ("minimize", "DQO final (mg/L)|Restkonzentration (mg/L)|Coût (€/m3)|Rct (Ω)|COD (mg/L)"),
        ("none", "Cell voltage (V)|Voltage"),
        (None, "y|Final pH|H2O2 (mg/L)|Residual chlorine (mg/L)|Corrosion resistance|Current (A)"),
        (None, "Efficiency loss (%)|Cost reduction (%)|Removal time (min)|Usunięcie (%)"),
        (None, "Voltage degradation (%)|Specific energy (Wh/kg)|COD after degradation (mg/L)"),
        (None, "COD giderimi (%)|COD destroyed|BOD5/COD|Eff. COD (mg/L)|Effluent DO (mg/L)"),
        (None, "Electrode degradation (%)|Remaining capacity (%)|Sludge dry solids (%)"),
        (None, "Energy efficiency (kWh/kg)|Energy density (kWh/m3)|Applied power (W)"),
    ],
)
@pytest.mark.slow
def test_a_goal_is_inferred_only_where_it_is_plain(goal, headers):
    for header in headers.split("|"):
        column = cleaned(levels().rename(columns={"y": header}), targets=header).schema[header]
        assert (header, column.goal, bool(column.question)) == (header, goal, goal is None)


def test_a_removal_that_falls_with_time_has_no_plain_goal():
    frame = curves().assign(Removal=lambda f: 100 - f.pop("y"))
    assert cleaned(frame, targets="Removal").schema["Removal"].goal is None


def test_a_goal_against_what_is_plain_is_followed_and_asked_about():
    frame = levels().rename(columns={"y": "Final COD"})
    targets = {"Final COD": {"goal": "maximize"}}
    column = cleaned(frame, targets=targets).schema["Final COD"]
    assert (column.goal, column.question.kind) == ("maximize", "goal_contradicted")
    insisting = {"objectives": {"Final COD": "maximize"}}
    assert not cleaned(frame, targets=targets, optimization=insisting).schema.findings


@pytest.mark.slow
def test_a_target_without_a_goal_stays_out_of_the_trade_off():
    frame = scattered(np.add).assign(z=lambda f: f["a"] - f["b"] ** 2, w=lambda f: f["b"] ** 2)
    targets = {"y": {"goal": "maximize"}, "z": {"goal": "maximize"}, "w": {}}
    advice = Trained(frame, targets=targets).advice(batch_size=2)
    assert [objective.name for objective in advice.front.objectives] == ["y", "z"]
    assert advice.frame.query("objective == 'w'")["direction"].tolist() == ["highest", "lowest"]
    assert set(advice.batch_frame["objective"]) == {"y and z"}


def settings_of_kind(kind, rows, generator):
    x = generator.uniform(1, 10, (rows, 4))
    if kind == "correlated":
        x = 0.3 * x + generator.uniform(1, 10, (rows, 1))
    elif kind == "correlated with levels":
        x[:, 0] = generator.choice([2, 4, 8], rows)
        x[:, 1] = x[:, 0] + generator.normal(0, 0.8, rows)
    elif kind == "imputed":
        x = np.where(generator.random(x.shape) < 0.35, x, 2 * np.ceil(x / 3))
    elif kind == "adaptive":
        x = [7, 3, 5, 8] + (x - 5) * 0.93 ** np.arange(rows)[:, None]
    elif kind == "mixture":
        x = generator.dirichlet(np.ones(4), rows) * 100
    return pd.DataFrame(x.round(3), columns=["Alpha", "Beta", "Gamma", "Kappa"])


@pytest.mark.parametrize("rows", [15, 40, 200])
@pytest.mark.parametrize(
    "kind", ["random", "correlated", "correlated with levels", "imputed", "adaptive", "mixture"]
)
@pytest.mark.slow
def test_settings_that_take_no_levels_are_still_settings(kind, rows):
    for seed in range(5):
        generator = np.random.default_rng(seed)
        frame = settings_of_kind(kind, rows, generator)
        frame["y"] = frame @ [3, 1, -1, 0.5] + generator.normal(0, 1, rows)
        assert cleaned(frame).schema.named("setting") == list(frame.columns[:4]), seed


@pytest.mark.parametrize("at_levels", [True, False])
def test_a_result_is_known_by_its_values_and_the_study_can_settle_it(at_levels, tmp_path):
    frame = levels() if at_levels else scattered(np.add, 60)
    scatter = np.random.default_rng(1).normal(1, 0.05, 60)
    frame.insert(0, "Osad", (frame["a"] * (1 + frame["b"]) * scatter).round(2))
    frame = frame.rename(columns={"y": "Removal (%)"})
    drafted = Drafted(frame, folder=tmp_path)
    (question,) = drafted.questions
    assert (drafted.roles["Osad"], question.columns) == ("result", ("Osad",))
    for line in (question.setting, "optimization: {bounds: {Osad: [1, 50]}}"):
        settled = Drafted(frame, folder=tmp_path, added=line)
        assert (settled.roles["Osad"], settled.questions) == ("setting", [])
    kept = Drafted(frame, folder=tmp_path, added="columns: {keep: [Osad]}")
    assert kept.roles["Osad"] == "observed"


@pytest.mark.parametrize(
    "header",
    [
        "Sludge dose (g/L)",
        "Effluent COD (mg/L)",
        "Recovery (%)",
        "Final potential (V)",
        "Light intensity (mW/cm2)",
        "Power (W)",
    ],
)
def test_round_levels_outweigh_a_header_that_reads_like_a_result(header):
    assert schema_of(levels().rename(columns={"b": header}))[header].is_input


def test_a_reading_that_is_logged_along_the_runs_is_no_setting():
    frame = curves()
    frame["pH"] = (frame["pH"] + frame["Time, min"] / 20 + np.sin(frame.index) / 5).round(2)
    table = cleaned(frame, targets=REMOVAL)
    assert (table.schema["pH"].role, table.runs.number.nunique()) == ("result", 24)


@pytest.mark.slow
def test_conditions_that_go_together_in_a_compilation_are_no_results():
    table = pd.read_excel(shared_file(CARBON), engine="calamine")
    table.columns = [*(f"Column {letter}" for letter in "abcdefgh"), "t (min)", "y", *"vwxzq"]
    folds = pd.read_csv(shared_file("oxidation_carbon_anode/folds.csv"))["fold_runs"]
    for fold in range(5):
        assert schema_of(table[folds != fold]).named("result", "observed", "unused") == []


@pytest.mark.parametrize("header", ["H2O2 (mg/L)", "Temperature (°C)", "H2 volume (mL)", "pH"])
def test_a_result_under_a_settings_header_is_known_by_following_the_time(header):
    frame = levels().rename(columns={"a": J, "c": TIME})
    scatter = np.random.default_rng(1).normal(1, 0.05, 60)
    frame.insert(3, header, (1 + np.sqrt(frame[J] * frame[TIME]) * scatter).round(2))
    assert schema_of(frame)[header].role == "result"


def test_a_second_removal_that_is_mostly_complete_is_no_setting():
    frame = levels().assign(**{"Colour removal (%)": [100] * 54 + [90, 95] * 3})
    assert schema_of(frame)["Colour removal (%)"].role == "result"


def test_coded_copies_and_what_design_programs_add_are_left_out():
    frame = levels().assign(Iteration=np.arange(60) // 12, Operator=["Ann", "Bo"] * 30)
    frame.insert(0, "x1", (frame["a"] - 5.5) / 4.5)
    assert schema_of(frame).named("unused") == ["x1", "Iteration", "Operator"]


def test_the_substance_that_is_removed_is_given_even_if_it_could_be_a_reagent():
    frame = levels().set_axis(["Cu (mg/L)", "Fe (mg/L)", "c", "Cu removal (%)"], axis=1)
    assert schema_of(frame, targets="Cu removal (%)").named("context") == ["Cu (mg/L)"]


def test_a_result_in_a_constraint_must_be_a_target():
    trained = Trained(SIMULATED / "several_results.csv", targets="COD removal (%)")
    with pytest.raises(StudyError, match=r"'Sludge \(g\)' is a result.*List it under targets"):
        trained.advice(constraints=[{"terms": {"Sludge (g)": 1}, "max": 2}])


@pytest.mark.parametrize(
    ("header", "columns"), [("Room temperature (°C)", {}), ("T", {"observed": "T"})]
)
def test_what_is_only_observed_is_used_but_not_searched(header, columns):
    frame = scattered(np.add).rename(columns={"b": header})
    advice = Trained(frame, columns=columns).advice(batch_size=3)
    assert advice.optima["y"].parts[header] == "observed"
    (value,) = {*advice.frame[header], *advice.batch_frame[header]}
    assert value == pytest.approx(frame[header].median(), abs=0.2)


def test_a_declared_property_follows_its_label_and_selects_among_them():
    frame = pd.read_csv(SIMULATED / "material_properties.csv").rename(columns={"Ash (%)": "pH2"})
    frame.loc[1:9, "pH2"] = None
    trained = Trained(frame, targets="Removal (%)", columns={"properties": {"Adsorbent": ["pH2"]}})
    assert trained.table.inputs["pH2"].notna().all()
    best = trained.advice(bounds={"pH2": [10, 15]}).frame.iloc[0]
    assert best[["Adsorbent", "pH2"]].tolist() == ["Char A", 12]
    with pytest.raises(StudyError, match="'Char A' has more than one 'pH', as in rows 2, 6"):
        cleaned(frame, targets="Removal (%)", columns={"properties": {"Adsorbent": ["pH"]}})


def test_a_known_setting_that_each_label_had_once_is_no_property():
    frame = levels().assign(Anode=["Pt", "Ti", "Fe"] * 20, pH=[3, 5, 7] * 20, Z=[78, 22, 26] * 20)
    schema = schema_of(frame)
    assert [schema[name].role for name in ("pH", "Z")] == ["setting", "property"]
    assert schema["pH"].quantity == "pH"


@pytest.mark.slow
def test_a_volume_in_doubt_is_neither_searched_nor_put_in_a_formula(tmp_path):
    frame = treatments().rename(columns={VOLUME: "Extract volume (mL)", "y": "Removal (%)"})
    drafted = Drafted(frame, folder=tmp_path)
    advice = drafted.advice()
    assert (advice.optima["Removal (%)"].parts["Extract volume (mL)"], advice.quantities) == (
        "held",
        [],
    )
    (question,) = drafted.questions
    settled = Drafted(frame, folder=tmp_path, added=question.setting)
    assert (settled.questions, settled.advice().quantities) == ([], ["charge (Ah/L)"])


def test_of_two_times_that_may_be_the_treatments_neither_is_guessed(tmp_path):
    frame = scattered(np.add).set_axis(["Time A (min)", "Time B (min)", "Removal (%)"], axis=1)
    drafted = Drafted(frame, folder=tmp_path)
    (question,) = drafted.questions
    assert drafted.table.time is None
    assert Drafted(frame, folder=tmp_path, added=question.setting).table.time == "Time A (min)"


@pytest.mark.slow
def test_a_role_changes_without_training_reaches_the_models_and_can_be_taken_back():
    frame = treatments().rename(columns={TIME: "x", J: "z"})
    roles = ROLES | {
        "time": {"column": "x", "unit": "min"},
        "current_density": {"column": "z", "unit": "mA/cm2"},
    }
    before = Trained(frame, targets=REMOVAL)
    advice = before.advice(roles)
    assert advice.quantities == ["charge (Ah/L)"]
    assert [f.columns for f in advice.findings if f.kind == "train_again"] == [("x", "z")]
    after = Trained(frame, targets=REMOVAL, columns={"roles": roles})
    forms = [{recipe.form.name for recipe in result.search.recipes} for result in (before, after)]
    assert forms[1] - forms[0] == {"charge", "kinetic", "rate"}
    assert "train_again" not in {finding.kind for finding in after.advice(roles).findings}
    assert after.advice().quantities == []


def test_a_role_from_an_earlier_draft_that_reads_like_a_dose_is_asked_about():
    table = cleaned(
        SIMULATED / "peroxide_volume.csv",
        targets="Removal (%)",
        columns={"roles": {"volume": "H2O2 volume (mL)"}},
    )
    assert [finding.kind for finding in table.schema.findings] == ["role_contradicted"]


def test_a_block_is_no_input_and_is_never_recommended():
    frame = treatments().assign(Shift=["a", "b"] * 60, Block=[1, 2, 3] * 40)
    schema = schema_of(frame, columns={"block": "Shift"})
    assert schema.named("block") == ["Shift", "Block"]
    assert schema[AREA].role == "rig"


@pytest.mark.parametrize(
    ("file", "target", "others"),
    [
        (
            CARBON,
            "Removal Efficiency(%)",
            {
                "rig": [
                    "Single Electrode Area (cm²)",
                    "Effective area (cm²)",
                    "Reactor volume (mL)",
                ],
                "context": ["Pollutant Concentration (mg/L)", "Pollutant"],
                "time": ["Reaction time (min)"],
            },
        ),
        (
            PFOA,
            "Removal efficiency %",
            {
                "context": ["initial con. mg/L", "water matrix"],
                "time": ["electrolysis time (minutes)"],
            },
        ),
        (
            "electrocoagulation/Project_updated_trial.csv",
            "Removal-C-1",
            {
                "unused": ["S.No"],
                "context": ["C-1", "Initial C-1"],
                "result": ["Final C-1"],
                "time": ["Residence Time"],
                "rig": ["Reactor Volume", "Electrode Area"],
                "source": ["Reference No."],
            },
        ),
        *(
            (
                f"mfc_polarisation/{name}.csv",
                target,
                {
                    "sweep": ["Current density (mA/m2)"],
                    "result": ["Published prediction"],
                    "split": ["Split"],
                },
            )
            for name, target in [
                ("power_density", "Power density (mW/m2)"),
                ("voltage", "Voltage (V)"),
            ]
        ),
        ("campaigns/arylation.csv", "yield", {}),
        ("campaigns/barrels.csv", "toughness", {}),
        ("campaigns/oxygen_evolution.csv", "Overpotential (V)", {}),
    ],
)
def test_the_schemas_of_the_measured_tables(file, target, others):
    """Checks the roles against ones that a model labelled.

    A column that is not listed is a setting.
    """
    schema = draft_study([shared_file(file)], [target], {}, PROJECT).table.schema
    roles = {column.role for column in schema.columns.values()} - {"setting", "target"}
    assert {role: schema.named(role) for role in roles} == others
    assert [finding.columns for finding in schema.findings] == [("toughness",)] * (
        "barrels" in file
    )


@pytest.mark.parametrize(("header", "label"), [("Curve", "{}"), ("Taken from", "Fig. {}")])
def test_a_curves_number_within_its_paper_is_no_setting(header, label, tmp_path):
    table = curves()
    number = table.index // 5
    table.insert(0, "Paper", [f"Author et al. {2010 + n // 4}" for n in number])
    table.insert(1, header, [label.format(2 + n % 4) for n in number])
    drafted = Drafted(table, folder=tmp_path)
    assert drafted.roles[header] == "unused"
    assert drafted.table.runs.number.nunique() == number.nunique()


def test_a_draft_of_three_curves_is_not_left_to_score_on_rows(tmp_path):
    drafted = Drafted(curves()[:15], folder=tmp_path)
    assert "validation" not in drafted.settings
    assert "too_small" in {finding.kind for finding in drafted.draft.findings}


def test_a_batch_pasted_under_a_wide_sheet_raises_no_question(tmp_path):
    times = {f"C {t} min (mg/L)": 50 * np.exp(-0.02 * t * np.arange(1, 9)) for t in (0, 10, 30, 60)}
    sheet = pd.DataFrame({"pH": [3, 5, 7, 9] * 2, J: [10] * 4 + [20] * 4} | times).round(2)
    drafted = Drafted(sheet[:6], "C (mg/L)", tmp_path)
    ours = {"objective": "C (mg/L)", "Time (min)": 60, "C (mg/L) predicted": 2.5, "in_domain": True}
    pd.concat([sheet[:6], sheet[6:].assign(**ours)]).to_csv(drafted.path, index=False)
    table = cleaned(drafted.path, **drafted.settings)
    assert len(table.frame) == 32
    assert "unused_cells" not in {finding.kind for finding in table.findings}
