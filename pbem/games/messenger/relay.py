"""Carries offers, whispers and asides. No words cross the border untranslated."""

from collections.abc import Sequence

from pbem.games.messenger.commands import seat_in
from pbem.games.messenger.deeds import NO_WORDS, Passed, Sent
from pbem.games.messenger.favours import forbidden_in
from pbem.games.messenger.languages import language_name
from pbem.games.messenger.seats import other
from pbem.games.messenger.state import MACHINE, Handled, Heard, Message, Offer, Player, Round, State
from pbem.kit import EVERYONE, Event, Move, Refusal, Route
from pbem.kit.page import Quote
from pbem.kit.words import listing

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
    _check_words(round, author, "OFFER", text)
    stops = _stops(state, author) if text else []
    round.message = Message(offer, text, text, stops, [author.seat], len(round.active))
    round.turn = other(author.country)
    round.offers += 1
    author.said = text
    sent = Sent(author.seat, offer, text)
    return [
        Event(EVERYONE, f"{author.seat} sent an offer.", fact=sent, passing=True, echoes=True),
        *_quote_event(author, "You wrote", text),
        *advance(state),
    ]


def pass_on(state: State, translator: Player, move: Move) -> list[Event]:
    """Forward the draft, or put an edit in its place. The event is the same either way."""
    if move.name not in ("FORWARD", "EDIT"):
        raise Refusal("You are a translator, so you can only send FORWARD or EDIT.")
    message = state.round.message
    assert message
    draft = message.text
    if move.name == "EDIT":
        edited = state.words.normalize(move.text)
        state.allowance.check(draft, edited)
        _check_words(state.round, translator, "EDIT", edited, draft)
        message.text = edited
    translator.handled = Handled(draft, message.text)
    del message.stops[0]
    passed = Passed(translator.seat, draft, message.text)
    text = f"{translator.seat} passed the message on."
    return [
        Event(EVERYONE, text, fact=passed, passing=True, echoes=True),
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
        events.append(Event(EVERYONE, "", fact=Quote(label, text or NO_WORDS)))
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
    heard = Quote(f"{receiver.seat} heard", message.text or NO_WORDS)
    return [
        Event(EVERYONE, text, reveals=True, fact=heard, passing=True),
        *_quote_event(receiver, "You heard", message.text),
    ]


def route(state: State, speaker: Player, talk: Move) -> Route:
    round = state.round
    if state.over:
        raise Refusal("This game is over.")
    listener = round.compatriot(speaker)
    if not (listener and round.has_talk):
        raise Refusal("With fewer than four playing, words travel only with an offer.")
    if talk.name == "TELL":
        if seat_in(talk, round, [listener]) != listener.seat:
            raise Refusal(f"You can whisper only to {listener.seat}, who is on your side.")
        return Route([listener.seat])
    if speaker.role != "translator":
        raise Refusal(f"An ASIDE is for translators. You can whisper to {listener.seat}.")
    _check_words(round, speaker, "ASIDE", talk.text)
    (colleague,) = (each for each in round.translators if each is not speaker)
    return Route([colleague.seat], state.rules.path_to(colleague.country))


def _check_words(round: Round, author: Player, verb: str, text: str, draft: str = "") -> None:
    if used := forbidden_in(text, round.known_favours(author), draft):
        quoted = listing([f'"{word}"' for word in used], "or")
        raise Refusal(
            f"You may not write {quoted}, as that would name a favour. "
            f"Send {verb} again, with a hint in its place."
        )


def _quote_event(reader: Player, label: str, text: str) -> list[Event]:
    """Puts the words into the reader's history. A mail leaves out a quote that it shows anyway."""
    return [Event([reader.seat], "", [Quote(label, text)])] if text else []


def _stops(state: State, author: Player) -> list[str]:
    machine = [MACHINE] if state.rules.path_to(other(author.country)) else []
    own_first = sorted(state.round.translators, key=lambda t: t.country != author.country)
    seats = [translator.seat for translator in own_first]
    return [*seats[:-1], *machine, *seats[-1:]]
