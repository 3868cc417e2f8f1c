import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from redoxlab.explain.equations import analyse_equations
from redoxlab.report.text.models import equation_text
from tests.helpers import BOX, Trained, advise, box_behnken, box_truth, curves, quick, scattered

FACTORS = ["pH", "j (mA/cm2)", "Time (min)"]
FORMULA = "y ~ (a + b + c + d)**2 + I(a**2) + I(b**2) + I(c**2) + I(d**2)"


def surface_of(frame):
    trained = Trained(frame, modelling=quick("quadratic"))
    return trained, analyse_equations(trained.target, trained.comparison.best)[0]


@pytest.fixture(scope="module")
def design():
    frame = box_behnken()
    coded = {
        letter: (2 * frame[name] - low - high) / (high - low)
        for letter, (name, (low, high)) in zip("abcd", BOX.items(), strict=True)
    }
    return frame.assign(**coded), *surface_of(frame)


def test_the_analysis_of_variance_agrees_with_a_fit_by_formula(design):
    frame, _, surface = design
    fit, anova = ols(FORMULA, frame).fit(), surface.anova.set_index("source")
    expected = anova_lm(fit, typ=3)
    for source, formula_term in [
        ("pH", "a"),
        ("pH × j (mA/cm2)", "a:b"),
        ("(Time (min))²", "I(d ** 2)"),
    ]:
        found = anova.loc[source, ["sum of squares", "df", "F", "p"]]
        assert found.tolist() == pytest.approx(expected.loc[formula_term].tolist())
    assert anova.loc["Model", ["F", "p"]].tolist() == pytest.approx([fit.fvalue, fit.f_pvalue])
    assert (surface.r2, surface.adjusted_r2) == pytest.approx((fit.rsquared, fit.rsquared_adj))


def test_lack_of_fit_is_the_test_against_a_mean_for_each_setting(design):
    frame, _, surface = design
    settings = frame.assign(setting=frame.groupby(list(BOX)).ngroup())
    _, p, _ = ols("y ~ C(setting)", settings).fit().compare_f_test(ols(FORMULA, frame).fit())
    assert surface.lack_of_fit_p == pytest.approx(p)
    assert surface.anova["df"].tolist()[-4:] == [15, 10, 5, 29]


def test_lack_of_fit_finds_a_shape_that_is_not_quadratic():
    frame = box_behnken()
    frame["y"] += (frame["pH"] - 6) ** 2 * (frame["Salt (g/L)"] - 1.5)
    assert surface_of(frame)[1].lack_of_fit_p < 0.01
    assert surface_of(scattered(np.multiply, 30))[1].lack_of_fit_p is None


def test_predicted_r2_is_that_of_leaving_out_each_row(design):
    frame, _, surface = design
    left_out = [ols(FORMULA, frame.drop(n)).fit().predict(frame.loc[[n]])[n] for n in frame.index]
    press = ((frame["y"] - left_out) ** 2).sum()
    assert surface.predicted_r2 == pytest.approx(1 - press / (30 * frame["y"].var(ddof=0)))


def test_the_printed_equation_gives_the_models_predictions():
    frame = box_behnken().assign(Anode=["Pt", "BDD", "Ti"] * 10)
    frame["y"] += 5 * (frame["Anode"] == "Ti")
    trained, surface = surface_of(frame)
    columns = dict(frame.items()) | {f"[Anode = {n}]": frame["Anode"] == n for n in frame["Anode"]}
    values = {symbol: columns[name] for symbol, name in surface.symbols.items()}
    expression = re.sub(r"(?<=\d) x", " * x", equation_text(surface, "actual").removeprefix("y = "))
    by_hand = eval(expression.replace("−", "-").replace("²", "**2"), values)
    assert by_hand.to_numpy() == pytest.approx(trained.target.predictor.value(frame), abs=1e-3)
    assert surface.anova.set_index("source").loc["Anode", "df"] == 2


def test_terms_that_the_design_cannot_tell_apart_are_named():
    frame = scattered(np.add, 40).assign(c=[-1, 1, -1, 1, 0] * 8, d=[-1, -1, 1, 1, 0] * 8)
    assert surface_of(frame)[1].aliased == ["(d)²"]


def test_a_quadratic_without_enough_rows_steps_aside_and_is_no_failure():
    comparison = Trained(box_behnken()[:14], modelling=quick("linear", "quadratic")).comparison
    assert comparison.contenders["quadratic"].failure.unsuited
    assert comparison.best_of("quadratic") is None
    assert comparison.findings == []


@pytest.mark.slow
def test_a_box_behnken_design_gets_its_surface_and_its_optimum():
    modelling = quick("quadratic", "linear", "knn", "extra_trees") | {"forms": "plain"}
    trained = Trained(box_behnken(), targets={"y": {"kind": "removal"}}, modelling=modelling)
    assert trained.splits.leave_one_out
    assert trained.comparison.best.model == "quadratic"
    assert trained.target.assessment.headline.scores.r2 > 0.9
    assert box_truth(advise(trained.model, trained.study).frame)[0] > 91.5


def three_factor_design(coded):
    low, high = np.transpose([BOX[name] for name in FACTORS])
    frame = pd.DataFrame((low + high + np.array(coded) * (high - low)) / 2, columns=FACTORS)
    noise = np.random.default_rng(0).normal(0, 1, len(frame))
    return frame.assign(y=box_truth(frame.assign(**{"Salt (g/L)": 1.5})) + noise)


@pytest.mark.parametrize(
    "coded",
    [
        [*product([-1, 1], repeat=3), *(1.68 * np.eye(3)), *(-1.68 * np.eye(3)), *np.zeros((6, 3))],
        [*product([-1, 0, 1], repeat=3)],
    ],
    ids=["central composite", "full factorial"],
)
def test_time_as_a_factor_does_not_spoil_a_design(coded):
    modelling = quick("quadratic", "linear")
    frame = three_factor_design(coded)
    target = Trained(frame, targets={"y": {"kind": "removal"}}, modelling=modelling).target
    assert target.assessment.predictable
    assert target.assessment.headline.scores.r2 > 0.9


def test_the_smallest_design_has_an_interval():
    frame = three_factor_design([(*pair, 0) for pair in product([-1, 0, 1], repeat=2)])
    trained = Trained(frame.drop(columns="Time (min)"), modelling=quick("quadratic"))
    forecast = trained.model.predict(trained.table.inputs)
    assert (forecast["y high"] - forecast["y low"]).between(0, 30, "neither").all()


def test_a_label_that_goes_with_a_number_is_named_as_left_out():
    frame = scattered(np.add, 40).assign(b=[10, 25] * 20, Anode=["BDD", "Pt"] * 20)
    assert surface_of(frame)[1].aliased == ["[Anode = Pt]"]


def test_curves_count_once_each():
    trained = Trained(curves(), targets={"y": {"kind": "removal"}}, modelling=quick("quadratic"))
    surface = analyse_equations(trained.target, trained.comparison.best)[0]
    assert (surface.rows, surface.sampled_at) == (24, ("Time, min", 60))


def test_the_equation_says_from_which_time_it_holds():
    frame = scattered(lambda a, b: (5 + 0.2 * a) * b).rename(columns={"b": "Time (min)"})
    frame.loc[:4, ["Time (min)", "y"]] = 0
    trained = Trained(frame, targets={"y": {"kind": "removal"}}, modelling=quick("quadratic"))
    surface = analyse_equations(trained.target, trained.comparison.best)[0]
    assert (surface.rows, surface.holds_from) == (75, ("Time (min)", frame["Time (min)"][5:].min()))


def test_an_equation_whose_terms_cannot_be_told_apart_is_not_printed():
    frame = scattered(lambda a, b: 10 * np.sin(a), 120)
    frame["b"] = frame["a"] + frame["b"] / 50
    trained = Trained(frame, modelling=quick("quadratic", "knn"))
    assert analyse_equations(trained.target, trained.comparison.best_of("quadratic"))[0] is None


def test_intervals_and_influence_agree_with_statsmodels(design):
    frame, trained, surface = design
    fit = ols(FORMULA, frame).fit()
    coded_ends = surface.coefficients.set_index("term").loc["pH", ["coded low", "coded high"]]
    assert coded_ends.tolist() == pytest.approx(fit.conf_int().loc["a"].tolist())
    runs, influence = analyse_equations(trained.target, None)[1].diagnostics, fit.get_influence()
    assert runs["leverage"].tolist() == pytest.approx(influence.hat_matrix_diag)
    assert runs["studentised residual"].tolist() == pytest.approx(
        influence.resid_studentized_external
    )
    assert runs["Cook's distance"].tolist() == pytest.approx(influence.cooks_distance[0])
    interval = fit.get_prediction(frame).conf_int(obs=True, alpha=0.1)
    forecast = trained.model.predict(trained.table.inputs)
    assert forecast[["y low", "y high"]].to_numpy() == pytest.approx(interval)
