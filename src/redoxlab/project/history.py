"""Records the changes that the app made to a study, and undoes any of them.

A study is its file and the tables that the file names. No table is ever overwritten, so every
change is one of that file's text.
"""

from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from redoxlab.errors import StudyError
from redoxlab.project.study_edits import differences, edited
from redoxlab.project.yaml_text import load_yaml


class Change(BaseModel, frozen=True):
    """Records one change, with the study file before and after it."""

    number: int
    when: datetime
    title: str
    before: str
    after: str
    files: list[str]  # whose cells or reading it concerns
    moves_files: bool  # into the study, or out of it


class ChangeList(BaseModel):
    """Lists the changes to one study, as they are stored beside it."""

    format: int = 1
    is_put_away: bool = False
    count: int = 0  # of all changes so far, so that no number comes twice
    changes: list[Change] = []

    def add(self, title: str, before: str, after: str, files: list[str], moves_files: bool) -> None:
        self.count += 1
        texts = {"title": title, "before": before, "after": after}
        when = datetime.now().astimezone()
        self.changes.append(
            Change(number=self.count, when=when, files=files, moves_files=moves_files, **texts)
        )

    def text_without(self, change: Change, text: str) -> str:
        """Returns today's study file as it would be without this change, and with all others."""
        later = [other for other in self.changes if other.number > change.number]
        for other in reversed(later):
            if (change.moves_files or other.moves_files) and {*other.files} & {*change.files}:
                raise StudyError(
                    f"A later change builds on it. Take that back first: {other.title}"
                )
        if text == change.after:
            return change.before
        now, before, after = map(load_yaml, (text, change.before, change.after))
        undone = _undone(now, before, after)
        return edited(text, {key: value for key, _, value in differences(now, undone)})


def read_history(study_file: Path) -> ChangeList:
    file = _beside(study_file)
    try:
        return ChangeList.model_validate_json(file.read_bytes()) if file.exists() else ChangeList()
    except ValidationError:
        raise StudyError(
            f"The list of changes, {file}, is damaged. Restore or delete it."
        ) from None


def write_history(study_file: Path, history: ChangeList) -> None:
    replace_whole(_beside(study_file), history.model_dump_json(indent=1).encode())


def replace_whole(file: Path, content: bytes) -> None:
    """Writes a file so that an interruption leaves its old content."""
    draft = file.with_name(f".{file.name}.new")
    draft.write_bytes(content)
    draft.replace(file)


def _beside(study_file: Path) -> Path:
    return study_file.with_name(f"{study_file.name}.changes.json")


def _undone(now: Any, before: Any, after: Any) -> Any:
    """Returns the settings of `now` without what led from `before` to `after`."""
    if now == after or before == after:
        return before if now == after else now
    if all(isinstance(each, dict | None) for each in (now, before, after)):
        now, before, after = now or {}, before or {}, after or {}
        group = {n: _undone(now.get(n), before.get(n), after.get(n)) for n in now | before}
        return {name: value for name, value in group.items() if value is not None or name in now}
    if any(isinstance(each, list) for each in (now, before, after)):
        now, before, after = (
            e if isinstance(e, list) else [e] * bool(e) for e in (now, before, after)
        )
        added = [entry for entry in after if entry not in before]
        are_ends = any(isinstance(entry, int | float) for entry in after)  # a range is one value
        if not are_ends and all(entry in now for entry in added):
            kept = [entry for entry in now if entry not in added]
            for place, entry in enumerate(before):
                kept[place:place] = [entry] * (entry not in after and entry not in kept)
            return kept
    raise StudyError("It has been changed again since. Take the later change back first.")
