from random import Random

import pytest
from sqlalchemy import event, func
from sqlmodel import col, select

from pbem.referee.upkeep import prune
from pbem.store.models import (
    Counter,
    InboxItem,
    LogEntry,
    OutboxItem,
    Person,
    StoredEvent,
    Table,
    Ticket,
)
from tests.support.club import Club
from tests.support.players import any_choice

MONTH = 31 * 86400


def count(office, model, *where):
    with office.database.reading() as session:
        return session.exec(select(func.count()).select_from(model).where(*where)).one()


def prune_after(office, seconds):
    office.now += seconds
    office.prune()


def test_a_tournaments_tickets_go_whether_issued_before_or_after_its_end(office):
    club, its_own = Club(office, 4), col(Ticket.tournament_id).is_not(None)
    prune_after(office, MONTH)
    assert count(office, Ticket, its_own) == 5  # it has not ended
    club.order("CLOSE")
    office.now += MONTH - 2 * 86400
    club.order("STATUS")
    prune_after(office, 2 * 86400)
    assert count(office, Ticket, its_own) == 0
    club.organiser.command("STATUS cup")
    assert count(office, Ticket, its_own) == 1
    prune_after(office, MONTH)
    assert count(office, Ticket, its_own) == 0


def test_old_mail_tokens_and_talk_go_and_a_finished_game_stays(office):
    party = office.party("plots", 2, "cards=1")
    party[0].reply("SAY hello")
    party.play_out(any_choice(Random(1)))
    mortal = (InboxItem, OutboxItem, Ticket)
    before, entries = [count(office, model) for model in mortal], count(office, LogEntry)
    prune_after(office, MONTH - 2 * 86400)
    assert [count(office, model) for model in mortal] == before

    prune_after(office, 2 * 86400)
    assert [count(office, model) for model in (*mortal, Counter)] == [0] * 4
    assert not count(office, StoredEvent, col(StoredEvent.speaker_id).is_not(None))
    assert count(office, LogEntry) == entries > 0
    answer = party[0].command(f"STATUS {party.name}")
    assert answer.kind != "error" and answer.table == party.name

    prune_after(office, MONTH)
    assert count(office, Ticket) == 0


def test_a_live_table_keeps_its_tokens_until_a_month_after_its_end(office):
    party = office.party("plots", 2, "cards=1 deadline=off")
    prune_after(office, 3 * MONTH)
    party.play_out(any_choice(Random(1)))
    prune_after(office, MONTH)
    assert count(office, Ticket) == 0


def test_an_address_that_never_wrote_is_forgotten(office):
    office.player("Stranger").write("HELP")
    office.now += MONTH / 2
    office.player("Stranger").write("HELP")
    office.player("Ann").command("SET JSON on")
    prune_after(office, MONTH * 0.6)
    assert count(office, Person) == 2
    prune_after(office, MONTH)
    assert count(office, Person) == count(office, Person, col(Person.proved)) == 1


def test_mail_that_waits_stays_and_the_rest_goes_in_batches(office, monkeypatch):
    monkeypatch.setattr(prune, "ROWS", 4)
    with office.database.transaction() as session:
        for stage in ["waiting"] + ["done"] * 9:
            session.add(InboxItem(lane="", size=0, arrived=0, stage=stage))
    batches = prune.prune_in_batches(office.database, office.site)
    assert [count(office, InboxItem) for _ in batches][:4] == [6, 2, 1, 1]


@pytest.mark.sqlite
def test_its_cost_does_not_grow_with_the_tables_that_are_over(office):
    def steps_with(numbers):
        with office.database.transaction() as session:
            host = Person(created=1, proved=True)
            session.add(host)
            session.flush()
            fixed = {"game": "", "rules_version": 1, "players": 2, "grace": 0, "seed": ""}
            for n in numbers:
                session.add(Table(name=str(n), host_id=host.id, created=0, ended=n, **fixed))
        office.prune()
        before = len(steps)
        office.prune()
        return len(steps) - before

    steps = []
    event.listen(
        office.database.engine,
        "checkout",
        lambda connection, *_: connection.set_progress_handler(lambda: steps.append(1), 1),
    )
    assert steps_with(range(1, 3)) == steps_with(range(3, 60)) > 0
