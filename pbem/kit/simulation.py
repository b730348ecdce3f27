"""Whole games between bots, with no mail and no models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import Final

from pbem.kit.errors import Refusal
from pbem.kit.game import Event, Facilities, Setup, Translation
from pbem.kit.match import AnyGame, Entry, Match, Opening
from pbem.kit.options import read_options

RANDOM: Final = "random"
"""The player who picks any legal move. Every game has it, beside its `tempers`."""
MOST_INPUTS: Final = 10_000
_EVERY_LANGUAGE = frozenset(map("".join, product(ascii_lowercase, repeat=2)))


class Unplayable(Exception):
    """A game does not end, or refuses what its own bot plays."""


@dataclass
class Playthrough:
    """A game with its whole log, as `make_record` and `Game.dossier` want it."""

    match: Match
    opening: Opening
    players: Mapping[str, str]
    """Who plays each seat: `RANDOM` or a temper."""
    rng: Random
    events: list[Event]
    seals: list[str]
    entries: list[Entry] = field(default_factory=list)

    @classmethod
    def begin(
        cls, game: AnyGame, setup: Setup, players: Sequence[str], seed: int | str = 0
    ) -> "Playthrough":
        opening = Opening(setup, [None] * len(players), str(seed))
        match, outcome = Match.begin(game, opening)
        seated = dict(zip(match.seats, players, strict=True))
        return cls(match, opening, seated, Random(str(seed)), list(outcome.events), [match.seal])

    def next_entry(self) -> Entry | None:
        """What one of those who are awaited would send, or None once the game is over."""
        game = self.match.game
        waits = game.waiting(self.match.state)
        if not waits:
            return None
        wait = self.rng.choice(waits)
        if isinstance(wait, Translation):
            return Entry("translation", texts=stand_in(wait))
        command = move_by(self.players[wait.seat], game, self.match.view(wait.seat), self.rng)
        return Entry("move", wait.seat, command)

    def take(self, entry: Entry) -> Sequence[Event]:
        """Play and log one input, or raise `Refusal`."""
        events: Sequence[Event] = ()
        if entry.kind == "undo":
            self.match.undo(self.opening, self.entries, entry)
            self.events = Match.replay(self.match.game, self.opening, [*self.entries, entry])[1]
        else:
            events = self.match.apply(entry).events
            self.events += events
        self.entries.append(entry)
        self.seals.append(self.match.seal)
        return events


def settle(
    game: AnyGame, options: Mapping[str, str] | None = None, folder: Path | None = None
) -> Setup:
    """The setup for options as a player types them, on a site that has every language."""
    values = read_options(game.options, options or {})
    return game.setup(values, Facilities(lambda: _EVERY_LANGUAGE, folder))


def stand_in(translation: Translation) -> list[str]:
    """Bots do not read, so a text may as well come through every language unchanged."""
    return [translation.text] * (len(translation.path) - 1)


def move_by(player: str, game: AnyGame, view: object, rng: Random) -> str:
    return game.random_move(view, rng) if player == RANDOM else game.bot_move(view, rng, player)


def play_game(
    game: AnyGame, setup: Setup, players: Sequence[str], seed: int | str = 0
) -> Playthrough:
    """One game to its end, with `RANDOM` or a temper for each player."""
    played = Playthrough.begin(game, setup, players, seed)
    while entry := played.next_entry():
        if len(played.entries) == MOST_INPUTS:
            raise Unplayable(f"seed {seed}: the game is not over after {MOST_INPUTS} inputs")
        try:
            played.take(entry)
        except Refusal as refusal:
            raise Unplayable(
                f"seed {seed}: {entry.command!r} by {entry.seat} was refused: {refusal}"
            ) from refusal
    return played


def play_games(
    game: AnyGame,
    setup: Setup,
    players: Sequence[str],
    games: int,
    seed: int | str = 0,
    size: int | None = None,
) -> Iterator[Playthrough]:
    """Many games, in which the players move one seat along each time.

    At a table of `size` seats, those who find none sit that game out.
    """
    for number in range(games):
        shift = number % len(players)
        seated = [*players[shift:], *players[:shift]][:size]
        yield play_game(game, setup, seated, f"{seed}-{number}")
