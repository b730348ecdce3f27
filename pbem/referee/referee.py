"""The referee's front: mail, shell commands, time and translations go in, and the outbox fills."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlmodel import col, update

from pbem.durations import DAY, HOUR
from pbem.faults import describe, is_transient
from pbem.kit import Refusal
from pbem.kit.errors import Unreadable
from pbem.kit.grammar import Grammar
from pbem.kit.match import Entry
from pbem.kit.words import closest
from pbem.mail.message import IncomingMail, Proof
from pbem.referee.actor import Actor
from pbem.referee.commands import disputes
from pbem.referee.commands.catalogue import catalogue, spec_of
from pbem.referee.inbound.admission import keeps_its_text
from pbem.referee.inbound.bounces import note_refusal
from pbem.referee.inbound.handler import apologise, handle_mail
from pbem.referee.inbound.postmaster import pass_on_if_for_postmaster
from pbem.referee.outbound.queueing import queue_mail
from pbem.referee.outbound.render import as_text
from pbem.referee.site import Site
from pbem.referee.submit import Ask, Refused, submit
from pbem.referee.tables import play, sweep, talk
from pbem.referee.tables.locked_table import GAME_MISSING, LockedTable
from pbem.referee.tables.standings import update_standings
from pbem.referee.tables.transaction import Transaction
from pbem.referee.tournaments import hooks, stages
from pbem.referee.upkeep import suspension
from pbem.referee.upkeep.alerts import alert_moderators
from pbem.store import delivery, forgotten, inbox
from pbem.store.database import Database
from pbem.store.models import Member, OutboxItem, Table, TranslationJob

log = logging.getLogger(__name__)

ON_GAME_END = [
    update_standings,
    stages.on_game_ended,
    disputes.on_game_ended,
    talk.on_game_ended,
]
"""Each is called once, within the transaction in which a game ends, installed or not."""


class Referee:
    def __init__(self, database: Database, site: Site) -> None:
        self.database = database
        self.site = site

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[Transaction]:
        """At its end the games run on, and all mail that is owed is queued."""
        with self.database.transaction(durable=durable) as session:
            tx = Transaction(session, self.site, takes_locks=not self.database.is_sqlite)
            yield tx
            suspension.review(tx)
            _run_games_on(tx)
            queue_mail(tx)

    def review_games(self) -> None:
        """At the start: stop the tables whose game is gone, and go on with those that have it."""
        with self.database.reading() as session:
            changed = suspension.tables_to_review(session, self.site)
        self._at_each_table(changed, lambda table: None)

    def handle_mail(self, item_id: int, mail: IncomingMail, proof: Proof) -> str | None:
        """Handle one mail of the inbox, once. Gives None if another process has it."""
        # If a power cut undoes this, the mail waits again, and no answer to it has been sent.
        with self.transaction(durable=False) as tx:
            if not inbox.lock(tx.session, item_id):
                return None
            outcome = pass_on_if_for_postmaster(tx, mail)
            outcome = outcome or handle_mail(tx, mail, proof)
            if any(notice.erased_address for notice in tx.notices):
                inbox.erase(tx.session, item_id)
                forgotten.keep_request(tx.session, mail.message_id, tx.now)
            else:
                keep_text = keeps_its_text(mail, outcome)
                inbox.close(tx.session, item_id, mail.mailbox, outcome, keep_text=keep_text)
        return outcome

    def administer(self, typed: str) -> str:
        """Carry out an ADMIN command for the operator's shell, and give the answer as text."""
        grammar = catalogue(self.site, None, started=False).grammar
        move = grammar.parse(typed) if grammar.read(typed.partition("\n")[0]) else None
        if not move or not (spec := spec_of(move)) or spec.scope != "admin":
            raise Unreadable(f"That is no ADMIN command. {_advice_on(typed, grammar)}", typed)
        with self.transaction() as tx:
            outcome = submit(tx, Actor.operator(), [move])
            if isinstance(outcome, Refused):
                raise outcome.refusal
            if isinstance(outcome, Ask):
                raise Refusal(outcome.why)
        return as_text(outcome.reply.blocks)

    def set_aside(self, item_id: int, mail: IncomingMail, why: str) -> None:
        """Give up on a mail that breaks the server, and tell its sender and the moderators."""
        with self.transaction() as tx:
            if not inbox.lock(tx.session, item_id):
                return
            outcome = f"set aside: {why}"
            inbox.set_aside(tx.session, item_id, mail.mailbox, outcome)
            # Under another fingerprint, so that ADMIN RETRY is not taken for a second copy.
            apologise(tx, replace(mail, fingerprint=f"aside {item_id}"))
            alert_moderators(tx, "aside", f"A mail (number {item_id}) was {outcome}.")

    def has_work_due(self, until: float) -> bool:
        return any(self._due(until))

    def _due(self, until: float) -> tuple[Sequence[int], Sequence[int]]:
        """The tables and the tournaments."""
        with self.database.reading() as session:
            return sweep.due_tables(session, until), stages.due(session, until)

    def sweep(self, until: float) -> int:
        """Do all that fell due by `until`. Gives the number of tables and tournaments."""
        due, tournaments = self._due(until)
        self._at_each_table(due, lambda table: sweep.sweep_table(table, until))
        for tournament_id in tournaments:
            with self.database.transaction() as session:
                stages.put_off(session, tournament_id, until)
            with self.transaction() as tx:
                stages.stop_waiting(tx, tournament_id)
        return len(due) + len(tournaments)

    def _at_each_table(self, ids: Sequence[int], work: Callable[[LockedTable], None]) -> None:
        """In a transaction each, so that one that fails holds up no other."""
        for table_id in ids:
            try:
                with self.transaction() as tx:
                    if (table := tx.table(table_id)).has_game:
                        work(table)
            except Exception as error:
                if is_transient(error):
                    raise
                self._postpone(table_id, describe(error))

    def _postpone(self, table_id: int, why: str) -> None:
        with self.transaction() as tx:
            row, later = tx.session.get_one(Table, table_id), tx.now + HOUR
            log.error("the table %s fails, and waits an hour: %s", row.name, why)
            row.expires = row.expires and later
            members = update(Member).where(col(Member.table_id) == table_id)
            for due in (col(Member.alarm), col(Member.mail_due)):
                tx.session.exec(members.where(due.is_not(None)).values({due: later}))
            alert_moderators(tx, "table", f"The table {row.name} cannot go on: {why}.")

    def translated(self, job_id: int, table_id: int, texts: Sequence[str]) -> None:
        with self.transaction() as tx:
            table = tx.table(table_id)
            if not table.has_game:
                raise Refusal(GAME_MISSING)  # so that the job is kept
            job = tx.session.get(TranslationJob, job_id)
            if job is None:
                return  # undone, overtaken, or done by another process
            tx.session.delete(job)
            if job.number is None:
                talk.deliver_translated(table, texts[-1], **job.talk)
            else:
                table.row.translating = None
                play.apply_entry(table, Entry("translation", texts=list(texts)), automatic=True)

    def undeliverable(self, mail_id: int, *, has_no_mailbox: bool) -> None:
        """The relay has refused a mail for good."""
        with self.transaction() as tx:
            if mail := tx.session.get(OutboxItem, mail_id):
                note_refusal(tx, mail, has_no_mailbox=has_no_mailbox)

    def alert(self, topic: str, text: str) -> None:
        with self.transaction() as tx:
            alert_moderators(tx, topic, text)

    def alert_if_mail_fails(self) -> None:
        with self.database.reading() as session:
            trouble = delivery.trouble(session, self.site.clock())
        if trouble:
            text = f"The clocks of players who are out of reach are stopped, as {trouble}"
            with self.transaction() as tx:
                alert_moderators(tx, "delivery", text, interval=DAY)


def _run_games_on(tx: Transaction) -> None:
    """The end of one game may start or end others, so this goes on until all is quiet."""
    for table in tx.tables.values():
        play.run_automatic_moves(table)
    ended = [table for table in tx.in_use.values() if table.end_is_news]
    lost, tx.people_lost = tx.people_lost, {}
    for person_id, by_a_bounce in lost.items():
        hooks.on_person_lost(tx, person_id, by_a_bounce=by_a_bounce)
    for table in ended:
        table.end_is_news = False
        for follow_up in ON_GAME_END:
            follow_up(tx, table)
    if ended or lost:
        _run_games_on(tx)


def _advice_on(typed: str, grammar: Grammar) -> str:
    forms = {each.name: each.form for each in grammar.commands if each.name.startswith("ADMIN ")}
    nearest = closest(" ".join(typed.split()[:2]), forms)
    return f"Did you mean {forms[nearest]}?" if nearest else "See pbem admin --help."
