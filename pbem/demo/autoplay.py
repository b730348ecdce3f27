"""Scripted players, who know only what their mail tells them, play one game of each kind."""

import re
from collections.abc import Callable
from itertools import count
from random import Random
from typing import Any

from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from pbem.demo.mail import PLAYERS, Received, name_of, new_mail, reply_to
from pbem.demo.post_office import PostOffice
from pbem.errors import OperatorError

Strategy = Callable[[Any], str]
"""Gives the reply to a `state.json`."""

_PATIENCE = 180
_SEATS = PLAYERS[:3]
_PLOTS_ODDS = {"DEAL": 4, "RAISE": 3, "RIDE": 2, "REDEEM": 4, "ACCEPT": 8, "DECLINE": 1}
_OFFERS = (
    "OFFER 3 RED 1 GREEN 1\nThis is a fair price for the wood. There is a small gift for you too.",
    "OFFER 4 RED 2 GREEN 2\nMy government will be angry with me. Let us sign before the winter.",
)


def autoplay(office: PostOffice, console: Console, languages: str) -> None:
    _Table(office, console, _plotter(Random())).play("plots", "cards=3")
    _Table(office, console, _diplomat()).play("messenger", f"languages={languages}")
    console.print(f"Both games are over, after {len(office.mails)} mails from the server.")


def _plotter(rng: Random) -> Strategy:
    def choose(state: Any) -> str:
        choices: list[str] = state["choices"]
        odds = [_PLOTS_ODDS.get(choice.split()[0], 0.1) for choice in choices]
        return rng.choices(choices, odds)[0]

    return choose


def _diplomat() -> Strategy:
    offers = iter(_OFFERS)

    def choose(state: Any) -> str:
        if "FORWARD" not in state["choices"]:
            return next(offers, "ACCEPT")
        twisted, changes = re.subn(r"\b[a-z]{5,}\b", "goat", state["view"]["draft"], count=1)
        return f"EDIT {twisted}" if changes else "FORWARD"

    return choose


class _Table:
    """Shows every reply, but only one mail of each kind: the others are much like it."""

    def __init__(self, office: PostOffice, console: Console, strategy: Strategy) -> None:
        self.office = office
        self.console = console
        self.strategy = strategy
        self.unshown = {"invitation", "turn", "result"}
        self.last_sent = ""

    def play(self, game: str, options: str) -> None:
        host, *guests = _SEATS
        playing = set(_SEATS)
        numbers = count(len(self.office.mails))
        self.console.rule(game.capitalize())
        opening = f"NEW {game} WITH {', '.join(guests)} {options}"
        self._say(host, opening)
        self.office.send(new_mail(host, f"SET JSON on\n{opening}"))
        while playing:
            mail = self.office.wait_for(next(numbers), _PATIENCE)
            if mail is None:
                raise OperatorError(f"the demo's server has sent nothing for {_PATIENCE} seconds.")
            self._read(mail)
            if mail.kind == "result":
                playing.discard(mail.recipient)

    def _read(self, mail: Received) -> None:
        if mail.kind in self.unshown:
            self.unshown.remove(mail.kind)
            self._show(mail)
        if mail.kind == "invitation":
            self._answer(mail, "JOIN", before="SET JSON on\n")
        elif mail.kind == "turn":
            self._answer(mail, self.strategy(mail.state))
        elif mail.kind == "error" and self.last_sent.startswith("EDIT"):
            # What comes out of a translation may leave no room for a change.
            self._answer(mail, "FORWARD")
        elif mail.kind == "error":
            self._show(mail)
            raise OperatorError("the demo's server refused a scripted player's mail.")

    def _answer(self, mail: Received, text: str, before: str = "") -> None:
        seat = f" ({mail.state['seat']})" if "state.json" in mail.attachments else ""
        self._say(mail.recipient, text, seat)
        self.last_sent = text
        self.office.send(reply_to(mail, before + text))

    def _say(self, sender: str, text: str, seat: str = "") -> None:
        who = f"{name_of(sender)}{seat} writes: "
        self.console.print(Text.assemble((who, "dim"), (" ".join(text.split()), "bold")))

    def _show(self, mail: Received) -> None:
        body = Text(mail.text.rstrip())
        body.highlight_regex(r"(?m)^== .* ==$", "bold")
        body.highlight_regex(r"(?m)^\| .*", "italic cyan")
        title = Text(f"To {name_of(mail.recipient)}: {mail.header('Subject')} ({mail.kind})")
        width = min(self.console.width, 100)
        self.console.print(Panel(body, title=title, title_align="left", width=width))
