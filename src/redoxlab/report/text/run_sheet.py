"""What a planned design is, and what it can show."""

from redoxlab.optimize.designs.power import POWER
from redoxlab.optimize.designs.run_sheet import RunSheet
from redoxlab.report.text.wording import counted, number_text, series_text
from redoxlab.schema.designs import TITLES

_MOST_ALIASES = 15


def sheet_text(sheet: RunSheet, scatter: float | None) -> str:
    seen, (runs, factors) = sheet.outlook, sheet.points.shape
    new = f", {sheet.new_runs} of them new" * (sheet.new_runs < runs)
    blocks = f", in {sheet.blocks} blocks" * (sheet.blocks > 1)
    size = f"{counted(factors, 'factor')} and {counted(runs, 'run')}"
    lines = [f"This is {TITLES[sheet.kind]} of {size}{new}{blocks}."]
    lines += [f"It was chosen since {sheet.why}."] * bool(sheet.why)
    if seen.is_a_surface:
        lines.append("It gives the full quadratic, and so can place an optimum.")
    else:
        lines.append(
            "It shows which factors matter, but cannot place an optimum between its levels."
        )
        if not seen.tests_curvature and len(sheet.points.select_dtypes("number").columns):
            lines.append("To test for curvature, add design.centre_points: 3.")
    lines.append(
        f"Degrees of freedom: {seen.coefficients} for the equation, {seen.lack_of_fit} for lack of "
        f"fit and {seen.pure_error} for pure error."
    )
    if not seen.pure_error:
        lines.append("No run is repeated, so lack of fit cannot be tested.")
    sizes = [f"{number_text(own * (scatter or 1), 2)} for {n}" for n, own in seen.smallest.items()]
    unit = f"if repeats scatter by {scatter:g}" if scatter else "in standard deviations of a repeat"
    lines.append(
        f"The smallest effect that it finds {100 * POWER:g} % of the time, {unit}: "
        f"{series_text(sizes)}."
    )
    aliased = seen.terms[seen.terms["aliased with"] != ""]
    lines.append(
        "It cannot tell these apart:" if len(aliased) else "No effect is aliased with another."
    )
    lines += [f"  {term}  =  {others}" for term, _, others in aliased.to_numpy()[:_MOST_ALIASES]]
    lines += [f"  and {len(aliased) - _MOST_ALIASES} more"] * (len(aliased) > _MOST_ALIASES)
    if seen.lost_to_blocks:
        lines.append(f"The blocks hide {series_text(seen.lost_to_blocks)}.")
    return "\n".join(lines + [f"Take care. {sheet.hazard}"] * bool(sheet.hazard))
