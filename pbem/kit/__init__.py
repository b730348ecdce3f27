"""What a game is. A game, built in or not, needs nothing else of pbem."""

from pbem.kit.chance import Chance
from pbem.kit.command import TURN, Command, Move
from pbem.kit.errors import Refusal
from pbem.kit.game import (
    EVERYONE,
    Choice,
    Decision,
    Event,
    Facilities,
    Game,
    Route,
    Setup,
    Start,
    Translation,
)
from pbem.kit.options import Option
from pbem.kit.slots import Slot, number, one_of

__all__ = [
    "EVERYONE",
    "TURN",
    "Chance",
    "Choice",
    "Command",
    "Decision",
    "Event",
    "Facilities",
    "Game",
    "Move",
    "Option",
    "Refusal",
    "Route",
    "Setup",
    "Slot",
    "Start",
    "Translation",
    "number",
    "one_of",
]
