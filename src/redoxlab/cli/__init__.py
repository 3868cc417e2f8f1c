"""The commands. Kedro finds `cli` here and lets its `run` replace the built-in one."""

import click

from redoxlab.cli.run_command import run


@click.group(name="redoxlab", commands=[run])
def cli() -> None:
    """Learn from a table of electrochemical experiments."""
