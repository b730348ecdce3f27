"""How an answer picks among a question's plans: by a number, a yes or no, or a word of its own."""

from collections.abc import Sequence
from functools import reduce

from pbem.kit import Move
from pbem.kit.words import NUMBERS
from pbem.reading.matching import Fit, Matcher
from pbem.reading.phrases import everyday, other_words
from pbem.reading.plan import MAX_SHOWN, Plan, equal_to_the_best
from pbem.reading.sentences import Piece, pieces_of, tokens_of
from pbem.reading.situation import Situation

_MAX_ANSWER = 300
_ORDINALS = ("first 1st top", "second 2nd", "third 3rd", "fourth 4th")
_PLACES = {word: str(at) for at, words in enumerate(_ORDINALS, 1) for word in words.split()}


def in_listing_order(plans: Sequence[Plan]) -> list[Plan]:
    """If equal plans differ in one number, `REDEEM 2` is second, so that "2" has one meaning."""
    equals = equal_to_the_best(plans)
    shared = set.intersection(*({*plan.moves[-1].args.items()} for plan in equals))
    places, numbered = [str(at + 1) for at in range(len(equals))], {}
    for plan in equals:
        own = [value for _, value in plan.moves[-1].args.items() - shared]
        if len(own) == 1 and own[0] in places:
            numbered[own[0]] = plan
    rest = (plan for plan in plans if plan not in numbered.values())
    return [*(numbered.get(place) or next(rest) for place in places), *rest]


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


def read_answer(
    text: str, plans: Sequence[Sequence[Move]], situation: Situation, *, takes_yes: bool
) -> list[int] | None:
    """The places of the plans that the answer leaves, which after a no are none.

    Gives None if the words are no answer. As anywhere, one unknown word is enough for that.
    """
    places, yes = list(range(len(plans))), (everyday.yes, everyday.confirming)
    spare = (*yes, everyday.around_a_pick)
    pieces = [p for p in pieces_of(text[:_MAX_ANSWER]) if not situation.is_pleasantry(p)]
    words = [word for piece in pieces for word in piece.words if word not in situation.own_words]
    if not words or text[_MAX_ANSWER:] or any(piece.is_question for piece in pieces):
        return None
    if other_words(words) and not other_words(words, everyday.no, everyday.dropping):
        return []
    if (playing := everyday.picking_the_move).occurs_in(words) and not other_words(words, playing):
        return [at for at in places if not any(move.text for move in plans[at])] or None
    if not (rest := other_words(words, *spare)):
        is_a_yes = (takes_yes or plans[1:]) and any(each.occurs_in(words) for each in yes)
        return (places[:1] if takes_yes else places) if is_a_yes else None
    number = (_PLACES | NUMBERS).get(rest[0], rest[0].removeprefix("#"))
    if rest[1:] in ([], ["one"]) and "a" not in words and number in [str(at + 1) for at in places]:
        return [int(number) - 1]
    names, sending = {*situation.names.words, *situation.names.seats}, everyday.picking_the_message
    talks = {at: p[0] for at, p in enumerate(plans) if len(p) == 1 and p[0].command.talk}
    # Where a message is on offer, a bare name is its reader, and never picks a move.
    is_for_talk = sending.occurs_in(words) or (talks and names >= {*rest})
    if is_for_talk and names >= {*other_words(words, sending, *spare)} - {"no"}:
        readers, firsts = set(situation.seats_in(words)), dict[str, int]()
        for at, talk in talks.items():
            if readers in (set(), situation.readers_of(talk)):
                firsts.setdefault(talk.heading(), at)
        return list(firsts.values()) or None
    picking = [piece for piece in pieces if other_words(piece.words, *spare)]
    scores = [sum(_is_picked(move, picking, situation) for move in plan) for plan in plans]
    best = max(scores[:MAX_SHOWN]) or max(scores)
    return [at for at in places if scores[at] == best] if best else None


def _is_picked(move: Move, pieces: Sequence[Piece], situation: Situation) -> bool:
    """Whether all the words are the move's own, and none contradicts it."""
    words = other_words([word for piece in pieces for word in piece.words], everyday.around_a_pick)
    if not words or {token.word for token in tokens_of(move.heading())}.issuperset(words):
        return bool(words)
    if move.text and not move.command.answers:
        end, seats = situation.names.at(words, 0)
        return bool(move.args) and end == len(words) and situation.readers_of(move) <= set(seats)
    fit = reduce(Fit.plus, (Matcher(move.command, piece, situation).fits()[0] for piece in pieces))
    legal = [option for option in situation.legal.get(move.command, ()) if option.move == move]
    about = {*move.args.values(), *(each for option in legal for each in option.about)}
    is_whole = not other_words([token.word for token in fit.leftover], everyday.around_a_pick)
    is_sure = fit.says_something and not (fit.guessed or fit.suggested or fit.parts)
    return is_whole and is_sure and set(fit.args) <= move.args.items() and fit.mentions <= about
