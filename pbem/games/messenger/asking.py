"""What a player is asked, and what they can type in answer."""

from pbem.games.messenger import edits
from pbem.games.messenger.commands import ASIDE, EDIT, OFFER
from pbem.games.messenger.seats import FREEDONIA, other
from pbem.games.messenger.state import MACHINE, Player, State
from pbem.games.messenger.view import View
from pbem.kit import Choice, Decision, Translation
from pbem.kit.words import count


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
    default = "FORWARD" if message else "REJECT"
    return [Decision(seat, state.question, prompt, default, last_warning=not message)]


def _prompt(state: State, player: Player) -> str:
    round = state.round
    if round.message:
        news = f"A message for {round.turn}'s negotiator is in your hands."
        if allowed := edits.budget(round.message.text, state.rules.edit_share):
            return f"{news} Will you forward it, or first change up to {count(allowed, 'word')}?"
        return f"{news} It has no words that you may change, so please forward it."
    if round.offer is None:
        trade = "buying" if player.country == FREEDONIA else "selling"
        side = f" for {player.country}" if round.number == 1 else ""
        return (
            f"You are {trade} lumber{side}, and the market price is {round.market}. "
            "What is your first offer, from 1 to 6?"
        )
    answers = "accept, reject or make a counteroffer" if state.may_offer else "accept or reject"
    return (
        f"{other(player.country)} offers {round.offer}. The market price is {round.market}. "
        f"Will you {answers}?"
    )


def choices(view: View) -> list[Choice]:
    if not view.asked:
        return []
    if view.draft is not None:
        forward = Choice("FORWARD", "The message", "Forward it")
        edit = Choice(EDIT.form, "The message", "Edit it", draft=f"EDIT {view.draft}")
        return [forward, edit] if edits.word_count(view.draft) else [forward]
    if view.offer is None:
        return [Choice(OFFER.form, "Your move", "Make an offer", draft="OFFER ")]
    answers = [Choice("ACCEPT", "Your answer", "Accept"), Choice("REJECT", "Your answer", "Reject")]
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


def extras(view: View) -> list[Choice]:
    talk = []
    if seat := view.may_tell:
        talk.append(Choice(f"TELL {seat} <text>", "To your compatriot", "Tell", f"TELL {seat} "))
    if view.may_send_aside:
        talk.append(Choice(ASIDE.form, "To the other translator", "Aside", "ASIDE "))
    return [
        *talk,
        *(
            Choice(f"ACCUSE {seat}", "To accuse, at your own risk", seat)
            for seat in _foreigners_first(view, view.may_accuse)
        ),
        *(
            Choice(f"ACCUSE {seat} OF MISTRANSLATION", "To accuse of mistranslation", seat)
            for seat in _foreigners_first(view, view.may_accuse_of_mistranslation)
        ),
    ]


def _foreigners_first(view: View, seats: tuple[str, ...]) -> list[str]:
    """Plain-text mail shows only the first of a group, as its example."""
    country = {delegate.seat: delegate.country for delegate in view.delegates}
    return sorted(seats, key=lambda seat: country[seat] == country[view.seat or seat])
