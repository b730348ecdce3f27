"""The dossier: every secret, shown when the game is over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pbem.games.messenger.deeds import NO_WORDS, Ended, Passed, Sent
from pbem.games.messenger.display import card_block, dice_of, in_points, shares
from pbem.games.messenger.scoring import scores, total
from pbem.games.messenger.seats import COLOURS, Country, home, other
from pbem.games.messenger.state import Round, State
from pbem.kit.page import Block, Card, Changes, Dice, Growth, Heading, Quote, Score, Text
from pbem.kit.words import count, listing

_BROKEN_OFF = "These talks were broken off, and score nothing."
_Story = dict[int, object]
"""The facts of one round, by their index."""


def dossier(state: State, facts: Sequence[object]) -> list[Block]:
    if not state.over:
        facts = [*facts, Ended(state.round, {}, _BROKEN_OFF, state.round.message is not None)]
    lies, rounds, story = list[Block](), list[Block](), _Story()
    for at, fact in enumerate(facts):
        if isinstance(fact, Ended):
            lies += _who_lied(state, fact, story)
            end = at if fact.points else None
            rounds += [replace(block, fact=end) for block in _outcome(state, fact)]
            rounds += _messages(state, fact, story)
            story = {}
        else:
            story[at] = fact
    heading = [Heading("Who lied")] if lies else []
    return [*heading, *lies, *([_growth(state)] if state.results[1:] else []), *rounds]


def _who_lied(state: State, ended: Ended, story: _Story) -> Iterator[Block]:
    """Each player's worst deed, told of whoever held the seat then."""
    when = f" in round {ended.round.number}" if state.rules.rounds > 1 else ""
    for seat, player in ended.round.players.items():
        deeds = {at: fact for at, fact in story.items() if getattr(fact, "seat", "") == seat}
        costs = {
            at: state.words.cost(deed.before, deed.after)
            for at, deed in deeds.items()
            if isinstance(deed, Passed)
        }
        if any(costs.values()):
            worst = max(costs, key=costs.__getitem__)
            wish = ended.round.wishes.get(player.country)
            was_paid = ended.points.get(seat, {}).get("own_favour")
            got = f", and got {wish.guess.name}" if was_paid and wish and wish.guess else ""
            words = count(costs[worst], "word")
            yield Text(f"{seat} twisted {words} of a message{when}{got}.", fact=worst)
        elif not player.card.wants_deal and (offers := sorted(deeds.keys() - costs.keys())):
            yield Text(f"{seat} haggled{when}, but never wanted a deal.", fact=offers[0])


def _growth(state: State) -> Growth:
    steps = range(1, len(state.results) + 1)
    so_far = (scores(replace(state, results=state.results[:step])) for step in steps)
    return Growth(
        [f"round {step}" for step in steps],
        [[Score(s, p, colour=COLOURS[home(s)]) for s, p in each.items()] for each in so_far],
    )


def _outcome(state: State, ended: Ended) -> Iterator[Block]:
    round, offer = ended.round, ended.round.offer
    yield Heading(f"Round {round.number}" if state.rules.rounds > 1 else "The cards")
    story = f"{ended.story} The market price was {round.market}"
    if offer and offer.bribes and round.ending == "accepted":
        story += f", and with the bribes Freedonia paid {offer.total}"
    yield Text(f"{story}.")
    for seat, player in round.players.items():
        card = card_block(player.card, player.country, f"{seat}'s card", state.rules.special_price)
        lines = [f"{player.country}'s {player.role}", *card.lines]
        if ended.points and player.removed:
            lines.append("Was removed, and scored nothing")
        elif ended.points:
            parts = shares(ended.points[seat])
            earned = f"Scored {in_points(total(ended.points[seat]))}"
            lines.append(f"{earned}: {listing(parts)}" if parts else earned)
        yield replace(card, lines=lines)
    for country, wish in round.wishes.items():
        others = [each.name for each in wish.candidates if each != wish.favour]
        lines = [_guess(round, country), f"The other candidates were {listing(others)}."]
        if own := wish.translators_own:
            lines.insert(0, f"Its translator wanted {own.name}.")
        yield Card(f"{country} wanted {wish.favour.name}", lines, COLOURS[country])


def _guess(round: Round, country: Country) -> str:
    guess = round.wishes[country].guess
    return f"In the end {other(country)} {f'guessed {guess.name}' if guess else 'made no guess'}."


def _messages(state: State, ended: Ended, story: _Story) -> Iterator[Block]:
    round = ended.round
    number, sender = 0, round.first
    if story and not isinstance(story[min(story)], Sent):
        yield Heading("Before any message")
    for at, fact in story.items():
        match fact:
            case Sent(seat, offer, text):
                number, sender = number + 1, round.players[seat].country
                yield Heading(f"Message {number}")
                yield Dice(dice_of(offer))
                yield Quote(f"{seat} meant", text or NO_WORDS, fact=at)
            case Passed(seat, before, after) if before == after:
                yield Text(f"{seat} changed nothing.", fact=at)
            case Passed(seat, before, after):
                spent = state.words.cost(before, after)
                label = f"{seat} changed {count(spent, 'word') if spent else 'case or punctuation'}"
                yield Changes(label, state.words.pieces(before, after), fact=at)
                if wish := round.wishes.get(sender):
                    wanted = f"{sender} wanted {wish.favour.name}."
                    yield Text(f"{wanted} {_guess(round, sender)}", "small")
            case Block():
                yield replace(fact, fact=at)
    if ended.message_lost:
        yield Text("That message never arrived.")
