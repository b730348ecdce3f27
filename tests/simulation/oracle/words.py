"""Promises 1 and 2: marked words reach their addressees once and in order, and nobody else."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field

from tests.simulation.oracle.evidence import BOT, SOMEBODY, Request
from tests.simulation.steps import MODERATOR

_MARK = re.compile(r"\bQZ\d+\b")
_SAID = re.compile(r"(?m)^From .*:\n\| .*\b(QZ\d+)\b")
_TOLD_BEFORE = re.compile(r"(?s)\*(Before that|The whole story)\*.*?(?=\n\*|\Z)")
_SUBSTITUTE = r"(has put|a substitute:) you\b|You have your seat at \S+ back"
_TRANSLATORS = {"freedonian-translator", "pottsylvanian-translator"}
_BOUNCES_IN_A_ROW = 3
"""After so many, the news is left to HISTORY."""


@dataclass(eq=False)
class Message:
    mark: str
    heading: str
    """The command that it was written under, or "" for a plain reply."""
    request: Request
    confirmations: list[Request] = field(default_factory=list)

    def __str__(self):
        return f"{self.request.who}'s {self.heading or 'reply'} {self.mark}"


def check(evidence, verdict):
    messages = _messages(evidence.all_requests)
    _check_who_reads(evidence, messages, verdict)
    for table in evidence.tables.values():
        _check_arrivals(evidence, table, messages, verdict)


def _messages(requests):
    messages = {}
    for request in requests:
        for above, line in itertools.pairwise(["", *request.text.splitlines()]):
            for mark in _MARK.findall(line):
                heading = line if line[:2].isupper() else above if above[:2].isupper() else ""
                known = messages.get(mark)
                first = known and known.request
                is_void = first and (first.moment.undone or (first.page and first.refused))
                if not known or (is_void and mark in request.letter.text):
                    messages[mark] = Message(mark, heading.partition(" The")[0], request)
                elif mark not in request.letter.text:
                    known.confirmations.append(request)
    return messages


def _seats_addressed(message, table):
    """None means everyone at the table. A translator may change the words of a move."""
    verb, _, rest = message.heading.partition(" ")
    to = message.request.letter.replies_to
    if verb == "TELL":
        return set(re.sub("(-translator)? translator", "-translator", rest).split()[0].split(","))
    if verb == "ASIDE":
        return _TRANSLATORS - {table.seat_of(message.request.who)}
    if not verb and to and (seats := to.headers["X-PBEM-Talk"]) not in (None, "everyone"):
        return set(seats.replace(",", " ").split()) - {table.seat_of(message.request.who)}
    return None


def _may_be_redirected(message, seats):
    """The writer answered a question whose options may name other readers than they did."""
    asked = [mail for request in message.confirmations for mail in request.mails_answered]
    was_unsure = any("not sure who" in mail or "Option 2: Send this" in mail for mail in asked)
    return bool(asked) and (
        was_unsure or not message.heading or not all(map(str.islower, seats or ()))
    )


def _moments_shown(message, table):
    """When the writer was shown the players. If they never were, they mean whoever is there."""
    requests = [message.request, *message.confirmations]
    started = table.seatings[0][0] if table.seatings else message.request.moment
    for request in requests:
        to = request.letter.replies_to
        if to and to.table == table.name and to.written >= started:
            yield to.written
        else:
            yield request.moment


# Promise 1


def _check_who_reads(evidence, messages, verdict):
    reported = any(request.says("REPORT") for request in evidence.all_requests)
    for mail in (*evidence.mails, *evidence.pages):
        for mark in dict.fromkeys(_MARK.findall(mail.text)):
            message = messages[mark]
            if mail.to == message.request.who or _is_quoted_back(evidence, mail, mark):
                continue
            verdict.checked["readings of marked words"] += 1
            is_for_moderators = message.heading.startswith(("MODERATORS", "REPORT"))
            answered = message.request.letter.replies_to
            if not message.heading and answered and not answered.about and not mail.table:
                verdict.checked["replies to or from a moderator"] += 1
                if _is_the_other_side(mail.to, answered, messages):
                    continue
            if mail.to == MODERATOR and (is_for_moderators or reported):
                continue
            if not (is_for_moderators or message.heading.startswith("ADMIN")):
                _check_talk_outside_play(evidence, mail, message, verdict)
            if is_for_moderators or not _may_read(evidence, mail, message):
                details = f"{message} reached {mail.to}"
                verdict.fail("words that reach somebody else", mail.table, mail.sent, details)


def _is_the_other_side(reader, answered, messages):
    if answered.to != MODERATOR:
        return reader == MODERATOR
    writers = [messages[mark].request.who for mark in _MARK.findall(answered.text)]
    return reader in writers or not answered.find(r'(?m)^(From "|Their reason)')


def _check_talk_outside_play(evidence, mail, message, verdict):
    table = evidence.tables.get(mail.table)
    said = [request.moment for request in (message.request, *message.confirmations)]
    if not table or any(map(table.may_be_in_play, said)):
        return
    verdict.checked["readings of talk outside play"] += 1
    details = f"{message} reached {mail.to}"
    if mail.kind == "invitation":
        verdict.fail("talk that reaches a guest with no seat", table.name, mail.sent, details)
    for border in evidence.borders_between(message.request.who, mail.to):
        if border.is_surely_in_play(min(said), mail.written):
            verdict.fail("talk that crosses a border", table.name, mail.sent, details)


def _is_quoted_back(evidence, mail, mark):
    """A translator's own mail may hold another's marked word."""
    answered = (each for each in evidence.all_requests if each.answer is mail)
    return mail.kind == "error" and any(mark in each.letter.text for each in answered)


def _may_read(evidence, mail, message):
    if message.heading.startswith("ADMIN"):
        return True
    table = evidence.tables.get(mail.table)
    requests = [message.request, *message.confirmations]
    is_a_note_to_guests = table and message.request.says("NEW") and message.heading == "SAY"
    if is_a_note_to_guests and table.mails[0].written >= message.request.moment:
        return True
    if not (table and any(request.may_concern(table.name) for request in requests)):
        return False
    seats = _seats_addressed(message, table)
    if seats is None or _may_be_redirected(message, seats):
        return True
    if any(seat.startswith("#") for seat in seats):  # a whisper of the lobby names its people
        shown = message.request.letter.replies_to
        return mail.to in shown or f"{mail.to.lower()}@" in shown or "a guest" in mail.text
    if mail.to in seats:
        return True
    moments = list(_moments_shown(message, table))
    people = {who for seat in seats for at in moments for who in table.holders(seat, at)}
    return mail.to in people or SOMEBODY in people


# Promise 2


def _check_arrivals(evidence, table, messages, verdict):
    said, told, failed = {}, defaultdict(list), set()
    for mail in {(m.id, m.failure): m for m in evidence.mails if m.table == table.name}.values():
        said |= dict.fromkeys(_SAID.findall(mail.text))
        for mark in _SAID.findall(_TOLD_BEFORE.sub("", mail.text)):
            if mail.failure:
                failed.add((mail.to, mark))
            else:
                told[mail.to].append((messages[mark], mail))
    for who, tellings in told.items():
        news = [(message, mail) for message, mail in tellings if message.request.who != who]
        _check_once(table, who, news, verdict)
        timely = [
            (message, mail)
            for message, mail in news
            if (who, message.mark) not in failed and not _may_wait(evidence, table, who, message)
        ]
        _check_order(table, who, timely, verdict)
    for message in (messages[mark] for mark in said):
        if message.heading.startswith(("TELL", "SAY")) or not message.heading:
            _check_it_came(evidence, table, message, told, verdict)


def _check_once(table, who, news, verdict):
    """Whoever is put in a seat is told the game's whole story, even if they were there before."""
    first = {}
    for message, mail in news:
        earlier = first.setdefault(message, mail)
        if earlier is not mail and not re.search(_SUBSTITUTE, mail.text):
            details = f"{who} got {message} in steps {earlier.sent.step} and {mail.sent.step}"
            verdict.fail("a message that arrives twice", table.name, mail.sent, details)


def _check_order(table, who, news, verdict):
    """Within a conversation. A message that had to be confirmed has no sure place in it."""
    last, seen = {}, set()
    for message, mail in news:
        if message.confirmations or message in seen:
            continue
        seen.add(message)
        seats = _seats_addressed(message, table)
        writer = table.seat_of(message.request.who) or message.request.who
        conversation = seats and frozenset({*seats, writer})
        if message.heading.startswith("ADMIN"):
            conversation = MODERATOR
        earlier = last.get(conversation)
        last[conversation] = message
        if earlier:
            verdict.checked["pairs of messages in order"] += 1
            if earlier.request.moment > message.request.moment:
                details = f"{who} got {earlier} before {message}"
                verdict.fail("messages out of order", table.name, mail.sent, details)


def _check_it_came(evidence, table, message, told, verdict):
    if _may_be_redirected(message, _seats_addressed(message, table)):
        return
    if not table.seatings or message.request.moment <= table.seatings[0][0]:
        return  # who was in the lobby is not known
    seats = _seats_addressed(message, table)
    seats = seats and {table.seat_of(each) or each for each in seats}
    first = min(_moments_shown(message, table))
    last = max(request.moment for request in (message.request, *message.confirmations))
    for seat in sorted(table.players if seats is None else seats):
        people = table.holders(seat, first, last)
        if len(people) != 1 or people & {BOT, SOMEBODY, None, message.request.who}:
            continue
        [who] = people
        if any(each is message for each, _ in told[who]):
            verdict.checked["messages that arrived"] += 1
        elif not _is_excused(evidence, table, who, message):
            details = f"{message}, of step {message.request.moment.step}, never reached {who}"
            verdict.fail("a message that is lost", table.name, message.request.moment, details)


def _may_wait(evidence, table, who, message):
    said = message.request.moment
    return not table.is_surely_in_play(said, said) and any(
        border is not table for border in evidence.borders_between(who, message.request.who)
    )


def _is_excused(evidence, table, who, message):
    # After the result, no mail tells of somebody who has unsubscribed or been forgotten.
    since = message.request.moment
    since = since if table.may_be_in_play(since) else table.seatings[0][0]
    theirs = [mail for mail in table.mails if mail.to == who]
    bounced = ["bounce" in (mail.failure or "") for mail in theirs if mail.failure != "refusal"]
    runs = [len(list(run)) for is_bounce, run in itertools.groupby(bounced) if is_bounce]
    mine = [request for request in evidence.maybe_done if request.who == who]
    return (
        any(request.says("MUTE") and request.may_concern(table.name) for request in mine)
        or any(moment >= since for moment in evidence.departures(who, table.name))
        or any(page.to == who and message.mark in page.text for page in evidence.pages)
        or evidence.may_be_suspended(who)
        or _may_wait(evidence, table, who, message)
        or max(runs, default=0) >= _BOUNCES_IN_A_ROW
        or any(message.mark in mail and "*The whole story*" in mail for mail in theirs)
    )
