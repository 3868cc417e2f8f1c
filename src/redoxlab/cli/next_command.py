"""Defines `redoxlab next`, which only proposes the next experiments."""

from pathlib import Path

import click

from redoxlab.cli.terminal import study_named, tolerate_any_character, user_errors


@click.command("next")
@click.argument("study", required=False)
@click.option("--params", multiple=True, help="As for run: optimization.batch_size=8,seed=3")
def next_experiments(study: str | None, params: tuple[str, ...]) -> None:
    """Propose the next experiments of STUDY, from any number of rows. It trains no model."""
    tolerate_any_character()
    with user_errors():
        loader = study_named(study, params)
        from redoxlab.project.next_batch import write_next_batch

        click.echo("\n".join(write_next_batch(loader.study, Path(loader.study_dir))))
