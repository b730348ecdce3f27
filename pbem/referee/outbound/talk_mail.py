"""The short mails of a conversation: what others have said, and the receipt for one's own words."""

from collections.abc import Iterable, Sequence

from pbem.kit import Choice
from pbem.kit.page import Heading, Quote, Text
from pbem.kit.words import listing
from pbem.referee.outbound.draft import ComposedMail, Draft
from pbem.referee.outbound.quoting import quote_back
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
_MAX_EARLIER = 400
_MOST_BUTTONS = 4
_A_BOT_IS_DEAF = "A bot cannot read what you write. It goes by how you play."


def compose_short(
    draft: Draft, viewer: Viewer, shown: Sequence[str], new: list[EventRow]
) -> ComposedMail:
    """It has the `new` words of the conversations that are `shown`, and no other news."""
    table, is_an_error = viewer.table, draft.kind == "error"
    is_talk = shown and not is_an_error
    lead = _topic(viewer, shown[0]) if is_talk else lead_of(draft, draft.kind or "update")
    kind = draft.kind or ("turn" if viewer.decision else "update")
    blocks = [*draft.blocks, LongSection("messages", _quotes(viewer, new))]
    mail = ComposedMail(kind, table_subject(table, lead), blocks)
    if table.in_play and not draft.question:
        mail.footer.append("For the board, reply STATUS.")
    if draft.talk:
        _add_conversation(mail, viewer, shown[0], new)
        return mail
    if any(event.speaker_id not in table.people for event in new):
        mail.blocks.append(Text(_A_BOT_IS_DEAF, "small"))
    if is_an_error and not draft.question:
        mail.blocks += viewer.still_open()
    elif viewer.decision and not draft.question:
        mail.blocks.append(Text("The game is still waiting for your move."))
    return mail


def _add_conversation(
    mail: ComposedMail, viewer: Viewer, conversation: str, new: list[EventRow]
) -> None:
    """The words before the new ones, and then who a reply goes to."""
    table, member, namer = viewer.table, viewer.member, viewer.namer
    latest = history.talk(table.session, table.row.id, conversation, new[0].number, _EARLIER_READ)
    if earlier := [event for event in latest if may_see(member, event)][-_EARLIER_SHOWN:]:
        shortened = [
            quote_back(q.text, q.label, most=_MAX_EARLIER) for q in _quotes(viewer, earlier)
        ]
        mail.blocks += [Heading("Before that"), LongSection("earlier", shortened)]
    mail.blocks += [Text(_where_a_reply_goes(viewer, conversation)), *mute_hint(viewer, new)]
    if viewer.decision:
        mail.blocks += [each for each in viewer.still_open() if not each.choices[_MOST_BUTTONS:]]
    others = {m.id: m for m in table.members if m.person_id and m is not member}  # and no bots
    speakers = {id_: others[id_] for event in new if (id_ := event.speaker_id) in others}.values()
    for other in speakers:
        start = f"REPORT {table.handle(other)} "
        label = f"Report {namer.of(other)}"
        mail.links.append(Choice(f"{start}<reason>", label=label, draft=start))
    mail.speakers = listing([namer.of(speaker) for speaker in speakers])
    seats = sorted(map(table.handle, talk.others_in(table, None, conversation)))
    is_to_all = conversation == conversations.EVERYONE
    mail.headers["X-PBEM-Talk"] = "everyone" if is_to_all else ", ".join(seats)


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


def _where_a_reply_goes(viewer: Viewer, conversation: str) -> str:
    table, member = viewer.table, viewer.member
    if not talk.reply_heading(table, member, conversation):
        return "You cannot write to this conversation, so a reply would not be passed on."
    if conversation == conversations.EVERYONE:
        return "Your reply to this mail goes to everyone at the table."
    others = [viewer.namer.of(other) for other in talk.others_in(table, member, conversation)]
    return f"Your reply to this mail goes to {listing(others)} only."
