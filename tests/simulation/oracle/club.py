"""Around the game: who is shown an address, what ends a game early, and taps sent twice."""

import itertools
import re

from tests.simulation.oracle.evidence import BOT, SOMEBODY
from tests.simulation.steps import MODERATOR

_ADDRESS = re.compile(r"\b(\w+)@players\.test")
_A_TAP = re.compile(r"(?:NEXT|INVITE|EXTEND) .*")


def check(evidence, verdict):
    for table in evidence.tables.values():
        _check_addresses(evidence, table, verdict)
        _check_votes(evidence, table, verdict)
    _check_taps(evidence, verdict)


def _check_addresses(evidence, table, verdict):
    """Of two people at a table, one must have typed the other's address for either to be shown."""
    typed = {
        frozenset([request.who, name.capitalize()])
        for request in evidence.requests
        if not request.answer or request.answer.table in (None, table.name)
        for name in (*_ADDRESS.findall(request.text), *(e.copied or "" for e in request.letters))
    }
    for mail in (each for each in table.mails if "STATUS " not in each):  # GAMES shows others
        if mail.kind == "invitation" and not _ADDRESS.search(mail.text):
            verdict.checked["invitations with no address"] += 1
        for name in {name.capitalize() for name in _ADDRESS.findall(mail.text)} - {mail.to}:
            if frozenset([mail.to, name]) not in typed and mail.to != MODERATOR:
                details = f"{mail.to} saw that of {name}"
                verdict.fail("an address that is shown", table.name, mail.sent, details)


def _check_votes(evidence, table, verdict):
    for mail in [m for m in table.mails if m.kind == "result" and "game is called off" in m][:1]:
        verdict.checked["games called off"] += 1
        votes = [each for each in evidence.maybe_done if each.says("CALL OFF")]
        voters = {each.who for each in votes if each.may_concern(table.name)}
        if missing := set(table.seatings[-1][1].values()) - voters - {BOT, SOMEBODY}:
            verdict.fail("a game called off without a vote", table.name, mail.sent, str(missing))


def _check_taps(evidence, verdict):
    fresh = sorted((each for each in evidence.requests if not each.is_repeat), key=lambda r: r.who)
    for first, second in itertools.pairwise(fresh):
        one, other = first.letter, second.letter
        is_the_same = (one.who, one.text, one.replies_to) == (
            other.who,
            other.text,
            other.replies_to,
        )
        if is_the_same and _A_TAP.fullmatch(one.text) and first.accepted and one.replies_to:
            verdict.checked["taps sent twice"] += 1
            if second.accepted and one.replies_to.table:
                verdict.fail("a tap that counts twice", first.answer.table, second.moment, one.text)
