"""What one reader calls the people at a table, in whatever the game or the server has written."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from pbem.kit import Choice, page
from pbem.reading.names import Names
from pbem.referee.tables.locked_table import LockedTable
from pbem.referee.tables.mentions import MENTION, mention, with_mentions
from pbem.store.models import Member, Role

_IN_ITS_SENTENCE = re.compile(
    rf"{MENTION.pattern}(?P<owns>'s)?(?:(?P<gap>(?:, who)? )(?P<verb>[a-z]*[a-rt-z]s)\b)?"
)
_A_PAIR_DID = re.compile(r"(?:^|(?<=[.!:] )|(?<=\d, ))(<@\d+>) and (<@\d+>)(?= )")
_NO_NAME = re.compile(r"(?:your?|a|the)(?: |$)")
_OPENS_A_CLAUSE = re.compile(r"(?i)(?:^|[.!?:;,] |\b(?:and|but|so|as|if|when|while|because) )$")
_WORDED = {"text", "title", "label", "items", "lines", "header", "rows"}
_WORDED |= {"choices", "scores", "stacks", "beside"}
"""The fields of a block in which a game may speak of seats, and those that hold more such."""
_AFTER_YOU = {"is": "are", "was": "were", "has": "have"}


def names_by_seat(table: LockedTable) -> dict[str, str]:
    """Leaves out the people who never gave a name."""
    seated = table.seated if table.started else []
    return {m.seat: name for m in seated if m.seat and (name := given_name(table, m))}


def given_name(table: LockedTable, member: Member) -> str | None:
    person = table.people.get(member.id)
    if not (person and person.name and person.proved):
        return None
    if not (table.started and member.seat):
        return person.name
    if member.name != person.placeholder_name:
        return member.name
    return None if table.game.fixed_names else person.name  # they have since given one


def _shortest_names(names: Mapping[int, str]) -> dict[int, str]:
    """Gives each person a first name, with an initial or whole if another has it too."""
    forms = {key: _ways_to_shorten(name) for key, name in names.items()}
    taken = Counter(form for each in forms.values() for form in {f.casefold() for f in each})
    return {
        key: next((form for form in each if taken[form.casefold()] == 1), names[key])
        for key, each in forms.items()
    }


def _ways_to_shorten(name: str) -> list[str]:
    first, *rest = name.split()
    if not rest or "." in first or not first[1:]:  # an initial or a title is no first name
        return [name]
    return [first, f"{first} {rest[-1][0]}", name]


class SeatNamer:
    """Turns "green rode blue's side" into "Dev rode your side"."""

    def __init__(self, table: LockedTable, reader: Member) -> None:
        self._table = table
        self._reader = reader
        self._members = {member.id: member for member in table.members}
        self._holders = table.holders()
        self._called: dict[int, str] = {}

    @cached_property
    def _names(self) -> dict[int, str]:
        """They are kept under each person's id, as somebody who returns is a member twice."""
        table = self._table
        given = {m.person_id or 0: name for m in table.members if (name := given_name(table, m))}
        return _shortest_names(given)

    def _is_reader(self, member: Member) -> bool:
        return member is self._reader or bool(
            member.person_id and member.person_id == self._reader.person_id
        )

    def of(self, member: Member) -> str:
        """The member, as this reader may know them."""
        if (key := member.id) not in self._called:
            self._called[key] = self._name_of(member)
        return self._called[key]

    def _name_of(self, member: Member) -> str:
        table, reader = self._table, self._reader
        person, name = table.people.get(member.id), self._names.get(member.person_id or 0)
        if self._is_reader(member):
            return "you"
        if table.started and member.seat:
            is_shared = [*self._names.values()].count(name or "") > 1
            return f"{name} ({member.seat})" if is_shared else name or member.seat.capitalize()
        if person is None:
            return "a bot"
        has_joined = member.role == Role.SEATED or person.id == table.row.host_id
        if member.supplied and reader.person_id == table.row.host_id and not (name and has_joined):
            return person.address or "a guest"  # they typed it themselves
        if name and (has_joined or reader.role != Role.INVITED):
            return name
        return "the host" if person.id == table.row.host_id else "a guest"

    def all_of(self, members: Iterable[Member]) -> list[str]:
        """Those who can only be told apart by counting are counted, as in "2 bots"."""
        names = Counter(map(self.of, members))
        return [
            f"{n} {name[2:]}s" if n > 1 and name[:2] == "a " else name for name, n in names.items()
        ]

    def seat_of(self, member: Member) -> str:
        """What tells which seat they have, unless their name does."""
        if member.person_id is None:
            return "a bot"
        return "" if (member.seat or "") in self.of(member).lower() else member.seat or ""

    def with_seat(self, member: Member) -> str:
        seat = self.seat_of(member) if self._table.started else ""
        return f"{self.of(member)} ({seat})" if seat else self.of(member)

    def text(self, text: str) -> str:
        """For a game's sentence, in which a seat stands for whoever has it."""
        if self._holders:
            text = with_mentions(text, self._table.game, self._holders)
        return self.mentions(text)

    def command(self, words: str) -> str:
        """For a command in words, where a number stands for somebody with no seat."""
        for member in self._table.company if not self._table.in_play else ():
            if (handle := self._table.handle(member)).startswith("#"):
                words = re.sub(rf'"?{handle}\b"?', mention(member), words)
        return self.text(words)

    def mentions(self, text: str) -> str:
        if "<" not in text:
            return text
        if f"> and {(you := mention(self._reader))}" in text:
            text = _A_PAIR_DID.sub(
                lambda two: f"{you} and {two[1]}" if two[2] == you else two[0], text
            )
        return _IN_ITS_SENTENCE.sub(self._named, text)

    def _named(self, found: re.Match[str]) -> str:
        member, before = self._members.get(int(found["id"])), found.string[: found.start()][-40:]
        gap, verb = found["gap"] or "", found["verb"] or ""
        if member is None:
            return found[0]
        name = self.of(member)
        if found["how"] == "+":
            is_news = name.lower() != member.seat
            aside = " (bot)" if member.person_id is None else f" ({name})" if is_news else ""
            return f"{aside}{gap}{verb}"
        if found["owns"]:
            is_own = re.search(rf"{mention(member)} (?!and |or )\w+ $", before)
            plain, own = ("your", "your own") if name == "you" else (f"{name}'s", "their own")
            name = own if is_own else plain
        elif name == "you" and verb and (gap.strip() or _OPENS_A_CLAUSE.search(before)):
            verb = _AFTER_YOU.get(verb) or _without_its_s(verb)
        if _NO_NAME.match(name) and (not before or before.endswith((". ", "! ", "? "))):
            name = name[0].upper() + name[1:]
        return f"{name}{gap}{verb}"

    @cached_property
    def _typable(self) -> dict[str, str]:
        """The names that a command takes in the place of a seat."""
        names = {s: n for s, n in names_by_seat(self._table).items() if s != self._reader.seat}
        known = Names(names, self._table.game.seat_names)
        shown = {seat: self.of(self._table.seat_holder(seat)) for seat in names}
        return {s: n for s, n in shown.items() if known.at([n.casefold()], 0) == (1, [s])}

    def typed(self, command: str) -> str:
        """A command or a reply as a person would type it, with names for seats."""
        return re.sub(r"[\w-]+", lambda word: self._typable.get(word[0], word[0]), command)

    def choice(self, choice: Choice) -> Choice:
        group, label = self.text(choice.group), self.text(choice.label)
        is_the_same = (group, label) == (choice.group, choice.label)
        return choice if is_the_same else replace(choice, group=group, label=label)

    def blocks(self, blocks: Iterable[page.Block]) -> list[page.Block]:
        """Players' own words are left as they are."""
        return [self._worded(block) for block in blocks]

    def story(self, blocks: Iterable[page.Block]) -> list[page.Block]:
        """For a dossier, whose blocks name those who had the seats at the time."""
        named = []
        for block in blocks:
            self._holders = self._table.holders_in_the_story(block.fact)
            named.append(self._worded(block))
        self._holders = self._table.holders()
        return named

    def _worded(self, part: Any) -> Any:
        """A block or any part of one, with names in it."""
        match part:
            case str():
                return self.text(part)
            case Choice():
                return self.choice(part)
            case page.Score():
                return self._score(part)
            case page.Block() | page.Stack():
                names = _WORDED - {"text"} if isinstance(part, page.Quote) else _WORDED
                own = (name for name in names & vars(part).keys() if getattr(part, name))
                return replace(part, **{name: self._worded(getattr(part, name)) for name in own})
        return [self._worded(each) for each in part]

    def _score(self, score: page.Score) -> page.Score:
        member = self._table.seat_holder(score.seat)
        aside = self.seat_of(member)
        if aside == score.seat and score.colour not in ("", aside):  # it may have changed sides
            aside = f"seat {aside}"
        return replace(score, seat=self.mentions(mention(member)), aside=aside)


def _without_its_s(verb: str) -> str:
    return re.sub(r"(?<=ss|sh|ch|.x|.o)es$|s$", "", re.sub(r"(?<=..)ies$", "ys", verb))
