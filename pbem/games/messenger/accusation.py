"""Accusations, and what becomes of the table when a player is removed."""

from pbem.games.messenger import relay
from pbem.games.messenger.commands import seat_in
from pbem.games.messenger.rounds import end_round
from pbem.games.messenger.seats import other
from pbem.games.messenger.state import Player, State
from pbem.kit import EVERYONE, Chance, Event, Move, Refusal
from pbem.kit.page import Quote, Text
from pbem.kit.words import count, listing


def suspects(state: State, accuser: Player) -> list[Player]:
    """Whom this player may accuse."""
    if accuser.removed or state.over:
        return []
    return [player for player in state.round.active if player is not accuser and not player.exposed]


def mistranslators(state: State, accuser: Player) -> list[Player]:
    """Whom this player may accuse of mistranslation."""
    return [
        player
        for player in suspects(state, accuser)
        if state.rules.mistranslation
        and player.role == "translator"
        and player.handled
        and not player.handled.examined
    ]


def accuse(state: State, accuser: Player, move: Move, chance: Chance) -> list[Event]:
    accused = _accused(state, accuser, move)
    if move.get("charge"):
        guilty, story, quotes = _examine_message(state, accuser, accused)
    else:
        accused.exposed = True
        guilty, quotes = not accused.card.patriotic, []
        card = f"{accused.card.title}, which is {accused.card.loyalty}"
        story = f"{accuser.seat} accused {accused.seat}, and the card was {card}."
    loser = accused if guilty else accuser
    story += f" That put {loser.seat} out."
    fact, headline = Text(story, "strong"), f"{loser.seat} is out."
    verdict = Event(EVERYONE, story, quotes, key=True, reveals=True, fact=fact, headline=headline)
    return [verdict, *_remove(state, loser, chance)]


def _accused(state: State, accuser: Player, move: Move) -> Player:
    round = state.round
    allowed = suspects(state, accuser)
    if not allowed:
        raise Refusal("Everyone else has been cleared.")
    seat = seat_in(move, round, [player for player in round.active if player is not accuser])
    accused = round.players.get(seat)
    if accused and accused in allowed:
        return accused
    if accused is None:
        problem = "This table has no such seat."
    elif accused is accuser:
        problem = "You cannot accuse yourself."
    elif accused.removed:
        problem = f"{accused.seat} is already out."
    else:
        problem = f"{accused.seat} has been cleared."
    raise Refusal(f"{problem} You can accuse {listing([p.seat for p in allowed], 'or')}.")


def _examine_message(
    state: State, accuser: Player, accused: Player
) -> tuple[bool, str, list[Quote]]:
    handled = accused.handled
    if not state.rules.mistranslation:
        raise Refusal(
            "This table does not have mistranslation=on. "
            f"To have their card shown, send ACCUSE {accused.seat}."
        )
    if accused.role != "translator":
        raise Refusal("Only a translator can be accused of mistranslation.")
    if handled is None:
        raise Refusal(f"{accused.seat} has not passed on any message yet.")
    if handled.examined:
        raise Refusal(f"{accused.seat}'s last message has already been laid open.")
    handled.examined = True
    spent = state.words.cost(handled.before, handled.after)
    allowed = state.allowance.budget(handled.before)
    guilty = 2 * spent > allowed
    story = (
        f"{accuser.seat} accused {accused.seat} of mistranslation. The last message had "
        f"{count(spent, 'change')}, {'more' if guilty else 'no more'} than half of the {allowed} "
        "allowed."
    )
    return guilty, story, [Quote("Before", handled.before), Quote("After", handled.after)]


def _remove(state: State, loser: Player, chance: Chance) -> list[Event]:
    round = state.round
    loser.removed = True
    compatriot = round.compatriot(loser)
    if compatriot is None:
        story = f"{loser.country} had nobody left, so the talks went to {other(loser.country)}."
        return end_round(state, "walkover", story, chance)
    left = count(len(round.active), "player")
    events = [Event(EVERYONE, f"Bribes and governments now pay as they do with {left}.")]
    if loser.role == "negotiator":
        story = f"{compatriot.seat} took over as {loser.country}'s negotiator."
        events.append(Event(EVERYONE, story, fact=Text(story, "strong")))
        compatriot.role = "negotiator"
    return events + (relay.advance(state) if round.message else [])
