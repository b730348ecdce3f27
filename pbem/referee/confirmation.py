"""Asking the owner of an address whether a mail was theirs."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pbem.durations import DAY, tell_duration
from pbem.kit import Move, Refusal
from pbem.kit.page import Facts
from pbem.referee import limits
from pbem.referee.call import Context
from pbem.referee.letter import Letter
from pbem.referee.work import Work
from pbem.store.models import Person
from pbem.store.tallies import tally

LASTS = 2 * DAY
_MOST_ALIASES = 5


@dataclass(frozen=True)
class Held:
    """What waits for a CONFIRM: some commands, or else a new address."""

    id: str
    expires: float
    commands: Sequence[str] = ()
    context: Context = Context()  # noqa: RUF009 (it is frozen)
    message_id: str = ""
    sender_name: str = ""
    alias: str | None = None

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Held":
        return replace(cls(**stored), context=Context(**stored["context"]))


def ask_about_commands(
    work: Work, letter: Letter, moves: Sequence[Move], context: Context, message_id: str, name: str
) -> None:
    letter.say("Was this you? If so, reply with the word CONFIRM.", "strong")
    letter.say("A mail from your address asked for this:")
    named = [re.sub(r"\bname=\S+", "name=…", move.heading(free=False)) for move in moves]
    letter.notes.append(Facts([("Command", heading) for heading in named]))
    commands = [str(move) for move in moves]
    _ask(work, letter, commands=commands, context=context, message_id=message_id, sender_name=name)


def ask_about_address(work: Work, owner: Person, address: str) -> None:
    if not limits.within(work, limits.NEW_ADDRESSES, owner.address):
        return
    letter = work.letter(owner)
    letter.say(f"Is {address} your own address? If so, reply with the word CONFIRM.", "strong")
    letter.say(
        "It answered a mail that was sent to you, and nothing was done. Once you confirm it, its "
        "replies to your mail will count as yours."
    )
    _ask(work, letter, alias=address)


def _ask(work: Work, letter: Letter, **what: Any) -> None:
    letter.kind, letter.subject = "confirm", "Please confirm"
    letter.held = asdict(Held(secrets.token_hex(8), work.now + LASTS, **what))
    letter.offer("To go ahead", "CONFIRM")
    letter.say(f"If not, ignore this mail. It lapses in {tell_duration(LASTS)}.", "small")


def redeem(work: Work, letter: Letter, held: Held) -> None:
    """Use up a confirmation. Its commands are the caller's to carry out."""
    if work.now > held.expires:
        raise Refusal("That request has lapsed. Send the commands again.")
    if tally(work.session, f"confirmed {held.id}", work.now, held.expires - work.now + DAY) > 1:
        raise Refusal("You have already confirmed that, and it was carried out.")
    person = letter.person
    limits.forgive(work, limits.UNPROVED, held.alias or person.address)
    if held.alias:
        others = [alias for alias in person.aliases if alias != held.alias]
        person.aliases = [*others, held.alias][-_MOST_ALIASES:]
        letter.say(
            f"Replies from {held.alias} now count as yours. What it sent before was not carried "
            "out, so send that again. Your mail still comes to this address."
        )
