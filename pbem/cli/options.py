"""Options that several subcommands share."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pbem.config import Settings, load_settings

_config = partial(
    typer.Option, "--config", help="The configuration file. Default: pbem.toml, if it is there."
)


def _load(file: str) -> Settings:
    return load_settings(Path(file) if file else None)


ConfigFile = Annotated[Path | None, _config()]
Configured = Annotated[
    Settings, _config(metavar="FILE", parser=_load, default_factory=str, show_default=False)
]
"""The settings themselves, loaded from the file that `--config` names."""
