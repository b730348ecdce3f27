"""What each seat did in a game: the facts that events carry, and the counts made from them.

Any other fact is a block, which the dossier shows as it is.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pbem.games.messenger.scoring import game_points
from pbem.games.messenger.seats import other
from pbem.games.messenger.state import Offer, Points, Round, State
from pbem.games.messenger.words import Words
from pbem.kit import Honour
from pbem.kit.page import Quote

NO_WORDS = "(no words)"


@dataclass(frozen=True)
class Sent:
    seat: str
    offer: Offer
    text: str


@dataclass(frozen=True)
class Passed:
    seat: str
    before: str
    after: str


@dataclass(frozen=True)
class Ended:
    round: Round
    points: dict[str, Points]
    """Empty for talks that a moderator broke off."""
    story: str
    message_lost: bool
    """The round ended while a message was on its way."""


def words_by(facts: Sequence[object], seat: str, words: Words) -> Iterator[Quote]:
    """An edit is shown as its changes alone, since the rest is its author's."""
    number = 0
    for fact in facts:
        if isinstance(fact, Sent):
            number += 1
            if fact.seat == seat and fact.text:
                yield Quote(f"Message {number}, as {seat} wrote it", fact.text)
        elif isinstance(fact, Passed) and fact.seat == seat:
            runs = words.changes(fact.before, fact.after)
            if changes := "\n".join(_change(old, new) for old, new, _ in runs):
                yield Quote(f"What {seat} changed in message {number}", changes)


def _change(old: str, new: str) -> str:
    if old and new:
        return f'put "{new}" for "{old}"'
    return f'added "{new}"' if new else f'dropped "{old}"'


def honours(state: State, facts: Sequence[object]) -> list[Honour]:
    offers, changed, guessed = Counter[str](), Counter[str](), Counter[str]()
    for fact in facts:
        if isinstance(fact, Sent):
            offers[fact.seat] += 1
        elif isinstance(fact, Passed):
            changed[fact.seat] += state.words.cost(fact.before, fact.after)
        elif isinstance(fact, Ended) and (wishes := fact.round.wishes):
            negotiators = (p for p in fact.round.active if p.role == "negotiator")
            guessed.update(p.seat for p in negotiators if wishes[other(p.country)].is_granted)
    bribes = {seat: int(points["bribes"]) for seat, points in game_points(state).items()}
    return [
        Honour("The deep pocket", "took at least {} in bribes", "point", bribes),
        Honour("The poison pen", "changed {} as a translator", "word", changed),
        Honour("The mind reader", "guessed {} right", "favour", guessed),
        Honour("The haggler", "made {}", "offer", offers),
    ]
