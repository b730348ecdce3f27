"""The words of the bots, from data/messenger/phrases.toml."""

import tomllib
from functools import cache
from random import Random
from typing import Any

from pbem.games.messenger import edits
from pbem.games.messenger.scoring import Stakes, bribe
from pbem.games.messenger.seats import other
from pbem.games.messenger.state import Offer
from pbem.resources import DATA

_PRICES = ("one dollar", *(f"{n} dollars" for n in ("two", "three", "four", "five", "six")))


@cache
def _book() -> dict[str, Any]:
    return tomllib.loads((DATA / "messenger" / "phrases.toml").read_text("utf-8"))


def pitch(stakes: Stakes, offer: Offer, rng: Random, *, keen: bool, closing: bool) -> str:
    """A message of two or three sentences to go with an offer."""
    topics = [stakes.country.lower(), "keen" if keen else "hostile"]
    if keen and bribe(other(stakes.country), offer):
        topics[1] = "bribe"
    if closing:
        topics.append("closing")
    sentences = (rng.choice(_book()["say"][topic]) for topic in topics)
    return " ".join(sentences).format(price=_PRICES[offer.price - 1])


def anything(rng: Random) -> str:
    topic = rng.choice(list(_book()["say"].values()))
    return str(rng.choice(topic)).format(price=rng.choice(_PRICES))


def slant(draft: str, changes: int, rng: Random, *, friendly: bool) -> str:
    """The draft with up to so many words replaced or added, to sound warmer or colder."""
    mood = _book()["warmer" if friendly else "colder"]
    swaps: dict[str, str] = mood["swaps"]
    words = [token for token in edits.tokens(draft) if token.is_word]
    rng.shuffle(words)
    words.sort(key=lambda word: (word.key not in swaps, word.key not in mood["add_after"]))
    for word in sorted(words[:changes], key=lambda word: -word.start):
        old = draft[word.start : word.end]
        if word.key in swaps:
            new = swaps[word.key].capitalize() if old[0].isupper() else swaps[word.key]
        else:
            new = f"{old} {rng.choice(mood['additions'])}"
        edited = draft[: word.start] + new + draft[word.end :]
        # A word after "Mr" would turn its dot into the end of a sentence.
        if len(edits.sentences(edited)) == len(edits.sentences(draft)):
            draft = edited
    return draft
