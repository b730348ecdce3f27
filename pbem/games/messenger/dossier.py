"""All that is laid open when the game is over."""

from collections.abc import Iterator, Sequence

from pbem.games.messenger import edits, facts
from pbem.games.messenger.cards import SPECIALS
from pbem.games.messenger.languages import language_name
from pbem.games.messenger.options import Rules
from pbem.games.messenger.scoring import Stakes, total
from pbem.games.messenger.seats import COLOURS, FREEDONIA
from pbem.games.messenger.showing import NO_WORDS, card_block, dice_of, in_points
from pbem.games.messenger.state import Player, Points, Round
from pbem.kit.page import Block, Changes, Dice, Facts, Heading, Quote, Text
from pbem.kit.words import count


def dossier(rules: Rules, history: Sequence[object]) -> list[Block]:
    blocks: list[Block] = []
    story: list[object] = []
    for fact in history:
        if not isinstance(fact, facts.Ended):
            story.append(fact)
            continue
        round = f"Round {fact.round.number}, " if rules.rounds > 1 else ""
        blocks += [
            Heading(f"{round}the cards and the points".capitalize()),
            Text(f"{fact.story} The market price was {fact.round.market}."),
            *_cards(rules, fact),
            *_messages(rules, story, round),
        ]
        story = []
    return blocks


def _cards(rules: Rules, ended: facts.Ended) -> Iterator[Block]:
    counts_bribes = rules.special_price == "country"
    for player in ended.round.players.values():
        points = ended.points[player.seat]
        yield card_block(player.card, player.country, player.title, counts_bribes=counts_bribes)
        reasons = _reasons(rules, ended.round, player, points)
        rows = [(cause.capitalize(), f"{points[cause]}, {why}") for cause, why in reasons]
        note = ", as they were removed" if player.removed else ""
        yield Facts([*rows, ("Total", in_points(total(points)) + note)])


def _reasons(
    rules: Rules, round: Round, player: Player, points: Points
) -> Iterator[tuple[str, str]]:
    if player.removed:
        return
    if round.ending == "walkover":
        yield "walkover", "as the other country had nobody left"
        return
    card, offer = player.card, round.offer
    outcome = "there was a deal" if round.ending == "accepted" else "there was no deal"
    yield "motive", f"as {outcome}"
    yield "special", f"{'as' if points['special'] else 'paid only when'} {SPECIALS[card.special]}"
    if offer is None or round.ending != "accepted":
        return
    stakes = Stakes.of(player, round, rules)
    dice = "both dice" if stakes.serves_both else f"the {COLOURS[player.country]} die"
    yield "bribes", f"from {dice}" if stakes.players == 2 else f"from half of {dice}"
    if stakes.serves_both:
        yield "government", "as none pays a lone translator"
    elif player.country == FREEDONIA:
        yield "government", f"as Freedonia paid {offer.total} in a market of {round.market}"
    else:
        yield "government", f"as Pottsylvania got {offer.price} in a market of {round.market}"


def _messages(rules: Rules, story: Sequence[object], round: str) -> Iterator[Block]:
    number = 0
    under_way = False
    for fact in story:
        match fact:
            case facts.Sent(author, offer, text):
                number += 1
                under_way = True
                yield Heading(f"{round}message {number}".capitalize())
                yield Dice(dice_of(offer))
                yield Quote(f"{author} meant", text or NO_WORDS)
            case facts.Translated(hops):
                for code, text in hops:
                    label = "In English again" if code == "en" else f"In {language_name(code)}"
                    yield Quote(label, text or NO_WORDS)
            case facts.Passed(translator, before, after):
                yield _passed(rules, translator, before, after)
            case facts.Delivered(receiver, text):
                under_way = False
                yield Quote(f"{receiver} heard", text or NO_WORDS)
            case facts.Accused(sentence):
                yield Text(sentence, "strong")
    if under_way:
        yield Text("That message never arrived.")


def _passed(rules: Rules, translator: str, before: str, after: str) -> Block:
    if before == after:
        return Text(f"{translator} changed nothing.")
    spent, allowed = edits.cost(before, after), edits.budget(before, rules.edit_share)
    what = f"made {count(spent, 'change')} of {allowed}" if spent else "changed case or punctuation"
    return Changes(f"{translator} {what}", edits.pieces(before, after))
