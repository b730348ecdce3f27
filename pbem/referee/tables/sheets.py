"""A player's sheet in a sealed round: which part a move is for, and what others may know."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from pbem.kit import Move, SheetPart
from pbem.kit.match import AnyGame, Entry, Match
from pbem.kit.page import Block, Facts
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member


def sheet_of(table: LockedTable, member: Member) -> Sequence[SheetPart]:
    """Gives their sheet while they can still change it, and otherwise nothing."""
    return table.game.sheet(table.view(member)) if member.sealed_round is not None else ()


def summary(table: LockedTable, member: Member) -> list[Block]:
    rows = [(part.title, part.sealed) for part in sheet_of(table, member) if part.sealed]
    return [Facts(rows, secret=True)] if rows else []


def as_part(game: AnyGame, part: SheetPart, move: Move) -> Move | None:
    """Words the move so that it can only be for this part, or gives None if it is not for it."""
    for choice in part.choices:
        if choice.draft is None and (listed := game.grammar.parse(choice.command)).fits(move):
            return replace(move, args={**listed.args, **move.args})
    return None


def closes_the_round(match: Match, entry: Entry) -> bool:
    """Tries the entry on a copy of the game, and raises `Refusal` as playing it would."""
    trial = replace(match, state=deepcopy(match.state))
    trial.apply(entry)
    return trial.sealed_round != match.sealed_round
