"""The `pbem` command. Each subcommand's module is imported only when it is wanted."""

import io
import sys
from importlib import import_module

import typer

from pbem.errors import OperatorError

SUBCOMMANDS = {
    "serve": "serve:serve",
    "demo": "demo:demo",
    "init": "init:init",
    "login": "login:login",
    "doctor": "doctor:doctor",
    "status": "status:status",
    "admin": "admin:admin",
    "backup": "backup:backup",
    "restore": "backup:restore",
    "move-database": "move_database:move_database",
    "models": "models:app",
    "translate": "translate:translate",
    "inspect": "inspect:inspect",
    "verify": "verify:verify",
    "simulate": "simulate:simulate",
}


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="A play-by-email game server.")(lambda: None)
    for name in names:
        module, _, attribute = SUBCOMMANDS[name].partition(":")
        command = getattr(import_module(f"pbem.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a player's script
    wanted = [name for name in sys.argv[1:2] if name in SUBCOMMANDS]
    try:
        build(wanted or list(SUBCOMMANDS))(prog_name="pbem")
    except OperatorError as error:
        sys.exit(f"pbem: {error}")
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"pbem: {error.filename}: {error.strerror}")
