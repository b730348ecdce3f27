"""A mail about a tournament, and not about one of its tables."""

from pbem.kit.match import commitment
from pbem.referee.outbound.composed import ComposedMail
from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.outbound.subjects import lead_of, tournament_subject
from pbem.referee.tournaments.describe import state_for
from pbem.referee.tournaments.locked_tournament import LockedTournament


def compose_for_tournament(draft: Draft, tournament: LockedTournament) -> ComposedMail:
    kind: Kind = draft.kind or ("info" if draft.is_answer else "update")
    kind = "invitation" if draft.bulletin == "invitation" else kind
    lead = draft.title if draft.bulletin and draft.title else lead_of(draft, kind)
    is_for_all = draft.bulletin in ("standings", "closing")
    has_state = not is_for_all or draft.person is tournament.organiser
    state = state_for(tournament, draft.person) if has_state else []
    blocks = [*draft.blocks, *state]
    mail = ComposedMail(kind, tournament_subject(tournament, lead), blocks)
    if draft.bulletin not in (None, "news"):
        mail.headers["X-PBEM-Tournament"] = tournament.row.name
    if tournament.forming and (kind == "invitation" or draft.person is tournament.organiser):
        mail.small_print.append(f"Its luck is bound to {commitment(tournament.row.seed)}.")
    return mail
