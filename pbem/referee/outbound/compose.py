"""A mail about a table: its kind, the page that it shows, its footer and its attachments."""

from collections.abc import Callable

from pbem.kit.match import commitment
from pbem.kit.page import Block, Heading, Items, Text
from pbem.referee.outbound.attachments import as_attachment, state_attachment
from pbem.referee.outbound.draft import ComposedMail, Draft, Kind
from pbem.referee.outbound.lobby_page import lobby_page
from pbem.referee.outbound.news import News, news_blocks
from pbem.referee.outbound.result import result_page
from pbem.referee.outbound.seat_page import seat_page
from pbem.referee.outbound.subjects import subject_of
from pbem.referee.outbound.talk_mail import compose_short
from pbem.referee.outbound.teaching import going_on_hint, orders_hint, recommendation
from pbem.referee.outbound.viewer import Viewer
from pbem.referee.site import Site
from pbem.referee.tables import conversations, play
from pbem.referee.tables.conversations import COMMITMENT
from pbem.referee.tables.describe import outlook
from pbem.referee.tables.transaction import Transaction
from pbem.store.history import EventRow
from pbem.store.models import Role, Status

OTHER_COMPOSERS: list[Callable[[Transaction, Draft], ComposedMail | None]] = []
"""Each composes the drafts that are its own, which are about something other than a table."""
_KEPT_OF_A_CONTEXT = ("decisions", "stage", "decision", "orders", "holders")


def compose(tx: Transaction, draft: Draft) -> ComposedMail:
    if draft.about:
        return _about_a_table(draft, tx.site, Viewer(*draft.about))
    kind, others = draft.kind or "info", (each(tx, draft) for each in OTHER_COMPOSERS)
    mail = next(filter(None, others), ComposedMail(kind, subject_of(draft, kind), [*draft.blocks]))
    marks = {"junk": draft.answers_junk, "unplaced": draft.unplaced, "probe": draft.is_probe}
    mail.shown = {k: v for k, v in (marks | {"reply_with": draft.reply_with}).items() if v}
    return mail


def _about_a_table(draft: Draft, site: Site, viewer: Viewer) -> ComposedMail:
    table, member = viewer.table, viewer.member
    own = [e.conversation for e in table.new_events if e.conversation and e.speaker_id == member.id]
    unsent = [*conversations.unsent(member), *(own if draft.receipt == "short" else ())]
    talk = list(draft.talk) if len(draft.talk) == 1 else list(dict.fromkeys(unsent[::-1]))
    if draft.is_short:
        told = table.unseen_by(member, talk) if talk else []
        mail = compose_short(draft, viewer, talk, told)
    else:
        told = table.unseen_by(member)
        mail = _with_all_the_news(draft, site, viewer, told)
    mail.tells, mail.talk = [*(event.number for event in told), *mail.tells], talk
    mail.page, mail.headers["X-PBEM-Table"] = site.page_of(table.row.name), table.row.name
    is_there = member.role in (Role.SEATED, Role.WATCHING) or mail.kind == "result"
    if draft.person.wants_json and table.started and is_there:
        mail.attachments.append(state_attachment(table, member))
    context = table.context_for(member)
    heard = [w for e in told if e.speaker_id not in (None, member.id) for _, w in e.quotes]
    mail.shown = {
        **{name: getattr(context, name) for name in _KEPT_OF_A_CONTEXT},
        "spoken_to": bool(draft.talk),
        "questioned": bool(talk) and any("?" in words for words in heard),
        "voting": play.is_asked_to_vote(table, member),
        "conversations": list(dict.fromkeys([*draft.refused_talk, *talk])),
    }
    return mail


def _with_all_the_news(
    draft: Draft, site: Site, viewer: Viewer, unseen: list[EventRow]
) -> ComposedMail:
    table, member, kind = viewer.table, viewer.member, draft.kind or _kind_of(draft, viewer)
    played = draft.played
    mail = ComposedMail(kind, subject_of(draft, kind), [b for b in draft.blocks if b not in played])
    if table.listens_to(member) and draft.answered.asked == member.asked:
        played = [each for each in played if not each.is_on_a_sheet]  # it shows that sheet
    events = table.events_for(member, 0) if draft.whole_history else unseen
    news = News(events, draft.whole_history, played)
    if (member.role == Role.GONE and kind != "result") or table.row.status == Status.CLOSED:
        mail.blocks += news_blocks(viewer, news)
        return mail
    is_their_first = COMMITMENT in (member.owed or ())
    if member.role == Role.INVITED or not table.started:
        is_asked_for = draft.show_result or draft.whole_history
        is_whole = is_their_first or is_asked_for or kind == "invitation"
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
        mail.attachments.append(as_attachment("record.json", table.record))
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
