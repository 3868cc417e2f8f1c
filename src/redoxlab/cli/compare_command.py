"""Defines `redoxlab compare`, which shows a study's runs side by side."""

import shutil
import textwrap

import click

from redoxlab.cli.terminal import study_named, tolerate_any_character, user_errors

_WIDEST_CELL, _WIDEST_NAME = 26, 44


@click.command()
@click.argument("study", required=False)
@click.option("--params", multiple=True, help="As for run. Only study and output_dir matter.")
def compare(study: str | None, params: tuple[str, ...]) -> None:
    """List the runs of STUDY, a file or a bundled name, with their scores and what differs."""
    from redoxlab.project.run_comparison import compare_runs

    tolerate_any_character()
    with user_errors():
        loader = study_named(study, params)
        table, notes = compare_runs(loader.study_dir, loader["catalog"]["model"])
    name_width = min(_WIDEST_NAME, max(map(len, table.index)))
    at_once = max(
        2, (shutil.get_terminal_size((160, 0)).columns - name_width) // (_WIDEST_CELL + 2)
    )
    for start in range(0, table.shape[1], at_once):
        for name, cells in table.iloc[:, start : start + at_once].iterrows():
            click.echo(_side_by_side([(name, name_width), *((c, _WIDEST_CELL) for c in cells)]))
        click.echo()
    click.echo("\n".join([*notes, "The best of many runs is partly luck: mind the spread."]))


def _side_by_side(cells: list[tuple[str, int]]) -> str:
    """Lays texts out side by side, each at its width.

    A long one wraps, since two long settings may differ only at their ends.
    """
    wrapped = [(textwrap.wrap(text, width), width) for text, width in cells]
    return "\n".join(
        "  ".join("".join(lines[n : n + 1]).ljust(width) for lines, width in wrapped).rstrip()
        for n in range(max(len(lines) for lines, _ in wrapped))
    )
