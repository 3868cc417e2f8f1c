"""Says what a planned design is, and what it can show."""

from redoxlab.designs.kinds import TITLES
from redoxlab.designs.planning.outlook import POWER, DesignCapability
from redoxlab.optimize.run_sheet import RunSheet
from redoxlab.report.text.designs import hidden_text
from redoxlab.report.text.wording import counted, joined_with_and, number_text

_MOST_ALIASES = 15


def sheet_text(sheet: RunSheet, scatter: float | None) -> str:
    outlook, (runs, factors) = sheet.outlook, sheet.points.shape
    new = f", {sheet.new_runs} of them new" * (sheet.new_runs < runs)
    blocks = f", in {sheet.blocks} blocks" * (sheet.blocks > 1)
    size = f"{counted(factors, 'factor')} and {counted(runs, 'run')}"
    lines = [f"This is {TITLES[sheet.kind]} of {size}{new}{blocks}."]
    lines += [f"It was chosen since {sheet.why}."] * bool(sheet.why)
    lines.append(_purpose(outlook))
    has_numbers = len(sheet.points.select_dtypes("number").columns)
    if outlook.form in ("effects", "selected") and has_numbers and not outlook.tests_curvature:
        lines.append("To test for curvature, add design.centre_points: 3.")
    if outlook.is_saturated:
        lines.append(
            "It is saturated: no run is left to show the scatter, so its best levels will only be "
            "a run to confirm. For a test, add design.replicates: 2."
        )
    lines.append(
        f"Degrees of freedom: {outlook.coefficients} for the equation, "
        f"{outlook.lack_of_fit} for lack of fit and {outlook.pure_error} for pure error."
    )
    if not outlook.pure_error:
        lines.append("No run is repeated, so lack of fit cannot be tested.")
    sizes = [
        f"{number_text(size * (scatter or 1), 2)} for {n}" for n, size in outlook.smallest.items()
    ]
    unit = f"if repeats scatter by {scatter:g}" if scatter else "in standard deviations of a repeat"
    if sizes:
        found = f"The smallest effect that it finds {100 * POWER:g} % of the time"
        lines.append(f"{found}, {unit}: {joined_with_and(sizes)}.")
    return "\n".join(
        lines + _alias_lines(outlook) + [f"Take care. {sheet.hazard}"] * bool(sheet.hazard)
    )


def _purpose(outlook: DesignCapability) -> str:
    if outlook.form == "surface":
        return "It gives the full quadratic, and so can place an optimum."
    if outlook.form == "mixture":
        order = ("linear", "quadratic", "special cubic")[outlook.highest_order - 1]
        return f"It gives Scheffé's models up to the {order} one."
    if outlook.form == "additive":
        return "It finds the best level of each factor, as long as their effects add up."
    return "It shows which factors matter, but cannot place an optimum between its levels."


def _alias_lines(outlook: DesignCapability) -> list[str]:
    terms = outlook.terms[
        ~outlook.terms["term"].isin(outlook.hidden) | outlook.terms["smallest effect"].notna()
    ]
    aliased = terms[terms["aliased with"] != ""]
    lines = ["It cannot tell these apart:"] * bool(len(aliased))
    lines += [f"  {term}  =  {others}" for term, _, others in aliased.to_numpy()[:_MOST_ALIASES]]
    lines += [f"  and {len(aliased) - _MOST_ALIASES} more"] * (len(aliased) > _MOST_ALIASES)
    lines += [hidden_text(outlook.hidden)] * bool(outlook.hidden)
    return lines or ["No effect is aliased with another."]
