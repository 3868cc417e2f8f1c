"""Defines `redoxlab design`, which writes a run sheet from a study's factors."""

from pathlib import Path

import click

from redoxlab.cli.terminal import study_named, tolerate_any_character, user_errors


@click.command()
@click.argument("study")
@click.option("--params", multiple=True, help="As for run: design.kind=box_behnken,seed=3")
def design(study: str, params: tuple[str, ...]) -> None:
    """Write the run sheet of STUDY at its data.path, and say what the design can show."""
    tolerate_any_character()
    with user_errors():
        loader = study_named(study, params)
        from redoxlab.project.run_sheet import write_run_sheet

        click.echo("\n".join(write_run_sheet(loader.study, Path(loader.study_dir))))
