"""The short mails of a conversation: what others have said, and the receipt for one's own words."""

from collections.abc import Iterable

from pbem.kit import Choice
from pbem.kit.page import Block, Heading, Quote, Text
from pbem.kit.words import listing
from pbem.referee.outbound import talk_timing
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.draft import Draft
from pbem.referee.outbound.subjects import lead_of, table_subject
from pbem.referee.outbound.teaching import mute_hint
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.tables import conversations, talk
from pbem.referee.tables.locked_table import may_see
from pbem.referee.tables.notice import LongSection
from pbem.store import history
from pbem.store.history import EventRow

_EARLIER_SHOWN = 4
_EARLIER_READ = 12
"""More are read than shown, as MUTE or another's copy may hide some from this reader."""
_MAX_EARLIER_LENGTH = 400
_MOST_BUTTONS = 4


def compose_talk(viewer: Viewer, conversation: str) -> ComposedMail:
    """The new words first, then those before them, and then who a reply goes to."""
    table, member, namer = viewer.table, viewer.member, viewer.namer
    new = table.unseen_by(member, [conversation])
    latest = history.talk(table.session, table.row.id, conversation, new[0].number, _EARLIER_READ)
    blocks: list[Block] = [LongSection("messages", _quotes(viewer, new))]
    if earlier := [event for event in latest if may_see(member, event)][-_EARLIER_SHOWN:]:
        shortened = [_shortened(quote) for quote in _quotes(viewer, earlier)]
        blocks += [Heading("Before that"), LongSection("earlier", shortened)]
    blocks += [Text(_where_a_reply_goes(viewer, conversation)), *mute_hint(viewer, new)]
    if viewer.decision:
        blocks += [block for block in viewer.still_open() if not block.choices[_MOST_BUTTONS:]]
    mail = _short_mail(viewer, _topic(viewer, conversation), blocks, new)
    others = {m.id: m for m in table.members if m.person_id and m is not member}  # and no bots
    speakers = {id_: others[id_] for event in new if (id_ := event.speaker_id) in others}.values()
    for other in speakers:
        start = f"REPORT {table.handle(other)} "
        mail.links.append(
            Choice(f"{start}<reason>", label=f"Report {namer.of(other)}", draft=start)
        )
    mail.speakers = listing([namer.of(speaker) for speaker in speakers])
    seats = sorted(map(table.handle, talk.others_in(table, None, conversation)))
    is_to_all = conversation == conversations.EVERYONE
    mail.headers["X-PBEM-Talk"] = "everyone" if is_to_all else ", ".join(seats)
    return mail


def compose_receipt(draft: Draft, viewer: Viewer) -> ComposedMail:
    """For a mail that only talked or changed nothing. Gathered talk rides on it, but no news."""
    table, shown, is_an_error = viewer.table, talk_timing.shown_in(draft), draft.kind == "error"
    spoken = table.unseen_by(viewer.member, shown) if shown else []
    blocks = [*draft.blocks, LongSection("messages", _quotes(viewer, spoken))]
    if any(event.speaker_id not in table.people for event in spoken):
        blocks.append(Text("A bot cannot read what you write. It goes by how you play.", "small"))
    if is_an_error and not draft.question:
        blocks += viewer.still_open()
    elif viewer.decision and not draft.question:
        blocks.append(Text("The game is still waiting for your move."))
    is_talk = shown and not is_an_error
    lead = _topic(viewer, shown[0]) if is_talk else lead_of(draft, draft.kind or "update")
    mail = _short_mail(viewer, lead, blocks, spoken)
    mail.footer = [] if draft.question else mail.footer
    mail.kind = "error" if is_an_error else mail.kind
    return mail


def _short_mail(
    viewer: Viewer, lead: str, blocks: list[Block], told: list[EventRow]
) -> ComposedMail:
    table = viewer.table
    mail = ComposedMail("turn" if viewer.decision else "update", table_subject(table, lead), blocks)
    mail.footer = ["For the board, reply STATUS."] if table.in_play else []
    mail.tells = [event.number for event in told]
    return mail


def _topic(viewer: Viewer, conversation: str) -> str:
    """A conversation keeps one subject, whoever speaks."""
    if conversation == conversations.EVERYONE:
        return "Table talk"
    others = (member for member in viewer.table.members if member is not viewer.member)
    names = [viewer.namer.of(each) for each in others if conversations.includes(conversation, each)]
    return f"Whispers with {listing(names)}"


def _quotes(viewer: Viewer, events: Iterable[EventRow]) -> list[Quote]:
    quotes = (quote for event in events for quote in event.quotes)
    return [Quote(viewer.namer.mentions(caption), words) for caption, words in quotes]


def _shortened(quote: Quote) -> Quote:
    if len(quote.text) <= _MAX_EARLIER_LENGTH:
        return quote
    return Quote(quote.label, quote.text[:_MAX_EARLIER_LENGTH].rsplit(" ", 1)[0] + " …")


def _where_a_reply_goes(viewer: Viewer, conversation: str) -> str:
    table, member = viewer.table, viewer.member
    if not talk.reply_heading(table, member, conversation):
        return "You cannot write to this conversation, so a reply would not be passed on."
    if conversation == conversations.EVERYONE:
        return "Your reply to this mail goes to everyone at the table."
    others = [viewer.namer.of(other) for other in talk.others_in(table, member, conversation)]
    return f"Your reply to this mail goes to {listing(others)} only."
