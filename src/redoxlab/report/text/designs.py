"""What a designed experiment shows, in sentences."""

import math

from redoxlab.explain.equations.analysis import DesignAnalysis
from redoxlab.explain.equations.diagnostics import BoxCox
from redoxlab.explain.equations.response_surface import ResponseSurface
from redoxlab.explain.equations.stationary import Stationary
from redoxlab.models.equations.design_fit import SIGNIFICANT, DesignFit
from redoxlab.models.equations.terms import CURVATURE
from redoxlab.models.fitted import TargetModel
from redoxlab.report.text.models import p_text
from redoxlab.report.text.wording import counted, number_text, r2_text, series_text
from redoxlab.schema.designs import TITLES

REPLICATES = (
    "The p values take each replicate for an experiment of its own. If they are only repeated "
    "readings of one sample, name a run column, or the p values are too small."
)
CONFIRM = (
    "First confirm the optimum: run it three times, append those rows to your table, and run the "
    "study again."
)
_EFFECTS_NAMED = 4
_TRANSFORMS = {0.0: "the logarithm", 0.5: "the square root", -1.0: "the inverse"}


def p_is(p: float) -> str:
    return f"p {'= ' * (p >= 1e-4)}{p_text(p)}"


def design_text(fit: DesignFit) -> str:
    coding, design = fit.equation.coding, fit.design
    blocks = f", in {len(coding.labels[coding.block])} blocks" if coding.block else ""
    later = f", {len(design.further)} of them added later" * bool(design.further)
    size = f"{counted(len(design.factors), 'factor')} and {len(fit.equation.y)} runs"
    return f"{TITLES[design.kind]} of {size}{later}{blocks}"


def verdict_text(fit: DesignFit) -> str:
    equation = fit.equation
    if fit.is_untested:
        return "Too few runs are repeated to show the scatter, so no single effect can be tested."
    if not fit.is_significant:
        return "The factors' effects are no larger than the scatter could give."
    if fit.is_whole:
        how = f" ({p_is(equation.p)})" if equation.residual.total else ""
        text = (
            f"The quadratic is significant{how}" if not equation.p >= SIGNIFICANT
            else "Some of the quadratic's terms are significant"
        )  # fmt: skip
        text += (
            f", with R² {equation.r2:.4f}, adjusted R² {equation.adjusted_r2:.4f} and predicted R² "
            f"{r2_text(equation.predicted_r2)}."
        )
        if math.isnan(lack := equation.lack_of_fit_p):
            return text
        if lack < SIGNIFICANT:
            return f"{text} It lacks fit ({p_is(lack)}), so it misses some of the shape."
        return f"{text} Its lack of fit is not significant ({p_is(lack)})."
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
    return "It shows which factors matter, but too little of the shape to place an optimum closely."


def findings_text(found: DesignAnalysis, surface: ResponseSurface | None) -> str:
    """For the report's first screen."""
    sentences = [f"This is {design_text(found.fit)}.", sample_text(found.sampled_at)]
    if len(found.effects) and found.fit.is_significant:
        active = found.effects[found.effects["p"] < SIGNIFICANT].query("term != 'Curvature'")
        named = [
            term + (f" ({effect:+.3g})" if effect == effect else "")
            for term, effect in active[["term", "effect"]].to_numpy()[:_EFFECTS_NAMED]
        ]
        named += [f"{len(active) - len(named)} more"] * (len(active) > len(named))
        sentences.append(f"Significant effects: {series_text(named)}." * bool(named))
    sentences.append(verdict_text(found.fit))
    if surface and surface.stationary and found.fit.is_significant and not len(found.effects):
        sentences.append(stationary_text(surface.stationary))
    if len(checked := found.confirmation):
        sentences.append(
            f"Of the {counted(len(checked), 'run')} added later, {checked['confirmed'].sum()} fell "
            "within the 90 % interval that the design's own runs gave."
        )
    return " ".join(filter(None, sentences))


def sample_text(sampled_at: tuple[str, float] | None) -> str:
    if sampled_at is None:
        return ""
    return f"Each run counts once, by its result where {sampled_at[0]} is {sampled_at[1]:g}."


def stationary_text(own: Stationary) -> str:
    if not own.is_inside:
        return f"Its stationary point, a {own.kind}, lies beyond the runs, and is no optimum."
    where = series_text([f"{name} {number_text(value, 5)}" for name, value in own.point.items()])
    ridge = " It lies on a ridge, along which other settings do much the same." * own.is_on_a_ridge
    saddle = ": the best and the worst lie at the edge" * (own.kind == "saddle")
    return f"Its stationary point is a {own.kind}, at {where}{saddle}.{ridge}"


def blocks_text(target: TargetModel) -> str:
    training, block = target.training, target.table.block
    if block is None or (by_row := training.transform.shifts) is None:
        return ""
    shifts = by_row[by_row != 0].groupby(block).mean().to_dict()
    if not (shifts := training.design.block_shifts if training.design else shifts):
        return ""
    each = series_text([f"'{name}' by {shift:+.3g}" for name, shift in shifts.items()])
    return (
        f"The blocks differ from their mean: {each}. Predictions, and the best measured row beside "
        "them, are for that mean. A run on another day may be shifted as much."
    )


def box_cox_text(own: BoxCox) -> str:
    text = f"Box-Cox: the best power is {own.best:g} (95 % interval {own.low:g} to {own.high:g})"
    if own.suggested == 1:
        return f"{text}, so the result needs no transform."
    transform = _TRANSFORMS.get(own.suggested, f"the power {own.suggested:g}")
    return f"{text}. To try {transform} of the result, add it to your table as the target."


def method_text(name: str, found: DesignAnalysis) -> str:
    fit = found.fit
    if fit.is_whole:
        how = "a full quadratic was fitted by least squares, and tested by analysis of variance"
    else:
        error = "Lenth's pseudo standard error" if fit.is_by_lenth else "the residual mean square"
        how = f"the effects were estimated by least squares, and tested against {error}"
    blocks = ", with the blocks as an additive term" * bool(fit.block_shifts)
    text = f"For {name}, the runs formed {design_text(fit)}; {how}{blocks}."
    return f"{text} {sample_text(found.sampled_at)}".strip()
