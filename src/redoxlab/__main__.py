"""Starts the `redoxlab` command."""

import logging
import os


def main() -> None:
    os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
    logging.disable(logging.INFO)  # on import, Kedro announces which logging settings it found
    from redoxlab.cli import commands

    logging.disable(logging.NOTSET)
    commands(prog_name="redoxlab")


if __name__ == "__main__":
    main()
