"""Says what a designed experiment shows, in sentences."""

import math

from redoxlab.designs.analysis.analyse import DesignAnalysis
from redoxlab.designs.analysis.diagnostics import BoxCox
from redoxlab.designs.analysis.levels import Levels
from redoxlab.designs.analysis.response_surface import ResponseSurface
from redoxlab.designs.analysis.stationary import Stationary
from redoxlab.designs.fit import DesignFit
from redoxlab.designs.kinds import TITLES
from redoxlab.designs.significance import SIGNIFICANT
from redoxlab.designs.terms import CURVATURE
from redoxlab.models.fitted import TargetModel
from redoxlab.report.text.models import p_text
from redoxlab.report.text.wording import counted, joined_with_and, number_text, r2_text
from redoxlab.schema.columns import setting_text

REPLICATES = (
    "The p values take each replicate for an experiment of its own. If they are only repeated "
    "readings of one sample, name a run column, or the p values are too small."
)
CONFIRM = (
    "First confirm the optimum: run it three times, append those rows to your table, and run the "
    "study again."
)
NOT_SCORED = "A saturated design needs every run for its equation, so no score on new runs counts."
TO_CONFIRM = "This is only a run to confirm, since the design has no test."
TOO_FEW = (
    "It needs every one of its runs, and one is missing, so its factors' effects cannot be told "
    "apart. Make that run again."
)
_EFFECTS_NAMED = 4
_TRANSFORMS = {0.0: "the logarithm", 0.5: "the square root", -1.0: "the inverse"}


def p_is(p: float) -> str:
    return f"p {'= ' * (p >= 1e-4)}{p_text(p)}"


def design_text(fit: DesignFit) -> str:
    coding, design = fit.equation.coding, fit.design
    blocks = f", in {len(coding.labels[coding.block])} blocks" if coding.block else ""
    later = f", {fit.added_runs} of them beyond the design" * bool(fit.added_runs)
    size = f"{counted(len(design.factors), 'factor')} and {len(fit.equation.y)} runs"
    return f"{TITLES[design.kind]} of {size}{later}{blocks}"


def equation_name(fit: DesignFit) -> str:
    if fit.support.form == "mixture":
        order = ("linear", "quadratic", "special cubic")[max(map(len, fit.equation.terms)) - 1]
        return f"Scheffé's {order} model"
    names = {"surface": "the full quadratic", "additive": "the sum of the factors' effects"}
    return names.get(fit.support.form, "the main effects and the significant terms")


def verdict_text(fit: DesignFit) -> str:
    equation = fit.equation
    if fit.support.lost:
        return TOO_FEW
    if fit.is_saturated:
        lenth = " beyond Lenth's, which compares its effects with one another" * fit.is_by_lenth
        return (
            f"It is saturated: no run is left to show the scatter, so it has no test{lenth}. "
            "Its best settings are a run to confirm, and no more."
        )
    if not fit.is_significant:
        return "At the 5 % level, the factors' effects are no larger than the scatter could give."
    if fit.tested.plainly_lacks_fit:
        return (
            f"The factors matter, but the equation plainly lacks fit "
            f"({p_is(fit.tested.lack_of_fit_p)}, R² {equation.r2:.4f}). It misses some of the "
            "shape, so its terms get no p values, and its optimum is a rough one."
        )
    if fit.is_whole:
        is_tested = equation.residual.total and not fit.design.mixture
        name = equation_name(fit) if fit.design.mixture else "The quadratic"
        text = (
            f"{name} is significant ({p_is(equation.p) if is_tested else 'p < 0.05'}), with R² "
            f"{equation.r2:.4f}, adjusted R² {equation.adjusted_r2:.4f} and predicted R² "
            f"{r2_text(equation.predicted_r2)}."
        )
        if math.isnan(lack := equation.lack_of_fit_p):
            return text
        if lack < SIGNIFICANT:
            return f"{text} It lacks fit ({p_is(lack)}), so it misses some of the shape."
        return f"{text} Its lack of fit is not significant ({p_is(lack)})."
    if fit.design.kind == "orthogonal_array":
        return (
            "The factors matter (p < 0.05). It cannot show interactions, so its optimum takes "
            "their effects to add up, and needs a run to confirm it."
        )
    if fit.design.kind == "one_at_a_time":
        return (
            "It shows each factor's effect with the others at their usual level, but no "
            "interaction. So an optimum changes one factor only, and the next experiments try more."
        )
    if CURVATURE in equation.terms:
        return (
            f"The curvature is significant ({p_is(fit.p_of(CURVATURE))}), and the design cannot "
            "tell whose it is. So an optimum is only a corner or the centre. To find what lies "
            "between them, add star points: design: {add: star_points}."
        )
    return (
        "The factors matter (p < 0.05), but it shows too little shape to place an optimum closely."
    )


def findings_text(found: DesignAnalysis, surface: ResponseSurface | None) -> str:
    """Sums the analysis up for the report's first screen."""
    sentences = [f"This is {design_text(found.fit)}.", sample_text(found.sampled_at)]
    if found.levels and found.fit.support.form == "additive" and found.fit.gives_advice:
        sentences.append(ranks_text(found.levels))
    elif len(found.effects) and found.fit.gives_advice:
        active = found.effects[found.effects["p"] < SIGNIFICANT].query("term != 'Curvature'")
        named = [
            term + (f" ({effect:+.3g})" if effect == effect else "")
            for term, effect in active[["term", "effect"]].to_numpy()[:_EFFECTS_NAMED]
        ]
        named += [f"{len(active) - len(named)} more"] * (len(active) > len(named))
        sentences.append(f"Significant effects: {joined_with_and(named)}." * bool(named))
    sentences += [verdict_text(found.fit), hidden_text(found.hidden), coding_text(found.fit)]
    if surface and surface.stationary and found.fit.is_significant and not len(found.effects):
        sentences.append(stationary_text(surface.stationary))
    if len(checked := found.confirmation):
        sentences.append(
            f"Of the {counted(len(checked), 'run')} beyond the design, "
            f"{checked['confirmed'].sum()} fell within the 90 % interval that its own runs gave."
        )
    return " ".join(filter(None, sentences))


def ranks_text(levels: Levels) -> str:
    ranked = levels.factors.sort_values("rank", kind="stable")[["factor", "range"]].to_numpy()
    effects = [f"{factor} ({number_text(size)})" for factor, size in ranked[:_EFFECTS_NAMED]]
    return f"The largest effects, from the worst level to the best: {joined_with_and(effects)}."


def additive_text(levels: Levels) -> str:
    if levels.additive_optimum is None:
        return ""
    best = joined_with_and([f"{name} {setting_text(level)}" for name, level in levels.best.items()])
    optimum = number_text(levels.additive_optimum)
    return f"If the effects add up, the best levels give {optimum}: {best}."


def hidden_text(shares: dict[str, float]) -> str:
    wholly = [term for term, share in shares.items() if share == 1]
    partly = [term for term, share in shares.items() if share < 1]
    sentences = [f"The blocks hide {joined_with_and(wholly)}."] * bool(wholly)
    return " ".join(
        sentences + [f"The blocks hide a part of {joined_with_and(partly)}."] * bool(partly)
    )


def coding_text(fit: DesignFit) -> str:
    names = list(fit.equation.coding.covariates)
    logged = list(fit.equation.coding.logarithmic)
    sentences = [
        f"The effects allow for {joined_with_and(names)}, as measured in each run."
    ] * bool(names)
    return " ".join(
        sentences
        + [f"The equation takes the logarithm of {joined_with_and(logged)}."] * bool(logged)
    )


def sample_text(sampled_at: tuple[str, float] | None) -> str:
    if sampled_at is None:
        return ""
    return f"Each run counts once, by its result where {sampled_at[0]} is {sampled_at[1]:g}."


def stationary_text(point: Stationary) -> str:
    if not point.is_inside:
        return f"Its stationary point, a {point.kind}, lies beyond the runs, and is no optimum."
    where = joined_with_and(
        [f"{name} {number_text(value, 5)}" for name, value in point.point.items()]
    )
    ridge = (
        " It lies on a ridge, along which other settings do much the same." * point.is_on_a_ridge
    )
    saddle = ": the best and the worst lie at the edge" * (point.kind == "saddle")
    return f"Its stationary point is a {point.kind}, at {where}{saddle}.{ridge}"


def blocks_text(target: TargetModel) -> str:
    training, block = target.training, target.table.block
    if block is None or (by_row := training.transform.shifts) is None:
        return ""
    shifts = by_row[by_row != 0].groupby(block).mean().to_dict()
    if not (shifts := training.design.block_shifts if training.design else shifts):
        return ""
    by_block = joined_with_and([f"'{name}' by {shift:+.3g}" for name, shift in shifts.items()])
    return (
        f"The blocks differ from their mean: {by_block}. Predictions, and the best measured "
        "row beside them, are for that mean. A run on another day may be shifted as much."
    )


def box_cox_text(power: BoxCox) -> str:
    text = (
        f"Box-Cox: the best power is {power.best:g} (95 % interval {power.low:g} to {power.high:g})"
    )
    if power.suggested == 1:
        return f"{text}, so the result needs no transform."
    transform = _TRANSFORMS.get(power.suggested, f"the power {power.suggested:g}")
    return f"{text}. To try {transform} of the result, add it to your table as the target."


def method_text(name: str, found: DesignAnalysis) -> str:
    fit, coding = found.fit, found.fit.equation.coding
    if fit.is_saturated and not fit.is_by_lenth:
        how = "the effects were estimated by least squares, and no run was left to test them"
    elif fit.is_whole:
        model = equation_name(fit).replace("the full", "a full")
        how = f"{model} was fitted by least squares, and tested by analysis of variance"
    else:
        error = "Lenth's pseudo standard error" if fit.is_by_lenth else "the residual mean square"
        how = f"the effects were estimated by least squares, and tested against {error}"
    additive = [*["the blocks"] * bool(coding.block), *coding.covariates]
    beside = f", with an additive term for {joined_with_and(additive)}" * bool(additive)
    text = f"For {name}, the runs formed {design_text(fit)}; {how}{beside}."
    return f"{text} {sample_text(found.sampled_at)}".strip()
