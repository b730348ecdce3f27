"""What one member sees of a game, as blocks. Secrets come in only through that member's view."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pbem.kit.page import Block, Choice, Heading, Items, Scores, Text
from pbem.kit.words import listing
from pbem.referee.outbound.news import NO_NEWS, News, headline_of, news_blocks
from pbem.referee.outbound.teaching import away_hint, going_on_hint
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.tables import play
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.notice import Example, first_of_each_group
from pbem.referee.tables.orders import numbered_orders
from pbem.store.models import Member, Role


def seat_page(
    table: LockedTable, member: Member, news: News = NO_NEWS, *, whole_sheet: bool = False
) -> list[Block]:
    """The headline, the scores, the news, and the board with each choice on what it acts on.

    With `whole_sheet`, the parts that are sealed keep their choices too.
    """
    viewer = Viewer(table, member)
    namer, parts = viewer.namer, viewer.open_parts
    asking = namer.text(parts[0].prompt) if parts else viewer.standing()
    parts = (whole_sheet and viewer.sheet) or parts
    is_playing = table.live and member.role == Role.SEATED
    extras = play.open_extras(table, member) if is_playing else []
    shown = namer.blocks(_board(viewer, [*(each for p in parts for each in p.choices), *extras]))
    carried = {choice.command for block in shown for choice in block.choices}
    scores = [block for block in shown if isinstance(block, Scores)]
    first = [block for block in shown if parts and block.with_question and block not in scores]
    blocks = [viewer.headline(f"{headline_of(viewer, news)} {asking}".strip()), *scores]
    blocks += [*away_hint(viewer), *going_on_hint(viewer), *news_blocks(viewer, news, shown)]
    blocks += [*first, *viewer.sheet_so_far()]
    below = list[Block]()
    for index, part in enumerate(parts):
        answers, is_a_later_answer = viewer.answers_to(part, carried), index and part.source
        if parts[1:]:  # the headline has the prompt of the first
            title = namer.text(part.prompt if is_a_later_answer else part.title)
            blocks.append(Heading(f"{index + 1}. {title}"))
        if is_a_later_answer:  # it is typed like the first
            answers = replace(answers, hints=())
        (blocks if answers.choices else below).append(answers)
    blocks += [block for block in shown if not (block in scores or block in first)] + below
    if typed := viewer.decision and namer.typed(table.game.example(table.view(member)) or ""):
        blocks.append(Example(f"Or just reply: “{typed}”", words=typed))
    if member.orders and is_playing:
        blocks += [Heading("Your standing orders"), Items(numbered_orders(member), secret=True)]
    if extras:
        at_any_time = first_of_each_group([namer.choice(extra) for extra in extras], namer.typed)
        uncarried = [each for each in at_any_time.choices if each.command not in carried]
        blocks.append(replace(at_any_time, choices=uncarried))
        notes = dict.fromkeys(extra.note for extra in extras if extra.note)
        blocks += [Text(namer.text(note), "small") for note in notes]
    blocks += viewer.deadline()
    if not scores:
        players = listing([namer.with_seat(other) for other in table.seated])
        blocks.append(Text(f"At the table: {players}.", "small"))
    return blocks


def _board(viewer: Viewer, open_choices: Sequence[Choice]) -> Iterator[Block]:
    """The game's blocks, with only the choices that are open to the member."""
    table, open_now = viewer.table, {each.command for each in open_choices}
    for block in table.game.show(table.view(viewer.member)):
        choices = [each for each in block.choices if each.command in open_now]
        yield block if len(choices) == len(block.choices) else replace(block, choices=choices)
