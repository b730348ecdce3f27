"""The slots of the site's own commands: how addresses, options and the like are read."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from pbem.durations import read_duration
from pbem.kit import TURN, Command, Move, Option, Slot, number, one_of
from pbem.kit.errors import Unreadable
from pbem.kit.grammar import Grammar
from pbem.kit.match import AnyGame
from pbem.kit.slots import matching
from pbem.kit.words import closest, plain
from pbem.mail.addresses import normal_address
from pbem.referee.commands.spotting import (
    OPTION_HINTS,
    change_spotter,
    detail_spotter,
    spot_duration,
    spot_guest,
    spot_name,
    spot_quoted,
)
from pbem.referee.dates import spot_date, spot_zone
from pbem.referee.tables.options import TABLE_NAME, as_typed, table_options
from pbem.referee.tables.talk import or_a_number

OTHER_OPTIONS: list[Callable[[AnyGame], list[Option]]] = []
"""Each gives options that may be typed with a game, beside its own and a table's."""
_ANN = "ann@example.org"
_LONGEST_LINE = 5000
"""Enough for the names and addresses of the largest tournament."""
_MAILTO = re.compile(r"\s?[<(\[]\s*+mailto:[^\s<>]{0,300}[>)\]]|mailto:", re.IGNORECASE)
_NAMED = re.compile(
    r'(?:"[^"]{0,80}"|(?<![^\s,;<>])[^\s,;<>@=]++(?: ++[^\s,;<>@=]++){0,7})? {0,9}'
    r"<([^\s<>@]+@[^\s<>]+)>"
)
_ECHOED = re.compile(r"""(?<![^\s,;])['"]?([^\s,;<>@'"]+@[^\s,;<>'"]+)['"]? *<\1>""")
_OPTION = re.compile(r"(?<![a-z_-])([a-z_-]++) ?= ?([^\s,;=]+(?:, ?[a-z]{2}(?![\w@=.+-]))*)")
_BETWEEN_GUESTS = re.compile(
    r'(?i)("[^"]{1,90}"|[,&]|(?<!\S)(?:with|and)(?!\S)|(?<!\S)[\w-]++=\S*)'
)
_ONLY_NAMES = re.compile(r'WITH [^@"]*')
_JOINERS = frozenset({"with", "and", "&", "please", "-", "–", "•"})


class Details(NamedTuple):
    """What a list of guests and options holds, however they were separated."""

    addresses: list[str]
    names: list[str]
    """Each is in quotes."""
    options: dict[str, str]
    stray: list[str]


def read_details(typed: str) -> Details:
    names, rest = _split_names(typed[:_LONGEST_LINE])
    text = unicodedata.normalize("NFKC", rest).lower()
    text = _NAMED.sub(r" \1 ", _ECHOED.sub(r"\1", _MAILTO.sub("", text)))
    options: dict[str, str] = {}
    for name, value in _OPTION.findall(text):
        name = name.strip("-_").replace("-", "_")
        if name in options:
            raise Unreadable(f"The option {name} is given twice.")
        options[name] = plain(value).replace(" ", "")
    words = [_bare(word) for word in re.split(r"[\s,;]+", _OPTION.sub(" ", text))]
    addresses = [address for word in words if (address := normal_address(word))]
    stray = [word for word in words if word and word not in _JOINERS and not normal_address(word)]
    return Details(addresses, names, options, stray + (["…"] if typed[_LONGEST_LINE:] else []))


def _split_names(typed: str) -> tuple[list[str], str]:
    """In a list that was pasted from an address book, the names only go with the addresses."""
    if re.search(r"[<;\t]", typed):
        return [], typed
    pieces, names = _BETWEEN_GUESTS.split(typed), []
    for at, (before, piece) in enumerate(pairwise(["", *pieces])):
        words = piece.strip(" .!")
        words = words.title() if words.islower() and _ONLY_NAMES.fullmatch(typed) else words
        is_other = words.isupper() or "=" in before or spot_guest(words)
        is_a_name = spot_name(words) and not is_other
        if name := spot_quoted(f'"{words}"' if is_a_name else words):
            names.append(name)
            pieces[at] = " "
    return list(dict.fromkeys(names)), "".join(pieces)


def _bare(word: str) -> str:
    """An address may begin with a mark such as `_`, which is emphasis only if it closes too."""
    marks = re.match(r"[\"“”„‘’«(\[]*([_*'`]*)", word)
    is_its_own = marks and "@" in word and marks[1][::-1] not in word.partition("@")[2]
    return marks[1] + plain(word) if marks and is_its_own else plain(word)


def _details(typed: str) -> str:
    typed = re.sub(r"(?i)(?<!\S)(\d) bots?\b", r"bots=\1", typed)
    addresses, names, options, stray = read_details(typed)
    if stray:
        is_a_name = re.search(rf"(?i)name ?= ?\S+ {re.escape(stray[0])}", typed)
        advice = (
            "A name has no spaces, so write it like name=spring-cup."
            if is_a_name
            else "Write them like WITH ann@example.org, bo@example.org deadline=2d"
        )
        raise Unreadable(f'I cannot read "{stray[0][:40]}" as a guest or an option. {advice}')
    guests = [f"WITH {', '.join(addresses + names)}"] if addresses or names else []
    return " ".join([*guests, as_typed(options)]).strip()


def _options(typed: str) -> str | None:
    addresses, names, options, stray = read_details(typed)
    return None if addresses or names or stray else as_typed(options) or None


def _more_details(line: str) -> bool:
    """A mistyped address is among them, so that it is refused and not passed over."""
    addresses, names, options, stray = read_details(line)
    if any(re.search(r"\w@\w", word) for word in stray):
        return bool(addresses) and plain(line.split()[0]) != "invite"
    return bool(addresses or options) and not (names or stray)


def _guests(typed: str) -> str | None:
    addresses, names, options, stray = read_details(typed)
    bots = [word for word in stray if word not in ("a", "another")]
    if options or set(bots) - {"bot"}:
        return None
    return ", ".join([*dict.fromkeys(addresses), *bots, *names]) or None


def _one_guest(typed: str, shape: str = r"[^,]+") -> str | None:
    guests = _guests(typed) or ""
    return guests if re.fullmatch(shape, guests) else None


def _person(typed: str) -> str | None:
    return None if "-" in typed and TABLE_NAME.read(plain(typed)) else _one_guest(typed)


def _swap(typed: str) -> str | None:
    sides = re.split(r"(?i) (?:with|by|for) ", typed)
    sides = sides if sides[1:] else [side for side in re.split(r"[\s,]+", typed) if side != "a"]
    both = [guest for side in sides if (guest := _one_guest(side) or _one_guest(side.title()))]
    return " WITH ".join(both) if len(both) == len(sides) == 2 and both[0] != "bot" else None


def _duration(typed: str) -> str | None:
    as_typed = plain(typed)
    return as_typed if read_duration(as_typed) else spot_duration(f"for {as_typed}")


def split_off_bot(typed: str) -> tuple[str, bool]:
    """An absence without the "with a bot" that may end it, and whether it did."""
    rest = re.sub(r"(?i),? (?:with |and )?(?:a )?bot\W{0,5}$", "", typed)
    return rest, rest != typed


def _time_away(typed: str) -> str | None:
    rest, with_bot = split_off_bot(typed)
    time = _duration(rest)
    return f"{time} BOT" if time and with_bot else time


def _words(expects: str, example: str, spot: Callable[[str], str | None]) -> Slot:
    return Slot(str.strip, expects, example, rest=True, loose=True, free=True, spot=spot)


def split_moves(typed: str, grammar: Grammar) -> list[str]:
    """Moves joined by ELSE. After a move with text, which may hold the word, only in capitals."""
    first = grammar.read(typed)
    flags = re.NOFLAG if first and first.text else re.IGNORECASE
    return re.split(r"[,;]? ELSE ", " ".join(typed.split()), maxsplit=5, flags=flags)


def nested_moves(move: Move, grammar: Grammar) -> list[Move]:
    """The moves within a standing order or a CHECK."""
    typed = move.get("move") or move.get("answer") or move.get("attempt") or ""
    return list(filter(None, map(grammar.read, split_moves(typed, grammar))))


def _moves(grammar: Grammar) -> Slot:
    def read(typed: str) -> str | None:
        moves = [grammar.read(piece) for piece in split_moves(typed, grammar)]
        if not all(moves):
            return None
        return " ELSE ".join(str(move).replace("\n", " ") for move in moves)

    examples = (command.example for command in grammar.commands if command.answers)
    return Slot(read, "a move", next(examples, ""), rest=True, free=True)


def _attempt(commands: Iterable[Command], example: str) -> Slot:
    """Whatever begins like a move, or like an order. "Check this out" does not."""
    verbs = ["NEXT", "IF", "ALWAYS", *(command.name for command in commands)]

    def read(typed: str) -> str | None:
        first = plain(typed.split()[0])
        begun = len(first) > 2 and any(verb.startswith(first.upper()) for verb in verbs)
        return typed.strip() if begun or closest(first, verbs) else None

    return Slot(read, "a move", example, rest=True, free=True)


def _as_several_words(seat: Slot) -> Slot:
    """It takes "pottsylvanian translator" too."""
    return replace(seat, read=lambda typed: seat.read(plain(typed).replace(" ", "")), rest=True)


def _options_of(game: AnyGame) -> list[Option]:
    return [*game.options, *(option for others in OTHER_OPTIONS for option in others(game))]


def site_slots(games: Mapping[str, AnyGame], game: AnyGame | None) -> dict[str, Slot]:
    """The slots by name, at a table of `game` or at none."""
    here = [game] if game else list(games.values())
    commands = [command for each in here for command in each.commands]
    kinds = {kind: None for command in commands for kind in command.answers if kind != TURN}
    all_seats = dict.fromkeys(seat for each in games.values() for seat in each.seat_names)
    seat = one_of(all_seats, fillers=("the",))
    titles = [word for each in games.values() for word in each.title.lower().split()]
    fillers = ("game", "table", "of", "for", *(word for word in titles if word not in games))
    options = [o for each in games.values() for o in _options_of(each)]
    changeable = [o for each in here for o in (*table_options(each, 0), *_options_of(each))]
    called = {name: [each.title.lower()] for name, each in games.items()}
    any_game = one_of(games, fillers=fillers, phrases=called)
    moves = _moves(Grammar(commands))

    def swap(typed: str) -> str | None:
        """At a table, "replace Monday with Friday" is about a message."""
        return _swap(typed) if "@" in typed or not game else None

    guest = Slot(_guests, "addresses, friends' names, or bot", _ANN, rest=True, spot=spot_guest)
    address = Slot(partial(_one_guest, shape="[^,]+@[^,]+"), "an address", _ANN, rest=True)
    duration = Slot(
        _duration, "a length of time", "2d", fillers=("for", "by"), rest=True, spot=spot_duration
    )
    return {
        "game": replace(any_game, labels={name: each.title for name, each in games.items()}),
        "table": TABLE_NAME,
        "table|all|club": TABLE_NAME,
        "topic": matching(r"[a-z-]{2,20}", "a topic or a command", "orders", ("on", "with")),
        "seat": or_a_number(_as_several_words(seat)),
        "held-seat": seat,
        "player": or_a_number(seat),
        "holder": matching(r"[^\W\d][\w'-]*", "a seat or a name", seat.example),
        "tournament": replace(TABLE_NAME, expects="a tournament's name", fillers=("of", "for")),
        "browser": matching(r"[0-9a-f]{8}", "the letters that the page shows", "5e0c91ab"),
        "writer": matching(r"[0-9]{1,9}", "the number in their mail", "17"),
        "addresses": Slot(
            swap, "the player's and a new one", "ann@example.org WITH bot", rest=True, spot=_swap
        ),
        "colour": one_of(dict.fromkeys(seat for each in here for seat in each.seat_names)),
        "proposal": one_of(kinds, fillers=("a",)),
        "move": moves,
        "answer": moves,
        "attempt": _attempt(commands, moves.example),
        "details": Slot(
            _details,
            "guests and options",
            "bots=2",
            rest=True,
            continues=_more_details,
            spot=detail_spotter(options),
            hints=OPTION_HINTS,
        ),
        "options": Slot(
            _options,
            "one or more of those that NEW takes",
            "deadline=1d",
            rest=True,
            continues=lambda line: bool(_options(line)),
            hints=OPTION_HINTS,
            spot=change_spotter(changeable),
        ),
        "guests": replace(guest, continues=_more_details),
        "person": replace(guest, read=_person, expects="a name or an address"),
        "address": address,
        "address|bot": replace(
            address, read=partial(_one_guest, shape="bot|[^,]+@[^,]+"), expects="an address, or bot"
        ),
        "duration": duration,
        "time": replace(duration, read=_time_away),
        "date": _words("a date", "2027-01-04", spot_date),
        "name": _words("your name", "Ann", spot_name),
        "zone": _words("a time zone", "Europe/Oslo", spot_zone),
        "text|html": one_of(
            ["text", "html"],
            aliases={"plain": "text"},
            fillers=("to",),
            phrases={
                "text": ["plain text", "plaintext", "text only", "(no|without) (html|pictures)"],
                "html": ["buttons", "pictures"],
            },
        ),
        "key|all": one_of(
            ["key", "all"],
            fillers=("to",),
            phrases={
                "all": ["[after|at|about] (every|each) [single] (move|turn)", "everything"],
                "key": [
                    "[only] (important|key) [things|moments|stuff|ones] [only]",
                    "(fewer|less|[only] when it is my (turn|move))",
                ],
            },
        ),
        "on|off": one_of(
            ["on", "off"],
            fillers=("to",),
            phrases={"off": ["no [more]", "stop [sending] [me]", "do not (want|need)"]},
        ),
        "number": replace(number("an order's number", 1, ("order",)), continues=str.isdecimal),
    }
