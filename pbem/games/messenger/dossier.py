"""The dossier: every secret, shown when the game is over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pbem.games.messenger.display import card_block, dice_of, in_points, shares
from pbem.games.messenger.facts import NO_WORDS, Ended, Passed, Sent
from pbem.games.messenger.scoring import scores, total
from pbem.games.messenger.seats import COLOURS, Country, home, other
from pbem.games.messenger.state import Round, State
from pbem.kit.page import Block, Card, Changes, Dice, Growth, Heading, Quote, Score, Text
from pbem.kit.words import count, listing


@dataclass(frozen=True)
class _Talks:
    """One round, with its facts by their index."""

    round: Round
    story: dict[int, object]
    ended: Ended | None = None
    """Without it, the game was ended early in this round."""
    end: int | None = None


def dossier(state: State, facts: Sequence[object]) -> list[Block]:
    rounds: list[_Talks] = []
    story: dict[int, object] = {}
    for at, fact in enumerate(facts):
        if isinstance(fact, Ended):
            rounds.append(_Talks(fact.round, story, fact, at))
            story = {}
        else:
            story[at] = fact
    if not state.over:
        rounds.append(_Talks(state.round, story))
    lies = [lie for talks in rounds for lie in _who_lied(state, talks)]
    blocks = [Heading("Who lied"), *lies] if lies else []
    if len(state.results) > 1:
        blocks.append(_growth(state))
    for talks in rounds:
        blocks += [replace(block, fact=talks.end) for block in _outcome(state, talks)]
        blocks += _messages(state, talks)
    return blocks


def _who_lied(state: State, talks: _Talks) -> Iterator[Block]:
    """Each player's worst deed, told of whoever held the seat then."""
    when = f" in round {talks.round.number}" if state.rules.rounds > 1 else ""
    for seat, player in talks.round.players.items():
        deeds = {at: fact for at, fact in talks.story.items() if getattr(fact, "seat", "") == seat}
        costs = {
            at: state.words.cost(deed.before, deed.after)
            for at, deed in deeds.items()
            if isinstance(deed, Passed)
        }
        if any(costs.values()):
            worst = max(costs, key=costs.__getitem__)
            wish = talks.round.wishes.get(player.country)
            got = (
                f", and got {wish.guess.name}" if wish and wish.guess and _paid(talks, seat) else ""
            )
            words = count(costs[worst], "word")
            yield Text(f"{seat} twisted {words} of a message{when}{got}.", fact=worst)
        elif not player.card.wants_deal and (offers := sorted(deeds.keys() - costs.keys())):
            yield Text(f"{seat} haggled{when}, but never wanted a deal.", fact=offers[0])


def _paid(talks: _Talks, seat: str) -> bool:
    return bool(talks.ended and talks.ended.points[seat].get("own_favour"))


def _growth(state: State) -> Growth:
    steps = range(1, len(state.results) + 1)
    so_far = (scores(replace(state, results=state.results[:step])) for step in steps)
    return Growth(
        [f"round {step}" for step in steps],
        [[Score(s, p, colour=COLOURS[home(s)]) for s, p in each.items()] for each in so_far],
    )


def _outcome(state: State, talks: _Talks) -> Iterator[Block]:
    round, ended, offer = talks.round, talks.ended, talks.round.offer
    yield Heading(f"Round {round.number}" if state.rules.rounds > 1 else "The cards")
    story = ended.story if ended else "These talks were broken off, and score nothing."
    story += f" The market price was {round.market}"
    if offer and offer.bribes and round.ending == "accepted":
        story += f", and with the bribes Freedonia paid {offer.total}"
    yield Text(f"{story}.")
    for seat, player in round.players.items():
        card = card_block(player.card, player.country, f"{seat}'s card", state.rules.special_price)
        lines = [f"{player.country}'s {player.role}", *card.lines]
        if ended and player.removed:
            lines.append("Was removed, and scored nothing")
        elif ended:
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


def _messages(state: State, talks: _Talks) -> Iterator[Block]:
    round = talks.round
    number, sender = 0, round.first
    if talks.story and not isinstance(talks.story[min(talks.story)], Sent):
        yield Heading("Before any message")
    for at, fact in talks.story.items():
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
                    yield Text(
                        f"{sender} wanted {wish.favour.name}. {_guess(round, sender)}", "small"
                    )
            case Block():
                yield replace(fact, fact=at)
    if round.message or (talks.ended and talks.ended.message_lost):
        yield Text("That message never arrived.")
