"""Carries an offer and its message from one negotiator, through the translators, to the other."""

from collections.abc import Sequence

from pbem.games.messenger import facts
from pbem.games.messenger.granting import check_words
from pbem.games.messenger.languages import language_name
from pbem.games.messenger.seats import other
from pbem.games.messenger.state import MACHINE, Handled, Heard, Message, Offer, Player, State
from pbem.kit import EVERYONE, Event, Refusal
from pbem.kit.page import Quote

_REMEMBERED = 6
"""How many earlier offers and messages the state keeps, for the bots."""


def send(state: State, author: Player, offer: Offer, text: str) -> list[Event]:
    text = text.strip()
    if not state.may_offer:
        raise Refusal("No more offers are allowed. Send ACCEPT or REJECT.")
    if not state.words.normalize(text):
        if state.rules.message == "required":
            raise Refusal("An offer needs a message. Write a few words after the price.")
        text = ""
    round = state.round
    check_words(round, author, "OFFER", text)
    stops = _stops(state, author) if text else []
    round.message = Message(offer, text, text, stops, [author.seat], len(round.active))
    round.turn = other(author.country)
    round.offers += 1
    author.said = text
    sent = facts.Sent(author.seat, offer, text)
    return [
        Event(EVERYONE, f"{author.seat} sent an offer.", fact=sent, passing=True, echoes=True),
        *_quote_event(author, "You wrote", text),
        *advance(state),
    ]


def pass_on(state: State, translator: Player, edited: str | None) -> list[Event]:
    """Forward the draft, or put `edited` in its place. The event is the same either way."""
    message = state.round.message
    assert message
    draft = message.text
    if edited is not None:
        edited = state.words.normalize(edited)
        state.allowance.check(draft, edited)
        check_words(state.round, translator, "EDIT", edited, draft)
        message.text = edited
    translator.handled = Handled(draft, message.text)
    del message.stops[0]
    passed = facts.Passed(translator.seat, draft, message.text)
    return [
        Event(
            EVERYONE,
            f"{translator.seat} passed the message on.",
            fact=passed,
            passing=True,
            echoes=True,
        ),
        *_quote_event(translator, "You passed on", message.text),
        *advance(state),
    ]


def translated(state: State, texts: Sequence[str]) -> list[Event]:
    message = state.round.message
    assert message
    message.foreign, message.text = texts[-2:]
    del message.stops[0]
    events = []
    for code, text in zip(state.rules.path_to(state.round.turn)[1:], texts, strict=True):
        label = "In English again" if code == "en" else f"In {language_name(code)}"
        events.append(Event(EVERYONE, "", fact=Quote(label, text or facts.NO_WORDS)))
    return events + advance(state)


def advance(state: State) -> list[Event]:
    """Bring the message to its next stop, skipping anyone who is no longer a translator."""
    round = state.round
    message = round.message
    assert message
    active_stops = {MACHINE, *(translator.seat for translator in round.translators)}
    message.stops = [stop for stop in message.stops if stop in active_stops]
    if message.stops:
        if (holder := message.stops[0]) not in (MACHINE, *message.seen_by):
            message.text = state.words.normalize(message.text)
            message.seen_by.append(holder)
        return []
    receiver = round.negotiator(round.turn)
    foreign = message.foreign if len(round.active) == 2 else None
    last = round.heard.get(round.turn)
    before = [*last.before, last.text][-_REMEMBERED:] if last else []
    round.heard[round.turn] = Heard(message.text, foreign, before)
    if round.offer:
        round.earlier_offers = [*round.earlier_offers, round.offer][-_REMEMBERED:]
    round.offer, round.offer_from, round.message = message.offer, other(round.turn), None
    text = f"The offer reached {receiver.seat}: {message.offer}."
    heard = Quote(f"{receiver.seat} heard", message.text or facts.NO_WORDS)
    return [
        Event(EVERYONE, text, reveals=True, fact=heard, passing=True),
        *_quote_event(receiver, "You heard", message.text),
    ]


def _quote_event(reader: Player, label: str, text: str) -> list[Event]:
    """Puts the words into the reader's history. A mail leaves out a quote that it shows anyway."""
    return [Event([reader.seat], "", [Quote(label, text)])] if text else []


def _stops(state: State, author: Player) -> list[str]:
    machine = [MACHINE] if state.rules.path_to(other(author.country)) else []
    own_first = sorted(state.round.translators, key=lambda t: t.country != author.country)
    seats = [translator.seat for translator in own_first]
    return [*seats[:-1], *machine, *seats[-1:]]
