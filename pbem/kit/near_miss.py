"""Telling a mistyped command from prose."""

from collections.abc import Iterator
from dataclasses import dataclass

from pbem.kit.command import Command, Move
from pbem.kit.errors import Refusal
from pbem.kit.grammar import MOST_WORDS, Grammar
from pbem.kit.words import Word, closest, listing, resembles, split

# Everyday words that lie one slip away from a verb.
_EVERYDAY = frozenset(
    "well sell tall till fell hell yell dear real dead meal deals side hide rise rude praise "  # noqa: SIM905
    "past mass day may way pay stay lay sad saw offers offered accepts accepted rejected "
    "declined redeemed raised accused now few get let yet".split()
)
_LEAD_IN = 4
"""How many words may stand before a move that is still asked about, as in "I will pass"."""


@dataclass(frozen=True)
class NearMiss:
    """With `sure`, the line was meant as a command. Without, it might as well be prose."""

    line: str
    advice: str
    sure: bool


def near_miss(line: str, grammar: Grammar, *, in_text: bool) -> NearMiss | None:
    """What a line that is no command may have been meant as."""
    words = split(line, MOST_WORDS)
    if not words:
        return None
    guesses = [
        (_is_sure(command, verb, words, fit, stray, in_text), fit, verb == words[0].plain, command)
        for verb, command, keywords in _candidates(words[0].plain, grammar)
        for fit, stray in [_count_fits(command, keywords, words[1:])]
    ]
    best = max(guesses, key=lambda guess: guess[:3], default=None)
    if best and best[0]:
        return NearMiss(line, _advice(best[3], words, grammar), sure=True)
    if move := _move_at_end(line, words, grammar):
        last = list(move.args.values())[-1:]
        sure = bool(last) and not (in_text and last[0].isdigit())
        return NearMiss(line, f"Did you mean {move}? It needs a line of its own.", sure)
    if best and (best[2] or len(words) <= 3):
        return NearMiss(line, _advice(best[3], words, grammar), sure=False)
    return None


def garbled_option(move: Move) -> str | None:
    """An optional part that went wrong and so fell into the text, as in `OFFER 4 GREN 2`."""
    words = [word.plain for word in split(move.text, 2)]
    for group in move.command.optional:
        keyword = group[0].name.casefold()
        if group[0].slot or not words or len(group) < 2:
            continue
        glued = words[0].startswith(keyword) and words[0][-1].isdigit()
        valued = len(words) == 2 and (words[1][0].isdigit() or words[1] in _NUMBERS)
        if glued or (valued and resembles(words[0], keyword)) or words == [keyword]:
            return group[0].name
    return None


_NUMBERS = ("one", "two", "three", "four", "five", "six")


def _candidates(typed: str, grammar: Grammar) -> Iterator[tuple[str, Command, list[str]]]:
    for verb, forms in grammar.verbs.items():
        shortened = len(typed) >= 3 and verb.startswith(typed)
        if verb == typed or (typed not in _EVERYDAY and (shortened or resembles(typed, verb))):
            for command, keywords in forms:
                yield verb, command, keywords


def _count_fits(command: Command, keywords: list[str], words: list[Word]) -> tuple[int, int]:
    """How many words belong to the command, or nearly, and how many do not."""
    slots = [part.slot for part in command.parts if part.slot]
    known = [*keywords, *(part.name for part in command.parts if not part.slot)]
    known += [value for slot in slots for value in slot.words]
    exact = [slot for slot in slots if not slot.rest and not slot.loose]
    fit = stray = 0
    for word in words:
        if closest(word.plain, known) or any(slot.read(word.plain) for slot in exact):
            fit += 1
        elif not any(word.plain in slot.fillers for slot in slots):
            stray += 1
    return fit, stray


def _is_sure(
    command: Command, verb: str, words: list[Word], fit: int, stray: int, in_text: bool
) -> bool:
    first = words[0]
    exact = first.plain == verb
    needed = len(command.required)
    opening_fit, _ = _count_fits(command, [], words[1 : 1 + needed])
    opens_right = needed > 0 and opening_fit == needed
    if exact and first.typed.isupper() and (len(words) <= 4 or not words[-1].typed.isupper()):
        return True
    if fit and stray <= max(exact, fit // 2):
        return True
    if opens_right and (command.answers or command.text):
        return True
    if not command.answers or first.plain[0] != verb[0]:
        return False
    if len(words) == 1:
        return not (in_text and needed)  # "Deal?" is a fine thing to say
    return exact and len(words) == 2 and not in_text


def _move_at_end(line: str, words: list[Word], grammar: Grammar) -> Move | None:
    for word in words[1 : 1 + _LEAD_IN]:
        if word.plain in grammar.verbs:
            try:
                move = grammar.read(line[word.start :], short_forms=False)
            except Refusal:
                continue
            if move and move.command.answers and not move.command.text:
                return move
    return None


def _advice(command: Command, words: list[Word], grammar: Grammar) -> str:
    slots = {part.name: part.slot for part in command.required if part.slot}
    known = [*command.name.split(), *(value for slot in slots.values() for value in slot.words)]
    verb = command.name.split()[0]
    mended = " ".join([verb, *(closest(word.plain, known) or word.typed for word in words[1:])])
    try:
        move = grammar.read(mended)
    except Refusal:
        move = None
    if move:
        return f"Did you mean {move.heading(free=False)}{' …' if move.text else ''}?"
    blanks = [f"<{name}> is {slot.expects}" for name, slot in slots.items()]
    if not blanks:
        return f"Did you mean {command.form}? Put it on a line of its own."
    return f"Did you mean {command.form}? Here {listing(blanks)}. For example: {command.example}"
