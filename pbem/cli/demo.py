"""`pbem demo`."""

import logging
import os
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pbem.cli.models import install_pairs
from pbem.config import Settings, load_settings
from pbem.demo.autoplay import play_both_games, play_tournament
from pbem.demo.mail import HOST, running_site
from pbem.demo.mailbox import Mailbox
from pbem.errors import OperatorError
from pbem.kit.words import listing
from pbem.mail.transport.endpoint import Endpoint
from pbem.translate.installed import InstalledModels
from pbem.translate.names import pairs_named, presets
from pbem.web.listening import listening

_VARIABLES = ("PBEM_MODELS_DIR", "PBEM_MODELS_INDEX")  # it reads no other setting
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
    models = load_settings(Path(os.devnull), {k: os.environ.get(k, "") for k in _VARIABLES})
    languages = "none" if tournament else _find_languages(models)
    with running_site(models.models_dir) as server:
        if tournament:
            play_tournament(server)
        elif mailbox or (not auto and os.isatty(0) and os.isatty(1)):
            app, where = Mailbox(server, languages).app(), Endpoint("http", HOST, port)
            with suppress(KeyboardInterrupt), listening("--port", where, app) as taken:
                _invite(f"http://{HOST}:{taken}/", server.web_url, open_browser=not no_browser)
                threading.Event().wait()
        else:
            play_both_games(server, languages)
            print("To play yourself, run: pbem demo --mailbox")
            print("To watch a tournament, run: pbem demo --tournament")


def _interrupt(*_: object) -> None:
    """Stop the demo, and ignore later signals so that they do not interrupt the cleanup."""
    for stop in _STOPS:
        signal.signal(stop, signal.SIG_IGN)
    raise KeyboardInterrupt


def _invite(url: str, web_url: str, *, open_browser: bool) -> None:
    print(f"Your mailbox is at {url}\nThe tables are also on the web, at {web_url}")
    print("Ctrl-C ends the demo, and deletes its games.", flush=True)
    # Without a desktop, `webbrowser` would take over the terminal with a text browser.
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    if open_browser and (sys.platform == "darwin" or any(map(os.environ.get, signs))):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _find_languages(models: Settings) -> str:
    """The best preset that is installed, or else can be."""
    installed = InstalledModels(models.models_dir).languages()
    for name, needed in presets().items():
        if installed >= set(needed):
            return name
    print("Shoot The Messenger needs translation models. They are fetched only once.")
    try:
        install_pairs(models, pairs_named(["mild"]))
    except OperatorError as error:  # For an unreachable index, it names `make hub-models`.
        print(f"They could not be fetched: {error}")
        print("Until then, Messenger is played as languages=none, with no translation.")
        return "none"
    return "mild"
