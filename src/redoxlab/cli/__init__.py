"""Gathers the commands."""

import click

from redoxlab.cli.app_command import app
from redoxlab.cli.clean_command import clean
from redoxlab.cli.compare_command import compare
from redoxlab.cli.describe_command import describe
from redoxlab.cli.design_command import design
from redoxlab.cli.init_command import init
from redoxlab.cli.new_command import new
from redoxlab.cli.next_command import next_experiments
from redoxlab.cli.run_command import run


@click.group(
    name="redoxlab",
    commands=[app, init, design, new, describe, run, next_experiments, compare, clean],
)
def commands() -> None:
    """Learn from a table of electrochemical experiments."""


# Kedro finds `cli` here and lets its commands replace its own, so the rest stay out of it.
cli = click.Group("redoxlab", [run])
