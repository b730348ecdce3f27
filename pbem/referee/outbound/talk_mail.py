"""The short mails of a conversation: what others have said, and the receipt for one's own words."""

from collections.abc import Iterable

from pbem.kit import Choice
from pbem.kit.page import Block, Heading, Quote, Text
from pbem.kit.words import listing
from pbem.referee.notice import LongSection
from pbem.referee.outbound import talk_timing
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.decision import still_open
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.seat_page import standing
from pbem.referee.outbound.state_json import state_attachment
from pbem.referee.outbound.subjects import lead_of, table_subject
from pbem.referee.outbound.teaching import mute_hint
from pbem.referee.tables import conversations, talk
from pbem.referee.tables.locked_table import LockedTable, may_see
from pbem.referee.tables.names import SeatNamer
from pbem.store import history
from pbem.store.history import EventRow
from pbem.store.models import Member

_EARLIER_SHOWN = 4
_EARLIER_READ = 12
"""More are read than shown, as MUTE or another's copy may hide some from this reader."""
_MAX_EARLIER_LENGTH = 400
_FEW = 4


def compose_talk(table: LockedTable, member: Member, conversation: str) -> ComposedMail:
    """The new words first, then those before them, and then who a reply goes to."""
    new, namer = table.unseen_by(member, [conversation]), SeatNamer(table, member)
    latest = history.talk(table.session, table.row.id, conversation, new[0].number, _EARLIER_READ)
    earlier = [event for event in latest if may_see(member, event)][-_EARLIER_SHOWN:]
    ids = dict.fromkeys(event.speaker_id for event in new if event.speaker_id != member.id)
    speakers = [other for id_ in ids for other in table.members if other.id == id_]
    speakers = [other for other in speakers if other.person_id]  # a bot's words only ride along
    blocks: list[Block] = [LongSection("messages", _quotes(table, member, new))]
    if earlier:
        shortened = [_shortened(quote) for quote in _quotes(table, member, earlier)]
        blocks += [Heading("Before that"), LongSection("earlier", shortened)]
    blocks += [Text(_where_a_reply_goes(table, member, conversation))]
    blocks += [*mute_hint(table, member, new), *still_open(table, member, most_buttons=_FEW)]
    mail = _short_mail(table, member, _topic(table, member, conversation), blocks)
    mail.links = [
        Choice(
            f"REPORT {seat} <reason>", label=f"Report {namer.of(other)}", draft=f"REPORT {seat} "
        )
        for other in speakers
        if (seat := table.handle(other))
    ]
    mail.tells = [event.number for event in new]
    mail.speakers = listing([namer.of(speaker) for speaker in speakers])
    return mail


def compose_receipt(draft: Draft, table: LockedTable, member: Member) -> ComposedMail:
    """For a mail that only talked or changed nothing. Gathered talk rides on it, but no news."""
    shown = talk_timing.shown_in(draft)
    spoken = table.unseen_by(member, shown) if shown else []
    blocks = [*draft.blocks, LongSection("messages", _quotes(table, member, spoken))]
    if any(event.speaker_id not in table.people for event in spoken):
        blocks.append(Text("A bot cannot read what you write. It goes by how you play.", "small"))
    if draft.kind == "error" and not draft.question:
        blocks += still_open(table, member) or [Text(standing(table, member))]
    elif table.waits_for(member) and not draft.question:
        blocks.append(Text("The game is still waiting for your move."))
    is_talk = draft.kind != "error" and shown
    lead = _topic(table, member, shown[0]) if is_talk else lead_of(draft, draft.kind or "update")
    mail = _short_mail(table, member, lead, blocks)
    mail.footer = [] if draft.question else mail.footer
    mail.kind = "error" if draft.kind == "error" else mail.kind
    mail.tells = [event.number for event in spoken]
    return mail


def _topic(table: LockedTable, reader: Member, conversation: str) -> str:
    """A conversation keeps one subject, whoever speaks."""
    if conversation == conversations.EVERYONE:
        return "Table talk"
    namer = SeatNamer(table, reader)
    inside = [
        m for m in table.members if m is not reader and conversations.includes(conversation, m)
    ]
    return f"Whispers with {listing([namer.of(member) for member in inside])}"


def talk_header(table: LockedTable, conversation: str) -> str:
    """`everyone`, or the seats that are in the conversation."""
    seats = map(table.handle, talk.others_in(table, None, conversation))
    return "everyone" if conversation == conversations.EVERYONE else ", ".join(sorted(seats))


def _short_mail(table: LockedTable, member: Member, lead: str, blocks: list[Block]) -> ComposedMail:
    kind: Kind = "turn" if table.waits_for(member) else "update"
    mail = ComposedMail(kind, table_subject(table, lead), blocks, context=table.context_for(member))
    mail.footer += ["For the board, reply STATUS."] if table.in_play else []
    if table.people[member.id].wants_json and table.started:
        mail.attachments.append(state_attachment(table, member))
    return mail


def _quotes(table: LockedTable, reader: Member, events: Iterable[EventRow]) -> list[Quote]:
    namer = SeatNamer(table, reader)
    return [
        Quote(namer.mentions(caption), words) for each in events for caption, words in each.quotes
    ]


def _shortened(quote: Quote) -> Quote:
    if len(quote.text) <= _MAX_EARLIER_LENGTH:
        return quote
    return Quote(quote.label, quote.text[:_MAX_EARLIER_LENGTH].rsplit(" ", 1)[0] + " …")


def _where_a_reply_goes(table: LockedTable, member: Member, conversation: str) -> str:
    if not talk.reply_heading(table, member, conversation):
        return "You cannot write to this conversation, so a reply would not be passed on."
    if conversation == conversations.EVERYONE:
        return "Your reply to this mail goes to everyone at the table."
    namer = SeatNamer(table, member)
    others = [namer.of(other) for other in talk.others_in(table, member, conversation)]
    return f"Your reply to this mail goes to {listing(others)} only."
