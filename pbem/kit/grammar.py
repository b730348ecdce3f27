"""Reading one line as one command."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pbem.kit.command import Command, Move, Part
from pbem.kit.errors import Ambiguous, Unreadable
from pbem.kit.words import Word, split, visible

MOST_WORDS = 24
"""No command has more words than this before its text."""
SHORTEST_VERB = 4
_COURTESIES = frozenset({"please", "pls", "thanks", "thank", "you", "thx", "cheers"})
_SMILE_OR_MARK = re.compile(r"[-!\"'()*,./:;_~<>|👍🙂😊😀😃😄😁😉🙏\ufe0f]*")
_JOINERS = ("and", "with", "&", "+")
_DASH_BEFORE_TEXT = re.compile(r"\A\s*[-–—:]\s+")


class Grammar:
    """The commands that may be typed somewhere. Where two fit a line, the earlier one wins."""

    def __init__(self, commands: Iterable[Command]) -> None:
        self.commands = tuple(commands)
        self.verbs: dict[str, list[tuple[Command, list[str]]]] = {}
        for command in self.commands:
            for spelling in (command.name, *command.aliases):
                verb, *keywords = spelling.casefold().split()
                self.verbs.setdefault(verb, []).append((command, keywords))
        self._short_verbs = _short_verbs(self.commands)

    def parse(self, typed: str) -> Move:
        """Read a whole command, with any later lines as its text. For programs, not for mail."""
        line, _, more = typed.partition("\n")
        move = self.read(line)
        if move is None or (more and not move.command.text):
            raise Unreadable("That is not a command here.", line)
        return replace(move, text="\n".join(filter(None, [move.text, more]))) if more else move

    def has_verb(self, line: str) -> bool:
        """Whether the line begins as a command does, which is quicker than reading it."""
        verbs = (word.plain for word in _without_please(split(visible(line[:200]), 2))[:1])
        return any(verb in self.verbs or verb in self._short_verbs for verb in verbs)

    def read(self, line: str) -> Move | None:
        """The command that this line is, or None."""
        line = visible(line).strip()
        words = _without_please(split(line, MOST_WORDS))
        if not words or line.startswith(("|", ">")):
            return None
        verb = words[0].plain
        if verb not in self.verbs:
            verb = self._short_verbs.get(verb, verb)
        for command, keywords in self.verbs.get(verb, ()):
            after = 1 + len(keywords)
            if [word.plain for word in words[1:after]] == keywords and (
                move := _fill(command, line, words, after)
            ):
                return move
        return None


def _without_please(words: list[Word]) -> list[Word]:
    return words[1:] if words and words[0].plain in ("please", "pls") else words


def _short_verbs(commands: Sequence[Command]) -> dict[str, str]:
    """Beginnings that fit one verb only. Commands with text have none, as prose would match."""
    fits: dict[str, set[str]] = {}
    for command in commands:
        verb = command.name.split()[0].casefold()
        for length in range(SHORTEST_VERB, len(verb)):
            fits.setdefault(verb[:length], set()).add("" if command.text else verb)
    return {
        short: verb for short, verbs in fits.items() if len(verbs) == 1 and (verb := min(verbs))
    }


def _fill(command: Command, line: str, words: list[Word], at: int) -> Move | None:
    args: dict[str, str] = {}
    reached = _take(command.required, line, words, at, args)
    if reached is None:
        return None
    at = reached
    unused = list(command.optional)
    while found := next(_optional_fits(unused, line, words, at), None):
        group, at, more = found
        unused.remove(group)
        args |= more
    if not command.text:
        finished = all(_means_nothing(word) for word in words[at:])
        return Move(command, args, typed=line) if finished else None
    if at == 1 and words[0].typed.endswith(","):
        return None  # "Say, how are you?"
    text = _DASH_BEFORE_TEXT.sub("", line[words[at - 1].end :]).strip()
    return Move(command, args, text, line)


def _means_nothing(word: Word) -> bool:
    """A courtesy or a smile. A question mark or another picture may mean something."""
    return word.plain in _COURTESIES or bool(_SMILE_OR_MARK.fullmatch(word.plain))


def _optional_fits(
    groups: list[tuple[Part, ...]], line: str, words: list[Word], at: int
) -> Iterator[tuple[tuple[Part, ...], int, dict[str, str]]]:
    if at == len(words) or _means_nothing(words[at]):
        return
    for group in groups:
        args: dict[str, str] = {}
        joined = group[0].slot is None and words[at].plain in _JOINERS
        if (reached := _take(group, line, words, at + joined, args)) is not None:
            yield group, reached, args or {group[0].name: group[0].name}


def _take(
    parts: Sequence[Part], line: str, words: list[Word], at: int, args: dict[str, str]
) -> int | None:
    """Match parts to words from `at`, filling `args`. Gives the next unread word's place."""
    for part in parts:
        slot = part.slot
        while slot and at < len(words) - 1 and words[at].plain in slot.fillers:
            at += 1
        if at >= len(words):
            return None
        if slot is None:
            if words[at].plain != part.name.casefold():
                return None
            at += 1
            continue
        value = slot.read(line[words[at].start :] if slot.rest else words[at].plain)
        if value is None:
            return None
        args[part.name] = value
        at = len(words) if slot.rest else at + 1
        if part.repeats:
            at = _take_more(part, line, words, at, args)
    return at


def _take_more(part: Part, line: str, words: list[Word], at: int, args: dict[str, str]) -> int:
    """The rest of a list. It needs a comma or an "and", or "TELL blue red lies" would tell red."""
    assert part.slot
    values = [args[part.name]]
    doubtful = False
    while at < len(words) and not words[at - 1].typed.endswith(":"):
        joined = words[at].plain in ("and", "&", "+") and at + 1 < len(words)
        if not joined and not words[at - 1].typed.endswith(","):
            break
        value = part.slot.read(words[at + joined].plain)
        if value is None:
            break
        doubtful = not joined and words[at].start > words[at - 1].end
        values.append(value)
        at += 1 + joined
    if doubtful and at < len(words) and not words[at - 1].typed.endswith(":"):
        ends = (words[at - 2].end, words[at - 1].end)
        raise Ambiguous(
            f"I cannot tell if this is for {values[-1]} or about {values[-1]}. Put a colon after "
            "the last one who should read it.",
            [f"{line[:end].rstrip(',')}:{line[end:]}" for end in ends],
        )
    args[part.name] = ",".join(dict.fromkeys(values))
    return at
