"""Bots. They see only a view, and read a message only for hints at a favour."""

from random import Random
from typing import Final

from pbem.games.messenger import clues, phrases, prompts
from pbem.games.messenger.appraisal import Appraisal, Temper, best_offers
from pbem.games.messenger.scoring import bribe
from pbem.games.messenger.seats import other
from pbem.games.messenger.state import Offer
from pbem.games.messenger.view import View

_MOST_CERTAIN: Final = 0.8


def random_move(view: View, rng: Random) -> str:
    commands = [choice.command for choice in prompts.choices(view)]
    verb = rng.choice(sorted({command.split()[0] for command in commands}))
    if verb == "OFFER":
        offer = Offer(rng.randint(1, 6), rng.randint(0, 6), rng.randint(0, 6))
        silent = view.rules.message == "optional" and rng.random() < 0.25
        return offer_command(offer, "" if silent else phrases.any_sentence(view, offer, rng))
    if verb == "EDIT" and view.draft:
        changes = rng.randint(0, view.budget or 0)
        return f"EDIT {phrases.tamper(view, changes, rng, friendly=rng.random() < 0.5)}"
    return rng.choice([command for command in commands if command.startswith(verb)])


def bot_move(view: View, rng: Random, temper: Temper) -> str:
    """After a `GRANT` the bot is asked again."""
    assert view.stakes
    likeliest = clues.likeliest(view.candidates, [*view.heard_before, view.heard or ""])
    if likeliest and view.offer and view.guess not in likeliest:
        return f"GRANT {view.candidates.index(rng.choice(likeliest)) + 1}"
    certainty = min(1 / len(likeliest), _MOST_CERTAIN) if likeliest else None
    appraisal = Appraisal(view.stakes, temper, view.rules, certainty)
    if view.draft is not None:
        return _translate(view, appraisal, rng)
    return _negotiate(view, appraisal, rng)


def offer_command(offer: Offer, message: str) -> str:
    bribes = "".join(
        f" {colour} {pips}" for colour, pips in (("RED", offer.red), ("GREEN", offer.green)) if pips
    )
    return f"OFFER {offer.price}{bribes}\n{message}".rstrip()


def _negotiate(view: View, appraisal: Appraisal, rng: Random) -> str:
    temper = appraisal.temper
    own_offers = frozenset(view.earlier_offers[::-2])
    plan = rng.choice(best_offers(appraisal, view.offers, own_offers))
    if offer := view.offer:
        takes_it = appraisal.wants(offer) and not _is_bullied(view, offer, appraisal)
        hope = max(appraisal.worth(plan, accepted=answer) for answer in (True, False))
        # It settles for less as its patience runs out, and on some days sooner than on others.
        enough = hope * (1 - view.offers / temper.patience * rng.uniform(0.3, 0.9))
        last_word = view.offers >= temper.patience or not view.may_offer
        is_enough = appraisal.worth(offer, accepted=takes_it) >= enough
        # A deal is worth more once it has hinted at its favour, and understood theirs.
        is_early = appraisal.certainty and (not own_offers or appraisal.certainty < _MOST_CERTAIN)
        if last_word or (is_enough and not (takes_it and is_early)):
            return "ACCEPT" if takes_it else _break_off(view, offer, appraisal, rng)
    return offer_command(plan, _message(view, plan, appraisal, rng))


def _is_bullied(view: View, offer: Offer, appraisal: Appraisal) -> bool:
    """Whether the other side insists on a deal that would put them ahead."""
    their_offers = view.earlier_offers[-2::-2]
    lead = appraisal.lead(offer)
    insists = offer in their_offers or (their_offers and lead < appraisal.lead(their_offers[0]))
    return bool(insists) and lead < 0


def _break_off(view: View, offer: Offer, appraisal: Appraisal, rng: Random) -> str:
    rival = other(appraisal.stakes.country)
    suspects = [
        each.seat
        for each in view.delegates
        if (each.country, each.role) == (rival, "negotiator") and each.seat in view.may_accuse
    ]
    nothing_to_lose = not appraisal.worth(offer, accepted=False) and not view.removed
    is_a_good_bet = nothing_to_lose and view.rules.cards_are_mostly_selfish
    if suspects and is_a_good_bet and rng.random() < appraisal.temper.suspicion:
        return f"ACCUSE {suspects[0]}"
    return "REJECT"


def _message(view: View, offer: Offer, appraisal: Appraisal, rng: Random) -> str:
    temper, country = appraisal.temper, appraisal.stakes.country
    sounds_keen = appraisal.wants(offer) != (rng.random() < temper.bluff)
    tone = "hostile" if not sounds_keen else "bribe" if bribe(other(country), offer) else "keen"
    closing = ["closing"] if view.offers + 2 >= temper.patience else []
    return phrases.pitch(view, offer, [country.lower(), tone, *closing], rng)


def _translate(view: View, appraisal: Appraisal, rng: Random) -> str:
    assert view.offer and view.budget is not None
    # Half the budget is what an accusation of mistranslation cannot touch.
    changes = view.budget // 2 if view.rules.mistranslation else view.budget
    edited = phrases.tamper(view, changes, rng, friendly=appraisal.wants(view.offer))
    return "FORWARD" if edited == view.draft else f"EDIT {edited}"
