"""How a question lists its plans: in which order, and whether a yes picks the first."""

from collections.abc import Sequence

from pbem.reading.plan import MAX_SHOWN, Plan, equal_to_the_best
from pbem.reading.situation import Situation


def offers_a_meaning(plans: Sequence[Plan], situation: Situation) -> bool:
    """Whether a yes may pick the first plan. It never decides between stances."""
    first, *others = (_split_choices(plan, situation) for plan in plans[:MAX_SHOWN])
    has_a_twin = any(rest == first[0] and choices != first[1] for rest, choices in others)
    return not has_a_twin and not equal_to_the_best(plans)[1:]


def _split_choices(plan: Plan, situation: Situation) -> tuple[list[object], list[str]]:
    values = [value for move in plan.moves if move.command.answers for value in move.args.values()]
    choices = [value for value in values if situation.is_a_choice(value)]
    rest = [*(move.command for move in plan.moves), *(v for v in values if v not in choices)]
    return rest, choices


def in_listing_order(plans: Sequence[Plan]) -> list[Plan]:
    """If equal plans differ in one number, `REDEEM 2` is second, so that "2" has one meaning."""
    equals = equal_to_the_best(plans)
    moves = [plan.moves[-1] for plan in equals]
    differing = {n for move in moves for n in move.args if len({m.get(n) for m in moves}) > 1}
    values = [move.get(name) or "" for name in differing for move in moves]
    if (
        len(set(values)) != len(equals)
        or len(differing) != 1
        or not all(map(str.isdecimal, values))
    ):
        return list(plans)
    places = [str(place + 1) for place in range(len(equals))]
    by_value = dict(zip(values, equals, strict=True))
    unplaced = (plan for value, plan in by_value.items() if value not in places)
    return [*(by_value.get(place) or next(unplaced) for place in places), *plans[len(equals) :]]
