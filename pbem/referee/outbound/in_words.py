"""Putting a command in everyday words, for a question."""

import re
from collections.abc import Callable

from pbem.kit import Move
from pbem.kit.words import listing
from pbem.reading.situation import Situation, wordings_of

_OPTIONAL = re.compile(r"\[([^]]*)]")
_BLANK = re.compile(r"<([^>]*)>")


def in_words(move: Move, situation: Situation, name_of: Callable[[str], str]) -> str:
    """Without its message. `name_of` gives what the reader calls a seat."""
    command, template = move.command, wordings_of(move.command).means
    if command.talk and not template:
        readers = [name_of(seat) for seat in situation.other_seats if seat in _seats(move)]
        to = listing(readers) or ("everyone" if not move.args else " ".join(move.args.values()))
        return f"Send this to {to}"
    if not template:
        summary = command.summary.rstrip(".")
        return f"{summary} ({move.heading()})" if move.args else summary
    values = {name: _value(move, name, situation, name_of) for name in move.args}
    legal = (option for option in situation.legal.get(command, ()) if option.move.fits(move))
    if seats := [
        each for option in legal for each in option.about if each in situation.other_seats
    ]:
        values["about"] = name_of(seats[0])

    def if_filled(group: re.Match[str]) -> str:
        return group[1] if values.keys() >= set(_BLANK.findall(group[1])) else ""

    return _BLANK.sub(lambda blank: values[blank[1]], _OPTIONAL.sub(if_filled, template))


def _seats(move: Move) -> list[str]:
    return ",".join(move.args.values()).split(",")


def _value(move: Move, name: str, situation: Situation, name_of: Callable[[str], str]) -> str:
    slot, value = move.command.slots.get(name), move[name]
    if value in situation.names.seats:
        return name_of(value)
    if name == "fallback":
        words = in_words(situation.grammar.parse(value), situation, name_of)
        return words[0].lower() + words[1:]
    return slot.labels.get(value, value.removeprefix("WITH ")) if slot else value
