"""`pbem demo`."""

import logging
import os
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer
from rich.console import Console

from pbem.cli.models import install_preset
from pbem.config import Settings, check_settings
from pbem.demo.autoplay import play_both_games, play_tournament
from pbem.demo.mail_server import HOST, running_site
from pbem.demo.mailbox import serve_mailbox
from pbem.errors import OperatorError
from pbem.kit.words import listing
from pbem.mail.transport.endpoint import describe
from pbem.translate.installed import InstalledModels
from pbem.translate.names import presets

console = Console(markup=False, highlight=False, emoji=False)
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def demo(
    auto: Annotated[
        bool, typer.Option("--auto", help="Watch scripted players, even from a terminal.")
    ] = False,
    mailbox: Annotated[
        bool, typer.Option("--mailbox", help="Serve the mailbox, even without a terminal.")
    ] = False,
    tournament: Annotated[
        bool, typer.Option("--tournament", help="Watch sixteen scripted players hold a tournament.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The mailbox's port. 0 takes a free one.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the mailbox's address.")
    ] = False,
) -> None:
    asked = {"--auto": auto, "--mailbox": mailbox, "--tournament": tournament}
    if len(modes := [flag for flag, is_on in asked.items() if is_on]) > 1:
        raise OperatorError(f"{listing(modes)} exclude each other. Keep one.")
    logging.basicConfig(format="%(levelname)s %(message)s", level=logging.ERROR)
    for stop in _STOPS:
        signal.signal(stop, _interrupt)
    models = check_settings(
        {
            "models_dir": os.path.expanduser(os.environ.get("PBEM_MODELS_DIR", "")),  # noqa: PTH111
            "models_index": os.environ.get("PBEM_MODELS_INDEX", ""),
        }
    )
    if tournament:
        with running_site(models) as server:
            play_tournament(server, console)
    elif mailbox or (not auto and os.isatty(0) and os.isatty(1)):
        with suppress(KeyboardInterrupt):
            _play_in_browser(models, port, open_browser=not no_browser)
    else:
        languages = _find_languages(models)
        with running_site(models) as server:
            play_both_games(server, console, languages)
        console.print("To play yourself, run: pbem demo --mailbox")
        console.print("To watch a tournament, run: pbem demo --tournament")


def _interrupt(*_: object) -> None:
    """Stop the demo, and ignore later signals so that they do not interrupt the cleanup."""
    for stop in _STOPS:
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt


def _play_in_browser(models: Settings, port: int, *, open_browser: bool) -> None:
    try:
        listening = socket.create_server((HOST, port))
    except OSError as error:
        raise OperatorError(f"--port {port} cannot be opened: {describe(error)}") from None
    with listening:
        languages = _find_languages(models)
        with running_site(models) as server:
            url = f"http://{HOST}:{listening.getsockname()[1]}/"
            console.print(f"Your mailbox is at {url}", style="bold")
            console.print(f"The tables are also on the web, at {server.web_url}")
            console.print("Ctrl-C ends the demo, and deletes its games.")
            if open_browser and _has_desktop():
                threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
            serve_mailbox(server, languages, listening)


def _has_desktop() -> bool:
    """Without one, `webbrowser` would take over the terminal with a text browser."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform == "darwin" or any(map(os.environ.get, signs))


def _find_languages(models: Settings) -> str:
    """The best preset that is installed, or else can be."""
    installed = InstalledModels(models.models_dir).languages()
    for name, needed in presets().items():
        if installed >= set(needed):
            return name
    console.print("Shoot The Messenger needs translation models. They are fetched only once.")
    try:
        install_preset(models, "mild")
    except OperatorError as error:  # For an unreachable index, it names `make hub-models`.
        console.print(f"They could not be fetched: {error}", soft_wrap=True)
        console.print("Until then, Messenger is played as languages=none, with no translation.")
        return "none"
    return "mild"
