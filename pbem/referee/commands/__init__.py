"""The commands. Importing a module declares its own; HELP lists them in this order."""

from pbem.referee.commands import (  # isort: skip
    queries,
    starting,
    playing,
    calling_off,
    standing_orders,
    hosting,
    personal,
    changing,
    moderating,
    disputes,
    inspecting,
)

__all__ = [
    "calling_off",
    "changing",
    "disputes",
    "hosting",
    "inspecting",
    "moderating",
    "personal",
    "playing",
    "queries",
    "standing_orders",
    "starting",
]
