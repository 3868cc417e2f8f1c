"""Defines `redoxlab new`, which drafts a study file and audits its table, without training."""

import sys
from pathlib import Path
from typing import Any

import click

from redoxlab.cli.terminal import tolerate_any_character
from redoxlab.errors import StudyError
from redoxlab.project.shell import as_an_argument


@click.command()
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--target",
    required=True,
    multiple=True,
    metavar="COLUMN",
    help="A result to predict, or what the columns of a wide sheet all hold. May be repeated.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="The study file. By default FILE with .yml.",
)
@click.option(
    "--sheet", multiple=True, help="A workbook's sheet. Repeat it to use several together."
)
@click.option("--encoding", help="Of a text file that is not UTF-8, UTF-16 or Windows-1252.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Where 1,500 is ambiguous.")
def new(files: tuple[Path, ...], target: tuple[str, ...], output: Path | None, **form: Any) -> None:
    """Write a study file for the table in FILE, or in several, and show what is wrong inside it."""
    from redoxlab.project.new_study import draft_for_an_instrument

    tolerate_any_character()
    output = output or files[0].resolve().with_suffix(".yml")
    if output.suffix.lower() not in (".yml", ".yaml"):
        raise click.ClickException(f"--output: the name of {output} should end in .yml.")
    form["sheet"] = list(form["sheet"]) if form["sheet"][1:] else "".join(form["sheet"])
    given = {name: value for name, value in form.items() if value}
    asked = list(files), list(target), given, output.parent
    try:
        if of_an_instrument := draft_for_an_instrument(*asked):
            click.echo("\n".join(of_an_instrument[1]))
        text = of_an_instrument[0] if of_an_instrument else _of_a_table(asked, output)
    except StudyError as error:
        message = str(error)
        for name in form:
            message = message.replace(f"data.{name}", f"--{name}")
        raise click.ClickException(message) from None
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with output.open("x", encoding="utf-8") as study_file:
            study_file.write(text)
    except OSError as error:
        raise click.ClickException(
            f"{output} was not written: {error.strerror}. Name another file with --output."
        ) from None
    click.echo(f"\nStudy file: {output}")
    whole = f"run --params {as_an_argument(f'study={output}')}"
    command = f"describe {as_an_argument(str(output))}" if of_an_instrument else whole
    click.echo(f"Check it, then run: redoxlab {command}")


def _of_a_table(asked: tuple[Any, ...], output: Path) -> str:
    """Shows how the table was read, and returns its study with any answers that were given."""
    from redoxlab.cli.asking import with_answers
    from redoxlab.project.new_study import draft_study
    from redoxlab.report.text.findings import (
        finding_lines,
        findings_table,
        question_lines,
        questions_among,
        schema_lines,
    )

    draft = draft_study(*asked)
    others = [finding for finding in draft.findings if finding.severity != "question"]
    lines = [
        *question_lines(draft.findings),
        draft.table.description,
        "",
        *schema_lines(draft.table.schema),
        "",
        *finding_lines(findings_table(others), briefly=False),
    ]
    click.echo("\n".join(lines))
    can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not output.exists()
    return with_answers(draft.text, questions_among(draft.findings)) if can_ask else draft.text
