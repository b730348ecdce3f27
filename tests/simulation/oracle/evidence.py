"""What the transcript shows of who asked for what, and of who sat where."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from tests.simulation.transcript import Letter, Moment, ServerMail, ServerPage

BOT, SOMEBODY = "a bot", "somebody with no name"


@dataclass(eq=False)
class Request:
    """One arrival of a letter. If it answers a question, it asks for what that was about too."""

    letter: Letter
    moment: Moment
    answer: ServerMail | None
    is_repeat: bool
    """It is a second copy, or was read again after a restore."""
    letters: list[Letter]
    """Its own, and those that it may confirm."""
    page: ServerPage | None = None
    """What answered it, if it came by a form."""

    @property
    def who(self):
        return self.letter.who

    @property
    def accepted(self):
        is_dropped = self.answer and "That mail is dropped" in self.answer
        return bool(self.answer) and not (self.answer.carried_nothing_out or is_dropped)

    @property
    def refused(self):
        """With no answer, it may be neither accepted nor refused."""
        if self.page:
            return not self.page.was_done
        return bool(self.answer) and self.answer.carried_nothing_out

    @cached_property
    def text(self):
        return "\n".join(letter.text for letter in self.letters)

    @cached_property
    def mails_answered(self):
        return [letter.replies_to for letter in self.letters if letter.replies_to]

    def says(self, pattern):
        return re.search(rf"(?im)\b(?:{pattern})\b", self.text)

    def may_concern(self, table):
        """A question's option may name a table. A tournament's tables are named after it."""
        abouts = [mail.about for mail in self.mails_answered] or [""]
        if self.says("REMATCH") and self.answer and self.answer.table:
            abouts.append(self.answer.table)  # the commands after it are for the new table
        options = [m.find("(?s)(Option 1.*)Your mail:") or "" for m in self.mails_answered]
        names = [*abouts, *re.findall(r"\w+-[\w-]+", " ".join([self.text, *options]))]
        return any(table.startswith(name) for name in names)


@dataclass
class Table:
    name: str
    mails: list[ServerMail] = field(default_factory=list)
    """In the order in which they were written."""

    @cached_property
    def seatings(self):
        """When a mail listed the players, and who then had each seat."""
        found = []
        for mail in self.mails:
            if mail.seal and (listed := mail.seating.items()):
                found.append((mail.written, {seat: _person(who, mail) for seat, who in listed}))
        return found

    def holders(self, seat, first, last=None):
        """All who may have had the seat at that moment, or between the two."""
        last = last or first
        start = max((at for at, _ in self.seatings if at <= first), default=first)
        end = min((at for at, _ in self.seatings if at >= last), default=last)
        return {seats.get(seat) for at, seats in self.seatings if start <= at <= end}

    @cached_property
    def players(self):
        """Everyone who ever had each seat."""
        found = defaultdict(set)
        for _, seats in self.seatings:
            for seat, who in seats.items():
                found[seat].add(who)
        return found

    def may_be_in_play(self, moment):
        """Otherwise it was surely in its lobby, or over."""
        is_before = any(not mail.seal and mail.written >= moment for mail in self.mails)
        is_after = any(mail.kind == "result" and mail.written < moment for mail in self.mails)
        return bool(self.seatings) and not (is_before or is_after)

    def is_surely_in_play(self, first, last):
        turns = [mail.written for mail in self.mails if mail.kind == "turn"]
        return bool(turns) and min(turns) < first and last < max(turns)

    def seat_of(self, who):
        return next((seat for seat, people in self.players.items() if who in people), None)


def _person(label, mail):
    """People's names begin with the name in their address."""
    if label.lower() in ("you", BOT):
        return BOT if label == BOT else mail.to
    # A mail that is waiting when somebody is forgotten has dots for their name.
    return SOMEBODY if label in ("", "…", "A former player") else label.split()[0]


class Evidence:
    """It leaves out whatever a restore has undone."""

    def __init__(self, transcript):
        self.transcript = transcript
        self.mails = [mail for mail in transcript.mails if not mail.undone]
        self.received = [mail for mail in self.mails if not mail.failure]
        self.tables = {}
        for mail in sorted(self.mails, key=lambda mail: mail.written):
            if mail.table:
                self.tables.setdefault(mail.table, Table(mail.table)).mails.append(mail)
        self._letters = {each.letter.id: each.letter for each in transcript.arrivals}
        self.all_requests = list(self._requests())
        self.requests = [each for each in self.all_requests if not each.moment.undone]
        self.pages = [each.page for each in self.requests if each.page]
        self.maybe_done = [each for each in self.requests if not each.refused]

    def _requests(self):
        answers = {(mail.answers, mail.written): mail for mail in self.transcript.mails}
        arrived = set()
        for arrival in self.transcript.arrivals:
            letter, moment = arrival.letter, arrival.moment
            is_repeat = arrival.read_again or letter in arrived
            may_be_sent_again = arrival.page and not arrival.page.was_done
            if not (moment.undone or arrival.read_again or may_be_sent_again):
                arrived.add(letter)
            answer = answers.get((letter.id, moment))
            letters = self._with_those_confirmed(letter)
            yield Request(letter, moment, answer, is_repeat, letters, arrival.page)

    def _with_those_confirmed(self, letter):
        mail = letter.replies_to
        if not mail or (is_exact(letter) and "CONFIRM" not in letter.text):
            return [letter]
        if "I am still waiting to hear what you meant" in mail:
            asked = [each for each in self.transcript.mails if each.is_question]
            mine = [each for each in asked if each.to == mail.to and each.written < mail.written]
            mail = next((each for each in mine[::-1] if each.about == mail.about), mail)
        if not (mail.carried_nothing_out and (earlier := self._letters.get(mail.answers))):
            return [letter]
        return [letter, *self._with_those_confirmed(earlier)]

    def departures(self, who, table):
        """The moments at which they may have left the table, or been put out."""
        return [
            request.moment
            for request in self.maybe_done
            if (request.who == who and request.says("UNSUBSCRIBE|FORGET ME"))
            or (request.who == who and request.says("RESIGN|LEAVE") and _near(request, table))
            or request.says("ADMIN BAN")
            or (request.says("REPLACE") and _near(request, table))
        ]

    def borders_between(self, one, other):
        """The games of Messenger that they have both played in."""
        subjects = ((t, t.mails[0].headers["Subject"]) for t in self.tables.values())
        tables = (table for table, subject in subjects if "Messenger at " in subject)
        return [table for table in tables if table.seat_of(one) and table.seat_of(other)]

    def may_be_suspended(self, who):
        """It takes a second hard bounce, that of the probe, or the relay's own word."""
        failures = [mail.failure for mail in self.transcript.mails if mail.to == who]
        return "no mailbox" in failures or failures.count("hard bounce") > 1


def _near(request, table):
    """To leave one table of a tournament is to leave them all."""
    tournament = re.sub(r"-(\d+|final)$", "", table)
    siblings = [mail for mail in request.mails_answered if mail.about.startswith(tournament)]
    return request.may_concern(table) or siblings or tournament in request.text


def is_exact(letter):
    return re.match(r"[A-Z]{2}", letter.text)
