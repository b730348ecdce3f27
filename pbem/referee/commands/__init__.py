"""The commands. Importing a module declares its own; HELP lists them in this order."""

from pbem.referee.commands import (  # isort: skip
    questions,
    starting,
    table,
    standing_orders,
    hosting,
    personal,
    moderating,
    housekeeping,
)

__all__ = [
    "hosting",
    "housekeeping",
    "moderating",
    "personal",
    "questions",
    "standing_orders",
    "starting",
    "table",
]
