"""`pbem backup`."""

import os
import time
from pathlib import Path
from typing import Annotated

import typer

from pbem.cli.options import Configured
from pbem.errors import OperatorError
from pbem.kit.words import count
from pbem.wiring.backup import write_backup
from pbem.wiring.database import existing_database

_DATED = "pbem-%Y%m%dT%H%M%SZ.zip"
_DATED_PATTERN = f"pbem-{'[0-9]' * 8}T{'[0-9]' * 6}Z.zip"


def backup(
    settings: Configured,
    file: Annotated[Path, typer.Argument(help="The file to write, or a folder for a dated one.")],
    keep: Annotated[
        int | None, typer.Option(min=1, help="In a folder, keep only this many dated backups.")
    ] = None,
) -> None:
    into_folder = os.path.isdir(file)  # noqa: PTH112 (Path's raises where access is denied)
    if keep and not into_folder:
        raise OperatorError(f"--keep goes with a folder that exists, and {file} is not one.")
    target = file / time.strftime(_DATED, time.gmtime()) if into_folder else file
    with existing_database(settings) as database:
        write_backup(settings, database, target)
    typer.echo(f"Wrote {target}.")
    others = sorted(set(file.glob(_DATED_PATTERN)) - {target}, reverse=True) if keep else []
    if keep and (old := others[keep - 1 :]):
        for path in old:
            path.unlink(missing_ok=True)
        typer.echo(f"Removed {count(len(old), 'older backup')}.")
