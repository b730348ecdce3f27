"""Scripted players, who know only what their mail tells them, play games or hold a tournament."""

import random
import re
from collections.abc import Iterator
from queue import Empty
from typing import Any

from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from pbem.demo.mail import PLAYERS, MailServer, Received, name_of
from pbem.errors import OperatorError

console = Console(markup=False, highlight=False, emoji=False)
_MAIL_TIMEOUT = 180
_ORGANISER = "badger@players.test"
_NAMES = "fox owl hare wolf lynx crow otter stoat heron mole wren toad newt vole kite pike"
_CLUB = [f"{name}@players.test" for name in _NAMES.split()]
_PLOTS_ODDS = {"DEAL": 4, "RAISE": 3, "RIDE": 2, "REDEEM": 4, "ACCEPT": 8, "DECLINE": 1}
_OFFERS = (
    "OFFER 3 RED 1 GREEN 1\nThis is a fair price for the wood. There is a small gift for you too.",
    "OFFER 4 RED 2 GREEN 2\nMy government will be angry with me. Let us sign before the winter.",
)


def play_both_games(server: MailServer, languages: str) -> None:
    """Shows every reply, but only one mail of each kind: the others are much like it."""
    host, *guests = seats = PLAYERS[:3]
    for game, options in ("plots", "cards=3"), ("messenger", f"languages={languages}"):
        console.rule(game.capitalize())
        playing, unshown = set(seats), {"invitation", "turn", "result"}
        opening = f"NEW {game} WITH {', '.join(guests)} {options}"
        for mail, reply in _play(server, host, opening):
            if mail.kind in unshown:
                unshown.remove(mail.kind)
                _show(mail)
            if reply:
                seat = f" ({mail.state['seat']})" if mail.state else ""
                _show_sent(name_of(mail.recipient) + seat, reply)
            if mail.kind == "result":
                playing.discard(mail.recipient)
            if not playing:
                break
    console.print(f"Both games are over, after {len(server.mails)} mails from the server.")


def play_tournament(server: MailServer) -> None:
    """Shows it as its organiser sees it."""
    opening = f"NEW TOURNAMENT plots WITH {', '.join(_CLUB)} name=forest-cup playing=no cards=2"
    finished: set[str] = set()
    for mail, _ in _play(server, _ORGANISER, opening):
        if mail.recipient == _ORGANISER or (mail.kind, mail.recipient) == ("invitation", _CLUB[0]):
            _show(mail)
        if mail.kind == "result" and (table := mail.header("X-PBEM-Table")) not in finished:
            finished.add(table)
            console.print(f"The game at {table} is over.")
        if mail.recipient == _ORGANISER and mail.header("Subject").startswith("The tournament is"):
            break
    sent = len(server.mails)
    console.print(f"That took {sent} mails from the server, and one from the organiser.")


def _play(server: MailServer, host: str, opening: str) -> Iterator[tuple[Received, str | None]]:
    """Send the opening. Then yield each mail that arrives, with the reply that it gets."""
    _show_sent(name_of(host), opening)
    server.send(host, f"SET JSON on\n{opening}")
    offers, last_reply = iter(_OFFERS), ""
    while True:
        try:
            mail, reply = server.unread.get(timeout=_MAIL_TIMEOUT), None
        except Empty:
            raise OperatorError("the demo's server has stopped sending mail.") from None
        if mail.kind == "invitation":
            reply = "JOIN"
        elif mail.kind == "turn":
            reply = _choose_move(mail.state, offers)
        elif mail.kind == "error" and last_reply.startswith("EDIT"):
            reply = "FORWARD"  # what comes out of a translation may leave no room for a change
        elif mail.kind == "error":
            _show(mail)
            raise OperatorError("the demo's server refused a scripted player's mail.")
        yield mail, reply
        if reply:
            server.reply(mail, "SET JSON on\nJOIN" if reply == "JOIN" else reply)
            last_reply = reply


def _choose_move(state: Any, offers: Iterator[str]) -> str:
    choices: list[str] = state["choices"]
    if state["game"] == "plots":
        odds = [_PLOTS_ODDS.get(choice.split()[0], 0.1) for choice in choices]
        return random.choices(choices, odds)[0]
    if "FORWARD" not in choices:
        return next(offers, "ACCEPT")
    twisted, changes = re.subn(r"\b[a-z]{5,}\b", "goat", state["view"]["draft"], count=1)
    return f"EDIT {twisted}" if changes else "FORWARD"


def _show(mail: Received) -> None:
    body = Text(mail.text.rstrip())
    body.highlight_regex(r"(?m)^== .* ==$", "bold")
    body.highlight_regex(r"(?m)^\| .*", "italic cyan")
    title = Text(f"To {name_of(mail.recipient)}: {mail.header('Subject')} ({mail.kind})")
    console.print(Panel(body, title=title, title_align="left", width=min(console.width, 100)))


def _show_sent(sender: str, text: str) -> None:
    console.print(Text.assemble((f"{sender} writes: ", "dim"), (" ".join(text.split()), "bold")))
