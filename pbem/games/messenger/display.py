"""A view, as the blocks of a mail."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Final

from pbem.games.messenger.cards import SPECIALS, Motive
from pbem.games.messenger.deeds import NO_WORDS
from pbem.games.messenger.prompts import guesses
from pbem.games.messenger.scoring import Stakes, total
from pbem.games.messenger.seats import COLOURS, FREEDONIA, TONGUES, Country, other
from pbem.games.messenger.state import AUDIT_DIE, Offer, Points
from pbem.games.messenger.view import Delegate, View
from pbem.kit.page import Block, Card, Dice, Die, Facts, Quote, Score, Scores, Text
from pbem.kit.words import amount, listing

_CAUSES: Final = {
    "special": "special win",
    "favour": "country's favour",
    "own_favour": "private favour",
    "guess": "right guess",
}
"""What people call the causes of points, where that is not their key."""


def show(view: View) -> list[Block]:
    blocks: list[Block] = [Scores([_score(view, delegate) for delegate in view.delegates])]
    if view.ending:
        return blocks  # the dossier has the rest
    if view.seat in view.removed:
        blocks.append(Text("You are out of these talks, and can only look on.", "warning"))
    elif view.stakes and view.stakes.role == "translator" and not view.offers:
        blocks.append(Text("Messages will come to you, to pass on or alter."))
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
        Die("red", offer.red, "Freedonia's red bribe"),
        Die("green", offer.green, "Pottsylvania's green bribe"),
    ]
    return [die for die in dice if die.pips]


def in_points(value: Fraction) -> str:
    return f"{amount(value)} point" if 0 < value <= 1 else f"{amount(value)} points"


def shares(points: Points) -> list[str]:
    return [f"{_CAUSES.get(cause, cause)} {amount(n)}" for cause, n in points.items() if n]


def _score(view: View, delegate: Delegate) -> Score:
    side = "buyer" if delegate.country == FREEDONIA else "seller"
    role = side if delegate.role == "negotiator" else f"{side}'s translator"
    note = "removed" if delegate.removed else role
    return Score(delegate.seat, view.scores[delegate.seat], note, COLOURS[delegate.country])


def _dice(view: View) -> Iterator[Block]:
    if view.live_offer and not view.asked:
        yield Text(f"{view.offer_from}'s offer:")
    dice = dice_of(view.live_offer) if view.live_offer else []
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
    if view.stakes and (offer := view.live_offer):
        decides = view.asked and view.draft is None
        labels = ("If you accept", "If you reject") if decides else ("If accepted", "If rejected")
        deal, no_deal = (view.stakes.points(offer, accepted=each) for each in (True, False))
        pays = _pay(deal, *_chances(view, offer, deal)), _pay(no_deal, Fraction(0), [])
        yield Facts(list(zip(labels, pays, strict=True)), secret=True)


def _chances(view: View, offer: Offer, points: Points) -> tuple[Fraction, list[str]]:
    """The most that luck and guesses could add to a deal, and how. It takes out of the `points`
    any bribes that are not certain."""
    terms, most, ways = view.rules, Fraction(0), []
    if terms.audit and points["bribes"]:
        bribes = points.pop("bribes")
        if offer.bribes < AUDIT_DIE:
            most += bribes
            ways.append(f"bribes {amount(bribes)}, at {offer.bribes / AUDIT_DIE:.0%} risk")
        else:
            ways.append("bribes sure to be seized")
    if view.favour:
        own = terms.own_favour_points if view.own_favour else 0
        most += terms.guess_points + max(terms.favour_points, own)
        ways.append(f"your guess {amount(terms.guess_points)}")
        ways.append(f"theirs {amount(terms.favour_points)}")
        if view.own_favour:
            ways[-1] += f", or {amount(own)} if they pick yours"
    return most, ways


def _pay(sure: Points, more: Fraction, ways: list[str]) -> str:
    least, parts = total(sure), [*shares(sure), *ways]
    span = f"{amount(least)} to {amount(least + more)} points" if more else in_points(least)
    return f"{span} ({'; '.join(parts)})" if parts else "nothing"


def _favours(view: View) -> Iterator[Block]:
    if not (view.favour and view.stakes):
        return
    country, terms = view.stakes.country, view.rules
    if guesses(view):
        names = [
            f"{each.brief} ({number}{', guessed' if each == view.guess else ''})"
            for number, each in enumerate(view.candidates, 1)
        ]
        text = f"{other(country)} wants {listing(names, 'or')}."
        yield Text(text, secret=True, choices=guesses(view))
    wanted = view.own_favour or view.favour
    title, lines = f"Your secret favour: {wanted.name}", []
    if view.own_favour:
        others = [each.brief for each in view.known_favours if each not in (wanted, view.favour)]
        lines.append(f"{country} wants {view.favour.name}. The rest are {listing(others)}.")
    elif wanted.family and not view.offers:
        title += f", of six {wanted.family}"
    if not view.offers:
        pay = terms.own_favour_points if view.own_favour else terms.favour_points
        lines.append(f"If {other(country)} picks yours, a deal pays {amount(pay)} more.")
    rest = ["the other five"] if view.known_favours[1:] else []
    lines.append(f"Never write {listing([*wanted.forbidden, *rest], 'or')}.")
    yield Card(title, lines, COLOURS[country], secret=True)


def _cards(view: View) -> Iterator[Block]:
    special_price = view.rules.special_price
    for each in view.delegates:
        if each.seat == view.seat and view.card and view.stakes:
            owner = "Your card" if each.card else "Your secret card"
            card = card_block(view.card, each.country, owner, special_price)
            story, motive, special = card.lines
            wanted = {
                story: not view.offers,
                motive: not view.live_offer,  # the stakes of an offer include it
                special: view.stakes.may_meet_special,
            }
            yield replace(card, lines=list(filter(wanted.get, wanted)), secret=not each.card)
            if not view.offers or (view.asked and view.draft is None):
                yield Text(_income(view.stakes, warn=view.rules.audit and not view.live_offer))
        elif each.card:
            card = card_block(each.card, each.country, f"{each.seat}'s card", special_price)
            yield replace(card, lines=card.lines[1:])


def _income(stakes: Stakes, *, warn: bool) -> str:
    bribe = "both bribes" if stakes.serves_both else f"the {COLOURS[stakes.country]} bribe"
    text = f"A deal pays {amount(stakes.per_pip)} × {bribe}{', unless seized' if warn else ''}"
    reward, buys = amount(stakes.government_points), stakes.country == FREEDONIA
    if stakes.serves_both or stakes.market == (1 if buys else 6):
        return f"{text}."
    measure = "price plus bribes is under" if buys else "the price is over"
    return f"{text}, and {reward} if {measure} {stakes.market}."
