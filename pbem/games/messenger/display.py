"""A view, as the blocks of a mail."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from pbem.games.messenger.cards import SPECIALS, Motive
from pbem.games.messenger.facts import NO_WORDS
from pbem.games.messenger.scoring import Stakes, total
from pbem.games.messenger.seats import COLOURS, FREEDONIA, TONGUES, Country, other
from pbem.games.messenger.state import AUDIT_DIE, Offer, Points
from pbem.games.messenger.view import Delegate, View
from pbem.kit.page import Block, Card, Dice, Die, Facts, Heading, Quote, Text
from pbem.kit.words import count, listing


def show(view: View) -> list[Block]:
    me = next((delegate for delegate in view.delegates if delegate.seat == view.seat), None)
    blocks = [*_standing(view, me), *_dice(view)]
    if view.ending:
        return blocks  # the dossier has the rest
    blocks += [*_words(view), *_offer_payoffs(view), *_favours(view)]
    return [*blocks, *_own_card(view, me), *_table(view)]


def card_block(card: Motive, country: Country, owner: str, special_price: str) -> Card:
    price = {"high": "a high price", "low": "a low price", "market": "the market price"}
    wish = f"a deal, best at {price[card.prefers]}" if card.prefers else "no deal"
    special = SPECIALS[card.special]
    if special_price == "country" and country == FREEDONIA and card.special != "other-government":
        special += ", bribes included"
    lines = [
        card.motive,
        f"Wants: {wish} ({in_points(card.motive_points)})",
        f"Special win: {special} ({in_points(card.special_points)})",
        "Patriotic: an accuser is removed" if card.patriotic else "Selfish: removed if accused",
    ]
    return Card(f"{owner}: {card.title}", lines, COLOURS[country])


def dice_of(offer: Offer) -> list[Die]:
    dice = [
        Die("white", offer.price, "price"),
        Die("red", offer.red, "red bribe, to Freedonia"),
        Die("green", offer.green, "green bribe, to Pottsylvania"),
    ]
    return [die for die in dice if die.pips]


def in_points(value: Fraction) -> str:
    return f"{value} point" if 0 < value <= 1 else f"{value} points"


def _standing(view: View, me: Delegate | None) -> Iterator[Block]:
    if view.round > 1:
        yield Text("Round 2: the countries have swapped, but seats keep their names.", "warning")
    if me and me.removed:
        yield Text("You were removed. You score 0 here, and see only public events.", "warning")
    elif me and not view.ending:
        trade = "buys" if me.country == FREEDONIA else "sells"
        yield Text(f"You are {me.title}. {me.country} {trade} the lumber.", "strong")
        if me.role == "translator" and not view.asked:
            yield Text("Each offer's message will come to you, to forward or to alter.", "small")


def _dice(view: View) -> Iterator[Block]:
    market = Die("white", view.market, "market price")
    if view.offer is None:
        yield Heading("The market")
        yield Dice([market])
    else:
        answered = view.offer_delivered and view.under_way_to
        yield Heading(f"{view.offer_from}'s {'earlier ' if answered else ''}offer")
        yield Dice([*dice_of(view.offer), market])
    if view.under_way_to and view.draft is None:
        which = "This" if view.offer and not view.offer_delivered else "A new"
        yield Text(f"{which} offer is on its way to {view.under_way_to}.")


def _words(view: View) -> Iterator[Block]:
    if view.stakes is None:
        return
    country = view.stakes.country
    if view.foreign:
        yield Quote(f"Their message, in {TONGUES[country]}", view.foreign)
    if view.draft is not None:
        if view.original and view.original.split() != view.draft.split():
            yield Quote(f"What {view.offer_from} wrote", view.original)
        yield Quote("The text to pass on", view.draft or NO_WORDS, with_question=True)
        if view.budget:
            budget = count(view.budget, "word")
            if view.allowance.by_sentence:
                budget += f": {view.allowance.share} of each sentence, rounded up"
            yield Text(
                f"You may replace, add or drop {budget}. Case and punctuation are free, but the "
                "sentences keep their number and order.",
                "small",
                with_question=True,
            )
        return
    if view.heard is not None:
        label = f"What you last heard from {other(country)}"
        yield Quote(label, view.heard or NO_WORDS, with_question=view.asked)
    if view.said:
        yield Quote("What you last wrote", view.said)
    elif view.passed_on and view.passed_on != view.heard:
        yield Quote("What you last passed on", view.passed_on)


def _offer_payoffs(view: View) -> Iterator[Block]:
    answered = view.offer_delivered and view.under_way_to
    if view.stakes and view.offer and not answered:
        decides = view.asked and view.draft is None
        if not decides:
            yield Heading("What this offer pays you")
        when = "Yours when" if decides else "When"
        rows = [
            (f"{when} {outcome}", _sum(view.stakes.points(view.offer, accepted=accepted)))
            for outcome, accepted in (("accepted", True), ("rejected", False))
        ]
        yield Facts(rows, secret=True, with_question=decides)
        if view.rules.audit and view.offer.bribes:
            odds = f"{view.offer.bribes} in {AUDIT_DIE}"
            text = f"The chance that an audit seizes these bribes is {odds}."
            yield Text(text, "small", with_question=decides)


def _favours(view: View) -> Iterator[Block]:
    if not (view.favour and view.stakes):
        return
    country, theirs = view.stakes.country, other(view.stakes.country)
    lines = [
        f"Forbidden to you: {', '.join(view.favour.forbidden)}",
        f"Hint at it in other words. If {theirs} guesses it, a deal pays you "
        f"{in_points(view.rules.favour_points)} more.",
    ]
    title, opens = f"Your secret favour: {view.favour.name}", view.asked and view.offer is None
    yield Card(title, lines, COLOURS[country], secret=True, with_question=opens)
    if not view.candidates:
        return
    rows = [
        (f"No. {number}", f"{each.name} ({', '.join(each.forbidden)})")
        for number, each in enumerate(view.candidates, 1)
    ]
    guess = f"So far you grant {view.guess.name}." if view.guess else "You have not guessed yet."
    yield Heading(f"What does {theirs} want?")
    yield Facts(rows, secret=True)
    yield Text(
        f"{guess} If you are right, a deal pays you {in_points(view.rules.guess_points)} more. To "
        "guess, send GRANT and a number. You may not write the words in brackets.",
        "small",
    )


def _sum(points: Points) -> str:
    parts = [f"{cause} {value}" for cause, value in points.items() if value]
    return in_points(total(points)) + (f" ({', '.join(parts)})" if parts else "")


def _own_card(view: View, me: Delegate | None) -> Iterator[Block]:
    if me and view.card:
        secret = me.card is None
        owner = "Your secret card" if secret else "Your card, shown to all"
        card = card_block(view.card, me.country, owner, view.rules.special_price)
        yield replace(card, secret=secret, with_question=view.asked and view.offer is None)
    if view.stakes:
        text = _income(view.stakes)
        if view.rules.audit:
            text += f" Each pip of a bribe is a chance in {AUDIT_DIE} that an audit seizes both."
        yield Text(text, "small")


def _income(stakes: Stakes) -> str:
    pip = in_points(stakes.bribe_points / (1 if stakes.players == 2 else 2))
    if stakes.serves_both:
        return f"A deal also pays you {pip} for each pip of both bribes. No government pays you."
    measure = (
        "the price and both bribes together are below"
        if stakes.country == FREEDONIA
        else "the price alone is above"
    )
    return (
        f"A deal also pays you {pip} for each {COLOURS[stakes.country]} pip, and "
        f"{in_points(stakes.government_points)} from your government if {measure} the market price."
    )


def _table(view: View) -> Iterator[Block]:
    for delegate in view.delegates:
        if delegate.card and delegate.seat != view.seat:
            owner = f"The card of {delegate.seat}"
            yield card_block(delegate.card, delegate.country, owner, view.rules.special_price)
    rows = [
        (f"Seat {delegate.seat}", _role_label(delegate))
        for delegate in view.delegates
        if view.round > 1 or view.removed
    ]
    if view.round > 1:
        scores = [f"{seat} {score}" for seat, score in view.scores.items()]
        rows.append(("Scores of round 1", listing(scores)))
    if view.rules.max_offers:
        rows.append(("Number of offers", f"{view.offers} of {view.rules.max_offers}"))
    if rows:
        yield Heading("The table")
        yield Facts(rows)


def _role_label(delegate: Delegate) -> str:
    if delegate.removed:
        return "removed"
    return f"{delegate.country}'s {delegate.role}" + (", cleared" if delegate.card else "")
