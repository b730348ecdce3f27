"""What an ending pays."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Final

from pbem.games.messenger.cards import Motive
from pbem.games.messenger.options import Rules
from pbem.games.messenger.seats import FREEDONIA, Country, Role, other
from pbem.games.messenger.state import Offer, Player, Points, Round, State

ZERO: Final = Fraction(0)
CAUSES: Final = ("motive", "special", "bribes", "government")


@dataclass(frozen=True)
class Stakes:
    """All that one player's points depend on, apart from how the talks end."""

    card: Motive
    country: Country
    role: Role
    players: int
    market: int
    bribe_points: Fraction
    government_points: Fraction
    special_counts_bribes: bool

    @classmethod
    def of(cls, player: Player, round: Round, rules: Rules) -> "Stakes":
        return cls(
            player.card,
            player.country,
            player.role,
            len(round.active),
            round.market,
            rules.deck.bribe_points,
            rules.deck.government_points,
            rules.special_price == "country" and player.country == FREEDONIA,
        )

    @property
    def serves_both(self) -> bool:
        """The only translator of three players: bribed by both sides, and paid by neither."""
        return self.players == 3 and self.role == "translator"

    @property
    def per_pip(self) -> Fraction:
        """What a pip of a bribe pays, once a translator has had her half."""
        return self.bribe_points / (1 if self.players == 2 else 2)

    @property
    def may_meet_special(self) -> bool:
        """Nothing is below a market of 1, for one."""
        offers = (Offer(1), Offer(self.market), Offer(6, 6, 6))
        return any(self._special_met(offer, each) for offer in offers for each in (True, False))

    def points(self, offer: Offer | None, *, accepted: bool) -> Points:
        card = self.card
        points = dict.fromkeys(CAUSES, ZERO)
        if card.wants_deal == accepted:
            points["motive"] = card.motive_points
        if offer and self._special_met(offer, accepted):
            points["special"] = card.special_points
        if offer and accepted:
            pips = offer.bribes if self.serves_both else bribe(self.country, offer)
            points["bribes"] = self.per_pip * pips
            if not self.serves_both and pleases(self.country, offer, self.market):
                points["government"] = self.government_points
        return points

    def _special_met(self, offer: Offer, accepted: bool) -> bool:
        if self.card.special == "other-government":
            return accepted and pleases(other(self.country), offer, self.market)
        price = offer.total if self.special_counts_bribes else offer.price
        side = "above" if price > self.market else "below" if price < self.market else "at"
        return self.card.special == f"{'accepted' if accepted else 'rejected'}-{side}-market"


def bribe(country: Country, offer: Offer) -> int:
    return offer.red if country == FREEDONIA else offer.green


def pleases(government: Country, offer: Offer, market: int) -> bool:
    return offer.total < market if government == FREEDONIA else offer.price > market


def total(points: Points) -> Fraction:
    return sum(filter(None, points.values()), ZERO)


def round_points(round: Round, rules: Rules) -> dict[str, Points]:
    points = {seat: dict.fromkeys(CAUSES, ZERO) for seat in round.players}
    for player in round.active:
        if round.ending == "walkover":
            points[player.seat]["walkover"] = rules.deck.walkover_points / len(round.active)
        else:
            stakes = Stakes.of(player, round, rules)
            points[player.seat] = stakes.points(round.offer, accepted=round.ending == "accepted")
            if round.bribes_seized:
                points[player.seat]["bribes"] = ZERO
            points[player.seat] |= _for_favours(round, rules, player)
    return points


def _for_favours(round: Round, rules: Rules, player: Player) -> Points:
    if not round.wishes:
        return {}
    ours, theirs = (round.wishes[each] for each in (player.country, other(player.country)))
    causes = {
        "favour": (rules.deck.favour_points, ours.is_granted),
        "guess": (rules.deck.guess_points, theirs.is_granted),
    }
    if ours.translators_own and player.role == "translator":
        causes["own_favour"] = rules.deck.own_favour_points, ours.is_diverted
    is_deal = round.ending == "accepted"
    return {
        cause: worth if is_deal and is_met else ZERO for cause, (worth, is_met) in causes.items()
    }


def game_points(state: State) -> dict[str, Points]:
    """Each seat's points, summed over the finished rounds."""
    sums: dict[str, Points] = {seat: {} for seat in state.round.players}
    for result in state.results:
        for seat, points in result.items():
            for cause, value in points.items():
                sums[seat][cause] = sums[seat].get(cause, ZERO) + value
    return sums


def scores(state: State) -> dict[str, Fraction]:
    return {seat: total(points) for seat, points in game_points(state).items()}


def winners(state: State) -> list[str]:
    final = scores(state)
    return [seat for seat, score in final.items() if score and score == max(final.values())]
