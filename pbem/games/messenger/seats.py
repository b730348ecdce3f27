"""The two countries, and who sits where."""

from collections.abc import Sequence
from typing import Final, Literal

from pbem.kit import Chance

Country = Literal["Freedonia", "Pottsylvania"]
Role = Literal["negotiator", "translator"]

FREEDONIA: Final = "Freedonia"
POTTSYLVANIA: Final = "Pottsylvania"
COUNTRIES: Final[tuple[Country, Country]] = (FREEDONIA, POTTSYLVANIA)
COLOURS: Final = {FREEDONIA: "red", POTTSYLVANIA: "green"}
TONGUES: Final = {FREEDONIA: "Freedu", POTTSYLVANIA: "Pottsch"}

NEGOTIATORS: Final = ("freedonian", "pottsylvanian")
TRANSLATORS: Final = ("freedonian-translator", "pottsylvanian-translator")
SEATS: Final = NEGOTIATORS + TRANSLATORS


def other(country: Country) -> Country:
    return POTTSYLVANIA if country == FREEDONIA else FREEDONIA


def home(seat: str) -> Country:
    """The country that a seat starts the game with."""
    return FREEDONIA if seat.startswith("freedonian") else POTTSYLVANIA


def first_role(seat: str) -> Role:
    return "translator" if seat in TRANSLATORS else "negotiator"


def draw_seats(claims: Sequence[str | None], chance: Chance) -> list[str]:
    """A seat for each player: the one they claimed, or one by lot."""
    seats: list[str] = list(SEATS if len(claims) == 4 else NEGOTIATORS)
    if len(claims) == 3:
        claimed = next((claim for claim in claims if claim in TRANSLATORS), None)
        seats.append(claimed or chance.pick("translator's seat", TRANSLATORS))
    free = [seat for seat in seats if seat not in claims]
    drawn = iter(chance.deal("seats", free) if free else ())
    return [claim or next(drawn) for claim in claims]
