"""The `redoxlab` command."""

import os


def main() -> None:
    os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
    from redoxlab.cli import cli

    cli(prog_name="redoxlab")


if __name__ == "__main__":
    main()
