"""Set a table up once in a process, and give each later test a copy of the office as it was."""

import sqlite3
from contextlib import closing
from copy import deepcopy
from functools import wraps

from tests.support.luck import luck_so_far, resume_luck


class Snapshot:
    """An office's database, clock and mailboxes."""

    def __init__(self, office):
        self._now = office.now
        self._mailboxes = {address: list(mails) for address, mails in office.mailboxes.items()}
        self._database = sqlite3.connect(":memory:")
        with closing(sqlite3.connect(office.database.url.database)) as live:
            live.backup(self._database)

    def restore(self, office):
        office.now, office.blank_settings = self._now, None
        office.mailboxes.clear()
        office.mailboxes.update({to: list(mails) for to, mails in self._mailboxes.items()})
        with closing(sqlite3.connect(office.database.url.database)) as live:
            live.execute("PRAGMA synchronous = OFF")
            self._database.backup(live)


def set_up_once(set_up):
    """For a function of an office that only sends mail, lets time pass or writes to the database.

    Where nothing has happened at the office yet, it runs once for each combination of arguments,
    settings and luck. Later calls restore what it left, and give a copy of its result.
    """
    done = {}

    @wraps(set_up)
    def restoring(office, *arguments, **named):
        luck = luck_so_far()
        if office.blank_settings is None or luck is None:
            return set_up(office, *arguments, **named)
        key = repr((arguments, named)), office.blank_settings, office.now, office.translating, luck
        if key not in done:
            result = set_up(office, *arguments, **named)
            done[key] = Snapshot(office), luck_so_far(), _moved(result, office, _NOWHERE)
            return result
        snapshot, luck_afterwards, result = done[key]
        snapshot.restore(office)
        resume_luck(luck_afterwards)
        return _moved(result, _NOWHERE, office)

    return restoring


_NOWHERE = object()


def _moved(result, old_office, new_office):
    """A copy, in which the players belong to the new office."""
    return deepcopy(result, {id(old_office): new_office})
