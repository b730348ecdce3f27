"""Reading deck files, ours and the operator's. The format is in docs/decks.md."""

import re
import tomllib
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from pbem.files import read_text
from pbem.games.messenger.cards import Deck, Motive, Preference, Special
from pbem.kit import Refusal
from pbem.kit.words import did_you_mean, listing
from pbem.resources import DATA

BUILT_IN: Final = DATA / "messenger" / "decks"
DEFAULT: Final = "classic"
NAME: Final = r"[a-z0-9][a-z0-9_-]{0,39}"
_RESERVED: Final = (DEFAULT, "balanced")
"""These mean the same on every site. A site may have had a deck by the name of any newer one."""
_SIDES: Final = ("freedonia", "pottsylvania")


class BadDeck(Refusal):
    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"The deck file {path.name} cannot be used: {problem}.")


def _exact(value: object) -> Fraction:
    # No exponents: Fraction would work out 1e999999999.
    if re.fullmatch(r"\d{1,3}(\.\d{1,3}|/[1-9]\d{0,2})?", str(value)):
        return Fraction(str(value))
    raise ValueError('must be a number from 0 to 999, such as 2, 1.5 or "1/3"')


def _one_line(value: object) -> object:
    return " ".join(value.split()) if isinstance(value, str) else value


Worth = Annotated[Fraction, BeforeValidator(_exact)]
Prose = Annotated[str, Field(min_length=1, max_length=400), BeforeValidator(_one_line)]
CardId = Annotated[str, Field(pattern=f"^{NAME}$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class _Points(_Table):
    motive: Worth = Fraction(1)
    special: Worth = Fraction(1)
    bribe: Worth = Fraction(1)
    government: Worth = Fraction(2)
    walkover: Worth = Fraction(1)
    favour: Worth = Fraction(2)
    guess: Worth = Fraction(3)
    own_favour: Worth | None = None


class _Card(_Table):
    title: Prose
    motive: Prose
    wants_deal: bool
    prefers: Preference | None = None
    special: Special
    patriotic: bool
    motive_points: Worth | None = None
    special_points: Worth | None = None
    copies: int = Field(1, ge=0, le=9)
    spy: bool = False


class _File(_Table):
    format: Literal[1] = 1
    extends: str | None = None
    points: _Points = Field(default_factory=_Points)
    freedonia: dict[CardId, _Card] = Field(max_length=50)
    pottsylvania: dict[CardId, _Card] = Field(max_length=50)


def load_deck(name: str, folder: Path | None, *, spy: bool = False) -> Deck:
    """The deck of this name, where `folder` is the one that holds the operator's `decks/`."""
    files = _files(folder)
    if name not in files:
        raise Refusal(
            f"There is no deck called {name}.{did_you_mean(name, files)} "
            f"The decks are {listing(sorted(files))}."
        )
    file, _ = _checked(files[name], files)
    freedonia, pottsylvania = (_cards(file, side, files, spy) for side in _SIDES)
    points = file.points
    worths = points.bribe, points.government, points.walkover, points.favour, points.guess
    own_favour = 2 * points.favour if points.own_favour is None else points.own_favour
    return Deck(name, freedonia, pottsylvania, *worths, own_favour)


def check_decks(folder: Path | None) -> list[str]:
    """A sentence for each unusable file in `folder / "decks"`, and none if all is well."""
    files = _files(folder)
    problems = []
    for path in _listed(folder):
        try:
            if not re.fullmatch(NAME, path.stem.lower()):
                raise BadDeck(path, "its name may have only a to z, digits, - and _")
            if files[path.stem.lower()] != path:
                raise BadDeck(path, "another deck has that name, so rename this one")
            _checked(path, files)
        except BadDeck as problem:
            problems.append(str(problem))
    return list(dict.fromkeys(problems))


def _listed(folder: Path | None) -> list[Path]:
    found = folder.glob("decks/*.[tT][oO][mM][lL]") if folder else ()
    return sorted(path for path in found if not path.name.startswith("."))


def _files(folder: Path | None) -> dict[str, Path]:
    own = [path for path in _listed(folder) if path.stem.lower() not in _RESERVED]
    return {path.stem.lower(): path for path in _listed(BUILT_IN.parent) + own}


def _read(path: Path) -> dict[str, Any]:
    try:
        text = read_text(path)
        return tomllib.loads(text)
    except OSError as error:
        raise BadDeck(path, error.strerror or "it cannot be read") from None
    except UnicodeDecodeError:
        raise BadDeck(path, "it must be saved as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        bare = re.search(r"=\s*(\d+/\d+)", text)
        advice = f'. A fraction needs quotes, as in "{bare[1]}"' if bare else ""
        raise BadDeck(path, f"it is not TOML. {error}{advice}") from None


def _checked(
    path: Path, files: dict[str, Path], children: tuple[Path, ...] = ()
) -> tuple[_File, dict[str, Any]]:
    """Gives the deck, and the raw data on which another deck can build."""
    data = _read(path)
    if "extends" in data:
        parent = files.get(str(data["extends"]).lower())
        if parent is None:
            raise BadDeck(path, f"extends: the decks are {listing(sorted(files))}")
        if parent in (path, *children):
            raise BadDeck(path, "extends: a deck cannot build on itself")
        _, inherited = _checked(parent, files, (path, *children))
        data = _merged(inherited, data)
    try:
        file = _File.model_validate(data)
    except ValidationError as error:
        raise BadDeck(path, _first_error(error)) from None
    for side in _SIDES:
        cards: dict[str, _Card] = getattr(file, side)
        if sum(card.copies for card in cards.values() if not card.spy) < 2:
            raise BadDeck(path, f"{side}: a country needs two cards or more, spies aside")
        for name, card in cards.items():
            if card.wants_deal and card.prefers is None:
                raise BadDeck(path, f"{side}.{name}.prefers: a card that wants a deal needs it")
    return file, data


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }


def _first_error(error: ValidationError) -> str:
    # A misspelt field is also a missing one, and the misspelling is the more useful error.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place = [str(part) for part in fault["loc"] if part != "[key]"]
    if fault["type"] == "extra_forbidden":
        fields = (_File, _Points, _Card)[len(place) - 1].model_fields
        problem = f"there is no such field, only {listing(list(fields))}"
    elif fault["type"] == "missing" and len(place) == 1:
        problem = 'the country has no cards. Add some, or begin with extends = "classic"'
    elif fault["type"] == "missing":
        problem = f"a new card needs it, and no deck that this one extends has {place[1]}"
    elif fault["type"] == "string_too_short":
        problem = "must not be empty"
    elif fault["type"] == "string_pattern_mismatch":
        problem = "a card's name may have only a to z, digits, - and _"
    elif fault["type"] in ("model_type", "dict_type"):
        problem = "must be a table, such as [points] or [freedonia.my-card]"
    else:
        problem = fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
    return f"{'.'.join(place)}: {problem}"


def _cards(file: _File, side: str, files: dict[str, Path], spy: bool) -> tuple[Motive, ...]:
    cards: dict[str, _Card] = {n: card for n, card in getattr(file, side).items() if card.copies}
    if spy and not any(card.spy for card in cards.values()):
        usual: dict[str, _Card] = getattr(_checked(files[DEFAULT], files)[0], side)
        cards = {name: card for name, card in usual.items() if card.spy} | cards
    points = file.points
    return tuple(
        Motive(
            name,
            card.title,
            card.motive,
            card.wants_deal,
            card.prefers if card.wants_deal else None,
            card.special,
            card.patriotic,
            points.motive if card.motive_points is None else card.motive_points,
            points.special if card.special_points is None else card.special_points,
        )
        for name, card in cards.items()
        if spy or not card.spy
        for _ in range(card.copies)
    )
