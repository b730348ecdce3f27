"""Showing each player's name beside their seat, in whatever a game has written."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from pbem.kit import Choice, page
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member


def names_by_seat(table: LockedTable) -> dict[str, str]:
    """Leaves out the people who never gave a name."""
    return {
        member.seat: member.name
        for member in table.seated
        if table.started and member.seat and (person := table.people.get(member.id))
        if person.name and member.name != person.placeholder_name
    }


@lru_cache
def _mention_of(words: tuple[str, ...]) -> re.Pattern[str]:
    mentions = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    # Not in a command, nor in a name in quotes, nor where a bracket already follows.
    return re.compile(rf'"[^"]*"|\b[A-Z]{{3,}} \S+|(?<![\w-])({mentions})(?:\'s)?+(?![\w-]| \()')


class SeatNamer:
    """Turns "green rode blue" into "green (Dev) rode blue (Bo)", for one reader."""

    def __init__(self, table: LockedTable, reader: Member) -> None:
        full = names_by_seat(table)
        firsts = Counter(name.split()[0].casefold() for name in full.values())
        short = {s: n.split()[0] for s, n in full.items() if firsts[n.split()[0].casefold()] == 1}
        bots = {m.seat: "bot" for m in table.seated if m.seat and m.person_id is None}
        # An initial or a title is no first name.
        self._names = bots | full | {s: n for s, n in short.items() if "." not in n and n[1:]}
        self._names.pop(reader.seat or "", None)
        self._seats = table.game.seat_mentions() if table.started else {}
        self._mention = _mention_of(tuple(self._seats))

    def text(self, text: str) -> str:
        """Each seat is named once."""
        unnamed = dict(self._names)

        def with_name(found: re.Match[str]) -> str:
            name = unnamed.pop(self._seats[found[1]], None) if found[1] else None
            return f"{found[0]} ({name})" if name else found[0]

        return self._mention.sub(with_name, text)

    def name(self, seat: str) -> str:
        """The name alone, where that tells who it is."""
        name = self._names.get(seat)
        is_unique = name != "bot" and list(self._names.values()).count(name or "") == 1
        return name if name and is_unique else self.text(seat)

    def choice(self, choice: Choice) -> Choice:
        return replace(choice, group=self.text(choice.group), label=self.text(choice.label))

    def blocks(self, blocks: Iterable[page.Block]) -> list[page.Block]:
        """Players' own words are left as they are."""
        return [self._block(block) for block in blocks]

    def _block(self, block: page.Block) -> page.Block:
        match block:
            case page.Heading() | page.Text():
                return replace(block, text=self.text(block.text))
            case page.Items():
                return replace(block, items=self._each(block.items))
            case page.Facts():
                return replace(block, rows=[(self.text(a), self.text(b)) for a, b in block.rows])
            case page.Grid():
                rows = [self._each(row) for row in block.rows]
                return replace(block, header=self._each(block.header), rows=rows)
            case page.Quote() | page.Changes():
                return replace(block, label=self.text(block.label))
            case page.Card():
                return replace(block, title=self.text(block.title), lines=self._each(block.lines))
            case page.Stacks():
                stacks = [self._stack(stack) for stack in block.stacks]
                return replace(block, title=self.text(block.title), stacks=stacks)
        return block

    def _stack(self, stack: page.Stack) -> page.Stack:
        beside = [self._stack(rider) for rider in stack.beside]
        return replace(stack, label=self.text(stack.label), beside=beside)

    def _each(self, texts: Iterable[str]) -> list[str]:
        return [self.text(text) for text in texts]
