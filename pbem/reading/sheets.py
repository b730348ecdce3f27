"""Words that are about several parts of a sheet: "both", "Bo and Cy", "otherwise"."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

from pbem.kit import TURN
from pbem.reading.matching import Fit
from pbem.reading.phrases import everyday
from pbem.reading.plan import LESS_LIKELY, NOT_SURE, UNUSED, Plan, joined
from pbem.reading.sentences import Piece
from pbem.reading.situation import Situation

_FALLBACK = "fallback"
"""A move with a blank of this name takes a second choice."""


def spread(
    fit: Fit, fill_in: Callable[[Fit], list[Plan]], named: set[str], situation: Situation
) -> list[Plan]:
    """The same move for each proposer who is meant. "The rest" are those not `named` anywhere."""
    proposals = {part.source: part.sealed for part in situation.sheet if part.source}
    seats = [seat for seat in proposals if seat in fit.mentions]
    if not (fit.parts or seats[1:]):
        return _for_one_part(plans, fit, situation) if (plans := fill_in(fit)) else []
    rest = [seat for seat, sealed in proposals.items() if not (sealed or seat in named)]
    may_be_exceptions = fit.parts and 0 < len(seats) < max(len(proposals), 2)  # as in "all but Bo"
    if not seats[1:]:
        seats = seats + rest if fit.parts == "other_parts" else rest if seats else list(proposals)
    shares = (fit.mentions - {*proposals} | {seat} for seat in seats or [fit.parts])
    options = (fill_in(fit._replace(mentions=share)) for share in shares)
    plans = reduce(lambda firsts, seconds: joined(firsts, seconds, situation), options)
    return [plan.doubted(NOT_SURE) for plan in plans] if may_be_exceptions else plans


def _for_one_part(plans: list[Plan], fit: Fit, situation: Situation) -> list[Plan]:
    """Words that name nobody are sure only if one open part fits them."""
    filled = {part.source or TURN for part in situation.sheet if part.sealed}
    parts = [situation.decision_of(plan.moves[0]) for plan in plans]
    fitting = {part for part, plan in zip(parts, plans, strict=True) if not plan.doubt}
    proposals = sum(bool(part.source) and not part.sealed for part in situation.sheet)
    is_bare = not (fit.args or fit.mentions or TURN in plans[0].moves[0].command.answers)
    if len(fitting - filled or fitting) > 1 or (is_bare and proposals > 1):
        plans = [plan.doubted("You did not say whom you are answering.") for plan in plans]
    is_a_change = not (fit.named and (fit.args or TURN in plans[0].moves[0].command.answers))
    change = Plan(doubt="That would change an answer." if is_a_change else "", cost=LESS_LIKELY)
    pairs = zip(parts, plans, strict=True)
    return [plan + change if part in filled and not fit.mentions else plan for part, plan in pairs]


def take_out_otherwise(pieces: list[Piece], situation: Situation) -> set[Piece]:
    """Remove each "otherwise" after the first piece, and give the pieces that it introduced."""
    introduced: set[Piece] = set()
    for at in reversed(range(1, len(pieces) if situation.sheet else 0)):
        piece = pieces[at]
        length = max(everyday.otherwise.ends(piece.words, 0), default=0)
        if 0 < length < len(piece.words):
            del piece.words[:length], piece.tokens[:length]
            introduced.add(piece)
        elif length and pieces[at + 1 :]:
            del pieces[at]
            introduced.add(pieces[at])
    return introduced


def joined_by_otherwise(
    firsts: Sequence[Plan], seconds: Sequence[Plan], situation: Situation
) -> Iterator[Plan]:
    """After "otherwise" comes the writer's own move, or the second choice for it."""
    for first in firsts:
        for second in (plan for plan in seconds if TURN in plan.moves[0].command.answers):
            last = first.moves[-1] if first.moves else None
            if last and _FALLBACK in last.command.slots and not last.get(_FALLBACK):
                both = replace(last, args={**last.args, _FALLBACK: str(second.moves[0])})
                yield replace(first + second, moves=(*first.moves[:-1], both))
            else:
                yield from joined([first], [second if last else second.doubted(UNUSED)], situation)
