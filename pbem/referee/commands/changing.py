"""Changing a table's options before its game starts."""

from pbem.kit import Event, Move, Refusal
from pbem.referee.commands.catalogue import Position, Scope
from pbem.referee.commands.context import CommandContext
from pbem.referee.commands.slots import read_details
from pbem.referee.commands.starting import check_option_names
from pbem.referee.tables import lobby, options
from pbem.referee.tables.describe import outlook, terms
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.mentions import mention
from pbem.referee.upkeep.rate_limits import INVITATIONS_TO_ONE, pair, try_hit
from pbem.store.counters import increment
from pbem.store.models import LIVE, Role

_FIXED = {
    "name": "A table keeps its name. To change your own, send SET NAME and the new one.",
    "playing": "That is settled when a table is opened. CLOSE this one, and send NEW again.",
    "bots": "To seat a bot, send INVITE bot. To remove one, send UNINVITE bot.",
}


@Scope.HOST.command(
    "SET <options>",
    "Change options before the start, such as deadline=1d",
    aliases="SET (OPTION|OPTIONS)",
    plain_at=Position.OPENING,
    says=("<options>",),
    details=(
        "set",
        "(change|switch|make|use|try|play|put|give|option|options|instead)",
        "[just|only] (organising|organizing|hosting)",
    ),
    means="Change the options to <options>",
)
def set_options(ctx: CommandContext, move: Move) -> None:
    table, member = ctx.membership()
    table.require(*LIVE)
    if table.started:
        raise Refusal("This game has already started, so its options can no longer be changed.")
    if member is not table.host:
        raise Refusal("Only the table's host can change its options.")
    typed = read_details(move["options"]).options
    check_option_names(table.game, move, typed)
    for name in sorted(typed.keys() & _FIXED.keys()):
        raise Refusal(_FIXED[name])
    if not lobby.change_options(ctx.tx, table, typed):
        ctx.say("The table already has those options.")
        return
    table.announce(f"{mention(member)} changed the options: {options.as_typed(typed)}.", key=False)
    # An invitation has the terms anyway.
    seated = [audience_of(each) for each in table.company if each.role != Role.INVITED]
    table.add_event(Event(seated, f"{terms(table)} {outlook(table)}".strip()))
    _tell_guests(ctx, table)
    lobby.start_if_full(table)


def _tell_guests(ctx: CommandContext, table: LockedTable) -> None:
    """Each is mailed for one change only, so that a host cannot flood them. They read of later
    ones in their next mail."""
    tx = ctx.tx
    for guest in (*table.seated, *table.with_role(Role.INVITED)):
        person = table.people.get(guest.id)
        if not person or guest is table.host:
            continue
        key, both = f"changes of options {guest.id}", pair(ctx.person, person)
        is_first = increment(tx.session, key, tx.now, lobby.INVITATION_LIFETIME) == 1
        if is_first and (guest.role == Role.SEATED or try_hit(tx, INVITATIONS_TO_ONE, both)):
            table.notify([guest])
