"""What a game is. A game, built in or not, needs nothing else of pbem."""

from pbem.kit.chance import Chance
from pbem.kit.command import TURN, Command, Move
from pbem.kit.errors import Refusal
from pbem.kit.game import (
    EVERYONE,
    Decision,
    Event,
    Facilities,
    Game,
    Honour,
    Route,
    Setup,
    SheetPart,
    Start,
    Translation,
)
from pbem.kit.options import Option
from pbem.kit.page import Choice
from pbem.kit.slots import Slot, number, one_of
from pbem.kit.wordings import Wordings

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
    "Honour",
    "Move",
    "Option",
    "Refusal",
    "Route",
    "Setup",
    "SheetPart",
    "Slot",
    "Start",
    "Translation",
    "Wordings",
    "number",
    "one_of",
]
