"""A reply that comes from another address than the one that our mail went to.

Any mail may have been forwarded, so its token proves nothing there. The owner is sent a question
that names the new address. Only a reader of the owner's mailbox has that question's token, so its
answer counts from either address. That is how somebody whose mail is all forwarded gets in.
"""

from dataclasses import replace

from pbem.mail.message import IncomingMail, Proof
from pbem.mailboxes import mailbox_of
from pbem.referee.actor import Actor, Trust
from pbem.referee.inbound.requests import MailReader
from pbem.referee.inbound.sender import Sender, identify
from pbem.referee.outbound.draft import Draft, start_answer
from pbem.referee.outbound.question_mail import ask_for_proof
from pbem.referee.questions import PROOF_LASTS, Question, StoredPlan
from pbem.referee.submit import use_up
from pbem.referee.tables.notice import Notice
from pbem.referee.tables.transaction import Transaction
from pbem.referee.upkeep import rate_limits
from pbem.store.counters import is_counted
from pbem.store.models import Person

_MAX_ALIASES = 5
_MAX_HELD = 50_000
_SAME_MAILBOX = "Your mail still comes to this address."


def take_confirmation(tx: Transaction, sender: Sender) -> Sender:
    """Add the address that the mail confirms. Gives the reply held for it, or else this mail."""
    question, owner = sender.question, sender.ticket_owner
    if not (question and question.alias and owner):
        return sender
    from_there = _is_named_in(question, sender)
    is_late = sender.predates_restore or tx.now > question.expires
    if is_late or not (from_there or sender.owns_ticket):
        return sender
    answer = MailReader(tx, Actor(owner, Trust.NONE), sender).confirmation()
    if not answer or is_counted(tx.session, question.key, tx.now):
        return sender
    others = [alias for alias in owner.aliases if alias != question.alias]
    owner.aliases = [*others, question.alias][-_MAX_ALIASES:]
    rate_limits.reset(tx, rate_limits.UNPROVED, mailbox_of(question.alias))
    tx.notices.append(welcome := Notice(owner))
    welcome.say(f"Replies from {question.alias} now count as yours.")
    first = identify(tx, question.reply, Proof()) if question.reply and answer == "alone" else None
    # From their first address, an owner vouches for the second, and not for a move made there.
    table_id = first and first.ticket and first.ticket.table_id
    is_a_move_from_afar = not from_there and table_id and tx.table(table_id).started
    if not first or first.ticket_owner is not owner or is_a_move_from_afar:
        welcome.say(f"{_SAME_MAILBOX} What it sent before was not carried out, so send that again.")
        return sender
    welcome.say(f"{_SAME_MAILBOX} Here is the answer to what you first sent.")
    use_up(tx, question)
    return replace(first, released_by=sender.mail)


def ask_the_owner(tx: Transaction, sender: Sender, person: Person) -> None:
    """The writer is told nothing of the owner or the table."""
    owner, mail = sender.ticket_owner, sender.mail
    assert owner
    earlier = sender.question if sender.question and sender.question.alias else None
    reply = _held(mail) if not earlier else earlier.reply if _is_named_in(earlier, sender) else None
    may_be_theirs = not sender.is_a_fellow_player
    if asked := may_be_theirs and rate_limits.try_hit(tx, rate_limits.NEW_ADDRESSES, owner.address):
        question = Question(tx.now + PROOF_LASTS, [StoredPlan(())], alias=mail.sender, reply=reply)
        tx.notices.append(request := Draft(owner))
        ask_for_proof(tx, request, question)
    if sender.trust and not rate_limits.try_hit(tx, rate_limits.NO_COMMAND, person.address):
        return
    draft = start_answer(tx, person, mail.message_id)
    draft.refuse()
    draft.say("You replied to a mail that was sent to another address.")
    if asked:
        draft.say(
            'If that one is yours too, look for our mail there with the subject "Please confirm", '
            "and reply yes to that mail. You can do so from either address."
        )
    elif may_be_theirs:
        draft.say("We have already written there today about new addresses. Try again tomorrow.")
    else:
        draft.say("To play or to talk, reply to a mail that we sent to you.")


def _is_named_in(question: Question, sender: Sender) -> bool:
    return sender.mail.mailbox == mailbox_of(question.alias or "")


def _held(mail: IncomingMail) -> IncomingMail | None:
    too_long = mail.over_limit or sum(len(text) for text, _ in mail.lines) > _MAX_HELD
    return None if too_long else mail
