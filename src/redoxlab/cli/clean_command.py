"""Defines `redoxlab clean`, which deletes the runs of a study that nothing needs."""

import click

from redoxlab.cli.terminal import study_named, tolerate_any_character, user_errors
from redoxlab.project.cleanup import delete, spare_runs

_KEPT = (
    "those with a label, the newest, any whose files are not known to be as they were written, "
    "and all that these build on"
)


@click.command()
@click.argument("study", required=False)
@click.option("--params", multiple=True, help="As for run. Only study and output_dir matter.")
@click.option("--yes", is_flag=True, help="Delete them. Without this, they are only listed.")
def clean(study: str | None, params: tuple[str, ...], yes: bool) -> None:
    """List the old runs of STUDY that can be deleted, and with --yes delete them."""
    tolerate_any_character()
    with user_errors():
        loader = study_named(study, params)
        folder = loader.study_dir
        runs, kept = spare_runs(folder, loader.study.data.paths)
    sizes = [run.megabytes for run in runs]
    for run, size in zip(runs, sizes, strict=True):
        click.echo(f"  {run.record.stem}  {size:6.1f} MB")
    click.echo(f"Of the runs in {folder}, {kept} stay: {_KEPT}.")
    if not runs:
        click.echo("There is nothing to delete.")
    elif not yes:
        click.echo(f"Nothing was deleted. To free these {sum(sizes):.1f} MB, add --yes.")
    else:
        try:
            delete(runs)
        except OSError as error:
            raise click.ClickException(
                f"Cannot delete {error.filename}: {error.strerror}."
            ) from None
        click.echo(f"Deleted {len(runs)}, which freed {sum(sizes):.1f} MB.")
