"""The short mails of a conversation: what others have said, and the receipt for one's own words."""

from collections.abc import Iterable, Sequence

from pbem.kit.page import Block, Heading, Quote, Text
from pbem.kit.words import listing
from pbem.referee.notice import LongSection
from pbem.referee.outbound import talk_timing
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.decision import decision_blocks
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.state_json import state_attachment
from pbem.referee.outbound.subjects import lead_of, table_subject
from pbem.referee.outbound.teaching import mute_hint
from pbem.referee.tables import conversations, talk
from pbem.referee.tables.describe import waiting_for, with_names
from pbem.referee.tables.locked_table import LockedTable, may_see
from pbem.referee.tables.names import SeatNamer, names_by_seat
from pbem.store import history
from pbem.store.history import EventRow
from pbem.store.models import Member

_EARLIER_SHOWN = 4
_EARLIER_READ = 12
"""More are read than shown, as MUTE or another's copy may hide some from this reader."""
_MAX_EARLIER_LENGTH = 400


def compose_talk(table: LockedTable, member: Member, conversation: str) -> ComposedMail:
    """The new words first, then those before them, and then who a reply goes to."""
    new = table.unseen_by(member, [conversation])
    latest = history.talk(table.session, table.row.id, conversation, new[0].number, _EARLIER_READ)
    earlier = [event for event in latest if may_see(member, event)][-_EARLIER_SHOWN:]
    blocks: list[Block] = [LongSection("messages", _quotes(table, member, new))]
    if earlier:
        shortened = [_shortened(quote) for quote in _quotes(table, member, earlier)]
        blocks += [Heading("Before that"), LongSection("earlier", shortened)]
    blocks += [
        Text(_where_a_reply_goes(table, member, conversation)),
        *mute_hint(table, member, new),
    ]
    if decision := decision_blocks(table, member):
        blocks += [Heading("The game is waiting for you too"), *decision]

    ids = dict.fromkeys(event.speaker_id for event in new if event.speaker_id != member.id)
    speakers = [other for id_ in ids for other in table.members if other.id == id_]
    speakers = [other for other in speakers if other.person_id]  # a bot's words only ride along
    hearers = [o for o in talk.others_in(table, member, conversation) if o not in speakers]
    is_public = conversation == conversations.EVERYONE
    to = ["everyone"] if is_public else ["you", *_seats(table, member, hearers)]
    names = {speaker.seat or "": _name(table, speaker) for speaker in speakers}
    named = [f"{name} ({seat})" if name else seat for seat, name in names.items()]
    mail = _short_mail(table, member, f"{listing(named)} to {listing(to)}", blocks)
    mail.tells = [event.number for event in new]
    mail.speakers = listing([name or seat for seat, name in names.items()])
    return mail


def compose_receipt(draft: Draft, table: LockedTable, member: Member) -> ComposedMail:
    """For a mail that only talked or was not understood. Gathered talk rides on it, but no news."""
    shown = talk_timing.shown_in(draft)
    spoken = table.unseen_by(member, shown) if shown else []
    blocks = [*draft.blocks, LongSection("messages", _quotes(table, member, spoken))]
    if any(event.speaker_id not in table.people for event in spoken):
        blocks.append(Text("A bot cannot read what you write. It goes by how you play.", "small"))
    if draft.kind == "error" and not draft.question:
        waiting = SeatNamer(table, member).text(waiting_for(table, member))
        decision = decision_blocks(table, member)
        blocks += [Heading("Still open"), *decision] if decision else [Text(waiting)]
    elif table.waits_for(member):
        blocks.append(Text("The game is still waiting for your move."))
    lead = lead_of(draft, "error") if draft.kind == "error" else "Message sent"
    mail = _short_mail(table, member, lead, blocks)
    mail.kind = "error" if draft.kind == "error" else mail.kind
    mail.tells = [event.number for event in spoken]
    return mail


def talk_header(table: LockedTable, conversation: str) -> str:
    """`everyone`, or the seats that are in the conversation."""
    seats = [m.seat for m in table.seated if m.seat and conversations.includes(conversation, m)]
    return "everyone" if conversation == conversations.EVERYONE else ", ".join(sorted(seats))


def _short_mail(table: LockedTable, member: Member, lead: str, blocks: list[Block]) -> ComposedMail:
    kind: Kind = "turn" if table.waits_for(member) else "update"
    mail = ComposedMail(kind, table_subject(table, lead), blocks, context=table.context_for(member))
    mail.footer.append("To see how the table stands, reply STATUS.")
    if table.people[member.id].wants_json:
        mail.attachments.append(state_attachment(table, member))
    return mail


def _quotes(table: LockedTable, reader: Member, events: Iterable[EventRow]) -> list[Quote]:
    return [
        Quote(with_names(table, caption, reader), words)
        for event in events
        for caption, words in event.quotes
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
    others = _seats(table, member, talk.others_in(table, member, conversation))
    return f"Your reply to this mail goes to {listing(others)} only."


def _seats(table: LockedTable, reader: Member, members: Sequence[Member]) -> list[str]:
    namer = SeatNamer(table, reader)
    return [namer.text(member.seat or "") for member in members]


def _name(table: LockedTable, speaker: Member) -> str | None:
    """Gives the speaker's name, or None if they never gave one."""
    return speaker.name if speaker.name in names_by_seat(table).values() else None
