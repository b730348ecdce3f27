"""The mail that is about a tournament, and not about one of its tables."""

from pbem.kit.match import commitment
from pbem.kit.page import Block, Text
from pbem.kit.words import listing
from pbem.referee.outbound.draft import ComposedMail, Draft, Kind
from pbem.referee.outbound.subjects import lead_of
from pbem.referee.tables.notice import reply_options
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tickets import IssuedTicket
from pbem.referee.tournaments import ranking
from pbem.referee.tournaments.describe import state_for
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store import delivery
from pbem.store.models import OutboxItem, Person, Role

_TRIES = 10
"""With the delays after a bounce, so many tries outlast a day's quota."""


def compose(tx: Transaction, draft: Draft) -> ComposedMail | None:
    if not draft.tournament_id:
        return None
    tournament = LockedTournament(tx, draft.tournament_id)
    row, game = tournament.row, tournament.installed_game
    kind: Kind = draft.kind or ("info" if draft.is_answer else "update")
    kind = "invitation" if draft.bulletin == "invitation" else kind
    lead = draft.title if draft.bulletin and draft.title else lead_of(draft, kind)
    subject = f"{lead}: {game.title if game else row.game} tournament {row.name}"
    mail = ComposedMail(kind, subject, [*draft.blocks], page=tx.site.page_of(row.name))
    is_whole = draft.show_result or kind == "invitation"
    if tournament.live and kind != "error" and draft.bulletin != "standings":
        mail.blocks += state_for(tournament, draft.person, is_whole=is_whole)
    if draft.bulletin not in (None, "news"):
        mail.headers["X-PBEM-Tournament"] = row.name
    if tournament.forming and is_whole:
        mail.small_print.append(f"To check its luck later, keep {commitment(row.seed)}")
    return mail


def send_standings(tournament: LockedTournament, readers: list[Person]) -> None:
    finalists = [entrant for entrant in ranking.ranked(tournament) if entrant.is_finalist]
    watch = reply_options(("To follow it", f"WATCH {tournament.table_rows()[-1].name}"))
    for reader in readers:
        others = [each.name for each in finalists if each.person_id != reader.id]
        news: list[Block] = [Text(f"You are in the final, with {listing(others)}!", "strong")]
        if len(others) == len(finalists):
            news = [Text(f"The final is between {listing(others)}.", "strong"), watch]
        standings = ranking.standings(tournament, reader)
        tournament.send(reader, "standings", "The heats are over", *news, *standings)


def send_closing(tournament: LockedTournament, readers: list[Person]) -> None:
    deeds = ranking.deeds_in(tournament)
    for reader in readers:
        blocks = [
            Text(ranking.verdict(tournament, reader), "strong"),
            *ranking.honours(tournament, deeds, reader),
            *ranking.standings(tournament, reader),
            Text(f"The seed of the tournament was {tournament.row.seed}.", "small"),
        ]
        tournament.send(reader, "closing", "The tournament is over", *blocks)


def send_called_off(tournament: LockedTournament, readers: list[Person], why: str = "") -> None:
    news = f"The tournament {tournament.row.name} is called off" + (f": {why}" if why else ".")
    for reader in readers:
        tournament.send(reader, "closing", "Called off", Text(news, "strong"))


def on_mail_bounced(tx: Transaction, ticket: IssuedTicket, sent: OutboxItem, at: float) -> None:
    """Sends the latest bulletin again. In the heats, the tables' mail tells a player all."""
    tournament_id, reader = ticket.tournament_id, tx.session.get_one(Person, ticket.person_id)
    if not tournament_id or delivery.bounces_in_a_row(tx.session, sent, _TRIES) >= _TRIES:
        return
    tournament = LockedTournament(tx, tournament_id)
    entrant, earlier = tournament.entrant_for(reader.id), len(tx.notices)
    if tournament.live and entrant and entrant.role == Role.INVITED:
        tournament.send(reader, "invitation", "Invitation")
    elif reader not in tournament.readers():
        return
    elif tournament.row.champion_id:
        send_closing(tournament, [reader])
    elif not tournament.live:
        send_called_off(tournament, [reader])
    elif any(each.is_finalist for each in tournament.entrants):
        send_standings(tournament, [reader])
    elif reader is tournament.organiser:
        tournament.send(reader, "news", "News", show_result=True)
    for notice in tx.notices[earlier:]:
        notice.not_before = at
