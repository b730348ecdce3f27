"""Putting a command in everyday words. They name seats, for a `SeatNamer` to turn into people."""

import re
from collections.abc import Iterable, Sequence

from pbem.kit import Choice, Decision, Move
from pbem.kit.grammar import Grammar
from pbem.kit.words import listing
from pbem.referee.tables import sheets
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member

_OPTIONAL = re.compile(r"\[([^]]*)]")
_BLANK = re.compile(r"<([^>]*)>")


def in_words(move: Move, grammar: Grammar, about: Sequence[str] = ()) -> str:
    """An order, such as "Offer blue a deal, and cheat". It leaves out any message.

    `about` are the other seats that the move concerns without naming them.
    """
    command = move.command
    template = command.wordings.means if command.wordings else ""
    if command.talk and not template:
        readers = ",".join(move.args.values()).split(",") if move.args else ["everyone"]
        return f"Send this to {listing(readers)}"
    if not template:
        summary = command.summary.rstrip(".")
        return f"{summary} ({move.heading()})" if move.args else summary
    values = {name: _value(move, name, grammar) for name in move.args}
    if about:
        values["about"] = about[0]

    def if_filled(group: re.Match[str]) -> str:
        return group[1] if values.keys() >= set(_BLANK.findall(group[1])) else ""

    return _BLANK.sub(lambda blank: values[blank[1]], _OPTIONAL.sub(if_filled, template))


def _value(move: Move, name: str, grammar: Grammar) -> str:
    slot, value = move.command.slots.get(name), move[name]
    if name == "fallback":
        return _in_lower_case(in_words(grammar.parse(value), grammar))
    return slot.labels.get(value, value.removeprefix("WITH ")) if slot else value


def deed(table: LockedTable, member: Member, move: Move) -> str:
    """A move that is open to the member, as it would follow "You chose to"."""
    on_sheet = [choice for part in sheets.sheet_of(table, member) for choice in part.choices]
    about = _seats_about(table, member, move, on_sheet or table.game.choices(table.view(member)))
    return _as_a_deed(move, table.game.grammar, about)


def _as_a_deed(move: Move, grammar: Grammar, about: Sequence[str] = ()) -> str:
    has_words = move.command.wordings and move.command.wordings.means
    return _in_lower_case(in_words(move, grammar, about)) if has_words else f"play {move.heading()}"


def default_deeds(table: LockedTable, decision: Decision) -> str:
    """What a missed deadline would have them do."""
    defaults = table.game.defaults(table.match.state, decision)
    grammar = table.game.grammar
    moves = {(move := grammar.parse(each)).command: move for each in defaults}
    # One verb serves for several answers of a kind, so it must not say whom it answers.
    return listing([_as_a_deed(move, grammar) for move in moves.values()])


def _seats_about(
    table: LockedTable, member: Member, move: Move, choices: Iterable[Choice]
) -> list[str]:
    words = move.heading().split()
    fitting = (each for each in choices if each.command.split()[: len(words)] == words)
    others = table.holders().keys() - {member.seat}
    return [seat for choice in fitting for seat in choice.about if seat in others]


def _in_lower_case(words: str) -> str:
    return words[0].lower() + words[1:]
