"""Sites of any size with a past: a few people play by mail, and their rows are copied."""

import re
import time
from contextlib import closing
from random import Random

from sqlalchemy import text

from pbem.referee.tokens import new_token
from pbem.store.models import SiteValue
from tests.support.office import Office
from tests.support.players import any_choice

_TABLES = [each for each in SiteValue.metadata.sorted_tables if each.name != "marks"]
_ID_STEP = 1000  # more than the first circle has rows of any kind
_NAMES = ("Pat.0", "Quin.0", "Rae.0")
_UNIQUE_TEXT = ("address", "mailbox", "sender", "recipient", "key")


def site_with(url, circles):
    """An office with so many circles of three people. Each circle has finished both games, plays
    a third and has opened a fourth. Ann has played, and written, in every tenth one."""
    office = Office(url)
    office.now = time.time() - 60
    for game in "plots", "messenger":
        options = "cards=3" if game == "plots" else ""
        office.party(game, 3, options, names=_NAMES).play_out(any_choice(Random(1)))
    office.party("plots", 3, names=_NAMES)
    office.player(_NAMES[0]).command("NEW plots players=4")
    with office.database.transaction() as session:
        run = session.connection().execute
        for table in _TABLES:
            rows = [dict(row) for row in run(table.select()).mappings()]
            for circle in range(1, circles) if rows else ():
                run(table.insert(), [_copy(table.name, row, circle) for row in rows])
    office.player("Ann").command("GAMES")
    with office.database.transaction() as session:
        for statement in _ANNS_PAST:
            session.connection().execute(text(statement))
    office.mailboxes.clear()
    return office


_ANN = "(SELECT id FROM people WHERE address = 'ann@players.test')"
_ANNS_PAST = (
    f"UPDATE members SET person_id = {_ANN} WHERE person_id % {10 * _ID_STEP} = 1 "
    "AND table_id IN (SELECT id FROM tables WHERE status = 'over')",
    f"UPDATE tickets SET person_id = {_ANN} "
    f"WHERE member_id IN (SELECT id FROM members WHERE person_id = {_ANN})",
    "UPDATE inbox SET sender = 'ann@players.test' WHERE sender LIKE 'pat.%0@%'",
    f"UPDATE outbox SET recipient = 'ann@players.test', person_id = {_ANN} "
    "WHERE recipient LIKE 'pat.%0@%'",
    "INSERT INTO standings (game, person_id, games, wins, missed, points, mu, sigma) "
    f"VALUES ('plots', {_ANN}, 9, 0, 0, 0, 1, 8)",  # she is last
)


def _copy(table, row, circle):
    def members_moved(words):
        return re.sub(r"(?<=@)\d+", lambda found: str(int(found[0]) + circle * _ID_STEP), words)

    copy = dict(row)
    for column, value in row.items():
        if value and (column == "id" or column.endswith("_id")):
            copy[column] = value + circle * _ID_STEP
        elif value and column in _UNIQUE_TEXT:
            copy[column] = (
                value.replace(".0@", f".{circle}@") if "@" in value else f"{value}{circle}"
            )
        elif value and column == "token":
            copy[column] = new_token(str(circle), b"", "")
    if table == "tables":
        copy["name"] = f"table-{copy['id']}"
    if table == "events":
        copy["text"] = members_moved(row["text"])
        copy["audience"] = [members_moved(name) for name in row["audience"]]
    return copy


def describe(office):
    with closing(office.database.reading()) as session:
        return ", ".join(
            f"{session.scalar(text(f'SELECT count(*) FROM {table}')):,} {things}"
            for table, things in {
                "people": "people",
                "tables": "tables",
                "events": "events",
                "tickets": "tickets",
                "inbox": "mails in",
                "outbox": "mails out",
            }.items()
        )
