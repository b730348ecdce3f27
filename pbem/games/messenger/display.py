"""A view, as the blocks of a mail."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Final

from pbem.games.messenger.cards import SPECIALS, Motive
from pbem.games.messenger.facts import NO_WORDS
from pbem.games.messenger.prompts import guesses
from pbem.games.messenger.scoring import Stakes, total
from pbem.games.messenger.seats import COLOURS, FREEDONIA, TONGUES, Country, other
from pbem.games.messenger.state import AUDIT_DIE, Offer, Points
from pbem.games.messenger.view import Delegate, View
from pbem.kit.page import Block, Card, Dice, Die, Facts, Quote, Score, Scores, Text
from pbem.kit.words import amount, listing

_GUESS_FIRST: Final = " Guess before you haggle, as they may accept at once."
_PAID: Final = {
    "motive": "for {} motive",
    "special": "for {} special win",
    "bribes": "in bribes",
    "government": "from {} government",
    "walkover": "for the walkover",
    "favour": "for the country's favour",
    "own_favour": "for a private favour",
    "guess": "for the right guess",
}


def show(view: View) -> list[Block]:
    blocks: list[Block] = [Scores([_score(view, delegate) for delegate in view.delegates])]
    if view.ending:
        return blocks  # the dossier has the rest
    if view.seat in view.removed:
        blocks.append(Text("You are out of these talks, and can only look on.", "warning"))
    elif view.stakes and view.stakes.role == "translator" and not view.offers:
        blocks.append(Text("Each offer's message will come to you, to pass on or to alter."))
    question = [*_dice(view), *_words(view), *_stakes(view)]
    blocks += [replace(block, with_question=view.asked) for block in question]
    return [*blocks, *_favours(view), *_cards(view)]


def period(view: View) -> str:
    stages = {
        f"round {view.round} of {view.rules.rounds}": view.rules.rounds > 1,
        f"offer {view.offers} of {view.rules.max_offers}": view.rules.max_offers and view.offers,
    }
    return ", ".join(stage for stage, applies in stages.items() if applies)


def card_block(card: Motive, country: Country, owner: str, special_price: str) -> Card:
    special = SPECIALS[card.special]
    if special_price == "country" and country == FREEDONIA and card.special != "other-government":
        special += ", bribes included"
    lines = [
        card.motive,
        f"Motive: {amount(card.motive_points)} for {'a' if card.wants_deal else 'no'} deal",
        f"Special win: {amount(card.special_points)} if {special}",
    ]
    title = f"{owner}: {card.title} ({card.loyalty})"
    return Card(title, lines, COLOURS[country])


def dice_of(offer: Offer) -> list[Die]:
    dice = [
        Die("white", offer.price, "price"),
        Die("red", offer.red, "Freedonia's bribe"),
        Die("green", offer.green, "Pottsylvania's bribe"),
    ]
    return [die for die in dice if die.pips]


def in_points(value: Fraction) -> str:
    return f"{amount(value)} point" if 0 < value <= 1 else f"{amount(value)} points"


def shares(points: Points, whose: str) -> list[str]:
    return [f"{amount(n)} {_PAID[cause].format(whose)}" for cause, n in points.items() if n]


def _score(view: View, delegate: Delegate) -> Score:
    side = "buyer" if delegate.country == FREEDONIA else "seller"
    role = side if delegate.role == "negotiator" else f"{side}'s translator"
    note = "removed" if delegate.removed else role
    return Score(delegate.seat, view.scores[delegate.seat], note, COLOURS[delegate.country])


def _dice(view: View) -> Iterator[Block]:
    if view.offer and not view.asked and not view.offer_is_answered:
        yield Text(f"{view.offer_from}'s offer:")
    dice = dice_of(view.offer) if view.offer and not view.offer_is_answered else []
    yield Dice([*dice, Die("white", view.market, "market price")])


def _words(view: View) -> Iterator[Block]:
    if view.stakes and view.foreign:
        yield Quote(f"In {TONGUES[view.stakes.country]}", view.foreign)
    if view.draft is not None:
        if view.original and view.original.split() != view.draft.split():
            yield Quote(f"What {view.offer_from} wrote", view.original)
        yield Quote("The text to pass on", view.draft or NO_WORDS)
        if view.budget and view.allowance.by_sentence:
            yield Text(f"You may change {view.allowance.share} of each sentence.", "small")
        return
    if view.heard is not None:
        yield Quote("You heard" if view.asked else "You last heard", view.heard or NO_WORDS)
    if not view.asked and (sent := view.said or view.passed_on):
        yield Quote("You last wrote" if view.said else "You last passed on", sent)


def _stakes(view: View) -> Iterator[Block]:
    if view.stakes and view.offer and not view.offer_is_answered:
        decides = view.asked and view.draft is None
        labels = ("If you accept", "If you reject") if decides else ("If accepted", "If rejected")
        deal, no_deal = (view.stakes.points(view.offer, accepted=each) for each in (True, False))
        pays = _pay(deal, *_chances(view, view.offer, deal)), _pay(no_deal, Fraction(0), [])
        yield Facts(list(zip(labels, pays, strict=True)), secret=True)


def _chances(view: View, offer: Offer, points: Points) -> tuple[Fraction, list[str]]:
    """The most that luck and guesses could add to a deal, and how. It takes out of the `points`
    any bribes that are not certain."""
    terms, most, ways = view.rules, Fraction(0), []
    if terms.audit and points["bribes"]:
        bribes = points.pop("bribes")
        if offer.bribes < AUDIT_DIE:
            most += bribes
            ways.append(f"{amount(bribes)} in bribes, at a {offer.bribes} in {AUDIT_DIE} risk")
        else:
            ways.append("no bribes, as they are sure to be seized")
    if view.favour:
        own = terms.own_favour_points if view.own_favour else 0
        most += terms.guess_points + max(terms.favour_points, own)
        ways.append(f"{amount(terms.guess_points)} if your side guesses right")
        ways.append(f"{amount(terms.favour_points)} if theirs does")
        if view.own_favour:
            ways[-1] += f", or {amount(own)} if they pick yours"
    return most, ways


def _pay(sure: Points, more: Fraction, ways: list[str]) -> str:
    least, parts = total(sure), [*shares(sure, "your"), *ways]
    span = f"{amount(least)} to {amount(least + more)} points" if more else in_points(least)
    return f"{span} ({'; '.join(parts)})" if parts else "nothing"


def _favours(view: View) -> Iterator[Block]:
    if not (view.favour and view.stakes):
        return
    country, terms = view.stakes.country, view.rules
    if guesses(view):
        names = [f"{each.name} ({number})" for number, each in enumerate(view.candidates, 1)]
        guess = f" Your guess is {view.guess.name}." if view.guess else _GUESS_FIRST
        text = f"{other(country)} wants {listing(names, 'or')}.{guess}"
        yield Text(text, secret=True, choices=guesses(view))
    among = f", one of six {view.favour.family}" if view.favour.family else ""
    title, lines = f"Your secret favour: {view.favour.name}{among}", []
    if view.own_favour:
        title = f"Your own secret favour: {view.own_favour.name}"
        others = (each.name for each in view.known_favours if each != view.favour)
        lines.append(f"{country} wants {view.favour.name}, not {listing([*others], 'or')}.")
    if not view.offers:
        how = "Bend the hints to yours" if view.own_favour else "Hint at it"
        pay = terms.own_favour_points if view.own_favour else terms.favour_points
        lines.append(f"{how}. If {other(country)} picks it, a deal pays you {amount(pay)} more.")
    forbidden = [word for favour in view.known_favours for word in favour.forbidden]
    lines.append(f"Never write: {', '.join(forbidden)}")
    yield Card(title, lines, COLOURS[country], secret=True)


def _cards(view: View) -> Iterator[Block]:
    special_price = view.rules.special_price
    for each in view.delegates:
        if each.seat == view.seat and view.card and view.stakes:
            owner = "Your card" if each.card else "Your secret card"
            card = card_block(view.card, each.country, owner, special_price)
            story, motive, special = card.lines
            lines = [motive, special] if view.stakes.may_meet_special else [motive]
            lines = lines if view.offers else [story, *lines]
            yield replace(card, lines=lines, secret=not each.card)
            if not view.offers or (view.asked and view.draft is None):
                yield Text(_income(view.stakes, audit=view.rules.audit))
        elif each.card:
            card = card_block(each.card, each.country, f"{each.seat}'s card", special_price)
            yield replace(card, lines=card.lines[1:])


def _income(stakes: Stakes, *, audit: bool) -> str:
    pip = amount(stakes.bribe_points / (1 if stakes.players == 2 else 2))
    colour = "red or green" if stakes.serves_both else COLOURS[stakes.country]
    bribe = f"a {colour} bribe{' that escapes the audit' if audit else ''}"
    text = f"A deal pays you {pip} for each pip of {bribe}"
    reward, buys = amount(stakes.government_points), stakes.country == FREEDONIA
    if stakes.serves_both or stakes.market == (1 if buys else 6):
        return f"{text}."
    measure = "price and bribes total under" if buys else "the price is over"
    return f"{text}, and {reward} if {measure} {stakes.market}."
