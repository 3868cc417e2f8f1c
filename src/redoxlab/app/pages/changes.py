"""Lists the study's files and changes, and shows, saves or takes back a change."""

from collections.abc import Sequence
from typing import Any

from starlette.responses import Response

from redoxlab.app.previews import DroppedFile, Preview
from redoxlab.app.visit import Visit
from redoxlab.errors import StudyError
from redoxlab.project.data_edits import taking_out
from redoxlab.project.history import write_history
from redoxlab.project.joining import Choice, Joining
from redoxlab.project.round_files import round_of
from redoxlab.tables.files.opening import TableFile


def show(visit: Visit, errors: dict[str, str] | None = None) -> Response:
    opened = visit.opened
    files = {path: round_of(path) for path in opened.study.data.paths}
    return visit.show("changes", errors, opened=opened, files=files)


def bring(visit: Visit) -> Response:
    try:
        return _first_that_joins(visit, visit.tables)
    except StudyError as error:
        return show(visit, {"tables": str(error)})


def _first_that_joins(visit: Visit, files: Sequence[TableFile]) -> Response:
    """Shows what the next file would change. One that is refused holds up no other."""
    refusals = list[str]()
    for number in range(len(files)):
        try:
            return _preview_of(visit, files[number:], Choice(), refusals=refusals)
        except StudyError as error:
            refusals.append(str(error))
    return show(visit, {"tables": "\n".join(refusals)})


def choose(visit: Visit) -> Response:
    """Works out again how the dropped file would join, by what the user now says of it."""
    preview, ticked = visit.preview, visit.given.getlist
    if preview is None or preview.brought is None:
        return visit.go_to("changes")
    earlier, used = preview.brought.choice, ticked("sheet")
    sheets = earlier.sheets if used == ticked("was_used") else used
    choice = Choice(ticked("replaces"), sheets, "counts_twice" in visit.given)
    try:
        return _preview_of(visit, [preview.brought.file, *preview.waiting], choice)
    except StudyError as error:
        return visit.show("preview", {"choice": str(error)}, opened=visit.opened, preview=preview)


def _preview_of(visit: Visit, files: Sequence[TableFile], choice: Choice, **more: Any) -> Response:
    opened, (file, *waiting) = visit.opened, files
    joining = Joining(file, opened.reading, opened.text, opened.file.parent, opened.trial)
    joined = joining.joined(choice)
    title = f"{file.name} in place of {', '.join(joined.replaces)}"
    title = f"Use {title}" if joined.replaces else f"Add {file.name}"
    (text, after), brought = (
        opened.fitted(joined.edits, joined.files),
        DroppedFile(file, choice, joined),
    )
    return visit.show_first(title, text, after, "rounds", brought=brought, waiting=waiting, **more)


def take_out(visit: Visit) -> Response:
    opened, name = visit.opened, visit.given.get("file", "")
    try:
        whole = opened.trial({("data", "exclude"): None}, {})
        edits = taking_out(name, opened.reading, whole, opened.file.parent)
        return visit.show_first(f"Take out {name}", *opened.fitted(edits), "changes")
    except StudyError as error:
        return show(visit, {"files": str(error)})


def take_back(visit: Visit) -> Response:
    """Undoes a change at once, unless that would change the study's rows."""
    opened, then = visit.opened, visit.text("then") or "changes"
    history = opened.history
    change = next((c for c in history.changes if str(c.number) == visit.text("change")), None)
    if change is None:  # a second click
        return visit.go_to(then)
    try:
        text = history.text_without(change, opened.text)
        after = opened.if_it_read(text)
        if (change.files and change != history.changes[-1]) or change.moves_files:
            return visit.show_first(f"Take back: {change.title}", text, after, then, undoes=change)
        opened.take_back(change, text, after)
    except StudyError as error:
        return show(visit, {f"change:{change.number}": str(error)})
    return visit.go_to(then, undone=1)


def preview(visit: Visit) -> Response:
    if visit.preview is None:
        return visit.go_to("changes")
    return visit.show("preview", opened=visit.opened, preview=visit.preview)


def confirm(visit: Visit) -> Response:
    opened, shown = visit.opened, visit.preview
    if shown is None:
        return visit.go_to("changes")
    del visit.shared.previews[opened.name]
    told: dict[str, Any] = {"undone": 1}
    if "skip" in visit.given:
        told = {}
    elif shown.undoes:
        opened.take_back(shown.undoes, shown.text, shown.after)
    else:
        told = {"saved": opened.save(_title_of(shown), shown.text, shown.after).number}
    if shown.waiting:
        return _first_that_joins(visit, shown.waiting)
    return visit.go_to(shown.then, **told)


def _title_of(shown: Preview) -> str:
    return shown.title + f" ({shown.summary})" * bool(shown.summary)


def rename(visit: Visit) -> Response:
    if not (title := visit.text("title")):
        return show(visit, {"title": "Type a name."})
    return visit.go_on("changes", visit.opened.edit(f"Name it '{title}'", {("title",): title}))


def put_away(visit: Visit) -> Response:
    """Hides the study from the first screen, or brings it back. No file moves."""
    history = visit.opened.history
    history.is_put_away = "back" not in visit.given
    write_history(visit.opened.file, history)
    return visit.go_to("", study="")
