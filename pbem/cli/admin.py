"""`pbem admin`."""

from typing import Annotated

import typer

from pbem.cli.options import Configured
from pbem.errors import OperatorError
from pbem.kit import Refusal
from pbem.referee.commands.catalogue import COMMANDS
from pbem.wiring.opening import open_referee

_FORMS = "\n\n".join(
    f"{each.form.removeprefix('ADMIN ')}: {each.summary}"
    for each in COMMANDS.values()
    if each.scope == "admin"
)


def admin(
    settings: Configured,
    words: Annotated[list[str], typer.Argument(metavar="COMMAND", help=_FORMS)],
) -> None:
    typed = " ".join(words[1:] if words[0].upper() == "ADMIN" else words)
    try:
        typer.echo(open_referee(settings).administer(f"ADMIN {typed}"), nl=False)
    except Refusal as refusal:
        raise OperatorError(str(refusal)) from None
