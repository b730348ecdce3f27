"""A mail about a table: its kind, the page that it shows, its footer and its attachments."""

from pbem.kit.match import commitment
from pbem.kit.page import Block, Heading, Items
from pbem.kit.words import listing
from pbem.referee.dates import format_time
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.lobby_page import invitation_page, lobby_page
from pbem.referee.outbound.outlook import outlook, recommendation
from pbem.referee.outbound.result import record_attachment, result_page
from pbem.referee.outbound.seat_page import News, seat_page, tell_events
from pbem.referee.outbound.state_json import state_attachment
from pbem.referee.outbound.subjects import subject_of
from pbem.referee.outbound.teaching import orders_hint
from pbem.referee.site import Site
from pbem.referee.tables import play
from pbem.referee.tables.conversations import COMMITMENT
from pbem.referee.tables.describe import label
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member, Role, Status


def compose(draft: Draft, site: Site) -> ComposedMail:
    kind = draft.kind or (_kind_of(draft, *draft.about) if draft.about else "info")
    mail = ComposedMail(kind, subject_of(draft, kind), list(draft.blocks))
    if draft.about is None:
        return mail
    table, member = draft.about
    unseen = table.unseen_by(member)
    events = table.events_for(member, 0) if draft.whole_history else unseen
    mail.tells = [event.number for event in unseen]
    news = News(events, draft.whole_history)
    if (member.role == Role.GONE and kind != "result") or table.row.status == Status.CLOSED:
        mail.blocks += tell_events(table, member, events)
    elif member.role == Role.INVITED or not table.started:
        _add_lobby(mail, draft, site, news)
    else:
        _add_game(mail, draft, site, news)
    mail.context = mail.context or table.context_for(member)
    return mail


def _kind_of(draft: Draft, table: LockedTable, member: Member) -> Kind:
    if table.waits_for(member):
        return "turn"
    just_ended = table.row.ended == table.now and play.hears_of_the_end(table, member)
    if table.started and not table.live and (just_ended or draft.show_result):
        return "result"
    if member.role == Role.INVITED and table.live and not draft.is_answer:
        return "invitation"
    moved_on = table.started and table.live and member.role != Role.GONE and table.new_events
    return "info" if draft.is_answer and not moved_on else "update"


def _add_lobby(mail: ComposedMail, draft: Draft, site: Site, news: News) -> None:
    assert draft.about
    table, member = draft.about
    told = tell_events(table, member, news.events)
    expires = format_time(table.row.expires or 0, draft.person.timezone)
    if member.role == Role.INVITED:
        mail.blocks += invitation_page(table, member, told, with_names=draft.is_answer)
        mail.footer.append(f"This invitation lapses on {expires}.")
        mail.footer.append("To get no more mail from us, reply UNSUBSCRIBE.")
    else:
        mail.blocks += [*told, *lobby_page(site, table, member)]
        mail.footer.append(f"If it is not full by {expires}, the table closes.")
    _add_luck(mail, table, member, news)


def _add_game(mail: ComposedMail, draft: Draft, site: Site, news: News) -> None:
    assert draft.about
    table, member = draft.about
    if mail.kind == "result":
        mail.blocks += result_page(site, table, member, news)
        mail.attachments.append(record_attachment(table))
        mail.footer.append("Anyone can check the attached record: pbem verify record.json")
    else:
        blocks, mail.context = seat_page(table, member, news, above=mail.blocks)
        if mail.kind == "error" and table.waits_for(member):  # it has a verdict of its own above
            mail.blocks.append(Heading("Still open"))
        mail.blocks += blocks
    if table.live and member.role == Role.SEATED:
        if mail.kind == "update" and (draft.is_answer or table.started_now):
            mail.blocks += orders_hint(table, member)  # their wait begins here
        mail.footer.append("You can answer in your own words. Lost? Reply HELP or RULES.")
    elif table.live and member is table.host:
        mail.footer.append("As its host, you can NUDGE, EXTEND 2d, PAUSE and RESUME.")
    if table.live and table.started_now:
        mail.blocks += _introduction(table, member)
    players = [label(table, other, member) for other in table.seated]
    mail.footer += [f"At the table: {listing(players)}.", *table.game.describe(table.row.setup)]
    _add_luck(mail, table, member, news)
    mail.small_print.append(f"The seal of the moves so far is {table.public_seal}.")
    if draft.person.wants_json:
        mail.attachments.append(state_attachment(table, member))


def _introduction(table: LockedTable, member: Member) -> list[Block]:
    """The seats may not be those that were planned, and a host gets no invitation."""
    has_bots = len(table.people) < len(table.members)
    if member is table.host and table.row.host_plays and has_bots:
        pitch = [Heading("How it goes"), Items(table.game.pitch)]
        return [*pitch, *recommendation(table), *outlook(table)]
    expected = outlook(table)
    return [Heading("What to expect"), *expected] if expected else []


def _add_luck(mail: ComposedMail, table: LockedTable, member: Member, news: News) -> None:
    """The long hash goes into the first mail that reaches a member, and into the history."""
    if is_owed := COMMITMENT in (member.owed or ()):
        mail.tells.append(COMMITMENT)
    if is_owed or news.is_the_whole_story:
        mail.small_print.append(f"The luck of this game is bound to {commitment(table.row.seed)}.")
    is_early = is_owed or not table.started or table.started_now
    if member.contribution and (is_early or news.is_the_whole_story):
        mail.small_print.append(f"Your own mail added {member.contribution} to the luck.")
