"""What a player is asked, and what they can type in answer."""

from collections import Counter

from pbem.games.messenger.commands import ASIDE, EDIT, OFFER
from pbem.games.messenger.seats import FREEDONIA, other
from pbem.games.messenger.state import MACHINE, Player, State
from pbem.games.messenger.view import View
from pbem.kit import Choice, Decision, Move, Translation
from pbem.kit.page import Block
from pbem.kit.words import count, listing


def waiting(state: State) -> list[Decision | Translation]:
    round = state.round
    seat, message = round.awaited, round.message
    if seat is None:
        return []
    if message and seat == MACHINE:
        return [Translation(state.question, message.text, state.rules.path_to(round.turn))]
    player = round.players[seat]
    prompt = _prompt(state, player)
    if round.number > 1:
        prompt = f"In round 2 you serve {player.country}. {prompt}"
    if message:
        return [Decision(seat, state.question, prompt, "FORWARD", is_private=True)]
    return [Decision(seat, state.question, prompt, "REJECT", last_warning=True)]


def _prompt(state: State, player: Player) -> str:
    round = state.round
    if round.message:
        news = f"A message for {round.negotiator(round.turn).title} is in your hands."
        if allowed := state.allowance.budget(round.message.text):
            return f"{news} Will you forward it, or first change up to {count(allowed, 'word')}?"
        return f"{news} It has no words that you may change, so please forward it."
    if round.offer is None:
        trade = "buying" if player.country == FREEDONIA else "selling"
        side = f" for {player.country}" if round.number == 1 else ""
        return (
            f"You are {trade} lumber{side}, and the market price is {round.market}. "
            f"What is your first offer, from 1 to 6?{_favour_reminder(state, player)}"
        )
    answers = "accept, reject or make a counteroffer" if state.may_offer else "accept or reject"
    return (
        f"{other(player.country)} offers {round.offer}. The market price is {round.market}. "
        f"Will you {answers}?{_favour_reminder(state, player)}"
    )


def _favour_reminder(state: State, player: Player) -> str:
    round = state.round
    if not round.wishes:
        return ""
    if round.offer is None:
        return " In your message, hint at your secret favour."
    has_guessed = round.wishes[other(player.country)].guess
    return "" if has_guessed else " Before a deal, also guess which favour they want."


def choices(view: View) -> list[Choice]:
    if not view.asked:
        return []
    if view.draft is not None:
        forward = Choice("FORWARD", "The message", "Forward it")
        edit = Choice(EDIT.form, "The message", "Edit it", draft=f"EDIT {view.draft}")
        return [forward, edit] if view.allowance.words.count(view.draft) else [forward]
    if view.offer is None:
        return [Choice(OFFER.form, "Your move", "Make an offer", draft="OFFER ")]
    about = [str(view.offer.price), *(delegate.seat for delegate in view.delegates)]
    answers = [Choice(c, "Your answer", c.title(), about=about) for c in ("ACCEPT", "REJECT")]
    counteroffer = Choice(OFFER.form, "Your answer", "Counteroffer", draft="OFFER ")
    return [*answers, counteroffer] if view.may_offer else answers


def hints(view: View) -> list[tuple[str, str]]:
    verb = "To counter" if view.offer else "To make an offer"
    lines = {
        "ACCEPT": [("To take the offer", "ACCEPT")],
        "REJECT": [("To end the talks", "REJECT")],
        "FORWARD": [("To pass it on", "FORWARD")],
        EDIT.form: [("To change it", EDIT.form)],
        OFFER.form: [
            (verb, "OFFER <price> <message>"),
            ("With bribes", "OFFER <price> RED <n> GREEN <n> <message>"),
        ],
    }
    return [line for choice in choices(view) for line in lines[choice.command]]


def preview(view: View, move: Move) -> list[Block]:
    is_an_edit = move.command is EDIT and view.draft
    return view.allowance.preview(view.draft or "", move.text) if is_an_edit else []


def extras(view: View) -> list[Choice]:
    extras = []
    if seat := view.may_tell:
        extras.append(Choice(f"TELL {seat} <text>", "To your compatriot", "Tell", f"TELL {seat} "))
    if view.may_send_aside:
        extras.append(Choice(ASIDE.form, "To the other translator", "Aside", "ASIDE "))
    for number, favour in enumerate(view.candidates, 1):
        purpose = "To grant the favour that you think they want"
        extras.append(Choice(f"GRANT {number}", purpose, favour.name))
    risk = _what_an_accusation_ends(view)
    for seat in _foreigners_first(view, view.may_accuse):
        extras.append(Choice(f"ACCUSE {seat}", "To accuse, at your own risk", seat, note=risk))
    for seat in _foreigners_first(view, view.may_accuse_of_mistranslation):
        command = f"ACCUSE {seat} OF MISTRANSLATION"
        extras.append(Choice(command, "To accuse of mistranslation", seat, note=risk))
    return extras


def suggested_orders(view: View) -> list[Choice]:
    translators = [d.seat for d in view.delegates if d.role == "translator" and not d.removed]
    if view.seat not in translators or view.ending:
        return []
    return [Choice("NEXT FORWARD", "When the next message comes", "Forward it unread")]


def _what_an_accusation_ends(view: View) -> str:
    active = [delegate for delegate in view.delegates if not delegate.removed]
    sizes = Counter(delegate.country for delegate in active)
    at_risk = (view.seat, *view.may_accuse, *view.may_accuse_of_mistranslation)
    last = [d.seat for d in active if d.seat in at_risk and sizes[d.country] == 1]
    removal = (
        "An accusation removes the accused if you are right, and you if you are wrong. "
        "Whoever is removed scores 0."
    )
    if not last:
        return f"{removal} The talks go on without them."
    if set(last) == set(at_risk):
        return f"{removal} Either way the talks end at once, with no deal."
    who = listing(["you" if seat == view.seat else seat for seat in last], "or")
    return f"{removal} If that is {who}, the talks end at once, with no deal."


def _foreigners_first(view: View, seats: tuple[str, ...]) -> list[str]:
    """Plain-text mail shows only the first of a group, as its example."""
    country = {delegate.seat: delegate.country for delegate in view.delegates}
    return sorted(seats, key=lambda seat: country[seat] == country[view.seat or seat])
