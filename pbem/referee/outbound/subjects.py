"""What the inbox list says of a mail.

A phone shows some 35 characters, so what tells mails apart comes first. It follows from the kind of
mail alone and never from the game's state, so it holds no secret.
"""

import re

from pbem.referee.outbound.draft import Draft, Kind
from pbem.referee.site import Site
from pbem.referee.tables.locked_table import LockedTable

_LEADS: dict[Kind, str] = {
    "turn": "Your move",
    "reminder": "Reminder, your move",
    "invitation": "Invitation",
    "confirm": "Please confirm",
    "error": "Not carried out",
    "result": "Game over",
    "update": "News",
    "info": "As you asked",
}
_NO_TABLE = "games by mail"
"""Stands where the table would, so that every subject of ours is known by its end."""


def subject_of(draft: Draft, kind: Kind) -> str:
    lead = lead_of(draft, kind)
    return table_subject(draft.about.table, lead) if draft.about else f"{lead}: {_NO_TABLE}"


def lead_of(draft: Draft, kind: Kind) -> str:
    if draft.title and (kind == "info" or (kind == "error" and draft.question)):
        return draft.title
    if draft.is_answer and (kind == "update" or (kind == "info" and draft.played)):
        return "Done"
    return _LEADS["update" if kind == "info" and not draft.is_answer else kind]


def table_subject(table: LockedTable, lead: str) -> str:
    """The table's name is the last word, which is how a reply with no token is placed."""
    return f"{lead}: {table.game.title} at {table.row.name}"


def is_our_subject(subject: str, site: Site) -> bool:
    """Recognises a subject of ours behind any prefix, which may be all that marks a reply."""
    return bool(re.search(rf"(?:^|: ){_NO_TABLE}$", subject) or table_in_subject(subject, site))


def table_in_subject(subject: str, site: Site) -> str | None:
    """Finds the name of a table or a tournament in a subject of ours."""
    titles = "|".join(re.escape(game.title) for game in site.games.values())
    found = re.search(rf"(?:(?:^|: )(?:{titles}) at|: (?:{titles}) tournament) (\S+)$", subject)
    return found[1].lower() if found else None
