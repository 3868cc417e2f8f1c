"""Runs simulated files from their unedited drafts. Each stands for a kind of fault."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from redoxlab.cli import cli, commands
from redoxlab.errors import StudyError
from redoxlab.explain.dependence import dependence_curves
from redoxlab.explain.what_if import what_if
from redoxlab.project.yaml_text import load_yaml
from redoxlab.report.text.advice import outcome_text
from tests.helpers import advise, quick, rows_of
from tests.schema.drafts import SIMULATED, Drafted

J, TIME, REMOVAL = "Current density (mA/cm2)", "Time (min)", "Removal (%)"
LINEAR = quick("linear")


@pytest.mark.slow
def test_what_remains_is_minimised():
    best = Drafted("turbidity").advice().frame.iloc[0]
    assert best[["Voltage (V)", "Gap (mm)", TIME]].tolist() == pytest.approx([24, 10, 45], rel=0.15)
    cod = Drafted("final_cod")
    assert cod.advice().frame["Final COD (mg/L) predicted"].item() < 50
    assert not cod.questions


@pytest.mark.parametrize(
    ("name", "target", "inputs"),
    [
        ("several_results", None, [J, "pH", TIME]),
        ("effluent_cod", None, [J, "pH", TIME]),
        ("fitted_column", "Removal exp. (%)", [J, "pH", TIME]),
        (
            "capacity",
            None,
            ["Initial concentration (mg/L)", "Dose (g)", "pH", "Contact time (min)"],
        ),
        ("ph_1_to_12", None, ["pH", "Anode"]),
        ("sample_cod", None, ["Sample COD mg/L", J, "pH", TIME]),
        ("many_anodes", None, ["Anode", J, "pH", TIME]),
    ],
)
def test_every_factor_is_an_input_and_no_result_is(name, target, inputs):
    assert list(Drafted(name, target).table.inputs) == inputs


@pytest.mark.slow
def test_results_above_the_limit_count_and_can_be_the_best_measured():
    drafted = Drafted("above_99")
    assert len(rows_of(drafted.table.findings, "censored")) == 18
    advice = drafted.advice()
    assert advice.frame.loc[0, ["Anode", "best_measured"]].tolist() == ["BDD", 99]
    assert "is a limit of the method" in outcome_text(advice.optima[REMOVAL], {})


def test_results_below_detection_count_and_are_minimised():
    drafted = Drafted("below_detection")
    censored = rows_of(drafted.table.findings, "censored")
    assert (len(drafted.table.inputs), len(censored)) == (60, 11)
    best = drafted.advice().frame.iloc[0]
    assert (best["direction"], best["best_measured"]) == ("lowest", 5)
    assert best["best_measured_row"] in censored
    assert not best["beyond_measured"]


def test_the_volume_of_a_reagent_is_a_dose_and_gives_no_charge():
    drafted = Drafted("peroxide_volume")
    advice = drafted.advice()
    assert advice.optima[REMOVAL].parts["H2O2 volume (mL)"] == "free"
    assert advice.quantities == []


def test_charge_is_that_of_the_electrolysis_time():
    best = Drafted("two_times").advice().frame.iloc[0]
    assert best["charge (Ah/L)"] == pytest.approx(best["Current (A)"] * 2 / 0.25)


@pytest.mark.parametrize("reagent", ["Ozone", "TiO2", "H2SO4", "NaNO3", "Persulfate"])
def test_the_concentration_of_a_reagent_is_a_setting(reagent, tmp_path):
    frame = pd.read_csv(SIMULATED / "ozone_dose.csv")
    frame.columns = frame.columns.str.replace("Ozone", reagent)
    drafted = Drafted(frame, folder=tmp_path)
    assert drafted.roles[f"{reagent} concentration (mg/L)"] == "setting"
    assert not drafted.questions


@pytest.mark.slow
def test_german_and_chinese_give_the_results_of_english():
    english, *others = (Drafted(n).advice(LINEAR).frame for n in ("english", "german", "chinese"))
    for other in others:
        same = [n for n, name in enumerate(english) if name not in ("objective", "nearly_as_good")]
        same.remove(list(english).index("on_a_bound"))
        assert other.iloc[:, same].to_numpy().tolist() == english.iloc[:, same].to_numpy().tolist()


def test_another_encoding_is_named_and_can_be_given(tmp_path):
    command = ["new", str(SIMULATED / "chinese_gbk.csv"), "--target", "去除率（%）"]
    command += ["--output", str(tmp_path / "a.yml")]
    assert "set --encoding: gbk for Chinese" in CliRunner().invoke(commands, command).output
    shown = CliRunner().invoke(commands, [*command, "--encoding", "gbk"]).output
    assert "'标准差' is not an input" in shown


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        *(("spanish_summaries", 60), ("label_sd", 60), ("label_standard", 60)),
        *(("label_total_nitrogen", 60), ("centre_points", 11), ("wide_with_blanks", 500)),
    ],
)
def test_every_experiment_is_used_and_no_summary_is(name, rows):
    table = Drafted(name, None if "spanish" in name else REMOVAL).table
    assert list(table.inputs.index) == list(range(2, rows + 2))


def test_none_is_no_dose_and_a_dash_is_asked_about():
    typed = pd.read_csv(SIMULATED / "no_dose.csv")["NaCl (g/L)"].rename(lambda row: row + 2)
    drafted = Drafted("no_dose")
    assert (drafted.table.inputs.loc[typed == "none", "NaCl (g/L)"] == 0).all()
    (question,) = drafted.questions
    assert list(question.rows) == list(typed.index[typed == "-"])
    settled = Drafted("no_dose", added=question.setting)
    assert not settled.questions
    assert (settled.table.inputs.loc[typed == "-", "NaCl (g/L)"] == 0).all()


def test_hours_and_minutes_add_up():
    assert set(Drafted("hours_and_minutes").table.inputs["Time"]) == {10, 20, 30, 45, 60, 90, 120}


def test_fractions_among_percentages_are_named():
    with pytest.raises(StudyError, match=r"rows 47–61: .* fractions among percentages"):
        Drafted("fractions_among_percentages")


def test_a_materials_properties_follow_it_everywhere():
    drafted = Drafted("material_properties")
    trained = drafted.trained()
    model, described = trained.model, ["Adsorbent", "Pore size (nm)", "Ash (%)"]
    real = drafted.table.inputs[described].drop_duplicates().set_index("Adsorbent")
    advice = advise(model, trained.study)
    for rows in (advice.frame, advice.batch_frame):
        assert rows[described].set_index("Adsorbent").equals(real.loc[rows["Adsorbent"]])

    start = drafted.table.inputs.iloc[[0]]
    by_adsorbent = pd.concat(
        [start.assign(Adsorbent=label, **properties) for label, properties in real.iterrows()]
    )
    panel = what_if(model, model.inputs, start)
    assert panel.inputs == ["Adsorbent", "pH", "Dose (g/L)"]
    shown = panel.optima[0].moves["Adsorbent"][f"{REMOVAL} predicted"]
    assert shown == pytest.approx(trained.target.predictor.value(by_adsorbent))
    curve = dependence_curves(trained.target, ["Adsorbent"], 0)["Adsorbent"].mean
    measured = drafted.table.frame.groupby("Adsorbent")[REMOVAL].mean()
    assert curve[measured.index].tolist() == pytest.approx(measured.tolist(), abs=0.5)


@pytest.mark.slow
def test_a_tiny_target_scores_as_in_nanoamperes_and_a_count_stays_whole(tmp_path):
    frame = pd.read_csv(SIMULATED / "tiny_target_and_count.csv")
    frame["Current (nA)"] = frame.pop("Current (A)") * 1e9
    trees = quick("xgboost", "extra_trees", "quadratic")
    tiny, plain = Drafted("tiny_target_and_count"), Drafted(frame, folder=tmp_path)
    scores = [
        {n: c.scores["train"].r2 for n, c in drafted.trained(trees).comparison.contenders.items()}
        for drafted in (tiny, plain)
    ]
    assert scores[0] == pytest.approx(scores[1])
    advice = tiny.advice()
    assert advice.frame.loc[0, "Number of electrodes"] == 5
    assert (advice.batch_frame["Number of electrodes"] % 1 == 0).all()


def test_a_tiny_gain_is_not_rounded_away():
    best = Drafted("tiny_gain").advice(LINEAR).frame.iloc[0]
    assert best["gain"] != 0
    expected = best["Flux (mol/s) predicted"] - best["best_measured"]
    assert best["gain"] == pytest.approx(expected, rel=1e-6, abs=0)


def test_curves_swept_in_steps_of_voltage_are_found():
    runs = Drafted("voltage_steps", "Power density (mW/cm2)").table.runs
    assert (runs.curves, runs.number.nunique()) == (True, 9)


def whole_run(name, folder):
    study = folder / "study.yml"
    target = pd.read_csv(SIMULATED / f"{name}.csv").columns[-1]
    arguments = ["new", str(SIMULATED / f"{name}.csv"), "--target", target, "-o", str(study)]
    drafting = CliRunner().invoke(commands, arguments).output
    params = f"study={study},output_dir={folder},modelling.models=quadratic,compute.workers=1"
    result = CliRunner().invoke(cli, ["run", "--params", params], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    (latest,) = folder.glob("*/latest")
    return drafting, result.stdout, latest


@pytest.mark.slow
def test_a_setting_that_is_mostly_one_value_gets_a_report_with_the_schema(tmp_path):
    drafting, _, latest = whole_run("mostly_one_value", tmp_path)
    assert ["Stirring", "(rpm)", "setting", "speed", "rpm"] in [
        line.split()[:5] for line in drafting.splitlines()
    ]
    column = json.loads((latest / "summary.json").read_bytes())["columns"]["Dose (g/L)"]
    assert [column[key] for key in ("role", "quantity", "unit")] == ["setting", "dose", "g/L"]
    assert column["why"] in (latest / "report.html").read_text("utf-8")
    (stored,) = latest.parent.glob("03_primary/schema.json/*/schema.json")
    assert json.loads(stored.read_bytes())["columns"]["pH"]["role"] == "setting"


@pytest.mark.slow
def test_without_a_goal_both_ends_are_given_and_the_question_comes_first(tmp_path):
    drafting, printed, latest = whole_run("tiny_target_and_count", tmp_path)
    line = 'targets: {"Current (A)": {goal: maximize}}'
    assert drafting.startswith("Questions for you")
    assert printed.index(line) < printed.index("rows read")
    assert load_yaml((tmp_path / "study.yml").read_bytes())["targets"] == {"Current (A)": {}}
    page = (latest / "report.html").read_text("utf-8")
    assert page.index('id="questions"') < page.index('id="answers"')
    assert "better than the" not in printed
    optima = pd.read_csv(latest / "optima.csv")
    assert optima["direction"].tolist() == ["highest", "lowest"]
    assert optima["Current (A) predicted"].is_monotonic_decreasing
    assert set(pd.read_csv(latest / "next_experiments.csv")["objective"]) == {"exploration"}
