"""Randomises all that is hidden from a seat, to test the view. So it must not use the view."""

from collections.abc import Sequence
from random import Random

from pbem.games.messenger.favours import Favour, Wish
from pbem.games.messenger.seats import Country
from pbem.games.messenger.state import Handled, Heard, Offer, Player, State


def redraw(state: State, seat: str | None, rng: Random) -> None:
    if state.over:
        return
    round = state.round
    reader = next((player for player in round.active if player.seat == seat), None)

    def noise() -> str:
        return " ".join(f"word{rng.randrange(1000)}" for _ in range(rng.randint(1, 20)))

    hidden = [p for p in round.players.values() if p.seat != seat and not p.exposed]
    for player in hidden:
        cards = list(state.rules.deck.cards(player.country))
        for holder in round.players.values():
            if holder is not player and holder.country == player.country:
                cards.remove(holder.card)
        player.card = rng.choice(cards)
    for player in round.players.values():
        if player is not reader and player.said:
            player.said = noise()
        if player is not reader and player.handled and not player.handled.examined:
            player.handled = Handled(noise(), noise())
    for country, wish in round.wishes.items():
        _redraw_wish(wish, country, reader, state.rules.favour_list, rng)
    for country in round.heard:
        if not (reader and reader.role == "negotiator" and reader.country == country):
            round.heard[country] = Heard(noise(), noise(), [noise()])
    if message := round.message:
        holds = reader is not None and message.stops[0] == seat
        second_of_two = message.players == 4 and reader is not None and reader.country == round.turn
        if reader is None or seat not in message.seen_by:
            message.offer = Offer(rng.randint(1, 6), rng.randint(0, 6), rng.randint(0, 6))
        if not holds:
            message.text = noise()
        if not holds or second_of_two:
            message.original = noise()
        if message.foreign is not None and not (holds and second_of_two):
            message.foreign = noise()


def _redraw_wish(
    wish: Wish, country: Country, reader: Player | None, favours: Sequence[Favour], rng: Random
) -> None:
    is_theirs = reader is not None and reader.country == country
    role = reader.role if reader else None
    if is_theirs or role != "negotiator":
        kept = wish.favour if is_theirs else rng.choice(favours)
        kin = [each for each in favours if each.family == kept.family and each != kept]
        wish.candidates = [kept, *rng.sample(kin, len(wish.candidates) - 1)]
        rng.shuffle(wish.candidates)
        wish.guess = rng.choice([None, *wish.candidates])
    if not is_theirs:
        wish.favour = rng.choice(wish.candidates)
    if wish.translators_own and not (is_theirs and role == "translator"):
        wish.translators_own = rng.choice([f for f in wish.candidates if f != wish.favour])
