"""Each mail's class, and whether the day's budget delays it.

A delayed or refused mail waits in the outbox. A later one to the same person at the same table
takes its place, and says all that it would have said of the table.
"""

from sqlalchemy import ColumnElement
from sqlmodel import col

from pbem.durations import DAY
from pbem.referee.outbound.draft import Draft
from pbem.referee.tables import conversations
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep.alerts import alert_moderators
from pbem.store import budget, outbox
from pbem.store.budget import Priority
from pbem.store.models import OutboxItem, Purpose

# One person's share of the day's budget is this part of it, and never less than the minimum.
_PLAY_SHARE = 4
_OTHER_SHARE = 15
_MIN_SHARE = 5
_UNANSWERED = "We are short of mail today, so our answer to an earlier mail of yours was not sent."


class Budget:
    """The day's sending budget, as one transaction spends it."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._limit = tx.site.send_per_day
        self._spent: int | None = None

    def admit(self, draft: Draft, address: str, lane: str) -> tuple[Priority, bool]:
        """Gives the mail's class, and whether it is delayed."""
        tx, priority = self._tx, _class_of(self._tx, draft)
        if not self._limit:
            return self._merge(draft, lane, priority), False
        if self._spent is None:
            self._spent = budget.spent(tx.session, tx.now)
        if not (tx.site.is_moderator(address) or _is_a_result(draft)):
            priority = self._within_share(draft, address, priority)
        priority = self._merge(draft, lane, priority)
        delayed = priority != Priority.PLAY and self._spent >= budget.ceiling(self._limit, priority)
        if delayed:
            warning = (
                f"{self._spent} of the day's {self._limit} mails (send_per_day) are spent. To keep "
                "the rest for turns and results, other mail is being held back."
            )
            alert_moderators(tx, "budget", warning, interval=DAY)
        else:
            self._spent += 1
        return priority, delayed

    def _within_share(self, draft: Draft, address: str, priority: Priority) -> Priority:
        """Lower the class of a mail whose recipient has used up their share of that class.

        Shares are counted apart for each class, for refusals and for mail of no table. So neither
        talk, receipts nor a forger's mail can use up somebody's answers.
        """

        def is_over(share: int, *conditions: ColumnElement[bool]) -> bool:
            used = budget.spent_on(self._tx.session, address, self._tx.now, *conditions)
            return used >= max(self._limit // share, _MIN_SHARE)

        is_play = col(OutboxItem.priority) == Priority.PLAY
        if priority == Priority.PLAY and not is_over(_PLAY_SHARE, is_play):
            return priority
        priority, is_error = max(priority, Priority.ANSWER), col(OutboxItem.kind) == "error"
        of_a_table = col(OutboxItem.member_id).is_not(None)
        alike = (
            of_a_table if draft.about else ~of_a_table,
            col(OutboxItem.priority) == priority,
            is_error if draft.kind == "error" else ~is_error,
        )
        return Priority.SURPLUS if is_over(_OTHER_SHARE, *alike) else priority

    def _merge(self, draft: Draft, lane: str, priority: Priority) -> Priority:
        """Gives the class of the most urgent mail that the draft now stands for."""
        if not (draft.about or draft.is_answer):
            return priority
        replaced = outbox.withdraw_outdated(self._tx.session, lane, priority)
        if replaced and draft.about:
            for mail in replaced:
                conversations.owe(draft.about.member, mail.tells)
                draft.show_result |= mail.kind == "result"
            draft.talk, draft.receipt, draft.replaces_mail = (), "full", True
        if answers := [mail.kind for mail in replaced if mail.purpose == Purpose.ANSWER]:
            is_undone = "error" in answers or "confirm" in answers
            sequel = " That mail was not carried out." if is_undone else ""
            draft.say(_UNANSWERED + sequel, "warning")
            draft.is_a_receipt = False
        return Priority(min([priority, *(mail.priority for mail in replaced)]))


def _is_a_result(draft: Draft) -> bool:
    table = draft.about.table if draft.about else None
    ended = table and table.started and table.row.ended == table.now
    return bool(ended) or draft.bulletin in ("standings", "closing")


def _class_of(tx: Transaction, draft: Draft) -> Priority:
    if draft.answers_junk:
        return Priority.SURPLUS
    if _is_a_result(draft) or (not draft.about and tx.site.is_moderator(draft.person.address)):
        return Priority.PLAY
    if draft.about:
        table, member = draft.about
        if member.id in table.must_reach:
            # Against bots a player sets the pace alone, and could spend the whole budget.
            people = [each for each in table.seated if each.person_id]
            return Priority.ANSWER if draft.is_answer and len(people) == 1 else Priority.PLAY
    if not draft.is_answer:
        return Priority.NEWS
    return Priority.ANSWER if draft.about or tx.is_known(draft.person) else Priority.STRANGER
