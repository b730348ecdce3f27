"""A mail about a table: its kind, the page that it shows, its footer and its attachments."""

from pbem.kit.match import commitment
from pbem.kit.page import Block, Heading, Items, Text
from pbem.referee.outbound.advice import recommendation
from pbem.referee.outbound.attachments import record_attachment, state_attachment
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.lobby_page import lobby_page
from pbem.referee.outbound.news import News, news_blocks
from pbem.referee.outbound.result import result_page
from pbem.referee.outbound.seat_page import seat_page
from pbem.referee.outbound.subjects import subject_of
from pbem.referee.outbound.talk_mail import compose_receipt, compose_talk
from pbem.referee.outbound.teaching import going_on_hint, orders_hint
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.site import Site
from pbem.referee.tables import play
from pbem.referee.tables.conversations import COMMITMENT
from pbem.referee.tables.describe import outlook
from pbem.referee.tables.notice import Played
from pbem.store.models import Role, Status


def compose(draft: Draft, site: Site) -> ComposedMail:
    if draft.about is None:
        kind = draft.kind or "info"
        return ComposedMail(kind, subject_of(draft, kind), list(draft.blocks))
    viewer = Viewer(*draft.about)
    if draft.is_short:
        mail = compose_talk(viewer, *draft.talk) if draft.talk else compose_receipt(draft, viewer)
    else:
        mail = _with_all_the_news(draft, site, viewer)
    is_there = viewer.member.role in (Role.SEATED, Role.WATCHING) or mail.kind == "result"
    if draft.person.wants_json and viewer.table.started and is_there:
        mail.attachments.append(state_attachment(*draft.about))
    return mail


def _with_all_the_news(draft: Draft, site: Site, viewer: Viewer) -> ComposedMail:
    table, member, kind = viewer.table, viewer.member, draft.kind or _kind_of(draft, viewer)
    unseen = table.unseen_by(member)
    played = [block for block in draft.blocks if isinstance(block, Played)]
    mail = ComposedMail(kind, subject_of(draft, kind), [b for b in draft.blocks if b not in played])
    mail.tells = [event.number for event in unseen]
    if table.listens_to(member) and draft.answered.asked == member.asked:
        played = [each for each in played if not each.is_on_a_sheet]  # it shows that sheet
    events = table.events_for(member, 0) if draft.whole_history else unseen
    news = News(events, draft.whole_history, played)
    if (member.role == Role.GONE and kind != "result") or table.row.status == Status.CLOSED:
        mail.blocks += news_blocks(viewer, news)
        return mail
    is_their_first = COMMITMENT in (member.owed or ())
    if member.role == Role.INVITED or not table.started:
        is_whole = (
            is_their_first or draft.show_result or draft.whole_history or kind == "invitation"
        )
        mail.blocks += lobby_page(site, viewer, news_blocks(viewer, news), is_whole=is_whole)
        day = viewer.time(table.row.expires or 0).partition(",")[0]
        if member.role == Role.INVITED:
            mail.footer.append(f"It lapses on {day}. UNSUBSCRIBE stops our mail.")
        elif is_whole:
            mail.footer.append(f"It closes on {day} unless it is full.")
    else:
        _add_game(mail, draft, site, viewer, news)
    if is_their_first or draft.whole_history:
        mail.tells += [COMMITMENT] if is_their_first else []
        mail.small_print.append(
            f"To check this game's luck later, keep {commitment(table.row.seed)}"
        )
    if member.contribution and draft.whole_history:
        mail.small_print.append(f"Your own mail added {member.contribution} to the luck.")
    return mail


def _kind_of(draft: Draft, viewer: Viewer) -> Kind:
    table, member = viewer.table, viewer.member
    if viewer.decision:
        return "turn"
    just_ended = table.row.ended == table.now and play.hears_of_the_end(table, member)
    if table.started and not table.live and (just_ended or draft.show_result):
        return "result"
    if member.role == Role.INVITED and table.live and not draft.is_answer:
        return "invitation"
    moved_on = table.in_play and member.role != Role.GONE and table.new_events
    return "info" if draft.is_answer and not moved_on else "update"


def _add_game(mail: ComposedMail, draft: Draft, site: Site, viewer: Viewer, news: News) -> None:
    table, member = viewer.table, viewer.member
    if mail.kind == "result":
        mail.blocks += result_page(site, viewer, news)
        mail.attachments.append(record_attachment(table))
        mail.footer.append("Anyone can check the attached record: pbem verify record.json")
    elif draft.shows_the_position:
        mail.blocks += seat_page(table, member, news)
        mail.blocks += _introduction(viewer, is_asked_for=draft.show_result)
        if table.live and member.role == Role.SEATED:
            mail.footer.append("Lost? Reply HELP or RULES.")
        elif table.live and member is table.host:
            mail.footer.append("As its host, you can NUDGE, EXTEND 2d, PAUSE and RESUME.")
    else:  # they have the board already
        mail.blocks += [*news_blocks(viewer, news), *viewer.sheet_so_far(), *viewer.still_open()]
        mail.blocks += [*viewer.deadline(), *going_on_hint(viewer)]
    if mail.kind == "update" and (news.receipt or table.started_now):
        mail.blocks += orders_hint(viewer)  # their wait begins here


def _introduction(viewer: Viewer, *, is_asked_for: bool) -> list[Block]:
    """Whoever had no invitation gets its rules now. The seats may not be as they were planned."""
    table, game, row = viewer.table, viewer.table.game, viewer.table.row
    options = [Text(" ".join(notes), "small")] if (notes := game.describe(row.setup)) else []
    if table.live and COMMITMENT in (viewer.member.owed or ()):
        pitch = [] if row.tournament_id else [Heading("How it goes"), Items(game.pitch)]
        advice = recommendation(table) if viewer.member is table.host else []
        return [*pitch, *options, *advice, *([Text(text)] if (text := outlook(table)) else [])]
    caveat = game.caveat(row.players) if table.started_now else None
    return [*(options if is_asked_for else []), *([Text(caveat, "small")] if caveat else [])]
