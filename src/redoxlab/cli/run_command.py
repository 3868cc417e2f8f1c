"""Wraps `kedro run`, with all its options, but with plain messages and a fuller `--params`."""

import copy
import errno
from functools import partial
from typing import Any

import click
from kedro.config import MissingConfigException
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.startup import bootstrap_project
from kedro.io import DatasetError

from redoxlab.cli.terminal import project_root, tolerate_any_character
from redoxlab.compute.local import collect_seldom
from redoxlab.errors import NoModel, StudyError, did_you_mean
from redoxlab.project.disk_space import cannot_write
from redoxlab.project.overrides import parse_overrides
from redoxlab.project.stages import DESCRIPTION, SETTINGS_BEHIND

_PIPELINES = (*SETTINGS_BEHIND, DESCRIPTION)
_UNWRITABLE = (
    errno.ENOSPC,
    errno.EDQUOT,
    errno.EROFS,
    errno.EACCES,
    errno.EPERM,
    errno.ENAMETOOLONG,
)


class _RunCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Joins repeated `--params`: click keeps only the last, which could drop `study=`."""
        others, overrides = [], []
        remaining = iter(args)
        for arg in remaining:
            name, equals, value = arg.partition("=")
            if name == "--params":
                overrides.append(value if equals else next(remaining, ""))
            else:
                others.append(arg)
        joined = ["--params", ",".join(overrides)] if overrides else []
        return super().parse_args(ctx, others + joined)


def _options() -> list[click.Parameter]:
    options = [copy.copy(option) for option in kedro_run.params]
    for option in options:
        if isinstance(option, click.Option) and option.name == "params":
            option.callback = None
            option.help = "Settings as name=value, with commas between: study=lab/my.yml,seed=3"
    return options


@click.command(cls=_RunCommand, params=_options())
def run(params: str | dict[str, Any], **options: Any) -> None:
    """Run a study."""
    tolerate_any_character()
    collect_seldom()
    try:
        project = project_root()
        for name in filter(None, [*options["pipelines"], options["pipeline"]]):
            if name not in (*_PIPELINES, "__default__"):
                raise StudyError(f"There is no pipeline '{name}'. {did_you_mean(name, _PIPELINES)}")
        if DESCRIPTION in options["pipelines"] and options["pipelines"][1:]:
            raise StudyError("Run description alone: reporting includes what it finds.")
        overrides = parse_overrides(params) if isinstance(params, str) else params
        bootstrap_project(project)
        invoke = partial(click.get_current_context().invoke, kedro_run, params=overrides)
        try:
            invoke(**options)
        except NoModel as error:
            if options["pipelines"] or options["pipeline"]:
                raise
            click.echo(f"\nThere is no model. {error}\nWhat was measured is described instead.\n")
            invoke(**options | {"pipelines": (DESCRIPTION,)})
    except Exception as error:
        # Kedro wraps whatever a dataset raises.
        cause: BaseException | None = error
        while isinstance(cause, DatasetError):
            cause = cause.__cause__
        no_such_nodes = isinstance(cause, ValueError) and str(cause).startswith("Pipeline ")
        if no_such_nodes or isinstance(cause, StudyError | MissingConfigException):
            raise click.ClickException(str(cause)) from None
        if isinstance(cause, OSError) and cause.errno in _UNWRITABLE:
            why = cannot_write(cause, cause.filename or "output_dir")
            raise click.ClickException(
                f"The run stopped: {why} Earlier runs are unharmed."
            ) from None
        raise
