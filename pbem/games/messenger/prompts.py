"""What a player is asked, and what they can type in answer."""

from collections import Counter
from dataclasses import replace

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
    if message:
        return [Decision(seat, state.question, prompt, "FORWARD", is_private=True)]
    return [Decision(seat, state.question, prompt, "REJECT", last_warning=True)]


def _prompt(state: State, player: Player) -> str:
    round = state.round
    if round.message:
        news = f"You hold a message for {round.negotiator(round.turn).seat}."
        if allowed := state.allowance.budget(round.message.text):
            return f"{news} Will you pass it on, or first change up to {count(allowed, 'word')}?"
        return f"{news} You may change nothing in it, so please pass it on."
    buys = player.country == FREEDONIA
    if round.offer is None:
        trade = f"You {'buy' if buys else 'sell'} lumber for {player.country}."
        return f"{trade} Make an offer{', hinting at your favour' if round.wishes else ''}."
    news = f"{other(player.country)} {'asks' if buys else 'bids'} {round.offer.price}"
    last = "" if state.may_offer else ", and that is the last offer"
    return f"{news}{last}. Do you accept?"


def choices(view: View) -> list[Choice]:
    if not view.asked:
        return []
    if view.draft is not None:
        forward = Choice("FORWARD", label="Pass it on")
        edit = Choice(EDIT.form, label="Change some words", draft=f"EDIT {view.draft}")
        return [forward, edit] if view.allowance.words.count(view.draft) else [forward]
    if view.offer is None:
        return [Choice(OFFER.form, label="Make an offer", draft="OFFER ")]
    about = [str(view.offer.price), *(delegate.seat for delegate in view.delegates)]
    counter = Choice(OFFER.form, label="Make a counteroffer", draft="OFFER ")
    reject = Choice("REJECT", label="Reject, and end the talks", about=about)
    return [*_acceptances(view, about), *([counter] if view.may_offer else []), reject]


def _acceptances(view: View, about: list[str]) -> list[Choice]:
    if not view.candidates:
        return [Choice("ACCEPT", label="Accept", about=about)]
    group = "Accept, and grant"
    ways = [Choice(f"ACCEPT AND GRANT {each.id}", group, each.name) for each in view.candidates]
    if view.guess:
        return [Choice("ACCEPT", group, "what you guessed", about=about), *ways]
    question = "You have not guessed."
    return [*ways, Choice("ACCEPT", group, "nothing", about=about, question=question)]


def example(view: View) -> str | None:
    if not view.asked:
        return None
    if view.draft is not None:
        return "Pass it on."
    if view.may_offer:
        return f"I offer {view.market}: Lovely trees."
    return f"I accept, and grant {view.candidates[0].name}." if view.candidates else "I accept."


def hints(view: View) -> list[tuple[str, str]]:
    forms = {
        "ACCEPT": "ACCEPT AND GRANT <favour>" if view.candidates else "ACCEPT",
        "EDIT": EDIT.form,
        "OFFER": "OFFER <price> RED <bribe> GREEN <bribe> <message>",
    }
    verbs = dict.fromkeys(choice.command.split()[0] for choice in choices(view))
    return [("Commands", forms.get(verb, verb)) for verb in verbs]


def guesses(view: View) -> list[Choice]:
    numbered = enumerate(view.candidates if view.heard is not None else (), 1)
    return [Choice(f"GRANT {number}", "Just guess", favour.name) for number, favour in numbered]


def preview(view: View, move: Move) -> list[Block]:
    is_an_edit = move.command is EDIT and view.draft
    return view.allowance.preview(view.draft or "", move.text) if is_an_edit else []


def extras(view: View) -> list[Choice]:
    extras = guesses(view)
    if seat := view.may_tell:
        extras.append(Choice(f"TELL {seat} <text>", "Whisper to", seat, f"TELL {seat} "))
    if view.may_send_aside:
        extras.append(Choice(ASIDE.form, "Whisper to", "the other translator", "ASIDE "))
    risk = _what_an_accusation_ends(view)
    for seat in _foreigners_first(view, view.may_accuse):
        extras.append(Choice(f"ACCUSE {seat}", "Accuse", seat, note=risk))
    for seat in _foreigners_first(view, view.may_accuse_of_mistranslation):
        command = f"ACCUSE {seat} OF MISTRANSLATION"
        extras.append(Choice(command, "Accuse of mistranslation", seat, note=risk))
    return extras


def suggested_orders(view: View) -> list[Choice]:
    if not view.guess and (ways := guesses(view)):  # a deal may come before their next turn
        return [replace(each, group="In case they accept, guess their wish") for each in ways]
    translators = [d.seat for d in view.delegates if d.role == "translator" and not d.removed]
    if view.seat not in translators or view.ending:
        return []
    return [Choice("NEXT FORWARD", "When the next message comes", "Pass it on unread")]


def _what_an_accusation_ends(view: View) -> str:
    active = [delegate for delegate in view.delegates if not delegate.removed]
    sizes = Counter(delegate.country for delegate in active)
    at_risk = (view.seat, *view.may_accuse, *view.may_accuse_of_mistranslation)
    last = [d.seat for d in active if d.seat in at_risk and sizes[d.country] == 1]
    guilty = "guilty" if view.may_accuse_of_mistranslation else "selfish"
    right = "" if view.offers else f"Accusing a {guilty} player puts them out. "  # said once
    removal = f"{right}A wrong accusation puts you out."
    if set(last) == set(at_risk):
        return f"{removal} Right or wrong, it ends the talks."
    return f"{removal} Without {listing(last, 'or')}, the talks end." if last else removal


def _foreigners_first(view: View, seats: tuple[str, ...]) -> list[str]:
    """Plain-text mail shows only the first of a group, as its example."""
    country = {delegate.seat: delegate.country for delegate in view.delegates}
    return sorted(seats, key=lambda seat: country[seat] == country[view.seat or seat])
