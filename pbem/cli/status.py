"""`pbem status`."""

import json
import time
from dataclasses import asdict
from typing import Annotated

import typer

from pbem.cli.options import ConfigFile
from pbem.config import load_settings
from pbem.operate.status import format_status, site_status


def status(
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
    config: ConfigFile = None,
) -> None:
    found = site_status(load_settings(config))
    if as_json:
        typer.echo(json.dumps({"format": 1, "healthy": found.healthy} | asdict(found)))
    else:
        typer.echo("\n".join(format_status(found, time.time())))
    raise typer.Exit(0 if found.healthy else 1)
