"""Holds what the next experiments start from: measured rows, pending ones, and the beliefs."""

from collections.abc import Collection
from functools import cache

import numpy as np
import pandas as pd

from redoxlab.findings import Finding, about_rows
from redoxlab.models.preparation.axes import Axes
from redoxlab.models.preparation.forms import Form, needs_a_model
from redoxlab.models.search.form_choice import forms_for
from redoxlab.models.training import TrainingSet
from redoxlab.optimize.estimates import meets
from redoxlab.optimize.experiments.improvement import ProposedRuns
from redoxlab.optimize.experiments.surrogate import Surrogate
from redoxlab.optimize.space.from_table import shared_rows, space_over
from redoxlab.optimize.space.mixtures import parts_of_a_whole
from redoxlab.optimize.space.parameters import NumericParameter
from redoxlab.optimize.space.plan import Plan
from redoxlab.schema.columns import BLANK
from redoxlab.tables.cleaning.new_rows import read_inputs
from redoxlab.tables.cleaning.run_names import name_runs
from redoxlab.tables.layout.raw_table import RawTable
from redoxlab.tables.quantities.electricity import numbers_of
from redoxlab.tables.quantities.histories import reactor_histories

_MOST_ROWS = 600  # for a surrogate, whose cost grows as their square
_PENDING = (
    "These rows have no result yet, so they count as pending: the next experiments neither repeat "
    "them nor come close to them. If you will not run one, delete its row to release it."
)


def about_pending(rows: Collection[int]) -> list[Finding]:
    return about_rows("pending", _PENDING, rows)


class Campaign:
    """Holds the runs so far, and the surrogates that were fitted to them."""

    def __init__(self, plan: Plan, trainings: dict[str, TrainingSet], guides: list[str]) -> None:
        """Sets up a campaign whose search spans the rows of the `guides`, which are targets."""
        self.plan, self.trainings, self._guide = plan, trainings, trainings[guides[0]]
        rows = shared_rows([trainings[name].y for name in guides])
        self.space = space_over(plan, rows, exploring=True)
        self.measured = self.imputed(plan.on_its_rig(rows).join(plan.table.targets))
        self.pending = self._pending()
        listed = plan.candidates
        self.listed = listed.by_case(self.space, or_nearest=True) if listed else []
        self._forms = {name: self._form(training) for name, training in trainings.items()}
        self.axes = self._axes()
        self.surrogate = cache(self._surrogate)

    def imputed(self, rows: pd.DataFrame) -> pd.DataFrame:
        inputs = list(self.plan.table.inputs)
        if not rows[inputs].isna().any(axis=None):
            return rows
        filled = rows.reset_index(drop=True).fillna(dict.fromkeys(self.plan.table.labels, BLANK))
        filled[inputs] = self._guide.preprocessor.impute(filled)
        return filled.set_axis(rows.index)

    def known(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns settings as the surrogates know them: imputed, and on a measured rig."""
        law = self.plan.rig_law
        return self.imputed(law.equivalent(rows) if law and len(rows) else rows)

    def runs(self, rows_by_case: dict[int, pd.DataFrame]) -> ProposedRuns:
        """Joins rows, given by the position of their case, into one set of proposed runs."""
        filled = [rows for rows in rows_by_case.values() if len(rows)]
        rows = pd.concat(filled) if filled else self.plan.conditions[:0]
        case = np.repeat(
            list(rows_by_case), [len(case_rows) for case_rows in rows_by_case.values()]
        )
        return ProposedRuns(rows, known := self.known(rows), self.axes.points(known), case)

    def allows(self, rows: pd.DataFrame) -> np.ndarray:
        """Tells which rows meet each constraint that needs no prediction.

        A list of candidates sets its own ranges.
        """
        plan, columns = self.plan, numbers_of(rows)
        known = [
            constraint
            for constraint in plan.constraints
            if not plan.targets_behind(constraint.terms)
        ]
        known += [] if self.listed else self.space.range_constraints
        met = [meets(constraint, columns, plan.electricity) for constraint in known]
        return np.logical_and.reduce([np.ones(len(rows), bool), *met])

    def _surrogate(self, name: str) -> Surrogate:
        training, form = self.trainings[name], self._forms[name]
        y = training.y[
            needs_a_model(form.clock, training.inputs) & ~training.is_idle(training.inputs)
        ]
        y = y[self._most_telling(y.index.difference(self._starting_up(name), sort=False))]
        return Surrogate(training.only(y.index), form, self.axes)

    def _starting_up(self, name: str) -> list[int]:
        """Returns the rows of a log from before each reactor had started up.

        A log's settings change with its days, so the surrogate sees no day, nor these rows.
        """
        table = self.plan.table
        histories = reactor_histories(table, name_runs(table))[name] if table.runs.day else []
        days = table.inputs.get(table.runs.day)
        return [
            row for history in histories for row in history.run.rows if days[row] < history.started
        ]

    def _form(self, training: TrainingSet) -> Form:
        """Returns the rate form for a removal in time that never turns down, else the plain."""
        table = self.plan.table
        form = forms_for(table, training, ["plain", "rate"])[0][-1]
        is_doubted = table.runs.curves and table.runs.time and not training.rising
        return form if form.name == "rate" and not is_doubted else Form()

    def _most_telling(self, rows: pd.Index) -> pd.Index:
        """Thins too many rows to the newest, the best, and one of each run before a second."""
        if len(rows) <= _MOST_ROWS:
            return rows
        shuffled = self.plan.table.runs.number[rows].sample(frac=1, random_state=self.plan.seed)
        turn = shuffled.groupby(shuffled).cumcount()
        for objective in self.plan.objectives:
            if objective.name in self.measured and not self.plan.table.runs.curves:
                best = objective.merit(self.measured[objective.name]).nlargest(_MOST_ROWS // 4)
                turn[turn.index.isin(best.index)] = -1
        turn[rows[-_MOST_ROWS // 6 :]] = -1
        return turn.sort_values(kind="stable").index[:_MOST_ROWS].sort_values()

    def _pending(self) -> pd.DataFrame:
        """Returns the rows with every setting but no result, except a curve's missed samples."""
        table, chosen = self.plan.table, list(self.space.cases[0].parameters)
        blank = [
            row for finding in table.findings if finding.kind == "no_target" for row in finding.rows
        ]
        cells = table.cells.loc[
            table.cells.index.intersection(blank).difference(table.inputs.index)
        ]
        if cells.empty:
            return table.inputs[:0]
        raw = RawTable(cells, {}, [], table.file_name, table.sha256)
        rows = read_inputs(raw, table, self.plan.aliases, table.decimal)[0][list(table.inputs)]
        for name in chosen:
            is_usual = BLANK in table.labels.get(name, [])
            rows = rows[rows[name].notna() & ((rows[name] != BLANK) | is_usual)]
        if table.runs.curves and (steady := [n for n in table.inputs if n != table.runs.axis]):
            known = pd.MultiIndex.from_frame(table.inputs[steady])
            rows = rows[~pd.MultiIndex.from_frame(rows[steady]).isin(known)]
        return rows

    def _axes(self) -> Axes:
        table, plan = self.plan.table, self.plan
        rows = [table.inputs.loc[training.y.index] for training in self.trainings.values()]
        rows += [self.pending, *(self.listed or [self._extremes()])]
        every = pd.concat(
            [frame[list(table.inputs)] for frame in rows if len(frame)], ignore_index=True
        )
        every = every.drop(columns=table.runs.day or [])
        # A rate follows a power of most settings.
        has_a_rate = any(form.clock for form in self._forms.values())
        logarithmic = (
            list(every) if has_a_rate else [*plan.choices.log_scale, *plan.schema.measuring("load")]
        )
        logarithmic = [name for name in logarithmic if plan.schema[name].quantity != "pH"]
        axes = Axes.over(every.fillna(dict.fromkeys(table.labels, BLANK)), logarithmic)
        return axes.with_mixture(parts_of_a_whole(every, plan.choices, plan.constraints))

    def _extremes(self) -> pd.DataFrame:
        """Returns rows that hold both ends of every range, and every label."""
        parameters = self.space.cases[0].parameters.values()
        counts = [
            2 if isinstance(parameter, NumericParameter) else len(parameter.labels)
            for parameter in parameters
        ]
        units = np.linspace(0, 1, max(counts, default=1) * 2)[:, None].repeat(len(counts), axis=1)
        rows = self.space.rows(np.repeat(units[None], len(self.space.cases), axis=0))
        ends = {
            name: np.resize([allowed.scale.low, allowed.scale.high], len(rows))
            for name, allowed in self.space.following.items()
            if isinstance(allowed, NumericParameter)
        }
        return self.known(rows.assign(**ends)) if self.plan.rig_law else rows.assign(**ends)
