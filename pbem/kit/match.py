"""A game in play: the one door for every input, and the seal over all of them."""

import base64
import hashlib
import hmac
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pbem.kit.chance import Chance
from pbem.kit.command import Move
from pbem.kit.errors import Refusal
from pbem.kit.game import Decision, Event, Game, Setup, Translation
from pbem.kit.words import listing

AnyGame = Game[Any, Any]


@dataclass(frozen=True)
class Opening:
    """All that decides how a game begins."""

    setup: Setup
    claims: Sequence[str | None]
    seed: str
    contributions: Sequence[str] = ()

    @property
    def key(self) -> bytes:
        return hmac.digest(self.seed.encode(), " ".join(self.contributions).encode(), "sha256")


@dataclass(frozen=True)
class Entry:
    """One input in a game's log."""

    kind: Literal["move", "missed", "translation", "undo"]
    seat: str | None = None
    command: str | None = None
    texts: Sequence[str] = ()
    keep: int | None = None
    """For an undo: how many of the inputs in force stay in force."""


@dataclass(frozen=True)
class Outcome:
    """What one input did."""

    events: Sequence[Event]
    draws: Sequence[dict[str, str]]


def commitment(seed: str) -> str:
    """What is mailed before the start, to bind the server to its seed."""
    return hashlib.sha256(seed.encode()).hexdigest()


def in_force(entries: Iterable[Entry]) -> list[Entry]:
    """The inputs that no undo has taken back."""
    kept: list[Entry] = []
    for entry in entries:
        if entry.kind == "undo":
            del kept[entry.keep :]
        else:
            kept.append(entry)
    return kept


@dataclass
class Match:
    game: AnyGame
    key: bytes
    state: Any
    step: int = 0
    """How many inputs are in force. Luck depends on it, so an undo rolls the same dice again."""
    chain: str = ""
    """The keyed hash of the opening and of every input since, undone ones too."""
    seats: Sequence[str] = field(default=(), compare=False)

    @classmethod
    def begin(cls, game: AnyGame, opening: Opening) -> tuple["Match", Outcome]:
        chance = Chance(opening.key, 0)
        start = game.start(opening.setup, opening.claims, chance)
        match = cls(game, opening.key, start.state, seats=start.seats)
        match._seal([game.name, game.version, opening.setup, opening.claims])
        return match, Outcome(start.events, chance.draws)

    @classmethod
    def replay(
        cls, game: AnyGame, opening: Opening, entries: Iterable[Entry]
    ) -> tuple["Match", list[Event]]:
        """The state and the events that the inputs in force lead to. Its seal leaves undos out."""
        match, outcome = cls.begin(game, opening)
        events = list(outcome.events)
        for entry in in_force(entries):
            events += match.apply(entry).events
        return match, events

    @property
    def seal(self) -> str:
        """The chain's first 80 bits, to be read by eye."""
        letters = base64.b32encode(bytes.fromhex(self.chain)[:10]).decode().lower()
        return "-".join(letters[at : at + 4] for at in range(0, 16, 4))

    @cached_property
    def waits(self) -> Sequence[Decision | Translation]:
        return self.game.waiting(self.state)

    @property
    def over(self) -> bool:
        return not self.waits

    @property
    def decisions(self) -> list[Decision]:
        return [wait for wait in self.waits if isinstance(wait, Decision)]

    @property
    def translation(self) -> Translation | None:
        return next((wait for wait in self.waits if isinstance(wait, Translation)), None)

    @property
    def awaited(self) -> str:
        return listing([decision.seat for decision in self.decisions]) or "a translation"

    @property
    def sealed_round(self) -> int | None:
        return None if self.over else self.game.sealed_round(self.state)

    def decision(self, seat: str | None) -> Decision | None:
        return next((decision for decision in self.decisions if decision.seat == seat), None)

    def view(self, seat: str | None) -> Any:
        return self.game.view(self.state, seat)

    def apply(self, entry: Entry) -> Outcome:
        """Take one input, or raise `Refusal` and change nothing."""
        if self.over:
            raise Refusal("This game is over.")
        chance = Chance(self.key, self.step + 1)
        events = self._carry_out(entry, chance)
        self.step += 1
        self._seal(vars(entry))
        return Outcome(events, chance.draws)

    def undo(self, opening: Opening, entries: Sequence[Entry], undo: Entry) -> None:
        """Take an undo, given the whole log before it."""
        earlier, _ = Match.replay(self.game, opening, [*entries, undo])
        self.state, self.step = earlier.state, earlier.step
        self._seal(vars(undo))

    def check_turn(self, seat: str, move: Move) -> None:
        """Raise `Refusal` unless the move answers what this seat is asked."""
        if not move.command.answers or self.sealed_round is not None:
            return
        decision = self.decision(seat)
        if decision is None:
            raise Refusal("It is not your move.")
        if decision.kind not in move.command.answers:
            hints = [form for _, form in self.game.hints(self.view(seat))]
            raise Refusal(f"That does not fit now. You can send {listing(hints, 'or')}.")

    def _carry_out(self, entry: Entry, chance: Chance) -> Sequence[Event]:
        if entry.kind == "move" and entry.seat and entry.command:
            move = self.game.grammar.parse(entry.command)
            if move.command.talk:
                raise Refusal("Talk is not a move.")
            self.check_turn(entry.seat, move)
            return self.game.play(self.state, entry.seat, move, chance)
        if entry.kind == "missed" and (decision := self.decision(entry.seat)):
            return self.game.lapse(self.state, decision, chance)
        wanted = self.translation
        if entry.kind == "translation" and wanted and len(entry.texts) == len(wanted.path) - 1:
            return self.game.translated(self.state, entry.texts)
        raise Refusal("The game was not waiting for that.")

    def _seal(self, data: object) -> None:
        vars(self).pop("waits", None)
        # Keyed, because a plain hash over a sealed card's one bit would give the card away.
        message = json.dumps(["seal", self.chain, data], sort_keys=True).encode()
        self.chain = hmac.digest(self.key, message, "sha256").hex()
