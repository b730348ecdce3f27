"""A mail about a table: its kind, the page that it shows, its footer and its attachments."""

from pbem.kit.match import commitment
from pbem.kit.page import Block, Heading, Items, Text
from pbem.referee.dates import format_time
from pbem.referee.notice import Played
from pbem.referee.outbound import decision
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.lobby_page import invitation_page, lobby_page
from pbem.referee.outbound.news import News, news_blocks
from pbem.referee.outbound.outlook import outlook, recommendation
from pbem.referee.outbound.result import record_attachment, result_page
from pbem.referee.outbound.seat_page import seat_page, standing
from pbem.referee.outbound.state_json import state_attachment
from pbem.referee.outbound.subjects import subject_of
from pbem.referee.outbound.teaching import going_on_hint, orders_hint
from pbem.referee.site import Site
from pbem.referee.tables import play
from pbem.referee.tables.conversations import COMMITMENT
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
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
    mail.blocks = [block for block in draft.blocks if not isinstance(block, Played)]
    played = [block for block in draft.blocks if isinstance(block, Played)]
    if table.listens_to(member) and draft.answered.asked == member.asked:
        played = [each for each in played if not each.is_on_a_sheet]  # it shows that sheet
    news = News(events, draft.whole_history, played)
    if (member.role == Role.GONE and kind != "result") or table.row.status == Status.CLOSED:
        mail.blocks += news_blocks(table, member, news)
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
    moved_on = table.in_play and member.role != Role.GONE and table.new_events
    return "info" if draft.is_answer and not moved_on else "update"


def _add_lobby(mail: ComposedMail, draft: Draft, site: Site, news: News) -> None:
    assert draft.about
    table, member = draft.about
    told = news_blocks(table, member, news)
    expires = format_time(table.row.expires or 0, draft.person.timezone)
    is_whole = draft.shows_the_position
    if member.role == Role.INVITED:
        mail.blocks += invitation_page(table, member, told, is_whole=is_whole)
        mail.footer.append(f"It lapses on {expires.partition(',')[0]}. UNSUBSCRIBE stops our mail.")
    else:
        mail.blocks += [*told, *lobby_page(site, table, member, is_whole=is_whole)]
        if is_whole:
            mail.footer.append(f"If it is not full by {expires}, the table closes.")
    _add_luck(mail, table, member, news)


def _add_game(mail: ComposedMail, draft: Draft, site: Site, news: News) -> None:
    assert draft.about
    table, member = draft.about
    if mail.kind == "result":
        mail.blocks += result_page(site, table, member, news)
        mail.attachments.append(record_attachment(table))
        mail.footer.append("Anyone can check the attached record: pbem verify record.json")
    elif draft.shows_the_position:
        blocks, mail.context = seat_page(table, member, news)
        mail.blocks += [*blocks, *_introduction(table, member, is_asked_for=draft.show_result)]
        if table.live and member.role == Role.SEATED:
            mail.footer.append("Lost? Reply HELP or RULES.")
        elif table.live and member is table.host:
            mail.footer.append("As its host, you can NUDGE, EXTEND 2d, PAUSE and RESUME.")
    else:
        mail.blocks += _receipt(table, member, news)
    if mail.kind == "update" and (news.receipt or table.started_now):
        mail.blocks += orders_hint(table, member)  # their wait begins here
    _add_luck(mail, table, member, news)
    if draft.person.wants_json:
        mail.attachments.append(state_attachment(table, member))


def _receipt(table: LockedTable, member: Member, news: News) -> list[Block]:
    """What came of their mail, and what is awaited next. They have the board already."""
    blocks = [*news_blocks(table, member, news), *decision.sheet_so_far(table, member)]
    blocks += decision.still_open(table, member) or [Text(standing(table, member))]
    blocks += decision.deadline(table, member, SeatNamer(table, member))
    return [*blocks, *going_on_hint(table, member)]


def _is_their_first(member: Member) -> bool:
    return COMMITMENT in (member.owed or ())


def _introduction(table: LockedTable, member: Member, *, is_asked_for: bool) -> list[Block]:
    """Whoever had no invitation gets its rules now. The seats may not be as they were planned."""
    game, row = table.game, table.row
    options = [Text(" ".join(notes), "small")] if (notes := game.describe(row.setup)) else []
    if table.live and _is_their_first(member):
        pitch = [] if row.tournament_id else [Heading("How it goes"), Items(game.pitch)]
        advice = recommendation(table) if member is table.host else []
        return [*pitch, *options, *advice, *outlook(table)]
    caveat = game.caveat(row.players) if table.started_now else None
    return [*(options if is_asked_for else []), *([Text(caveat, "small")] if caveat else [])]


def _add_luck(mail: ComposedMail, table: LockedTable, member: Member, news: News) -> None:
    """The long hash goes into the first mail that reaches a member, and into the history."""
    if _is_their_first(member) or news.is_the_whole_story:
        mail.tells += [COMMITMENT] if _is_their_first(member) else []
        mail.small_print.append(
            f"To check this game's luck later, keep {commitment(table.row.seed)}"
        )
    if member.contribution and news.is_the_whole_story:
        mail.small_print.append(f"Your own mail added {member.contribution} to the luck.")
