"""Every allowed change of status and of role, in tournaments too. Nothing else assigns them."""

from pbem.store.models import Entrant, Member, Role, Status, Table, Tournament

STATUS_CHANGES: dict[Status, set[Status]] = {
    Status.FORMING: {Status.PLAYING, Status.CLOSED},
    Status.PLAYING: {Status.PAUSED, Status.OVER},
    Status.PAUSED: {Status.PLAYING, Status.OVER},
    Status.OVER: set(),
    Status.CLOSED: set(),
}
ROLE_CHANGES: dict[Role, set[Role]] = {
    Role.INVITED: {Role.SEATED, Role.GONE},
    Role.WATCHING: {Role.SEATED, Role.GONE},
    Role.SEATED: {Role.GONE},
    Role.GONE: set(),  # but see `reseat`. Anyone else comes back as a new member, with new tokens.
}


class InvalidTransition(RuntimeError):
    """A bug: the command should have been refused before this."""


def change_status(row: Table | Tournament, status: Status) -> None:
    if status not in STATUS_CHANGES[row.status]:
        raise InvalidTransition(f"a table cannot go from {row.status} to {status}")
    row.status = status


def change_role(member: Member | Entrant, role: Role) -> None:
    if role not in ROLE_CHANGES[member.role]:
        raise InvalidTransition(f"a member cannot go from {member.role} to {role}")
    member.role = role


def reseat(member: Member) -> None:
    """The one way back: to a seat that is reserved for them, with their talk, tokens and record."""
    if member.role != Role.GONE or member.held_until is None:
        raise InvalidTransition("no seat is reserved for that member")
    member.role, member.held_until = Role.SEATED, None


def invite_again(entrant: Entrant) -> None:
    """Invite somebody who said no to a tournament, or nothing, and never played in it."""
    if entrant.role != Role.GONE or entrant.was_drawn:
        raise InvalidTransition("that entrant cannot be invited again")
    entrant.role = Role.INVITED
