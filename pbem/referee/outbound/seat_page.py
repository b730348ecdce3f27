"""What one member sees of a game, as blocks. Secrets come in only through that member's view."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from pbem.kit.page import Block, Choice, Heading, Items, Scores, Text
from pbem.kit.words import listing
from pbem.referee.actor import ReplyContext
from pbem.referee.dates import format_time
from pbem.referee.notice import Headline, first_of_each_group
from pbem.referee.outbound import decision
from pbem.referee.outbound.news import NO_NEWS, News, headline_of, news_blocks
from pbem.referee.outbound.teaching import away_hint, going_on_hint
from pbem.referee.tables import play, sheets
from pbem.referee.tables.describe import numbered_orders, waiting_for
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.store.models import Member, Role


class SeatPage(NamedTuple):
    blocks: list[Block]
    context: ReplyContext
    """What an answer to these blocks is bound to."""


def seat_page(
    table: LockedTable, member: Member, news: News = NO_NEWS, *, whole_sheet: bool = False
) -> SeatPage:
    """The headline, the scores, the news, and the board with each choice on what it acts on.

    With `whole_sheet`, the parts that are sealed keep their choices too.
    """
    namer, parts = SeatNamer(table, member), decision.open_parts(table, member)
    asking = namer.text(parts[0].prompt) if parts else standing(table, member)
    if whole_sheet and table.listens_to(member):
        parts = [*sheets.sheet_of(table, member)] or parts
    is_playing = table.live and member.role == Role.SEATED
    extras = play.open_extras(table, member) if is_playing else []
    shown = namer.blocks(_board(table, member, [each for p in parts for each in p.choices], extras))
    carried = {choice.command for block in shown for choice in block.choices}
    scores = [block for block in shown if isinstance(block, Scores)]
    first = [block for block in shown if parts and block.with_question and block not in scores]
    blocks = [headline(table, member, f"{headline_of(news, namer)} {asking}".strip()), *scores]
    if member.id in table.reminders:
        blocks += away_hint(member)
    blocks += [*going_on_hint(table, member), *news_blocks(table, member, news, shown), *first]
    blocks += decision.sheet_so_far(table, member)
    below = list[Block]()
    for index, part in enumerate(parts):
        blocks += decision.title_of(parts, index, namer)
        answers = decision.answers_to(part, namer, carried)
        if index and part.source:  # it is typed like the first
            answers = replace(answers, hints=())
        (blocks if answers.choices else below).append(answers)
    blocks += [block for block in shown if not (block in scores or block in first)]
    blocks += [*below, *decision.example(table, member, namer)]
    if member.orders and is_playing:
        blocks += [Heading("Your standing orders"), Items(numbered_orders(member), secret=True)]
    if extras:
        at_any_time = first_of_each_group([namer.choice(extra) for extra in extras], namer.typed)
        uncarried = [each for each in at_any_time.choices if each.command not in carried]
        blocks.append(replace(at_any_time, choices=uncarried))
        notes = dict.fromkeys(extra.note for extra in extras if extra.note)
        blocks += [Text(namer.text(note), "small") for note in notes]
    blocks += decision.deadline(table, member, namer)
    if not scores:
        players = listing([namer.with_seat(other) for other in table.seated])
        blocks.append(Text(f"At the table: {players}.", "small"))
    return SeatPage(blocks, table.context_for(member))


def _board(
    table: LockedTable, member: Member, answers: Sequence[Choice], extras: Sequence[Choice]
) -> Iterator[Block]:
    """The game's blocks, with only the choices that are open to the member."""
    open_now = {each.command for each in (*answers, *extras)}
    for block in table.game.show(table.view(member)):
        choices = [each for each in block.choices if each.command in open_now]
        yield block if len(choices) == len(block.choices) else replace(block, choices=choices)


def headline(table: LockedTable, member: Member, text: str) -> Headline:
    period = table.game.period(table.view(member)) if table.in_play else ""
    where = [f"{table.game.title} at {table.row.name}", period]
    if member.due and table.waits_for(member):
        due = format_time(member.due, table.people[member.id].timezone)
        where.append(f"due {' '.join(due.split()[:3])}")  # the day alone
    return Headline(text, " · ".join(filter(None, where)))


def standing(table: LockedTable, member: Member) -> str:
    """How things stand for somebody who is not being asked anything."""
    if not table.live:
        return _verdict(table, member)
    text = waiting_for(table, member)
    if member.stand_in:
        until = "are BACK" if member.on_holiday else "reply"
        text += f" A bot is standing in for you until you {until}."
    return text


def _verdict(table: LockedTable, member: Member) -> str:
    if not table.match.over:
        return "The game was ended early, with no winner."
    winners = [table.seat_holder(seat) for seat in table.game.winners(table.match.state)]
    winners.sort(key=lambda winner: winner is not member)
    if not winners:
        return "The game is over, and nobody wins."
    names = listing([SeatNamer(table, member).of(winner) for winner in winners])
    if winners[1:]:
        return f"The game is over, and {names} share the win."
    return f"The game is over, and {'you win!' if names == 'you' else f'{names} wins.'}"
