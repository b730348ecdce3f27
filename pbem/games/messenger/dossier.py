"""The dossier: every secret, shown when the game is over."""

from collections.abc import Iterator, Sequence

from pbem.games.messenger.cards import SPECIALS
from pbem.games.messenger.display import card_block, dice_of, in_points
from pbem.games.messenger.facts import NO_WORDS, Ended, Passed, Sent
from pbem.games.messenger.options import Rules
from pbem.games.messenger.scoring import Stakes, total
from pbem.games.messenger.seats import COLOURS, FREEDONIA, other
from pbem.games.messenger.state import Player, Points, Round, State
from pbem.kit.page import Block, Card, Changes, Dice, Facts, Heading, Quote, Text
from pbem.kit.words import count, listing


def dossier(state: State, facts: Sequence[object]) -> list[Block]:
    blocks: list[Block] = []
    story: list[object] = []
    for fact in facts:
        if isinstance(fact, Ended):
            blocks += _round(state, fact.round, story, fact)
            story = []
        else:
            story.append(fact)
    if not state.over:
        blocks += _round(state, state.round, story, None)
    return blocks


def _round(
    state: State, round: Round, story: Sequence[object], ended: Ended | None
) -> Iterator[Block]:
    """Without `ended`, the game was ended early in this round."""
    rules = state.rules
    prefix = f"Round {round.number}, " if rules.rounds > 1 else ""
    yield Heading(f"{prefix}the cards{' and the points' if ended else ''}".capitalize())
    outcome = ended.story if ended else "These talks were broken off, and score nothing."
    yield Text(f"{outcome} The market price was {round.market}.")
    for player in round.players.values():
        yield card_block(player.card, player.country, player.title, rules.special_price)
        if ended:
            yield _points(rules, round, player, ended.points[player.seat])
    yield from _wishes(round, prefix)
    yield from _messages(state, story, prefix)
    if round.message or (ended and ended.message_lost):
        yield Text("That message never arrived.")


def _wishes(round: Round, prefix: str) -> Iterator[Block]:
    if round.wishes:
        yield Heading(f"{prefix}the favours".capitalize())
    for country, wish in round.wishes.items():
        others = [each.name for each in wish.candidates if each != wish.favour]
        guess = f"guessed {wish.guess.name}" if wish.guess else "made no guess"
        lines = [
            f"{other(country)} {'guessed right' if wish.is_granted else guess}.",
            f"The other candidates were {listing(others)}.",
        ]
        yield Card(f"{country} wanted {wish.favour.name}", lines, COLOURS[country])


def _points(rules: Rules, round: Round, player: Player, points: Points) -> Facts:
    if player.removed:
        return Facts([("Total", f"{in_points(total(points))}, as they were removed")])
    reasons = _reasons(rules, round, player, points)
    rows = [(cause.capitalize(), f"{points[cause]}, {why}") for cause, why in reasons]
    return Facts([*rows, ("Total", in_points(total(points)))])


def _reasons(
    rules: Rules, round: Round, player: Player, points: Points
) -> Iterator[tuple[str, str]]:
    if round.ending == "walkover":
        yield "walkover", "as the other country had nobody left"
        return
    card, offer = player.card, round.offer
    outcome = "there was a deal" if round.ending == "accepted" else "there was no deal"
    yield "motive", f"as {outcome}"
    stakes = Stakes.of(player, round, rules)
    special = SPECIALS[card.special]
    if offer and stakes.special_counts_bribes and card.special != "other-government":
        special += f" (with the bribes, this one came to {offer.total})"
    yield "special", f"{'as' if points['special'] else 'paid only when'} {special}"
    if offer is None or round.ending != "accepted":
        return
    dice = "both dice" if stakes.serves_both else f"the {COLOURS[player.country]} die"
    if round.bribes_seized:
        yield "bribes", "as the auditor seized them"
    else:
        yield "bribes", f"from {dice}" if stakes.players == 2 else f"from half of {dice}"
    for cause, country in (("favour", player.country), ("guess", other(player.country))):
        if wish := round.wishes.get(country):
            got = "got" if wish.is_granted else "did not get"
            yield cause, f"as {country} {got} {wish.favour.name}"
    if stakes.serves_both:
        yield "government", "as none pays a lone translator"
    elif player.country == FREEDONIA:
        yield "government", f"as Freedonia paid {offer.total} in a market of {round.market}"
    else:
        yield "government", f"as Pottsylvania got {offer.price} in a market of {round.market}"


def _messages(state: State, story: Sequence[object], prefix: str) -> Iterator[Block]:
    number = 0
    for fact in story:
        match fact:
            case Sent(author, offer, text):
                number += 1
                yield Heading(f"{prefix}message {number}".capitalize())
                yield Dice(dice_of(offer))
                yield Quote(f"{author} meant", text or NO_WORDS)
            case Passed(translator, before, after):
                yield _passed(state, translator, before, after)
            case Block():
                yield fact


def _passed(state: State, translator: str, before: str, after: str) -> Block:
    if before == after:
        return Text(f"{translator} changed nothing.")
    spent, allowed = state.words.cost(before, after), state.allowance.budget(before)
    what = f"made {count(spent, 'change')} of {allowed}" if spent else "changed case or punctuation"
    return Changes(f"{translator} {what}", state.words.pieces(before, after))
