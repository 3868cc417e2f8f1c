"""Fills the form of goals and limits from a study, and turns it back into settings."""

from typing import Any

from redoxlab.app.typed_text import FormError
from redoxlab.app.visit import Visit
from redoxlab.models.preparation.outliers import sound_rows
from redoxlab.optimize.space.objectives import quantity_named
from redoxlab.project.column_edits import goal_edits, goal_text, spelt_in
from redoxlab.project.study_edits import Edits
from redoxlab.schema.columns import BLANK, setting_text
from redoxlab.schema.overrides import goal_sought
from redoxlab.study import Constraint, Study
from redoxlab.tables.cleaning.clean_table import CleanTable
from redoxlab.tables.layout.added_columns import QUANTITY_HEADERS
from redoxlab.tables.quantities.electricity import read_electricity

_MOST_BOXES = 40


class GoalsForm:
    """Reads fields named as "low:pH", and writes only what differs from the study."""

    def __init__(self, study: Study, table: CleanTable) -> None:
        self._study, self._asked, self.table = study, study.optimization, table
        electricity = read_electricity(table, table.schema)
        computed = [name for name in electricity.quantities if name not in table.frame]
        self.lacks_for_charge = electricity.missing_for("charge") if table.time else []
        self.results = {name: table.with_unit(name) for name in table.targets}
        self.results |= {name: name[:1].upper() + QUANTITY_HEADERS[name][1:] for name in computed}
        inputs = [name for name in table.inputs if table.schema[name].role != "property"]
        self.inputs = sorted(inputs, key=lambda name: table.schema[name].role != "context")
        self.labels = {
            name: sorted({*known, *self._listed("categories", name)} - {BLANK}, key=str.casefold)
            for name, known in table.labels.items()
        }
        self.boxes = [name for name, labels in self.labels.items() if len(labels) <= _MOST_BOXES]
        self.measured = table.inputs.loc[sound_rows(table, study.cleaning)]
        self.values = self._values()

    def _values(self) -> dict[str, list[str]]:
        values = {"batch_size": [str(self._asked.batch_size)]}
        for name in self.results:
            limits = self._limits_on(name)
            least = max((limit.min for limit in limits if limit.min is not None), default=None)
            most = min((limit.max for limit in limits if limit.max is not None), default=None)
            values[f"goal:{name}"] = [self._goal(name)]
            values |= {f"least:{name}": [_text(least)], f"most:{name}": [_text(most)]}
        for name in self.inputs:
            (fixed,) = self._listed("fixed", name) or [""]
            values[f"fixed:{name}"] = [spelt_in(self.labels.get(name, []), fixed) or fixed]
            if name in self.boxes:
                allowed = [spelt_in(self.labels[name], n) for n in self._listed("categories", name)]
                values[f"labels:{name}"] = [n for n in self.labels[name] if n in (allowed or [n])]
            elif name not in self.labels:
                low, high = self._listed("bounds", name) or ["", ""]
                values |= {f"low:{name}": [low], f"high:{name}": [high]}
                values[f"step:{name}"] = self._listed("steps", name) or [""]
        return values

    def edits(self, visit: Visit) -> Edits:
        def differs(*fields: str) -> bool:
            known = [field for field in fields if field in self.values]
            return any(visit.given.getlist(field) != self.values[field] for field in known)

        edits = Edits()
        for name in self.inputs:
            wanted: dict[str, Any] = {}
            if differs(field := f"fixed:{name}"):
                is_a_label = name in self.labels
                wanted["fixed"] = visit.text(field) or None if is_a_label else visit.number(field)
            if differs(field := f"labels:{name}"):
                if not (chosen := visit.given.getlist(field)):
                    raise FormError({field: f"Allow at least one {name}."})
                is_all = set(chosen) == set(self.table.labels[name]) - {BLANK}
                wanted["categories"] = None if is_all else chosen
            if differs(*(fields := [f"low:{name}", f"high:{name}"])):
                ends, measured = list(map(visit.number, fields)), self.measured[name]
                both = zip(ends, [float(measured.min()), float(measured.max())], strict=True)
                bounds = [usual if end is None else end for end, usual in both]
                wanted["bounds"] = None if ends == [None, None] else bounds
            if differs(field := f"step:{name}"):
                wanted["steps"] = visit.number(field)
            for section, value in wanted.items():
                key = spelt_in(getattr(self._asked, section), name) or name
                edits["optimization", section, key] = value
        if differs("batch_size"):
            edits["optimization", "batch_size"] = visit.number("batch_size")
        if changed := [name for name in self.results if differs(f"goal:{name}")]:
            edits |= self._goal_edits({name: visit.text(f"goal:{name}") for name in changed})
        if changed := [n for n in self.results if differs(f"least:{n}", f"most:{n}")]:
            edits["optimization", "constraints"] = self._constraints(visit, changed) or None
        return edits

    def names_in(self, edits: Edits) -> str:
        """Returns what the edits concern, for the list of changes."""
        names = [key[2] if key[0] == "optimization" else key[1] for key in edits if key[2:]]
        return ", ".join(dict.fromkeys(names)) or "the results or the batch"

    def field_of(self, message: str) -> str:
        """Returns the field that a message is about, by the setting that it begins with."""
        names = sorted([*self.inputs, *self.results], key=len, reverse=True)
        for pattern in (".{}:", ".{}.", ": {} =", "'{}'"):
            if found := next((name for name in names if pattern.format(name) in message), None):
                return f"fixed:{found}"
        return "batch_size" if "batch_size" in message else "goals"

    def _goal(self, name: str) -> str:
        if name in self.table.targets:
            return goal_text(goal_sought(self.table.schema[name], self._asked))
        sought = (goal for key, goal in self._asked.objectives.items() if self._names(key, name))
        return goal_text(next(sought, "none"))

    def _goal_edits(self, goals: dict[str, str]) -> Edits:
        targets = {
            n: key for n, (key, _) in self.table.schema.as_asked(self._study.targets).items()
        }
        if not (self._asked.objectives or set(goals) <= set(targets)):
            goals = {name: self._goal(name) for name in targets} | goals  # the first objectives
        return goal_edits(self._study, goals, targets)

    def _constraints(self, visit: Visit, changed: list[str]) -> list[dict[str, Any]]:
        replaced = [limit for name in changed for limit in self._limits_on(name)]
        kept = [limit for limit in self._asked.constraints if limit not in replaced]
        constraints = [limit.model_dump(exclude_none=True) for limit in kept]
        for name in changed:
            ends = {"min": visit.number(f"least:{name}"), "max": visit.number(f"most:{name}")}
            if ends := {end: value for end, value in ends.items() if value is not None}:
                constraints.append({"terms": {name: 1}} | ends)
        return constraints

    def _limits_on(self, name: str) -> list[Constraint]:
        alone = [limit for limit in self._asked.constraints if list(limit.terms.values()) == [1]]
        return [limit for limit in alone if self._names(next(iter(limit.terms)), name)]

    def _names(self, key: str, name: str) -> bool:
        return (
            bool(spelt_in([key], name)) if name in self.table.frame else quantity_named(key) == name
        )

    def _listed(self, section: str, name: str) -> list[str]:
        entries = getattr(self._asked, section)
        value = entries.get(spelt_in(entries, name), [])
        return [
            setting_text(entry) for entry in (value if isinstance(value, list | tuple) else [value])
        ]


def _text(value: float | None) -> str:
    return "" if value is None else setting_text(value)
