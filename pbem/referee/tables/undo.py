"""Taking a move back: a player's own last one, or any by a moderator's ruling."""

from collections.abc import Collection
from itertools import takewhile

from pbem.kit import Refusal
from pbem.kit.match import Entry, in_force
from pbem.referee.tables import deadlines, play, sheets
from pbem.referee.tables.locked_table import LockedTable, Logged
from pbem.store.models import Member


def undo_own_move(table: LockedTable, member: Member) -> str:
    """Gives the move's heading. Its decision is open again, under the deadline that it had."""
    if member.sealed_round is not None:
        return _unseal(table, member)
    rows, before = _in_force(table), member.before_move
    if not before or before["entries"] >= table.row.entries:
        raise Refusal("You have made no move that could be taken back.")
    at = _last_known_to(table, member, rows)
    if at is None or rows[at].entry != table.entries()[before["entries"]]:
        raise Refusal("It is too late to take your last move back, as the game has gone on.")
    move = table.game.grammar.parse(rows[at].entry.command or "")
    shown = move.text and any(decision.seat != member.seat for decision in table.match.decisions)
    if rows[at].reveals or shown:
        raise Refusal("That move cannot be taken back, as others have seen what it revealed.")
    before = before | {"due": before["due"] and before["due"] + (member.given_back or 0)}
    if before["due"] and deadlines.grace_end(table, before["due"]) <= table.now:
        raise Refusal("It is too late to take your last move back, as its deadline has passed.")
    awaited = [other for other in table.seated if table.waits_for(other)]
    _take_out(table, rows, at, hidden=table.is_private(rows[at].entry, reveals=False))
    member.before_move = None
    play.open_decisions(table)
    if member.decision is not None and move.command.answers:
        deadlines.restore_clock(table, member, before)
    play.leave_to_the_player(table, member)
    table.notify(other for other in awaited if not table.waits_for(other))
    return move.heading()


def may_try(table: LockedTable, member: Member) -> bool:
    """Whether, for all that they know, the last thing to happen was a move of theirs."""
    if member.sealed_round is not None:
        return any(part.sealed for part in sheets.sheet_of(table, member))
    if not (table.live and member.before_move):
        return False
    at = _last_known_to(table, member, rows := _in_force(table))
    return at is not None and rows[at].entry.seat == member.seat and not rows[at].reveals


def _unseal(table: LockedTable, member: Member) -> str:
    """Take back the last thing that they put on their sheet."""
    rows = _in_force(table)
    this_round = takewhile(lambda at: not rows[at].reveals, reversed(range(len(rows))))
    at = next((at for at in this_round if rows[at].entry.seat == member.seat), None)
    if at is None:
        raise Refusal("You have sealed nothing in this round, and a round that has closed stands.")
    if rows[at].automatic or rows[at].entry.kind != "move":
        raise Refusal("That was filled in for you. To change it, send what you want instead.")
    if member.due and deadlines.grace_end(table, member.due) <= table.now:
        raise Refusal("The deadline has passed. To change your sheet, send what you want instead.")
    _take_out(table, rows, at, hidden=True)
    play.open_decisions(table)
    play.leave_to_the_player(table, member)
    return str(rows[at].entry.command)


def _last_known_to(table: LockedTable, member: Member, rows: list[Logged]) -> int | None:
    """Finds the last entry that they may know of. A refusal must not betray a sealed one."""
    for at, (entry, _, reveals, _) in reversed([*enumerate(rows)]):
        if entry.seat == member.seat or not table.is_private(entry, reveals=reveals):
            return at
    return None


def _take_out(table: LockedTable, rows: list[Logged], at: int, *, hidden: bool) -> None:
    """Take one entry out. Those after it do not depend on it, so they are played again."""
    later = rows[at + 1 :]
    if hidden:
        table.row.public_seal = table.public_seal
    else:
        _make_earlier_moves_final(table, but={logged.entry.seat for logged in later})
    _go_back(table, at)
    for logged in later:
        table.match.apply(logged.entry)
        table.log_entry(logged.entry, automatic=logged.automatic)


def _make_earlier_moves_final(table: LockedTable, but: Collection[str | None] = ()) -> None:
    """After an undo that all can see, the moves before it stand."""
    if table.match.sealed_round is None:
        table.row.public_seal = None
    for member in table.members:
        if member.seat not in but:
            member.before_move = None


def undo_by_ruling(table: LockedTable) -> None:
    """Take back the last move that a person made or missed, and all that followed from it."""
    rows = _in_force(table)
    keep = next((at for at in reversed(range(len(rows))) if not rows[at].automatic), None)
    if keep is None:
        raise Refusal("There is no move to take back.")
    if any(logged.reveals for logged in rows[keep:]):
        raise Refusal("That would go back past something that players have already been shown.")
    _make_earlier_moves_final(table)
    _go_back(table, keep)
    if rows[keep].entry.kind == "missed":
        excused = table.seat_holder(rows[keep].entry.seat or "")
        excused.missed = max(excused.missed - 1, 0)
        excused.missed_in_a_row = max(excused.missed_in_a_row - 1, 0)
        excused.stand_in = False
    for member in table.seated:
        play.begin_decision(table, member, None)
        member.last_tap = None  # it no longer counts
    play.open_decisions(table)


def _in_force(table: LockedTable) -> list[Logged]:
    """The rows of the log that no undo has taken back."""
    log = table.log()
    kept = {id(entry) for entry in in_force(logged.entry for logged in log)}
    return [logged for logged in log if id(logged.entry) in kept]


def _go_back(table: LockedTable, keep: int) -> None:
    entry = Entry("undo", keep=keep)
    table.match.undo(table.opening, table.entries(), entry)
    table.log_entry(entry)
    play.cancel_translation(table)
