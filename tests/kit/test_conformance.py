"""The example game passes the checks, and each way of breaking it fails one."""

from dataclasses import replace
from itertools import count

import pytest

from pbem.kit import EVERYONE, Choice, Event, Refusal
from pbem.kit.conformance import ConformanceError, check_all, check_game
from pbem.kit.page import Text
from tests.support.example_game import SOURCE, Bids


def test_the_example_game_conforms_and_is_short():
    check_all(Bids())
    assert len(SOURCE.read_text().splitlines()) < 150


class Endless(Bids):
    def play(self, state, seat, move, chance):
        events = super().play(state, seat, move, chance)
        for hand in state.hands.values():
            hand += [] if hand else [1, 2, 3]
        return events


class OffersTooMuch(Bids):
    def choices(self, view):
        return [*super().choices(view), *([Choice("BID 9")] if view.playable else [])]


class OffersTooLittle(Bids):
    def choices(self, view):
        return super().choices(view)[:1]


class OffersOutOfTurn(Bids):
    def choices(self, view):
        return super().choices(view) or [Choice("BID 1")]


class RefusesTooLate(Bids):
    def play(self, state, seat, move, chance):
        state.scores[seat] += 1
        return super().play(state, seat, move, chance)


class RefusalTellsTales(Bids):
    def play(self, state, seat, move, chance):
        if int(move["card"]) not in state.hands[seat]:
            raise Refusal(f"That would not beat {state.bids}.")
        return super().play(state, seat, move, chance)


class LosesStateInJson(Bids):
    def start(self, setup, claims, chance):
        start = super().start(setup, claims, chance)
        start.state.hands = {seat: tuple(hand) for seat, hand in start.state.hands.items()}
        return start


class HasItsOwnLuck(Bids):
    luck = count()

    def start(self, setup, claims, chance):
        start = super().start(setup, claims, chance)
        start.state.scores["north"] = next(self.luck)
        return start


class BadDefault(Bids):
    def waiting(self, state):
        return [replace(decision, default="BID 9") for decision in super().waiting(state)]


class BadBot(Bids):
    tempers = ("wild",)

    def bot_move(self, view, rng, temper):
        return "BID 9"


class SameNumber(Bids):
    def waiting(self, state):
        return [replace(decision, number=1) for decision in super().waiting(state)]


class LeakyView(Bids):
    def view(self, state, seat):
        return replace(super().view(state, seat), your_bid=max(state.bids.values(), default=None))


class LeakyPrompt(Bids):
    def waiting(self, state):
        return [replace(wait, prompt=f"Beat {state.bids}.") for wait in super().waiting(state)]


class ShowsACommand(Bids):
    def show(self, view):
        return [Text("Bid 2, please.")]


class AnnouncesACommand(Bids):
    def play(self, state, seat, move, chance):
        return [*super().play(state, seat, move, chance), Event(EVERYONE, "Bid 2.")]


class TellsAStranger(Bids):
    def play(self, state, seat, move, chance):
        return [*super().play(state, seat, move, chance), Event(seat, "Well played.")]


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
@pytest.mark.parametrize(
    ("broken", "says"),
    [
        (Endless, "does not end"),
        (OffersTooMuch, "a listed choice, 'BID 9', is refused"),
        (OffersTooLittle, "is unlisted, but accepted"),
        (OffersOutOfTurn, "has choices, but is not asked"),
        (RefusesTooLate, "is refused, but changes the state"),
        (RefusalTellsTales, "is refused depends on a secret"),
        (LosesStateInJson, "does not survive JSON"),
        (HasItsOwnLuck, "replays to another state"),
        (BadDefault, "the move for a missed deadline"),
        (BadBot, "the wild bot's move"),
        (SameNumber, "a new decision has the old number"),
        (LeakyView, "a secret leaks to .*: the view"),
        (LeakyPrompt, "a secret leaks to .*: the prompt"),
        (ShowsACommand, "'Bid 2, please.' would be read as a command"),
        (AnnouncesACommand, "'Bid 2.' would be read as a command"),
        (TellsAStranger, "is not made of seats"),
    ],
)
def test_a_broken_game_fails(broken, says):
    with pytest.raises(ConformanceError, match=f"bids, 3 players, seed 0, after .*{says}"):
        check_game(broken(), 3, most_inputs=30)
