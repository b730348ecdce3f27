"""The blanks of the site's own commands."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from pbem.durations import read_duration
from pbem.kit import TURN, Command, Refusal, Slot, number, one_of
from pbem.kit.grammar import Grammar
from pbem.kit.match import AnyGame
from pbem.kit.slots import matching
from pbem.kit.words import closest, plain
from pbem.mail.addresses import normal_address

LONGEST_NAME = 30
_LONGEST_LINE = 1000
_MAILTO = re.compile(r"\s*[<(\[]\s*mailto:[^\s<>]*[>)\]]|mailto:", re.IGNORECASE)
_NAMED = re.compile(r'(?:"[^"]*"|[^\s,;<>@=]+(?: +[^\s,;<>@=]+)*)? *<([^\s<>]+@[^\s<>]+)>')
_OPTION = re.compile(r"([a-z_-]+) ?= ?([^\s,;=]+(?:, ?[a-z]{2}(?![\w@=.+-]))*)")
_JOINERS = frozenset({"with", "and", "&", "please", "thanks"})

_NO_NAMES = "game|table|the|now|please|thanks"
TABLE = matching(
    rf"(?!(?:{_NO_NAMES})$)[a-z0-9][a-z0-9-]{{2,19}}", "a table's name", "amber-fox", ("table",)
)


def clean_name(typed: str) -> str | None:
    """A name that cannot pass for an address, a link, or words of the server's."""
    name = " ".join(typed.strip(' "“”*').split()).replace("’", "'")
    letters = all(unicodedata.category(c)[0] in "LMN" or c in " .'-_" for c in name)
    if not letters or re.search(r"\.\w\w", name) or not any(map(str.isalnum, name)):
        return None
    return name if len(name) <= LONGEST_NAME else None


def split_details(typed: str) -> tuple[list[str], dict[str, str], list[str]]:
    """The addresses, the options and the stray words in a line, however they were separated."""
    text = unicodedata.normalize("NFKC", typed[:_LONGEST_LINE]).lower()
    text = _NAMED.sub(r" \1 ", _MAILTO.sub("", text)) if "<" in text or "mailto" in text else text
    options: dict[str, str] = {}
    for name, value in _OPTION.findall(text):
        name = name.strip("-_").replace("-", "_")
        if name in options:
            raise Refusal(f"The option {name} is given twice.")
        options[name] = plain(value).replace(" ", "")
    words = [plain(word) for word in re.split(r"[\s,;]+", _OPTION.sub(" ", text))]
    addresses = [address for word in words if (address := normal_address(word))]
    stray = [word for word in words if word and word not in _JOINERS and not normal_address(word)]
    return list(dict.fromkeys(addresses)), options, stray + (["…"] if typed[_LONGEST_LINE:] else [])


def _details(typed: str) -> str:
    typed = re.sub(r"(?i)(?<!\S)(\d) bots?\b", r"bots=\1", typed)
    addresses, options, stray = split_details(typed)
    if stray:
        raise Refusal(
            f'I cannot read "{stray[0][:40]}" as an address or an option. For example: '
            "NEW plots WITH ann@example.org, bo@example.org deadline=2d"
        )
    guests = [f"WITH {', '.join(addresses)}"] if addresses else []
    return " ".join([*guests, *(f"{name}={value}" for name, value in options.items())])


def _more_details(line: str) -> bool:
    addresses, options, stray = split_details(line)
    return bool(addresses or options) and not stray and plain(line.split()[0]) != "invite"


def _guests(typed: str) -> str | None:
    addresses, options, stray = split_details(typed)
    bots = [word for word in stray if word not in ("a", "another")]
    return None if options or set(bots) - {"bot"} else ", ".join(addresses + bots) or None


def _one_guest(typed: str) -> str | None:
    guests = _guests(typed)
    return guests if guests and "," not in guests else None


def _address(typed: str) -> str | None:
    guest = _one_guest(typed)
    return guest if guest != "bot" else None


def _duration(typed: str) -> str | None:
    return plain(typed) if read_duration(plain(typed)) else None


def _words(expects: str, example: str) -> Slot:
    return Slot(str.strip, expects, example, rest=True, loose=True, free=True)


def split_moves(typed: str, grammar: Grammar) -> list[str]:
    """Moves joined by ELSE. After a move with text, which may hold the word, only in capitals."""
    first = grammar.read(typed)
    flags = re.NOFLAG if first and first.text else re.IGNORECASE
    return re.split(r"[,;]? ELSE ", " ".join(typed.split()), maxsplit=5, flags=flags)


def _moves(grammar: Grammar) -> Slot:
    def read(typed: str) -> str | None:
        moves = [grammar.read(piece) for piece in split_moves(typed, grammar)]
        if not all(moves):
            return None
        return " ELSE ".join(str(move).replace("\n", " ") for move in moves)

    commands = [command for command in grammar.commands if command.answers]
    known = [command.name for command in commands] + ["ELSE"]
    known += [
        word for command in commands for slot in command.slots.values() for word in slot.words
    ]
    example = commands[0].example if commands else ""
    return Slot(read, "a move", example, tuple(known), rest=True, free=True)


def _attempt(commands: Iterable[Command], example: str) -> Slot:
    """Whatever begins like a move, or like an order. "Check this out" does not."""
    verbs = ["NEXT", "IF", "ALWAYS", *(command.name for command in commands)]

    def read(typed: str) -> str | None:
        first = plain(typed.split()[0])
        begun = len(first) > 2 and any(verb.startswith(first.upper()) for verb in verbs)
        return typed.strip() if begun or closest(first, verbs) else None

    return Slot(read, "a move", example, rest=True, free=True)


def _seat(names: Iterable[str]) -> Slot:
    word = one_of(dict.fromkeys(names))
    return Slot(
        lambda typed: word.read(plain(typed).replace(" ", "")),
        word.expects,
        word.example,
        word.words,
        ("the",),
        rest=True,
    )


def vocabulary(games: Mapping[str, AnyGame], game: AnyGame | None) -> dict[str, Slot]:
    """The slots by name, at a table of `game` or at none."""
    here = [game] if game else list(games.values())
    commands = [command for each in here for command in each.commands]
    kinds = {kind: None for command in commands for kind in command.answers if kind != TURN}
    all_seats = [seat for each in games.values() for seat in each.seat_names]
    titles = [word for each in games.values() for word in each.title.lower().split()]
    fillers = ("game", "table", "of", "for", *(word for word in titles if word not in games))
    moves = _moves(Grammar(commands))
    return {
        "game": one_of(games, fillers=fillers),
        "table": TABLE,
        "table|all": TABLE,
        "topic": matching(r"[a-z-]{2,20}", "a topic or a command", "orders", ("on", "with")),
        "seat": _seat(all_seats),
        "held-seat": one_of(dict.fromkeys(all_seats)),
        "colour": one_of(dict.fromkeys(seat for each in here for seat in each.seat_names)),
        "proposal": one_of(kinds, fillers=("a",)),
        "move": moves,
        "answer": moves,
        "attempt": _attempt(commands, moves.example),
        "details": Slot(
            _details, "guests and options", "bots=2", rest=True, continues=_more_details
        ),
        "guests": Slot(
            _guests, "addresses, or bot", "ann@example.org", rest=True, continues=_more_details
        ),
        "address|bot": Slot(_one_guest, "an address, or bot", "ann@example.org", rest=True),
        "address": Slot(_address, "an address", "ann@example.org", rest=True),
        "duration": Slot(_duration, "a length of time", "2d", fillers=("for", "by"), rest=True),
        "date": _words("a date", "2027-01-04"),
        "name": _words("your name", "Ann"),
        "zone": _words("a time zone", "Europe/Oslo"),
        "text|html": one_of(["text", "html"], aliases={"plain": "text"}, fillers=("to",)),
        "key|all": one_of(["key", "all"], fillers=("to",)),
        "on|off": one_of(["on", "off"], fillers=("to",)),
        "number": number("an order's number", 1, ("order",)),
    }
