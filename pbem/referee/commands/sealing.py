"""A game's move in a sealed round, where it fills in one part of a sheet."""

from pbem.kit import TURN, Move, Refusal, SheetPart
from pbem.kit.errors import Ambiguous
from pbem.kit.match import Entry
from pbem.referee.commands.context import CommandContext, SheetInHand
from pbem.referee.tables import play, sheets
from pbem.referee.tables.in_words import deed
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.notice import Played
from pbem.store.models import Member


def fill_in(ctx: CommandContext, table: LockedTable, member: Member, move: Move) -> None:
    if ctx.sheet is None:
        ctx.sheet = SheetInHand(table, member, ctx.actor.context.decision == member.decision)
    sheet = sheets.sheet_of(table, member)
    try:
        closes = sheets.closes_the_round(table.match, Entry("move", member.seat, str(move)))
    except Ambiguous as doubt:
        move = _for_the_open_part(ctx.sheet, doubt)
        closes = sheets.closes_the_round(table.match, Entry("move", member.seat, str(move)))
    for part in sheet:
        if named := sheets.as_part(table.game, part, move):
            if ctx.sheet.filled.get((part.kind, part.source)) == named:
                return  # the mail says the same twice
            _note_part(ctx.sheet, part, move := named)
            break
    ctx.reply.blocks.append(receipt_for(table, member, move))
    if closes:
        ctx.sheet.closing = move
    else:
        play.make_move(table, member, move)


def receipt_for(table: LockedTable, member: Member, move: Move) -> Played:
    """It is worded before the move is made, while the game still lists it as a choice."""
    text = SeatNamer(table, member).text(f"You chose to {deed(table, member, move)}.")
    return Played(text, command=move.heading(), is_on_a_sheet=member.sealed_round is not None)


def hand_in(sheet: SheetInHand) -> None:
    """After a mail's last command. None of them may see the next round, or a refusal of one would
    show what the others had sealed, and take this sheet back."""
    table, member = sheet.table, sheet.member
    if sheet.closing and table.live:
        play.make_move(table, member, sheet.closing)
    elif table.waits_for(member):
        table.notify([member])  # even with receipts off, as they have more to decide


def _for_the_open_part(sheet: SheetInHand, doubt: Ambiguous) -> Move:
    """Words that fit several parts mean one that is open, if the writer knew which those were."""
    game = sheet.table.game
    parts = [part for part in sheets.sheet_of(sheet.table, sheet.member) if not part.sealed]
    moves = [game.grammar.parse(reading) for reading in doubt.readings]
    fitting = [move for move in moves if any(sheets.as_part(game, part, move) for part in parts)]
    if not (sheet.is_current and fitting):
        raise doubt
    if fitting[1:]:
        raise Ambiguous(str(doubt), [str(move) for move in fitting])
    return fitting[0]


def _note_part(sheet: SheetInHand, part: SheetPart, move: Move) -> None:
    earlier = sheet.filled.setdefault((part.kind, part.source), move)
    if earlier == move:
        return
    if part.kind == TURN:
        raise Refusal(
            f"You have one move in a round, and this mail has {earlier.heading()} as well. To give "
            "a second choice, put ELSE between them."
        )
    raise Refusal(f"This mail also answers that with {earlier.heading()}. Send just one of them.")
