"""Makes up the steps of one run: what people write, and what befalls the site.

Each seed leaves out some of what can happen and favours some of the rest, which is called swarm
testing. An even mix would seldom do the same rare thing twice.
"""

import itertools
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

from pbem.referee.commands.catalogue import SiteCommand, catalogue
from tests.simulation.commands import NAMES, Desk
from tests.simulation.steps import (
    FAILURES,
    MODERATOR,
    Backup,
    Restart,
    Restore,
    SetClock,
    SetTranslator,
    Trouble,
    Wait,
    Write,
)

_CALLS_FOR_AN_ANSWER = ("turn", "reminder", "invitation", "confirm")
_LONGEST_SIEGE = 40
_WITH_A_BUTTON = ("DEAL", "RIDE", "ACCEPT", "DECLINE", "OFFER", "EDIT", "SAY")
_OPPOSITES = {
    "PAUSE": "RESUME",
    "AWAY": "BACK",
    "UNSUBSCRIBE": "BACK",
    "MUTE": "UNMUTE",
    "CALL OFF": "PLAY ON",
    "ADMIN PAUSE": "ADMIN RESUME",
    "ADMIN BAN": "ADMIN UNBAN",
}


def _section_of(command):
    return command.scope if isinstance(command, SiteCommand) else "game"


class People:
    def __init__(self, seed, world):
        self.rng = rng = Random(seed)
        self.world = world
        self.site = world.office.site
        self._numbers = itertools.count(1)
        self._marks = (f"QZ{number}" for number in itertools.count(1))
        self._answered = set()
        self._written = []
        self._liking = defaultdict(lambda: rng.choice([0.05, 1, 8]))

        self.names = NAMES[: rng.randint(4, len(NAMES))]
        self.deadline_days = rng.choice([1, 3, 3, 7])
        self.budget = rng.choice([0, 0, 40, 100])
        self.rate_limits = rng.random() < 0.3
        self.staleness = rng.choice([0.05, 0.2, 0.5])
        self.vagueness = rng.choice([0, 0.1, 0.3])
        self.regret = rng.choice([0, 0.05, 0.25])
        self.slow_post = rng.choice([0, 0.03, 0.15])
        self.failures = rng.sample(FAILURES, rng.randint(1, 3))
        self.most_tables = rng.choice([1, 2, 4])
        self.whims = {
            self._follow_a_whim: rng.choice([10, 30]),
            self._plan_ahead: rng.choice([0, 2, 15]),
            self._host: rng.choice([0, 2, 15]),
            self._talk: rng.choice([0, 8, 30]),
            self._think_again: rng.choice([0, 2, 6]),
            self._moderate: rng.choice([0, 1, 4]),
        }
        self.habits = {
            self._answer: 40,
            self._open_a_table: 5,
            self._fuss: rng.choice([2, 5, 10]),
            self._wait: rng.choice([3, 8]),
            self._lay_siege: rng.choice([0, 0, 1.5]),
            self._spoil_the_post: rng.choice([0, 0, 1, 3]),
            self._restart: rng.choice([0, 0.5]),
            self._set_the_clock: rng.choice([0, 0, 0.7]),
            self._back_up_or_restore: rng.choice([0, 0, 0, 1.5]),
            self._stall_the_translator: rng.choice([0, 2]),
            self._chat: rng.choice([0, 4, 12]),
            self._go_to_the_moderators: rng.choice([0, 0, 2]),
            self._call_it_a_day: rng.choice([0, 0.5, 2]),
        }
        self.double_taps = rng.choice([0, 0.05, 0.2])
        self.fickleness = rng.choice([0.2, 0.8])
        self._has_backup = False
        self._pages = Random(f"pages {seed}")
        self.share_of_forms = self._pages.choice([0, 0.15, 0.4])

    def steps(self):
        """Never ends. Each step must have been carried out before the next is asked for."""
        yield Restart(next(self._numbers), 0, self.budget, self.rate_limits)
        for who in self.names:
            settings = ["SET FORMAT text"] if self.rng.random() < 0.95 else []
            if self.rng.random() < 0.8:
                settings.append("SET JSON on")
            yield Write(next(self._numbers), who, "\n".join(settings) or "HELP")
        while True:
            for step in self._one_of(self.habits)():
                yield step
                is_a_tap = isinstance(step, Write) and step.about and not step.text.count("QZ")
                if is_a_tap and self.rng.random() < self.double_taps:
                    as_of = step.number - 1 if step.as_of is None else step.as_of
                    yield replace(step, number=next(self._numbers), as_of=as_of)

    def _one_of(self, weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    # What people do

    def _answer(self):
        """Somebody does what a mail asks of them."""
        if not (waiting := self._unanswered()):
            yield from self._one_of({self._open_a_table: 4, self._fuss: 1, self._wait: 2})()
            return
        mail = self.rng.choice(waiting)
        if self.rng.random() < 0.9:
            self._answered.add(mail)
        desk = self._desk(mail.to, mail)
        if mail.kind == "confirm":
            text = "CONFIRM"
        elif mail.is_question:
            text = self.rng.choice(["yes", "yes", "yes", "1", "2", "no"])
        elif mail.kind == "invitation":
            text = "JOIN"
        else:
            text = desk.offered_move() or "STATUS"
        yield self._write(desk, [text])
        if mail.deadline and self.rng.random() < self.regret:
            yield from self._think_again(desk)

    def _unanswered(self):
        """The newest mail of each table, and any question, however old."""
        found = []
        for who in (*NAMES, MODERATOR):
            mails = self.world.mailboxes[who][-25:]
            newest = {mail.about: mail for mail in mails}
            for mail in mails:
                if mail in self._answered:
                    continue
                is_open = mail.kind in _CALLS_FOR_AN_ANSWER or mail.deadline
                if mail.is_question or (is_open and newest[mail.about] is mail):
                    found.append(mail)
        return found

    def _live_tables(self):
        """Those that the latest mails were about, unless their result has come."""
        mails = [mail for mail in self.world.transcript.mails[-60:] if not mail.undone]
        over = {mail.table for mail in mails if mail.kind == "result"}
        playing = [mail.table for mail in mails if mail.kind == "turn" and mail.table not in over]
        return list(dict.fromkeys(playing))

    def _open_a_table(self):
        invitations = [mail for mail in self._unanswered() if mail.kind == "invitation"]
        sent = [each.letter.text for each in self.world.transcript.arrivals[-6:]]
        is_impatient = invitations or any(text.startswith("NEW") for text in sent)
        if len(self._live_tables()) < self.most_tables and not is_impatient:
            name = "NEW TOURNAMENT" if self.rng.random() < 0.12 else "NEW"
            desk = self._desk(self.rng.choice(self.names), None)
            [command] = [each for each in self._catalogue(desk) if each.name == name]
            step = self._write(desk, [desk.fill_in(command)])
            if name == "NEW" and self.rng.random() < 0.2:
                step = replace(step, text=f"{step.text}\nSAY\n{desk.message()}")
            yield replace(step, copied=desk.somebody()) if self.rng.random() < 0.1 else step

    def _chat(self):
        """In the lobby, or after the result."""
        mails = [m for m in self.world.transcript.mails[-80:] if m.table and not m.failure]
        over = {mail.table for mail in mails if mail.kind == "result"}
        idle = [m for m in mails if not m.undone and (not m.seal or m.table in over)]
        for _ in range(self.rng.choice([1, 3]) if idle else 0):
            mail = self.rng.choice(idle[-12:])
            desk = self._desk(mail.to, self.rng.choice([mail, self._newest(mail.to, mail.table)]))
            other, words = desk.somebody(), desk.message()
            texts = {f"SAY\n{words}": 6, f"TELL {other}\n{words}": 6, words: 6, "GAMES": 1}
            texts |= {f"MUTE {other}": 1, f"REPORT {other}\n{words}": 1}
            yield self._write(desk, [self._one_of(texts)])

    def _go_to_the_moderators(self):
        """Somebody writes to them, and then each side answers the other with Reply."""
        desk = self._desk(self.rng.choice(NAMES), None)
        yield self._write(desk, ["MODERATORS", desk.message()])
        for who in (MODERATOR, desk.who):
            desk = self._desk(who, self._newest(who, ""))
            yield self._write(desk, [desk.message()])

    def _call_it_a_day(self):
        for table in self._live_tables()[:1]:
            for who in NAMES:
                if (mail := self._newest(who, table)) and self.rng.random() < 0.9:
                    yield self._write(self._desk(who, mail), ["CALL OFF"])

    def _fuss(self):
        """A few mails of any kind. Most are for one table, so that their effects meet."""
        rng, live = self.rng, self._live_tables()
        table = rng.choice(live) if live else None
        for _ in range(rng.choice([1, 1, 3, 8, 30]) if live else 1):
            desk = self._desk_at(table) if table and rng.random() < 0.85 else self._any_desk()
            yield from self._one_of(self.whims)(desk)

    def _follow_a_whim(self, desk):
        yield from self._send(desk, self._some_commands(desk))

    def _host(self, desk):
        if desk.mail:
            opener = next(m.to for m in self.world.transcript.mails if m.about == desk.mail.about)
            desk = self._desk(opener, self._newest(opener, desk.mail.about))
            yield from self._send(desk, [self._pick(self._section(desk, "host"))])

    def _plan_ahead(self, desk):
        """People often plan from a mail that showed them a choice, though it may be an old one."""
        asked = [m for m in self.world.mailboxes[desk.who] if m.deadline and desk.mail]
        asked = {m.seal: m for m in asked if m.table == desk.mail.table and m.seal}
        if asked and self.rng.random() < 0.5:
            desk = self._desk(desk.who, self.rng.choice(list(asked.values())[-4:]))
        if self.rng.random() < 0.6 and (order := desk.order_for_an_offered_move()):
            yield self._write(desk, [order])
        else:
            yield from self._send(desk, [self._pick(self._section(desk, "orders"))])

    def _talk(self, desk):
        if desk.mail and desk.mail.headers["X-PBEM-Talk"] and self.rng.random() < 0.5:
            yield self._write(desk, [desk.message()])
        elif offered := [c for c in desk.game.commands if c.talk and c.name in (desk.mail or "")]:
            command = self.rng.choice(offered)
            yield self._write(desk, [desk.fill_in(command)])

    def _think_again(self, desk):
        """They answer the same mail a second time, and may first take back what they said."""
        theirs = [each for each in self._written[-30:] if each.who == desk.who]
        if earlier := [each for each in theirs if each.mail and each.mail.deadline]:
            desk = self.rng.choice([earlier[-1], *earlier[-3:]])
            move = desk.offered_move() or "STATUS"
            yield self._write(desk, self.rng.choice([["UNDO"], ["UNDO", move], [move]]))

    def _moderate(self, desk):
        ruling = self._pick(self._section(desk, "admin"))
        yield from self._send(replace(desk, who=MODERATOR), [ruling])

    def _lay_siege(self):
        """Somebody who is awaited tries mails until one moves their deadline, and repeats that."""
        if not (waiting := [mail for mail in self._unanswered() if mail.deadline]):
            return
        mail, text = self.rng.choice(waiting), None
        for _ in range(_LONGEST_SIEGE):
            desk = self._desk(mail.to, mail)
            text = text or "\n".join(map(desk.fill_in, self._some_commands(desk, evenly=True)))
            yield Write(next(self._numbers), mail.to, text, mail.about)
            before, mail = mail, self._newest(mail.to, mail.about)
            if mail.deadline and mail.deadline != before.deadline:
                yield Wait(next(self._numbers), self.deadline_days * 20)
                mail = self._newest(mail.to, mail.about)
            else:
                text = None
                yield Wait(next(self._numbers), 0.1)
            if not mail.deadline:
                return

    # What befalls the site

    def _wait(self):
        hours = self.rng.choice(
            [0.2, 0.2, 2, 2, 9, self.deadline_days * 8, self.deadline_days * 30]
        )
        yield Wait(next(self._numbers), hours)

    def _spoil_the_post(self):
        who, how = self.rng.choice([*self.names, "*"]), self.rng.choice(self.failures)
        yield Trouble(next(self._numbers), who, how, self.rng.choice([1, 1, 2, 5, 30]))

    def _restart(self):
        hours = self.rng.choice([0, 1, 100])
        yield Restart(next(self._numbers), hours, self.budget, self.rate_limits)

    def _set_the_clock(self):
        yield SetClock(next(self._numbers), self.rng.choice([-100, -1, 1, 100]))

    def _stall_the_translator(self):
        yield SetTranslator(next(self._numbers), False)
        yield from self._fuss()
        yield from self._answer()
        yield SetTranslator(next(self._numbers), True)

    def _back_up_or_restore(self):
        yield (Restore if self._has_backup else Backup)(next(self._numbers))
        self._has_backup = not self._has_backup

    # Writing

    def _newest(self, who, about):
        mails = reversed(self.world.mailboxes[who])
        return next((mail for mail in mails if mail.about == about), None)

    def _any_desk(self):
        """Anybody, with any mail that they ever got, or with none."""
        who = self.rng.choice(self.names)
        return self._desk(who, self.rng.choice([None, *self.world.mailboxes[who]]))

    def _desk_at(self, table):
        """Somebody who has had mail from this table, most often with the newest."""
        rng, boxes = self.rng, self.world.mailboxes
        there = [who for who in NAMES if any(mail.table == table for mail in boxes[who][-40:])]
        if not there:
            return self._any_desk()
        there += [who for who in there if self._newest(who, table).deadline] * 2
        mails = [mail for mail in boxes[rng.choice(there)] if mail.table == table]
        reach = rng.choice([3, 8, len(mails)]) if rng.random() < self.staleness else 1
        return self._desk(mails[0].to, rng.choice(mails[-reach:]))

    def _desk(self, who, mail):
        games = self.site.games
        named = [game for game in games.values() if mail and game.title in mail.headers["Subject"]]
        tables = [each.about for each in self.world.transcript.mails[-30:] if each.about][-1:]
        if mail and mail.about:
            tables += [mail.about] * 3
        return Desk(
            self.rng,
            who,
            mail,
            named[0] if named else games["plots"],
            tables,
            f"{self.deadline_days}d",
            self.world.office.now,
            lambda: next(self._marks),
            self._friends_of(who) if self.rng.random() < 0.4 else (),
        )

    def _friends_of(self, who):
        results = [mail for mail in self.world.mailboxes[who] if mail.kind == "result"]
        return {name for mail in results for name in mail.seating.values()}

    def _catalogue(self, desk):
        return catalogue(self.site, desk.game, started=True).grammar.commands

    def _section(self, desk, name):
        return [each for each in self._catalogue(desk) if _section_of(each) == name]

    def _some_commands(self, desk, evenly=False):
        """Commands that belong together stand together in the catalogue, so it favours those."""
        rng = self.rng
        commands = [each for each in self._catalogue(desk) if not each.name.startswith("ADMIN")]
        chosen = [rng.choice(commands) if evenly else self._pick(commands)]
        for _ in range(rng.choice([0, 1, 1, 2] if evenly else [0, 0, 1, 1, 2])):
            at = commands.index(chosen[-1])
            near = commands[max(at - 1, 0) : at + 3] + commands[at + 1 : at + 2] * 2
            chosen.append(rng.choice(near) if rng.random() < 0.7 else self._pick(commands))
        return chosen

    def _pick(self, commands):
        forms = Counter(command.name for command in commands)
        return self._one_of({each: self._liking_for(each) / forms[each.name] for each in commands})

    def _liking_for(self, command):
        """It is the product of this run's likings for the command and for its section of HELP."""
        if command.wordings and command.wordings.risk == "none":
            return 0.1  # it only looks something up
        return self._liking[_section_of(command)] * self._liking[command.name]

    def _send(self, desk, commands):
        """In one mail or in one each, and perhaps with the opposite of the last after it."""
        opposites = [
            c for c in self._catalogue(desk) if c.name == _OPPOSITES.get(commands[-1].name)
        ]
        if opposites and self.rng.random() < self.fickleness:
            commands = [*commands, opposites[0]]
        lines = [desk.fill_in(command) for command in commands]
        for text in [lines] if self.rng.random() < 0.6 else [[line] for line in lines]:
            yield self._write(desk, text)

    def _write(self, desk, commands):
        rng, mail, text = self.rng, desk.mail, "\n".join(commands)
        if text.isupper() and "\n" not in text and rng.random() < self.vagueness:
            text = rng.choice(["Can I {}?", "{}, says my aunt"]).format(text.lower())
        how = {"signed": rng.random() < 0.9, "quoting": bool(mail) and rng.random() < 0.1}
        if rng.random() < self.slow_post:
            how["late"] = rng.choice([5, 120, 3000])
        if rng.random() < self.slow_post:
            how["again"] = rng.choice([0, 5, 3000])
        if mail and mail.to == desk.who:
            how["about"] = mail.about
            same = [each for each in self.world.mailboxes[desk.who] if each.about == mail.about]
            if later := same[same.index(mail) + 1 :]:
                how["as_of"] = mail.sent.step
                how["back"] = sum(each.sent.step == mail.sent.step for each in later)
            is_exact = text[:2].isupper() and not mail.carried_nothing_out
            if mail.table and is_exact and self._pages.random() < self.share_of_forms:
                is_one = not commands[1:] and (text.isupper() or text.startswith(_WITH_A_BUTTON))
                how["by_form"] = "button" if is_one else "box"
        self._written.append(desk)
        return Write(next(self._numbers), desk.who, text, **how)
