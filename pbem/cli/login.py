"""`pbem login`: the OAuth2 sign-in."""

import sys
from contextlib import suppress

import typer

from pbem.cli.options import Configured
from pbem.errors import OperatorError
from pbem.wiring.oauth import REDIRECT, Tokens


def login(
    settings: Configured,
) -> None:
    tokens = Tokens(settings)
    settings.require("oauth_authorize_url")
    user = (settings.imap_url and settings.imap_url.user) or settings.address
    typer.echo(
        f"Open this in a browser on any machine, and sign in as {user or 'the server'}:\n\n"
        f"{tokens.begin_sign_in(user)}\n\n"
        f"The browser ends at {REDIRECT}, which will not load. Copy that page's whole address."
    )
    with suppress(ImportError):
        import readline  # noqa: F401  (without it, some terminals cut a long line short)
    while True:
        try:
            tokens.finish_sign_in(input("Paste it here: "))
            break
        except EOFError:
            raise OperatorError("Nothing was pasted, so nobody is signed in.") from None
        except OperatorError as error:
            if not sys.stdin.isatty():
                raise
            typer.echo(error)
    typer.echo(f"Signed in. The tokens are in {tokens.file}, where a running server finds them.")
