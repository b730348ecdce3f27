"""What has happened at a table, told to one member."""

from collections.abc import Sequence
from typing import NamedTuple

from pbem.kit.page import Block, Heading, Items, Quote, Text
from pbem.referee.outbound.teaching import mute_hint
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.tables.mentions import END_OF_HEADLINE, PASSING
from pbem.referee.tables.notice import LongSection
from pbem.store.history import EventRow
from pbem.store.models import Role


class News(NamedTuple):
    events: Sequence[EventRow] = ()
    is_the_whole_story: bool = False
    receipt: Sequence[Block] = ()
    """What the member has just done themselves. It is told first."""


NO_NEWS = News()


def headline_of(viewer: Viewer, news: News) -> str:
    """The latest of the few things that a game thinks worth a headline."""
    events = [] if news.is_the_whole_story else news.events
    texts = [event.text for event in events if END_OF_HEADLINE in event.text]
    return viewer.namer.text(texts[-1].partition(END_OF_HEADLINE)[0]) if texts else ""


def news_blocks(viewer: Viewer, news: News, shown: Sequence[Block] = ()) -> list[Block]:
    """If the board is `shown`, this leaves out what that and the headline say anyway."""
    repeated = {block.text for block in shown if isinstance(block, Quote)}
    member, namer, told, lines = viewer.member, viewer.namer, list[Block](), list[str]()
    headline = headline_of(viewer, news) if shown else None

    def end_paragraph() -> None:
        if lines:
            told.append(Items([*lines]) if news.is_the_whole_story else Text(" ".join(lines)))
            lines.clear()

    for event in news.events:
        if event.speaker_id and member.role == Role.GONE:
            continue  # they may have left to be rid of the talk
        text = namer.text(event.text.rpartition(END_OF_HEADLINE)[2].removesuffix(PASSING))
        is_an_echo = viewer.table.echoes.get(event.number) == member.id or text == headline
        has_passed = event.text.endswith(PASSING) and (shown or event is not news.events[-1])
        if text and (news.is_the_whole_story or not (has_passed or is_an_echo)):
            lines.append(text)
        for caption, words in event.quotes:
            if event.speaker_id or words not in repeated:
                end_paragraph()
                told.append(Quote(namer.text(caption), words))
    end_paragraph()
    if not told:
        return [*news.receipt]
    if news.is_the_whole_story:
        return [*news.receipt, Heading("The whole story"), LongSection("history", told)]
    return [*news.receipt, LongSection("history", told), *mute_hint(viewer, news.events)]
