"""The words of the bots, from data/messenger/phrases.toml."""

import tomllib
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import Any

from pbem.games.messenger import clues
from pbem.games.messenger.favours import forbidden_in
from pbem.games.messenger.state import Offer
from pbem.games.messenger.view import View
from pbem.resources import DATA

_PRICES = ("one dollar", *(f"{n} dollars" for n in ("two", "three", "four", "five", "six")))


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads((DATA / "messenger" / "phrases.toml").read_text("utf-8"))


def pitch(view: View, offer: Offer, topics: Sequence[str], rng: Random) -> str:
    """A sentence on each topic, and a hint at the writer's favour."""
    wordings = [_on(topic, offer) for topic in topics]
    if view.favour:
        # A reader who looks for hints would take a gift or a train for one.
        wordings = [
            [s for s in each if not clues.is_clue(s, view.favour.family)] for each in wordings
        ]
        wordings.append(clues.hints_at(view.favour))
    return " ".join(filter(None, (_pick(view, each, rng) for each in wordings)))


def any_sentence(view: View, offer: Offer, rng: Random) -> str:
    return _pick(view, [each for topic in _phrases()["say"] for each in _on(topic, offer)], rng)


def _on(topic: str, offer: Offer) -> list[str]:
    return [each.format(price=_PRICES[offer.price - 1]) for each in _phrases()["say"][topic]]


def _pick(view: View, sentences: Sequence[str], rng: Random) -> str:
    """Picks a sentence that the writer may use, and if possible did not use last time."""
    shuffled = rng.sample(sentences, len(sentences))
    shuffled.sort(key=lambda sentence: sentence in (view.said or ""))
    return next((each for each in shuffled if not forbidden_in(each, view.known_favours)), "")


def mood_swaps(*, friendly: bool) -> dict[str, str]:
    return dict(_phrases()["warmer" if friendly else "colder"])
