"""The commands."""

import click

from redoxlab.cli.new_command import new
from redoxlab.cli.run_command import run


@click.group(name="redoxlab", commands=[new, run])
def commands() -> None:
    """Learn from a table of electrochemical experiments."""


# Kedro finds `cli` here and lets its commands replace its own, so `new` stays out of it.
cli = click.Group("redoxlab", [run])
