"""The one door for commands. Mail and the shell both come through it, and get a value back."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pbem.durations import DAY
from pbem.kit import Move, Refusal
from pbem.kit.errors import Ambiguous
from pbem.reading.plan import Plan
from pbem.referee.act import NeedsProof, act
from pbem.referee.actor import Actor
from pbem.referee.commands.catalogue import spec_of
from pbem.referee.commands.situation import catalogue_for, membership_of
from pbem.referee.questions import Question
from pbem.referee.tables import conversations, departures
from pbem.referee.tables.notice import Notice
from pbem.referee.tables.transaction import Transaction
from pbem.store.counters import increment
from pbem.store.models import Role


@dataclass(frozen=True)
class Done:
    reply: Notice


@dataclass(frozen=True)
class Refused:
    """Nothing was changed."""

    refusal: Refusal


@dataclass(frozen=True)
class Ask:
    """Nothing was changed, and the actor must first pick one of these plans."""

    plans: Sequence[Plan]
    why: str = ""
    """Without it there is one plan, and the question is only whether it was they who asked."""


def submit(
    tx: Transaction, actor: Actor, moves: Sequence[Move], *, answering: Question | None = None
) -> Done | Refused | Ask:
    """Carry out all of the moves or none. A question that they answer is used up with them."""
    roll_back = tx.savepoint()
    outcome = _attempt(tx, actor, moves, answering)
    if not isinstance(outcome, Done):
        roll_back()
    note_presence(tx, actor)
    return outcome


def look_up(tx: Transaction, actor: Actor, move: Move) -> Notice:
    """For a command that changes nothing. It is no sign of life. Raises `Refusal`."""
    assert (spec := spec_of(move)) and spec.looks_up
    return act(tx, actor, [move])


def foresee_refusal(tx: Transaction, actor: Actor, moves: Sequence[Move]) -> Refusal | None:
    """Gives the refusal that `submit` would, and changes nothing."""
    roll_back = tx.savepoint()
    outcome = _attempt(tx, actor, moves, None)
    roll_back()
    return outcome.refusal if isinstance(outcome, Refused) else None


def _attempt(
    tx: Transaction, actor: Actor, moves: Sequence[Move], answering: Question | None
) -> Done | Refused | Ask:
    try:
        if answering:
            use_up(tx, answering)
        _note_the_tap(tx, actor, moves)
        return Done(act(tx, actor, moves))
    except NeedsProof:
        return Ask([Plan(tuple(moves))])
    except Ambiguous as doubt:
        grammar = catalogue_for(tx, actor.context).grammar
        meanings = map(grammar.parse, doubt.readings)
        plans = [_with_meaning(moves, doubt.move, meaning) for meaning in meanings]
        return Ask(plans, str(doubt))
    except Refusal as refusal:
        return Refused(refusal)


def _note_the_tap(tx: Transaction, actor: Actor, moves: Sequence[Move]) -> None:
    """Raises `Refusal` if it repeats their last, in answer to the same mail."""
    if not (here := membership_of(tx, actor)):
        return
    tap = hashlib.sha256(ascii([actor.replies_to, *map(str, moves)]).encode()).hexdigest()[:16]
    adding = (spec.adds_up if (spec := spec_of(move)) else not move.command.talk for move in moves)
    if actor.replies_to and tap == here.member.last_tap and any(adding):
        raise Refusal(
            "That came twice, and the first one counted. For another, reply to this mail."
        )
    here.member.last_tap = tap


def _with_meaning(moves: Sequence[Move], unclear: Move | None, meaning: Move) -> Plan:
    """The meaning may be another command, such as STATUS, and then a message is left unused."""
    is_dropped = unclear and unclear.text and not meaning.text
    unused = (str(unclear),) if is_dropped else ()
    return Plan(tuple(meaning if move is unclear else move for move in moves), unused)


def use_up(tx: Transaction, question: Question) -> None:
    """Raises `Refusal` if the question has been answered before."""
    if increment(tx.session, question.key, tx.now, question.expires - tx.now + DAY) > 1:
        verb = "confirmed" if question.asks_for_proof else "answered"
        raise Refusal(f"You have already {verb} that, or dropped it.")


def note_presence(tx: Transaction, actor: Actor) -> None:
    """Any word from a player ends a bot's standing in for them, and their wait for talk."""
    if not actor.trust or actor.is_operator or actor.context.unplaced:
        return
    here = membership_of(tx, actor) if actor.context.by_token else None
    for table, member in [here] if here else tx.memberships(actor.person):
        table.writers.add(member.id)
        conversations.update_all(member, hold_until=0)
        if member.role == Role.SEATED:
            departures.take_seat_back(table, member)
