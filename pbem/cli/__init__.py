"""The `pbem` command. Each subcommand's module is imported only when it is wanted."""

import gc
import io
import os
import sys
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pbem.errors import OperatorError

if TYPE_CHECKING:
    import typer

SUBCOMMANDS = {
    "serve": "Run the server until it is told to stop.",
    "demo": "Try the games in a mailbox in your browser. No mail leaves this machine.",
    "init": "Write a configuration. What is not given as a flag is asked.",
    "login": "Sign in to the mail provider with OAuth2. It works over SSH.",
    "doctor": "Check the site from end to end, and say how to fix what is wrong.",
    "status": "Show whether the server runs, what is wrong, and how busy it is. Exit 0 if well.",
    "admin": "Carry out a moderator's command, such as: pbem admin show amber-fox.",
    "backup": "Write a consistent copy of the site. The server may be running.",
    "restore": "Bring a backup back, where there is no site yet.",
    "move-database": "Copy this site from SQLite into an empty PostgreSQL database.",
    "models": "Manage translation models.",
    "translate": "Show a message after each translation. The last line is what a player would get.",
    "inspect": "Show how a mail is read: its kind, and which of its lines were freshly typed.",
    "verify": "Replay a game's record, and check every move, draw and score in it.",
    "simulate": "Play many games between bots, and show what each seat, temper and card is worth.",
}
"""Each is the function, or the group of commands, of its name in the module of its name."""


def build(wanted: list[str]) -> "typer.Typer":
    """The subcommands that are not wanted are only listed, for the help."""
    import typer  # here, so that `main` has stopped the collector first

    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="A play-by-email game server.")(lambda: None)
    for name, summary in SUBCOMMANDS.items():
        python_name = name.replace("-", "_")
        command = resolve_name(f"pbem.cli.{python_name}:{python_name}") if name in wanted else None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary)(command or (lambda: None))
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a player's script
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # it would search every package
    # What is imported stays until the end, so looking for garbage in it would only take time.
    gc.disable()
    app = build([word for word in sys.argv[1:] if word in SUBCOMMANDS][:1])
    gc.freeze()
    gc.enable()
    try:
        app(prog_name="pbem")
    except OperatorError as error:
        sys.exit(f"pbem: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"pbem: {error.filename}: {error.strerror}")
