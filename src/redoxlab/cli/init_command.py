"""Defines `redoxlab init`, which makes a workspace for an installed redoxlab."""

from pathlib import Path

import click

from redoxlab.errors import StudyError
from redoxlab.project.shell import as_an_argument
from redoxlab.project.workspace import make_workspace


@click.command()
@click.argument("folder", type=click.Path(path_type=Path, file_okay=False))
def init(folder: Path) -> None:
    """Make FOLDER a workspace, with the bundled studies, in which to run your own."""
    try:
        make_workspace(folder)
    except StudyError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"Workspace: {folder}\nTry it: cd {as_an_argument(str(folder))}, then redoxlab run")
