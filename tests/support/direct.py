"""Players who act through `submit`. No mail is read or written, so no wording can matter."""

import json
from contextlib import contextmanager
from unittest import mock

from pbem.kit.match import in_force
from pbem.referee.actor import Actor, Trust
from pbem.referee.commands.situation import catalogue_for
from pbem.referee.outbound.attachments import state_attachment
from pbem.referee.submit import Done, Refused, submit
from tests.support.players import Party


def without_mail():
    return mock.patch("pbem.referee.referee.queue_mail", lambda tx: None)


def state_of(table, member):
    return json.loads(state_attachment(table, member).content)


def submit_as(tx, person, context, *commands):
    moves = [catalogue_for(tx, context).grammar.parse(command) for command in commands]
    return submit(tx, Actor(person, Trust.SURE, context), moves)


def play_while_asked(tx, table_name, addresses, choose):
    """Move for these players until the table waits for none of them."""
    table = tx.table_named(table_name)
    ours = [m for m in table.seated if m.person_id and table.people[m.id].address in addresses]
    while member := next(filter(table.waits_for, ours), None):
        person, move = table.people[member.id], choose(state_of(table, member))
        outcome = submit_as(tx, person, table.context_for(member), move)
        assert isinstance(outcome, Done), outcome
        table.notify([member])


class Seat:
    """A player at one table."""

    def __init__(self, player, table):
        self.office, self.address, self.table = player.site, player.address, table
        self.name, self.seat = player.name, player.seat

    def __repr__(self):
        return self.name

    @contextmanager
    def _at_the_table(self):
        with without_mail(), self.office.referee.transaction() as tx:
            table, person = tx.table_named(self.table), tx.find_person(self.address)
            yield tx, table, next(m for m in reversed(table.members) if m.person_id == person.id)

    @property
    def member(self):
        with self._at_the_table() as (_, _, member):
            return member

    @property
    def context(self):
        """Keep it to answer this moment later, as with an old mail."""
        with self._at_the_table() as (_, table, member):
            return table.context_for(member)

    @property
    def state(self):
        """What `state.json` would hold."""
        with self._at_the_table() as (_, table, member):
            return state_of(table, member)

    @property
    def moves(self):
        """All that were made for this seat and still stand. A missed deadline is "missed"."""
        with self._at_the_table() as (_, table, _):
            entries = in_force(table.entries())
        return [entry.command or entry.kind for entry in entries if entry.seat == self.seat]

    def submit(self, *commands, answering=None):
        with self._at_the_table() as (tx, table, member):
            context = answering or table.context_for(member)
            return submit_as(tx, table.people[member.id], context, *commands)

    def do(self, *commands, answering=None):
        outcome = self.submit(*commands, answering=answering)
        assert isinstance(outcome, Done), outcome

    def is_refused(self, *commands, answering=None):
        return isinstance(self.submit(*commands, answering=answering), Refused)


class Seats(Party):
    """A table's seats, the host's first."""

    @property
    def name(self):
        return self[0].table

    @property
    def in_turn_order(self):
        return [self.at(seat) for seat in self[0].state["view"]["order"]]


def seats_of(party):
    """From here on, its players get no mail about what they do."""
    return Seats(Seat(player, party.name) for player in party)


def seats(office, *arguments, **named):
    """Takes what `Office.party` takes."""
    return seats_of(office.party(*arguments, **named))
