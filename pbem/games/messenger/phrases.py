"""What bots write: stock phrases, and as translators a few words swapped for others."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from pbem.games.messenger.clues import hints_at, is_clue, words_for
from pbem.games.messenger.favours import forbidden_in, plural
from pbem.games.messenger.state import Offer
from pbem.games.messenger.view import View
from pbem.games.messenger.words import Token
from pbem.kit import Refusal
from pbem.resources import read_toml

_PRICES = ("one dollar", *(f"{n} dollars" for n in ("two", "three", "four", "five", "six")))
_DETERMINERS = ("a", "an", "the", "my", "your", "his", "our", "its")
_PHRASES = "messenger/phrases.toml"


def pitch(view: View, offer: Offer, topics: Sequence[str], rng: Random) -> str:
    """A sentence on each topic, and a hint at the writer's favour."""
    wordings = [_on(topic, offer) for topic in topics]
    if view.favour:
        # A reader who looks for hints would take a gift or a train for one.
        wordings = [[s for s in each if not is_clue(s, view.favour.family)] for each in wordings]
        wordings.append(hints_at(view.favour))
    return " ".join(filter(None, (_pick(view, each, rng) for each in wordings)))


def any_sentence(view: View, offer: Offer, rng: Random) -> str:
    topics = read_toml(_PHRASES)["say"]
    return _pick(view, [each for topic in topics for each in _on(topic, offer)], rng)


def _on(topic: str, offer: Offer) -> list[str]:
    price = _PRICES[offer.price - 1]
    return [each.format(price=price) for each in read_toml(_PHRASES)["say"][topic]]


def _pick(view: View, sentences: Sequence[str], rng: Random) -> str:
    """Picks a sentence that the writer may use, and if possible did not use last time."""
    shuffled = rng.sample(sentences, len(sentences))
    shuffled.sort(key=lambda sentence: sentence in (view.said or ""))
    return next((each for each in shuffled if not forbidden_in(each, view.known_favours)), "")


def tamper(view: View, changes: int, rng: Random, *, friendly: bool) -> str:
    """The draft with up to so many words replaced: to hint at the translator's own favour if the
    message is for those who could grant it, and otherwise to sound warmer or colder."""
    draft, allowance = view.draft or "", view.allowance
    sentences = allowance.words.sentences(draft)
    if view.own_favour and view.stakes and view.offer_from == view.stakes.country:
        swaps = list(_towards_own_favour(view, sentences, rng))
    else:
        mood = read_toml(_PHRASES)["warmer" if friendly else "colder"]
        swaps = [(word, mood[word.key]) for each in sentences for word in each if word.key in mood]
        rng.shuffle(swaps)
    edited, openers = draft, {sentence[0] for sentence in sentences}
    for word, new in sorted(swaps[:changes], key=lambda swap: -swap[0].start):
        attempt = edited[: word.start] + (new.title() if word in openers else new)
        attempt += edited[word.end :]
        with suppress(Refusal):  # such as a second change in a sentence that has a budget of one
            allowance.check(draft, attempt)
            edited = edited if forbidden_in(attempt, view.known_favours, draft) else attempt
    return edited


def _towards_own_favour(
    view: View, sentences: list[list[Token]], rng: Random
) -> Iterator[tuple[Token, str]]:
    """Clues to the other candidates give way first, and then a noun that ends a sentence."""
    assert view.own_favour
    rivals = [favour for favour in view.known_favours if favour != view.own_favour]
    nouns = {noun for each in rivals for noun in (*words_for(each, "nouns"), *each.forbidden)}
    plurals = set(map(plural, nouns))
    adjectives = {word.lower() for each in rivals for word in words_for(each, "adjectives")}
    own_nouns, own_adjectives = (words_for(view.own_favour, k)[:3] for k in ("nouns", "adjectives"))
    places = [
        (word, before.key)
        for sentence in sentences
        for before, word in zip([sentence[0], *sentence], sentence, strict=False)
        if word.key in nouns | plurals | adjectives
        or (word is sentence[-1] and before.key in _DETERMINERS)
    ]
    places.sort(key=lambda place: place[0].key not in nouns | plurals | adjectives)
    rng.shuffle(own_nouns)
    for word, before in places:
        options = own_adjectives if word.key in adjectives else own_nouns
        fits = (o for o in options if {"a": "an", "an": "a"}.get(before) != _article(o))
        if new := next(fits, None):
            options.remove(new)
            yield word, plural(new) if word.key in plurals else new


def _article(word: str) -> str:
    return "an" if word[0].lower() in "aeiou" else "a"
