"""Defines `redoxlab app`, which offers the same work from a browser."""

import os
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import click
from kedro.framework.startup import bootstrap_project
from kedro.utils import find_kedro_project

from redoxlab.cli.terminal import tolerate_any_character, user_errors
from redoxlab.project.workspace import BUNDLE, add_launchers, make_workspace

_DEFAULT_WORKSPACE = "redoxlab-workspace"


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def app(port: int, no_browser: bool) -> None:
    """Open redoxlab in your browser. Outside a workspace, it makes one in this folder."""

    def announce(address: str) -> None:
        click.echo(
            f"Workspace: {root}\nOpen {address}\nKeep this window open. Ctrl-C ends the app."
        )
        if not no_browser:  # the call may last until the browser is closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    tolerate_any_character()
    with user_errors():
        root = find_kedro_project(Path.cwd()) or Path.cwd() / _DEFAULT_WORKSPACE
        if not (root / "pyproject.toml").exists():
            make_workspace(root)
        elif root != BUNDLE:  # a workspace from before there were any
            with suppress(OSError):
                add_launchers(root)
        os.chdir(root)
        bootstrap_project(root)
        from redoxlab.app.server import serve

        serve(root, port, announce)
