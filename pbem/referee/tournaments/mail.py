"""A mail about a tournament, and not about one of its tables."""

from pbem.kit.match import commitment
from pbem.referee.notice import Notice
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.subjects import lead_of
from pbem.referee.tables.lifecycle import MailBounced
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tournaments import bulletins
from pbem.referee.tournaments.describe import state_for
from pbem.referee.tournaments.locked_tournament import LockedTournament
from pbem.store import delivery

_TRIES = 10
"""With the delays after a bounce, so many tries outlast a day's quota."""


def compose(tx: Transaction, draft: Draft) -> ComposedMail | None:
    if not draft.tournament_id:
        return None
    tournament = LockedTournament(tx, draft.tournament_id)
    kind: Kind = draft.kind or ("info" if draft.is_answer else "update")
    kind = "invitation" if draft.bulletin == "invitation" else kind
    lead = draft.title if draft.bulletin and draft.title else lead_of(draft, kind)
    is_for_all = draft.bulletin in ("standings", "closing")
    has_state = kind != "error" and (not is_for_all or draft.person is tournament.organiser)
    state = state_for(tournament, draft.person) if has_state else []
    blocks = [*draft.blocks, *state]
    mail = ComposedMail(
        kind, f"{lead}: {tournament.title} tournament {tournament.row.name}", blocks
    )
    if draft.bulletin not in (None, "news"):
        mail.headers["X-PBEM-Tournament"] = tournament.row.name
    if tournament.forming and (kind == "invitation" or draft.person is tournament.organiser):
        mail.small_print.append(f"To check its luck later, keep {commitment(tournament.row.seed)}")
    return mail


def on_mail_bounced(tx: Transaction, bounced: MailBounced) -> list[Notice]:
    if not (tournament_id := bounced.ticket.tournament_id):
        return []
    notice = bulletins.latest(LockedTournament(tx, tournament_id), bounced.reader)
    if not notice or delivery.bounces_in_a_row(tx.session, bounced.sent, _TRIES) >= _TRIES:
        return []
    notice.not_before = bounced.again_at
    return [notice]
