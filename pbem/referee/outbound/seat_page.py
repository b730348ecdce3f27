"""What one member sees of a game, as blocks. Secrets come in only through that member's view."""

from collections.abc import Sequence
from typing import NamedTuple

from pbem.kit.page import Block, Heading, Items, Quote, Text
from pbem.kit.words import listing
from pbem.referee.actor import ReplyContext
from pbem.referee.notice import LongSection, first_of_each_group
from pbem.referee.outbound.decision import decision_blocks, sheet_blocks
from pbem.referee.outbound.teaching import away_hint, mute_hint, resume_hint
from pbem.referee.tables import play
from pbem.referee.tables.describe import label, numbered_orders, waiting_for, with_names
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.store.history import EventRow
from pbem.store.models import Member, Role


class SeatPage(NamedTuple):
    blocks: list[Block]
    context: ReplyContext
    """What an answer to these blocks is bound to."""


class News(NamedTuple):
    events: Sequence[EventRow] = ()
    is_the_whole_story: bool = False


NO_NEWS = News()


def seat_page(
    table: LockedTable, member: Member, news: News = NO_NEWS, above: Sequence[Block] = ()
) -> SeatPage:
    """The position and the choices. What will stand `above` them takes room on the first screen."""
    shown = SeatNamer(table, member).blocks(table.game.show(table.view(member)))
    is_asked = table.waits_for(member)
    blocks = decision_blocks(table, member, above) or standing(table, member)
    if member.id in table.reminders:
        blocks += away_hint(member)
    blocks += resume_hint(table, member)
    blocks += news_section(table, member, news, shown)
    if is_asked:
        blocks += sheet_blocks(table, member)
    blocks += [block for block in shown if not (is_asked and block.with_question)]
    if table.live and member.role == Role.SEATED:
        blocks += _at_any_time(table, member)
    return SeatPage(blocks, table.context_for(member))


def standing(table: LockedTable, member: Member) -> list[Block]:
    """How things stand for somebody who is not being asked anything."""
    if not table.live:
        left = Text(f"You were {member.seat}, until you left the table.")
        verdict = Text(_verdict(table, member), "strong")
        return [verdict, left] if member.role == Role.GONE else [verdict]
    who = f"You are {member.seat}." if member.role == Role.SEATED else "You are watching."
    text = f"{who} {_named(table, member, waiting_for(table, member))}"
    if member.stand_in:
        until = "are BACK" if member.on_holiday else "reply"
        text += f" A bot is standing in for you until you {until}."
    return [Text(text), *sheet_blocks(table, member)]


def news_section(
    table: LockedTable, member: Member, news: News, shown: Sequence[Block] = ()
) -> list[Block]:
    told = tell_events(table, member, news.events, shown)
    if told and news.is_the_whole_story:
        return [Heading("The whole story"), *told]
    return [Heading("What happened"), *told, *mute_hint(table, member, news.events)] if told else []


def tell_events(
    table: LockedTable, member: Member, events: Sequence[EventRow], shown: Sequence[Block] = ()
) -> list[Block]:
    """What happened, without any words that are `shown` anyway."""
    repeated = {block.text for block in shown if isinstance(block, Quote)}
    namer, blocks, lines = SeatNamer(table, member), list[Block](), list[str]()
    for event in events:
        if event.speaker_id and member.role == Role.GONE:
            continue  # they may have left to be rid of the talk
        if event.text:
            if not lines:
                blocks.append(Items(lines))
            lines.append(with_names(table, namer.text(event.text), member))
        for caption, words in event.quotes:
            if event.speaker_id or words not in repeated:
                blocks.append(Quote(with_names(table, namer.text(caption), member), words))
                lines = []
    return [LongSection("history", blocks)] if blocks else []


def _named(table: LockedTable, member: Member, text: str) -> str:
    return with_names(table, SeatNamer(table, member).text(text), member)


def _at_any_time(table: LockedTable, member: Member) -> list[Block]:
    namer, blocks = SeatNamer(table, member), list[Block]()
    if member.orders:
        blocks += [Heading("Your standing orders"), Items(numbered_orders(member), secret=True)]
    if extras := [namer.choice(extra) for extra in play.open_extras(table, member)]:
        notes = dict.fromkeys(extra.note for extra in extras if extra.note)
        blocks += [Heading("At any time"), first_of_each_group(extras)]
        blocks += [Text(namer.text(note), "small") for note in notes]
    return blocks


def _verdict(table: LockedTable, member: Member) -> str:
    if not table.match.over:
        return "The game was ended early, with no winner."
    winners = [table.seat_holder(seat) for seat in table.game.winners(table.match.state)]
    if winners == [member]:
        return "The game is over, and you have won!"
    names = listing([label(table, winner, member) for winner in winners])
    if len(winners) > 1:
        return f"The game is over. The win is shared by {names}."
    return f"The game is over. {f'The winner is {names}.' if names else 'Nobody wins.'}"
