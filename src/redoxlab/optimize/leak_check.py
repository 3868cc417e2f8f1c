"""Checks, before advice is shown, whether some column gives the answer away."""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from redoxlab.chemistry.limits import NOISE
from redoxlab.findings import Finding, question, quoted, setting_line
from redoxlab.models.fitted import FittedModel, TargetModel
from redoxlab.models.preparation.forms import needs_a_model
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.groups import numbered
from redoxlab.schema.inference.evidence import is_at_levels
from redoxlab.schema.names import match_column

_MEASURED = "Yes, it is measured along with the result"
GIVEN_AWAY = "given_away"
_FEWEST_REPEATS = 4
_SURE = 0.99
_SLIGHTLY = 0.6  # of a column's scatter: replicates differ in a reading by less than that
# Replicates may differ a little in these, and then rightly in their result.
_CONDITIONS = (
    *("time", "duration", "current", "current_density", "pH", "temperature", "dose", "spacing"),
    *("flow", "speed", "load", "area", "volume", "pressure", "count", "day"),
)


def too_good(target: TargetModel, plan: Plan) -> Finding | None:
    """Returns a question if the held-out error is clearly below the scatter of true replicates.

    Those agree in all that was set. No model can tell them apart, but for a reading among the
    inputs. Careful work, and a table that was calculated, have no such scatter.
    """
    errors, inputs = target.blueprint.held_out["error"], target.inputs
    rows = errors.index.intersection(inputs.index[needs_a_model(target.choice.clock, inputs)])
    inputs, y = inputs.loc[rows], target.training.y[rows]
    readings = [name for name in _suspects(plan) if not is_at_levels(inputs[name])]
    if not readings or len(readings) == inputs.shape[1]:
        return None
    setting = numbered(inputs.drop(columns=readings))
    freedom, apart = len(rows) - setting.nunique(), inputs[readings].assign(**{"": y})
    apart -= apart.groupby(setting).transform("mean")
    if freedom < _FEWEST_REPEATS:
        return None
    scatters = np.sqrt((apart**2).sum() / freedom)
    error = float(np.sqrt((errors[rows][setting.duplicated(keep=False)] ** 2).mean()))
    are_replicates = (scatters[readings] < _SLIGHTLY * inputs[readings].std()).all()
    if not are_replicates or error >= scatters[""] * np.sqrt(freedom / chi2.ppf(_SURE, freedom)):
        return None
    suspect = str(apart[readings].T.dot(apart[""]).div(scatters[readings]).abs().idxmax())
    message = (
        f"Does '{suspect}' give '{target.name}' away? Runs that differ in nothing that was set "
        f"scatter by {scatters['']:.2g}, yet the model's error is only {error:.2g}. So there is no "
        "advice."
    )
    answers = {
        _MEASURED: setting_line("columns.ignore", [suspect]),
        "No, I choose it": setting_line("optimization.free", [suspect]),
    }
    return question(GIVEN_AWAY, message, answers, suspect, target.name)


def beyond_a_limit(
    model: FittedModel, plan: Plan, name: str, optima: pd.DataFrame
) -> Finding | None:
    """Returns a question if advice promises a share over 100 %, of a result with no given range."""
    column, measured = plan.schema[name], model.targets[name].measured
    is_a_share = column.quantity == "removal" or (column.unit == "%" and measured.median() <= 100)
    promised = optima[f"{name} predicted"].max()
    if column.high is not None or not is_a_share or not promised > 100 * (1 + NOISE):
        return None
    if column.quantity != "removal" and promised <= measured.max() * (1 + NOISE):
        return None
    numbers = model.targets[name].inputs.select_dtypes("number")
    ties = numbers.loc[:, numbers.nunique() > 1].rank().corrwith(measured.rank()).abs()
    suspects = list(ties.sort_values(ascending=False).index[:1])
    message = (
        f"Does {quoted(suspects) or 'some column'} give '{name}' away? The best conditions promise "
        f"{promised:.0f} %, which no share can be. So there is no advice."
    )
    answers = {_MEASURED: setting_line("columns.ignore", suspects)} if suspects else {}
    wider = {column.key or name: {"range": [0, 1000]}}
    answers["No, such a value is possible"] = setting_line("targets", wider)
    return question(GIVEN_AWAY, message, answers, *suspects, name)


def _suspects(plan: Plan) -> list[str]:
    """Returns the numeric inputs that would be searched only because nothing spoke against it."""
    vouched = {match_column(name, plan.table.inputs) for name in plan.choices.free}
    return [
        name
        for name in plan.schema.named("setting")
        if plan.schema[name].numeric
        and name in plan.table.inputs
        and name not in vouched
        and plan.schema[name].quantity not in _CONDITIONS
    ]
