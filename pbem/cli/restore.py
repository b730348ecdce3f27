"""`pbem restore`."""

from pathlib import Path
from typing import Annotated

import typer

from pbem.cli.options import ConfigFile
from pbem.config import load_settings
from pbem.operate.restore import restore_backup


def restore(
    file: Annotated[Path, typer.Argument(help="A file that pbem backup wrote.")],
    config: ConfigFile = None,
) -> None:
    for line in restore_backup(load_settings(config), file):
        typer.echo(line)
