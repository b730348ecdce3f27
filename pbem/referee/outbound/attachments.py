"""What programs read instead of a mail's text: `state.json` and `record.json`."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from pbem.mail.message import Attachment
from pbem.referee.tables.locked_table import LockedTable
from pbem.store.models import Member, Role

_codec: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def state_attachment(table: LockedTable, member: Member) -> Attachment:
    """For a table that has started."""
    game, match = table.game, table.match
    view: Any = table.view(member)
    asked = table.waits_for(member)
    state = {
        "table": table.row.name,
        "game": game.name,
        "status": table.row.status,
        "seat": member.seat if member.role == Role.SEATED else None,
        "your_move": asked,
        "choices": [choice.command for choice in game.choices(view)] if asked else [],
        "scores": {seat: str(score) for seat, score in game.scores(match.state).items()},
        "winners": list(game.winners(match.state)) if match.over else [],
        "view": _codec(view.__class__).dump_python(view, mode="json"),
    }
    return as_attachment("state.json", state)


def as_attachment(name: str, data: dict[str, Any]) -> Attachment:
    return Attachment(name, "application/json", to_json(data, indent=1))
