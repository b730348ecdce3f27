"""Players that are not people. They see only a view, and do not read the messages."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random
from typing import Final

from pbem.games.messenger import asking, phrases
from pbem.games.messenger.scoring import Stakes, bribe, pleases
from pbem.games.messenger.seats import FREEDONIA, other
from pbem.games.messenger.state import Offer
from pbem.games.messenger.view import View


@dataclass(frozen=True)
class Temper:
    duty: float
    """What a point from the card is worth to it. One from the government is worth 1."""
    greed: float
    """What a point from a bribe is worth."""
    envy: float
    """What it would pay to deny the other side a point."""
    appetite: int
    """The largest bribe that it asks for."""
    patience: int
    """After this many offers at the table, it accepts or rejects."""


TEMPERS: Final = {
    "shrewd": Temper(duty=1.5, greed=1.0, envy=0.3, appetite=4, patience=5),
    "dutiful": Temper(duty=2.5, greed=0.6, envy=0.2, appetite=3, patience=4),
    "greedy": Temper(duty=1.0, greed=1.2, envy=0.1, appetite=6, patience=4),
    "stubborn": Temper(duty=2.0, greed=0.9, envy=0.5, appetite=5, patience=7),
    "easygoing": Temper(duty=1.0, greed=1.0, envy=0.0, appetite=4, patience=3),
}


def random_move(view: View, rng: Random) -> str:
    verb = rng.choice(asking.choices(view)).command.split()[0]
    if verb == "OFFER":
        offer = Offer(rng.randint(1, 6), rng.randint(0, 6), rng.randint(0, 6))
        silent = view.rules.message == "optional" and rng.random() < 0.25
        return _command(offer, "" if silent else phrases.anything(rng))
    if verb == "EDIT" and view.draft:
        changes = rng.randint(0, view.budget or 0)
        return f"EDIT {phrases.slant(view.draft, changes, rng, friendly=rng.random() < 0.5)}"
    return verb


def bot_move(view: View, rng: Random, temper: Temper) -> str:
    assert view.stakes
    if view.draft is not None:
        return _translate(view, view.stakes, rng, temper)
    return _negotiate(view, view.stakes, rng, temper)


def _negotiate(view: View, stakes: Stakes, rng: Random, temper: Temper) -> str:
    plans = _plans(stakes, temper, min(view.offers, temper.patience))
    plan = rng.choice(plans)
    if view.offer:
        deal = _worth(stakes, temper, view.offer, accepted=True)
        no_deal = _worth(stakes, temper, view.offer, accepted=False)
        hope = max(_worth(stakes, temper, plan, accepted=answer) for answer in (True, False))
        # It settles for less as its patience runs out, and on some days sooner than on others.
        enough = hope * (1 - view.offers / temper.patience * rng.uniform(0.3, 0.9))
        last_word = view.offers >= temper.patience or not view.may_offer
        if last_word or max(deal, no_deal) >= enough:
            return "ACCEPT" if deal >= no_deal else "REJECT"
    keen = _wants(stakes, temper, plan)
    closing = view.offers + 2 >= temper.patience
    return _command(plan, phrases.pitch(stakes, plan, rng, keen=keen, closing=closing))


def _translate(view: View, stakes: Stakes, rng: Random, temper: Temper) -> str:
    assert view.offer and view.budget is not None
    # Half the budget is what an accusation of mistranslation cannot touch.
    changes = view.budget // 2 if view.rules.mistranslation else view.budget
    if not view.draft or not changes:
        return "FORWARD"
    friendly = _wants(stakes, temper, view.offer)
    return f"EDIT {phrases.slant(view.draft, changes, rng, friendly=friendly)}"


@lru_cache(maxsize=2048)
def _plans(stakes: Stakes, temper: Temper, offers: int) -> list[Offer]:
    """Its best offers at this stage. The longer the talks, the more evenly it shares the bribes."""
    gift = round(temper.appetite * offers / temper.patience)
    dice = {(own, min(own, gift)) for own in range(temper.appetite + 1)}
    candidates = [
        Offer(price, own, theirs) if stakes.country == FREEDONIA else Offer(price, theirs, own)
        for price in range(1, 7)
        for own, theirs in sorted(dice)
    ]
    values = [_expected(stakes, temper, offer) for offer in candidates]
    best = max(values)
    return [offer for offer, value in zip(candidates, values, strict=True) if value > best - 0.01]


def _expected(stakes: Stakes, temper: Temper, offer: Offer) -> float:
    """Either answer may come, and a card may profit by a rejection."""
    rival = other(stakes.country)
    chance = 0.35 + 0.2 * pleases(rival, offer, stakes.market) + 0.05 * bribe(rival, offer)
    deal, no_deal = (_worth(stakes, temper, offer, accepted=answer) for answer in (True, False))
    return chance * deal + (1 - chance) * no_deal


def _wants(stakes: Stakes, temper: Temper, offer: Offer) -> bool:
    deal, no_deal = (_worth(stakes, temper, offer, accepted=answer) for answer in (True, False))
    return deal >= no_deal


def _worth(stakes: Stakes, temper: Temper, offer: Offer, *, accepted: bool) -> float:
    points = stakes.points(offer, accepted=accepted)
    worth = temper.duty * (float(points["motive"]) + float(points["special"]))
    if not accepted:
        return worth
    rival = other(stakes.country)
    theirs = float(stakes.bribe_points) * bribe(rival, offer) / (1 if stakes.players == 2 else 2)
    theirs += float(stakes.government_points) * pleases(rival, offer, stakes.market)
    worth += temper.greed * float(points["bribes"]) + float(points["government"])
    return worth - temper.envy * theirs


def _command(offer: Offer, message: str) -> str:
    bribes = "".join(
        f" {colour} {pips}" for colour, pips in (("RED", offer.red), ("GREEN", offer.green)) if pips
    )
    return f"OFFER {offer.price}{bribes}\n{message}".rstrip()
