"""Shoot The Messenger, by Leonard: haggling over lumber through bad translation."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from pbem import kit
from pbem.games.messenger import bots, deeds, display, dossier, prompts, relay, scoring
from pbem.games.messenger.accusation import accuse
from pbem.games.messenger.appraisal import TEMPERS
from pbem.games.messenger.commands import commands_with, offer_in
from pbem.games.messenger.decks import check_decks
from pbem.games.messenger.editions import EDITIONS, VERSION
from pbem.games.messenger.favours import favours_in
from pbem.games.messenger.options import OPTIONS, build_setup, describe, rules_of
from pbem.games.messenger.redraw import redraw
from pbem.games.messenger.rounds import deal_round, end_round, opening
from pbem.games.messenger.seats import (
    NEGOTIATORS,
    SEATS,
    TRANSLATORS,
    draw_seats,
    first_role,
    home,
    other,
)
from pbem.games.messenger.state import Ending, Player, Round, State
from pbem.games.messenger.view import View, view_of
from pbem.kit import Chance, Event, Move, Refusal, Setup
from pbem.kit.page import Block, Quote, Text
from pbem.kit.rulebook import read_rulebook
from pbem.kit.words import listing
from pbem.resources import DATA

*_PITCH, _REVEALED = (DATA / "messenger" / "pitch.txt").read_text("utf-8").splitlines()
_RULEBOOK = DATA / "messenger" / "rules.txt"

# `python -m studies.pace --estimates` checks these figures.
_USUAL_OFFERS_IN_A_ROUND = 4
_DAYS_TO_PASS_ON = 0.5
_DAYS_TO_OPEN = 0.6


class Messenger(kit.Game[State, View]):
    name = "messenger"
    title = "Shoot The Messenger"
    version = VERSION
    pitch = _PITCH
    revealed = _REVEALED
    players = range(2, 5)
    seat_names = SEATS
    commands = commands_with(favours_in(EDITIONS[version].favours))
    options = OPTIONS
    competitive = False
    tempers = tuple(TEMPERS)
    additions = ("decks",)
    calls_by_name = True
    state_type = State

    waiting = staticmethod(prompts.waiting)
    scores = staticmethod(scoring.scores)
    winners = staticmethod(scoring.winners)
    view = staticmethod(view_of)
    choices = staticmethod(prompts.choices)
    hints = staticmethod(prompts.hints)
    example = staticmethod(prompts.example)
    extras = staticmethod(prompts.extras)
    preview = staticmethod(prompts.preview)
    suggested_orders = staticmethod(prompts.suggested_orders)
    show = staticmethod(display.show)
    period = staticmethod(display.period)
    honours = staticmethod(deeds.honours)
    early_dossier = staticmethod(dossier.dossier)
    dossier = staticmethod(dossier.dossier)
    random_move = staticmethod(bots.random_move)
    redraw = staticmethod(redraw)

    def at_version(self, version: int) -> kit.Game[Any, Any]:
        return _EARLIER.get(version) or super().at_version(version)

    def rules(self) -> Sequence[Block]:
        usual = rules_of(self.setup({"languages": "none"}, kit.Facilities()))
        return read_rulebook(_RULEBOOK, **vars(usual), with_options=True)

    def table_rules(self, setup: Setup) -> Sequence[Block]:
        return read_rulebook(_RULEBOOK, **vars(rules_of(setup)), with_options=False)

    def setup(self, options: Mapping[str, Any], facilities: kit.Facilities) -> Setup:
        return build_setup(options, facilities, EDITIONS[self.version])

    def check_additions(self, facilities: kit.Facilities) -> Sequence[str]:
        return check_decks(facilities.folder)

    def describe(self, setup: Setup) -> Sequence[str]:
        return describe(rules_of(setup))

    def expected_days(self, setup: Setup, people: int, bots: int) -> float:
        rules = rules_of(setup)
        offers = min(_USUAL_OFFERS_IN_A_ROUND, rules.max_offers or _USUAL_OFFERS_IN_A_ROUND)
        return rules.rounds * (_DAYS_TO_OPEN + offers * (people - 1) * _DAYS_TO_PASS_ON)

    def recommended(self, setup: Setup) -> tuple[Mapping[str, str], str] | None:
        return None if setup.get("favours") else ({"style": "intrigue"}, "To make words matter")

    def claimable(self, players: int) -> Sequence[str]:
        return NEGOTIATORS if players == 2 else SEATS

    def seat_traits(self, seat: str) -> Sequence[str]:
        return home(seat), first_role(seat)

    def check_claims(self, claims: Sequence[str | None]) -> None:
        super().check_claims(claims)
        if len(claims) == 3 and all(seat in claims for seat in TRANSLATORS):
            raise Refusal(
                "Three players have one translator, and that seat is taken. "
                "Ask for a negotiator's seat, or for none."
            )

    def start(self, setup: Setup, claims: Sequence[str | None], chance: Chance) -> kit.Start[State]:
        rules = rules_of(setup)
        seats = draw_seats(claims, chance)
        state = State(rules, deal_round(1, seats, rules, chance), version=self.version)
        return kit.Start(state, seats, [opening(state.round)])

    def play(self, state: State, seat: str, move: Move, chance: Chance) -> Sequence[Event]:
        player = _still_in(state, seat)
        before = _question(state)
        if move.name == "ACCUSE":
            events = accuse(state, player, move, chance)
        elif move.name == "GRANT":
            events = _grant(state.round, player, move)
        elif player.role == "translator":
            events = relay.pass_on(state, player, move)
        else:
            events = _negotiate(state, player, move, chance)
        if _question(state) != before:
            state.question += 1
        return events

    def lapse(self, state: State, decision: kit.Decision, chance: Chance) -> Sequence[Event]:
        if state.round.offers:
            return super().lapse(state, decision, chance)
        state.question += 1
        story = f"{decision.seat} never made an offer, so there was no deal."
        return end_round(state, "rejected", story, chance)

    def translated(self, state: State, texts: Sequence[str]) -> Sequence[Event]:
        state.question += 1
        return relay.translated(state, texts)

    def route(self, state: State, seat: str, talk: Move) -> kit.Route:
        return relay.route(state, _still_in(state, seat), talk)

    def stage(self, state: State) -> int:
        return state.round.number - 1

    def traits(self, state: State, seat: str) -> Mapping[str, str]:
        """Gives the seat's luck in the last round."""
        player = state.round.players[seat]
        return {
            "card": player.card.id,
            "country": player.country,
            "role": first_role(seat),
            "spoke first": "yes" if player.country == state.round.first else "no",
        }

    def seat_mentions(self) -> Mapping[str, str]:
        """With a capital they are only nationalities, as in "Freedonian timber"."""
        return {seat: seat for seat in SEATS}

    def words_by(self, facts: Sequence[object], seat: str) -> Sequence[Quote]:
        return list(deeds.words_by(facts, seat, EDITIONS[self.version].words))

    def bot_move(self, view: View, rng: Random, temper: str) -> str:
        if temper not in TEMPERS:
            return self.random_move(view, rng)
        return bots.bot_move(view, rng, TEMPERS[temper])


class _Version2(Messenger):
    version = 2
    commands = commands_with(favours_in(EDITIONS[version].favours))


class _Version1(_Version2):
    version = 1


_EARLIER = {1: _Version1(), 2: _Version2()}


def _still_in(state: State, seat: str) -> Player:
    player = state.round.players[seat]
    if player.removed:
        raise Refusal("You are out of these talks, and can only look on.")
    return player


def _question(state: State) -> tuple[object, ...]:
    """Tells one thing that the table waits for from the next. An accusation may not change it."""
    round = state.round
    return round.number, round.offers, round.awaited, round.message is None


def _negotiate(state: State, player: Player, move: Move, chance: Chance) -> list[Event]:
    offer = state.round.offer
    if move.name == "OFFER":
        return relay.send(state, player, offer_in(move), move.text)
    if offer is None:
        raise Refusal("Nothing has been offered yet, so you must make an offer.")
    if move.name in ("FORWARD", "EDIT"):
        raise Refusal("That is for a translator, and you are a negotiator.")
    guess = _grant(state.round, player, move) if move.get("favour") else []
    ending: Ending = "rejected" if move.name == "REJECT" else "accepted"
    return [*guess, *end_round(state, ending, f"{player.seat} {ending} {offer}.", chance)]


def _grant(round: Round, player: Player, move: Move) -> list[Event]:
    if not round.wishes:
        raise Refusal("This table has no favours. They come with style=intrigue.")
    if player.role != "negotiator":
        raise Refusal("Only a negotiator can grant a favour.")
    wish = round.wishes[other(player.country)]
    numbered = {str(number): favour for number, favour in enumerate(wish.candidates, 1)}
    guess = (numbered | {favour.id: favour for favour in wish.candidates}).get(move["favour"])
    if guess is None:
        raise Refusal(f"They want {listing([each.name for each in wish.candidates], 'or')}.")
    wish.guess = guess
    text = f"{player.seat} guessed {guess.name}."
    return [Event([player.seat], text, fact=Text(text), echoes=True)]
