"""The referee's one front: mail, time and translations go in, and the outbox fills."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlmodel import Session, col, update

from pbem.durations import HOUR
from pbem.faults import describe, is_passing
from pbem.kit import Refusal
from pbem.kit.match import Entry
from pbem.kit.script import read_script
from pbem.mail.message import Incoming, Proof
from pbem.referee import departures, play, sweep, talk
from pbem.referee.admission import identify, objection
from pbem.referee.alerts import alert
from pbem.referee.call import Call, Context
from pbem.referee.commands.catalogue import catalogue
from pbem.referee.conversation import answer_to, carry_out, hear
from pbem.referee.letter import Letter
from pbem.referee.post import post_letters
from pbem.referee.prune import prune_in_batches
from pbem.referee.render import as_text
from pbem.referee.site import Site
from pbem.referee.work import Work
from pbem.store import queues
from pbem.store.database import Database
from pbem.store.models import Member, Person, Stage, Table, TranslationJob
from pbem.store.statements import write_changes

log = logging.getLogger(__name__)


def _finish(work: Work) -> None:
    try:
        for room in work.rooms.values():
            play.settle(room)
    except Refusal as refusal:
        raise RuntimeError("a game refused its own bot's move") from refusal
    post_letters(work)
    write_changes(work.session)
    work.journal.write()


class Referee:
    def __init__(self, database: Database, site: Site) -> None:
        self.database = database
        self.site = site

    @contextmanager
    def work(self) -> Iterator[Work]:
        """One transaction, which ends by running on its games and posting its letters."""
        with self.database.transaction() as session:
            work = Work(session, self.site)
            yield work
            _finish(work)

    def hear(self, item_id: int, mail: Incoming, proof: Proof) -> str | None:
        """Handle one mail of the inbox, once. None if another process has it.

        Whole or not at all: a refusal undoes the transaction, and a second one only answers.
        """
        try:
            with self.database.transaction() as session:
                return self._hear(session, item_id, mail, proof)
        except Refusal as refusal:
            with self.database.transaction() as session:
                return self._hear(session, item_id, mail, proof, refusal)

    def hear_together(self, mails: Sequence[tuple[int, Incoming, Proof]]) -> list[str | None]:
        """Several with one commit. If any of them is refused or fails, none is handled."""
        with self.database.transaction() as session:
            return [self._hear(session, *mail) for mail in mails]

    def _hear(
        self,
        session: Session,
        item_id: int,
        mail: Incoming,
        proof: Proof,
        refusal: Refusal | None = None,
    ) -> str | None:
        if not queues.claim_mail(session, item_id):
            return None
        work = Work(session, self.site)
        outcome = hear(work, mail, proof, refusal)
        forgotten = any(letter.farewell_to for letter in work.letters.values())
        sender = None if forgotten else mail.sender
        queues.close_mail(session, item_id, Stage.DONE, sender, outcome, erase=forgotten)
        _finish(work)
        return outcome

    def set_aside(self, item_id: int, mail: Incoming, why: str) -> None:
        """Give up on a mail that breaks the server, and tell its sender and the moderators."""
        with self.work() as work:
            if not queues.claim_mail(work.session, item_id):
                return
            outcome = f"set aside: {why}"
            queues.close_mail(work.session, item_id, Stage.SET_ASIDE, mail.sender, outcome)
            # Under another fingerprint, so that ADMIN RETRY is not taken for a second copy.
            caller = identify(work, replace(mail, fingerprint=f"aside {item_id}"), Proof())
            if mail.sender and not objection(work, caller):
                letter = answer_to(work, caller.person or work.person(mail.sender), mail)
                letter.kind = "error"
                letter.say("Nothing in your mail was carried out.", "warning")
                letter.say(
                    "The server failed on it, through no fault of yours. It is kept for the "
                    "moderators. You can also answer your last turn mail again."
                )
            alert(work, "aside", f"A mail (number {item_id}) was {outcome}.")

    def sweep(self, until: float) -> int:
        """Do all that fell due by `until`, a table at a time. Gives the number of tables."""
        with self.database.reading() as session:
            due = sweep.due_tables(session, until)
        for table_id in due:
            try:
                with self.work() as work:
                    sweep.sweep_table(work, table_id, until)
            except Exception as error:
                if is_passing(error):
                    raise
                self._postpone(table_id, describe(error))
        return len(due)

    def _postpone(self, table_id: int, why: str) -> None:
        with self.work() as work:
            table, later = work.session.get_one(Table, table_id), work.now + HOUR
            log.error("the table %s fails, and waits an hour: %s", table.name, why)
            table.expires = table.expires and later
            running = update(Member).where(
                col(Member.table_id) == table_id, col(Member.alarm).is_not(None)
            )
            work.session.exec(running.values(alarm=later))
            alert(work, "table", f"The table {table.name} cannot go on: {why}.")

    def translated(self, job_id: int, table_id: int, texts: Sequence[str]) -> None:
        with self.work() as work:
            room = work.room(table_id)
            job = work.session.get(TranslationJob, job_id)
            if job is None:
                return  # undone, overtaken, or done by another process
            work.session.delete(job)
            if job.number is None:
                talk.deliver_translated(room, texts[-1], **job.talk)
            else:
                room.table.translating = None
                play.enter(room, Entry("translation", texts=list(texts)), automatic=True)

    def undeliverable(self, person_id: int) -> None:
        with self.work() as work:
            if person := work.session.get(Person, person_id):
                departures.suspend(work, person)

    def alert(self, topic: str, text: str) -> None:
        with self.work() as work:
            alert(work, topic, text)

    def prune(self) -> None:
        for _ in prune_in_batches(self.database, self.site):
            pass

    def administer(self, typed: str) -> str:
        """Carry out an ADMIN command for the operator's shell, and give the answer as text."""
        known = catalogue(self.site, None, started=False)
        script = read_script([typed], known.grammar)
        if not script.moves or any(not move.name.startswith("ADMIN ") for move in script.moves):
            advice = script.doubts[0].advice if script.doubts else "See pbem admin --help."
            raise Refusal(f"That is no ADMIN command. {advice}")
        letter = Letter(Person())
        with self.work() as work:
            carry_out(Call(work, letter, Context()), script.moves, known)
        return as_text(letter.notes)
