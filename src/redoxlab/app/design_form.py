"""Turns the form of a design into a study's settings, and back."""

from collections.abc import Mapping
from typing import Any

from redoxlab.app.typed_text import FormError, entries_in, number_in
from redoxlab.errors import StudyError
from redoxlab.optimize.space.factors import DeclaredFactors
from redoxlab.project.column_edits import goal_text
from redoxlab.schema.columns import setting_text
from redoxlab.study import Study, parse_study

MOST_FACTORS, RESULTS = 40, 3
NUMBERS = ("runs", "centre_points", "replicates", "blocks", "scatter")
_ENDS = ("low", "high", "step")


class DesignForm:
    """Checks each field alone, so that all that is wrong can be shown at once."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._given, self.errors = given, dict[str, str]()
        self._asked: dict[str, dict[str, Any]] = {"bounds": {}, "steps": {}, "categories": {}}
        targets, design = self._targets(), self._design()
        for number in range(MOST_FACTORS):
            self._add_factor(number, targets)
        if not any(self._text(f"name:{number}") for number in range(MOST_FACTORS)):
            self.errors.setdefault("name:0", "Name at least one factor.")
        self.settings = {
            "title": self._text("title"),
            "targets": targets,
            "optimization": {name: entries for name, entries in self._asked.items() if entries},
            "design": design,
        }

    def _text(self, field: str) -> str:
        return self._given.get(field, "").strip()

    def _number(self, text: str, field: str) -> float | None:
        try:
            return number_in(text, field)
        except FormError as error:
            self.errors |= error.messages
            return None

    def _targets(self) -> dict[str, dict[str, str | float]]:
        targets: dict[str, dict[str, str | float]] = {}
        for number in (n for n in range(RESULTS) if self._text(f"result:{n}")):
            name, field = self._text(f"result:{number}"), f"aim:{number}"
            aim = self._number(self._text(field), field)
            if name in targets:
                self.errors["result"] = "Name each result that you will measure, once."
            targets[name] = {
                "goal": self._text(f"goal:{number}") or "maximize" if aim is None else aim
            }
        if not targets:
            self.errors["result"] = "Name each result that you will measure, once."
        return targets

    def _design(self) -> dict[str, Any]:
        design: dict[str, Any] = {name: self._number(self._text(name), name) for name in NUMBERS}
        times = [self._number(entry, "times") for entry in entries_in(self._text("times"))]
        design |= {"kind": self._text("kind") or None, "times": None if None in times else times}
        design = {name: value for name, value in design.items() if value not in (None, [])}
        for name, value in design.items():
            self._check(name, {"design": {name: value}})
        return design

    def _add_factor(self, number: int, targets: Mapping[str, object]) -> None:
        field, name = f"name:{number}", self._text(f"name:{number}")
        typed = [self._text(f"{part}:{number}") for part in _ENDS]
        low, high, step = (
            self._number(t, f"{p}:{number}") for p, t in zip(_ENDS, typed, strict=True)
        )
        labels = entries_in(self._text(f"labels:{number}"))
        if not (name or labels or any(typed)):
            return
        if not name or name in {*self._asked["bounds"], *self._asked["categories"], *targets}:
            self.errors[field] = "Give each factor a name of its own."
        elif any(typed) == bool(labels) or (any(typed) and not all(typed[:2])):
            self.errors[field] = f"Give '{name}' either a lowest and a highest value, or labels."
        elif len(labels) == 1:
            self.errors[field] = f"'{name}' needs two labels or more, as in: Graphite; BDD."
        elif low is not None and high is not None and low >= high:
            self.errors[field] = f"The lowest, {low:g}, must be below the highest, {high:g}."
        elif labels or None not in (low, high):
            entries = {"categories": labels} if labels else {"bounds": [low, high], "steps": step}
            alone = {key: {name: value} for key, value in entries.items() if value is not None}
            self._check(field, {"optimization": alone})
            for key, entry in alone.items():
                self._asked[key] |= entry

    def _check(self, field: str, settings: dict[str, Any]) -> None:
        try:
            study = parse_study(settings | {"targets": "result"})
            if "optimization" in settings:
                DeclaredFactors(study.optimization, [])
        except StudyError as error:
            self.errors.setdefault(field, str(error))


def fields_of(study: Study) -> dict[str, str]:
    """Returns the form as it would be typed for this plan."""
    asked, design = study.optimization, study.design
    fields = {"title": study.title or "", "kind": design.kind or ""}
    fields["times"] = "; ".join(map(setting_text, design.times))
    for name in design.model_fields_set.intersection(NUMBERS):
        fields[name] = "" if getattr(design, name) is None else setting_text(getattr(design, name))
    for number, (name, target) in enumerate(study.targets.items()):
        part = "aim" if isinstance(target.goal, float) else "goal"
        fields |= {f"result:{number}": name, f"{part}:{number}": goal_text(target.goal)}
    for number, name in enumerate(asked.bounds | asked.categories):
        ends = [*asked.bounds.get(name, (None, None)), asked.steps.get(name)]
        fields |= {
            f"{p}:{number}": setting_text(e)
            for p, e in zip(_ENDS, ends, strict=True)
            if e is not None
        }
        fields[f"labels:{number}"] = "; ".join(map(setting_text, asked.categories.get(name, [])))
        fields[f"name:{number}"] = name
    return fields
