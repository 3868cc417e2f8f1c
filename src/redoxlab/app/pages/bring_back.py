"""A filled sheet joins `data.path`. Where that could double or drop rows, the user is asked."""

import os
from contextlib import suppress
from pathlib import Path

from starlette.responses import Response

from redoxlab.analysis.returned_files import Returned, compare_with_earlier
from redoxlab.app.open_study import OpenStudy
from redoxlab.app.pages import rounds
from redoxlab.app.visit import Visit
from redoxlab.app.workspace import dropped_table, unused
from redoxlab.errors import StudyError
from redoxlab.project.round_files import (
    next_round,
    note_earlier_rows,
    round_of,
    without_the_reading_of,
)
from redoxlab.tables.files.opening import TableFile, open_file

_WAITING = ".brought-back"  # the folder of a file that waits for the user's word


def take(visit: Visit) -> Response:
    opened = visit.opened
    try:
        new = visit.tables[0]
        returned = _compared(opened, new)
        if all(own.is_complete for own in returned.overlaps.values()):
            return _join(visit, new, returned)
    except StudyError as error:
        return rounds.show(visit, {"tables": str(error)})
    waiting = visit.workspace.inside(opened.file.parent / _WAITING / new.name, "The file")
    waiting.parent.mkdir(exist_ok=True)
    waiting.write_bytes(new.content)
    return visit.show("overlap", opened=opened, name=new.name, overlaps=returned.overlaps)


def settle(visit: Visit) -> Response:
    name = dropped_table(visit.text("name"), b"").name
    waiting = visit.workspace.inside(visit.opened.file.parent / _WAITING / name, "The file")
    try:
        new = open_file(waiting, "Drop the file again")
        replaces = "replaces" in visit.given
        answer = _join(visit, new, _compared(visit.opened, new) if replaces else Returned({}, True))
    except StudyError as error:
        return rounds.show(visit, {"tables": str(error)})
    waiting.unlink()
    return answer


def _compared(opened: OpenStudy, new: TableFile) -> Returned:
    reading, inputs = opened.reading, []
    with suppress(StudyError):  # the new file may be what mends the table
        inputs = list(reading.table.inputs)
    is_taken = new.name in [own.name for own in reading.files]
    apart = TableFile(f"your new {new.name}", new.content) if is_taken else new
    return compare_with_earlier(apart, reading.files, opened.study, inputs)


def _join(visit: Visit, new: TableFile, returned: Returned) -> Response:
    opened = visit.opened
    paths, folder = opened.study.data.paths, opened.file.parent
    replaced = {own: returned.overlaps[own.name] for own in paths if own.name in returned.overlaps}
    had_results = any(own.measured for own in replaced.values())
    is_a_new_round = not replaced or (returned.has_new_runs and had_results)
    number = next_round(paths) if is_a_new_round else max(map(round_of, replaced))
    file = unused(folder / f"round_{number}{Path(new.name).suffix}")
    kept = dict.fromkeys([*(file if own in replaced else own for own in paths), file])
    routes = [Path(os.path.relpath(own, folder)).as_posix() for own in kept]
    file.write_bytes(new.content)
    try:
        edits = without_the_reading_of([file.name for file in replaced], opened.study.data)
        opened.edit(edits | {("data", "path"): routes if routes[1:] else routes[0]})
    except StudyError as error:
        file.unlink()
        raise StudyError(str(error).replace(file.name, new.name)) from None
    note_earlier_rows(file, replaced)
    return visit.go_to("rounds", added=file.name, replaced=", ".join(own.name for own in replaced))
