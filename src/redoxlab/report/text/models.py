"""Writes what the terminal, the page and the workbook say about models and their scores."""

import math

from redoxlab.designs.analysis.response_surface import ResponseSurface
from redoxlab.explain.dependence import TimeCourse
from redoxlab.models.blend import BLEND, Blend, Choice
from redoxlab.models.fitted import TargetModel
from redoxlab.models.validation.assessment import Assessment, LevelResult
from redoxlab.models.validation.splits import Splits
from redoxlab.models.zoo import ZOO, Params
from redoxlab.report.text.wording import counted, number_text, r2_text

LEVEL_MEANINGS = {
    "rows": "another row drawn from the same experiments",
    "runs": "an experiment that the model has not seen",
    "sources": "work from another paper or laboratory",
    "days": "the days to come in these reactors",
}
FORM_MEANINGS = {
    "plain": "the inputs and the target as they are",
    "log_inputs": "inputs that span a decade on a log scale",
    "charge": "log inputs, and current × time as one more",
    "kinetic": "log inputs, fitted to ln(−ln(1 − R))",
    "rate": "log inputs, fitted to ln k, where k = −ln(1 − R)/t",
}


def title(model: str) -> str:
    return "Blend" if model == BLEND else ZOO[model].title


def choice_text(choice: Choice) -> str:
    if isinstance(choice, Blend):
        return f"a blend of {settings_text(choice)}"
    notes = [f"{choice.form.name.replace('_', ' ')} form"] * (choice.form.name != "plain")
    notes += ["quadratic trend"] * (choice.params.get("basis") == "quadratic")
    notes += ["log result"] * bool(choice.params.get("log_result"))
    return title(choice.model) + f" ({', '.join(notes)})" * bool(notes)


def model_text(target: TargetModel) -> str:
    if target.equation and target.equation.design.mixture:
        return "the equation of the design's blends"
    is_screened = target.equation and not target.equation.is_whole
    return "the equation of the design's effects" if is_screened else choice_text(target.choice)


def settings_text(choice: Choice) -> str:
    """Lists a blend's members, or a model's hyperparameters."""
    if isinstance(choice, Blend):
        members = zip(choice.members, choice.weights, strict=True)
        return ", ".join(f"{100 * weight:.0f} % {choice_text(m)}" for m, weight in members)
    return params_text(choice.params)


def form_text(choice: Choice) -> str:
    return "" if isinstance(choice, Blend) else choice.form.name


def params_text(params: Params) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())


def level_lines(model: TargetModel) -> list[str]:
    """Returns a sentence for each level, the headline first."""
    assessment = model.assessment
    levels = sorted(assessment.results, key=lambda level: level != assessment.level)
    lines = [_level_text(f"new {level}", assessment.results[level]) for level in levels]
    lines += [_level_text(f"a new {n}", result) for n, result in assessment.on_new_labels.items()]
    return [*lines[:1], *filter(None, [impossible_text(assessment)]), *lines[1:]]


def impossible_text(assessment: Assessment) -> str:
    """Gives the headline with the rows that it leaves out, if there are any."""
    if not (scores := assessment.with_impossible_rows):
        return ""
    return (
        f"That leaves out {counted(assessment.impossible_rows, 'physically impossible row')}. "
        f"With all rows, R² is {r2_text(scores.r2)} and the RMSE {number_text(scores.rmse)}."
    )


def folds_text(splits: Splits) -> str:
    """Names the validation of a table that has no test rows."""
    how = (
        "leave-one-out validation"
        if splits.leave_one_out
        else f"{splits.count}-fold cross-validation"
    )
    return f"{how} over {splits.group.nunique()} {splits.level}"


def _level_text(what: str, result: LevelResult) -> str:
    scores, spread = result.scores, result.spread
    verdict = "" if result.beats_the_mean else ", which the model does not clearly beat"
    if verdict and result.r2_after_the_start is not None:
        verdict += (
            f" after the curves' common start (there, R² {r2_text(result.r2_after_the_start)})"
        )
    if result.r2_of_the_removal is not None:
        verdict += f". For the removal that it implies, R² is {r2_text(result.r2_of_the_removal)}"
    return (
        f"On {what}: R² {r2_text(scores.r2)} ({r2_text(spread.r2_low)} to "
        f"{r2_text(spread.r2_high)}), RMSE {number_text(scores.rmse)}; predicting the mean gives "
        f"{number_text(result.baseline.rmse)}{verdict}."
    )


def headline_reason(assessment: Assessment) -> str:
    level = assessment.level
    if assessment.passes_its_tests is not None:
        why = "but a design has no run to spare, so its equation's own test says if it is of use."
    elif level == "runs":
        why = (
            "because your next experiment is a new run, while a new row has neighbours from its "
            "own run in training."
        )
    elif level == "days":
        why = "because the table is a log: each period is predicted from the days before it alone."
    elif level == "sources":
        why = "because the study asks for it, with validation.by: sources."
    elif assessment.is_by_name:
        why = (
            "because the curves differ in name alone, and the advice is for those. It says nothing "
            "of a new one."
        )
    elif assessment.splits_runs:
        why = (
            "because the study asks for it, with validation.by: rows. It flatters: the model has "
            "seen other points of each run. For a new experiment, such as an optimum, expect the "
            "score on new runs and errors beyond the intervals."
        )
    else:
        why = "because the table shows no runs: each row is taken as an experiment of its own."
    return f"The headline is the score on new {level}, {why}"


def time_course_text(course: TimeCourse) -> str:
    tested = f"{course.curves} measured conditions, each at {course.times} times"
    if not course.falling:
        return f"Predicted removal never fell with time in a test of {tested}."
    return (
        f"Predicted removal can fall with time. In a test of {tested}, it fell somewhere in "
        f"{course.falling}, by at most {number_text(course.largest_fall, 2)}."
    )


def equation_text(surface: ResponseSurface, units: str) -> str:
    """Returns a surface's equation as text. `units` is "actual" or "coded"."""
    terms = surface.coefficients[["symbol", units]].dropna().to_numpy()
    text = " ".join(f"{'−' if c < 0 else '+'} {abs(c):.7g} {symbol}".strip() for symbol, c in terms)
    return f"y = {text.removeprefix('+ ')}"


def p_text(p: float) -> str:
    return "–" if math.isnan(p) else "< 0.0001" if p < 1e-4 else f"{p:.4f}"
