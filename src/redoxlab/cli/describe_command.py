"""Defines `redoxlab describe`, which says what was measured, with no model."""

import click

from redoxlab.cli.run_command import run
from redoxlab.cli.terminal import user_errors
from redoxlab.project.overrides import parse_overrides


@click.command()
@click.argument("study", required=False)
@click.option("--params", multiple=True, help="As for run: description.price=0.15")
@click.pass_context
def describe(context: click.Context, study: str | None, params: tuple[str, ...]) -> None:
    """Give the tables, tests and figures of what STUDY measured. It trains no model."""
    with user_errors():
        overrides = parse_overrides(",".join(params)) | ({"study": study} if study else {})
    with run.make_context("run", ["--pipelines", "description"], context) as inner:
        inner.invoke(run, **inner.params | {"params": overrides})
