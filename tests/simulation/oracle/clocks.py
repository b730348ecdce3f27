"""Promise 4: no decision stays open for longer than the sum of its allowances."""

import itertools
import re
from collections import defaultdict

from tests.simulation.transcript import TICK

HOUR = 3600
DAY = 24 * HOUR
_USUAL_DEADLINE = 3 * DAY
_GRACE = 1 / 6
_ABSENCE = 21 * DAY
"""For each player, in one game."""
_HOSTS_DELAYS = 14 * DAY
_MODERATORS_PAUSE = 30 * DAY


def deadlines_asked_for(evidence):
    """In seconds, at any table. People keep to one in a run, so this is as exact as it need be."""
    found = set()
    for request in evidence.requests:
        typed = re.findall(r"deadline=(\w+)", request.letter.text)
        found |= set(map(_seconds, typed))
        if len(typed) < len(re.findall(r"(?i)\bNEW\b", request.letter.text)):
            found.add(_USUAL_DEADLINE)
    return found


def _seconds(duration):
    return int(duration[:-1]) * {"h": HOUR, "d": DAY}[duration[-1]]


def check(evidence, timeline, verdict):
    """Absences and pauses are allowed for a whole game, so what each decision overruns adds up."""
    table = timeline.table
    period = max(deadlines_asked_for(evidence)) * (1 + _GRACE) + TICK
    sightings = defaultdict(list)
    for position, mail in timeline.sightings:
        is_later = any(
            each.kind == "result" and each.written <= mail.written for each in table.mails
        )
        if not (is_later or re.search("The game (is over|was ended)", mail.text)):
            sightings[timeline.waits[position]].append(mail.written)
    overrun, slow_people = 0, set()
    for wait, moments in sightings.items():
        if not wait.decisions:
            continue
        verdict.checked["decisions"] += 1
        first, last = min(moments), max(moments)
        people = {who for each in wait.decisions for who in table.players[each.seat]}
        periods = 2 if any(each.last_warning for each in wait.decisions) else 1
        over = last.uptime - first.uptime - periods * period
        if over <= 0:
            continue
        verdict.checked["decisions that outlasted their deadline"] += 1
        overrun += max(over - sum(_out_of_reach(table, who, first, last) for who in people), 0)
        slow_people |= people
        requests = [request for request in evidence.maybe_done if request.moment <= last]
        if overrun > (allowed := _allowances(requests, table.name, slow_people, periods * period)):
            details = (
                f"open from step {first.step} for {(last.uptime - first.uptime) / DAY:.1f} days; "
                f"the game is {overrun / DAY:.1f} days late, and {allowed / DAY:.1f} are allowed"
            )
            verdict.fail("a decision open for too long", table.name, last, details)
            return


def _allowances(requests, table, people, period):
    """Only those that somebody has asked for."""
    absent = {request.who for request in requests if request.says("AWAY|UNSUBSCRIBE")}
    named = [who for who in people if " " not in who]
    allowed = _ABSENCE * (len(absent & people) + (len(absent) and len(people) - len(named)))
    here = [request for request in requests if request.may_concern(table)]
    if any(request.says("(?<!ADMIN )(PAUSE|EXTEND|REPLACE)") for request in here):
        allowed += _HOSTS_DELAYS + TICK
    for request in here:
        for ruling, name, rest in re.findall(r"ADMIN (\w+) (\S+) ?(.*)", request.text):
            if not table.startswith(name):
                continue
            if ruling == "PAUSE":
                allowed += _MODERATORS_PAUSE + TICK
            elif ruling == "EXTEND":
                allowed += _seconds(rest)
            elif ruling in ("UNDO", "REPLACE"):
                allowed += period
    return allowed


def _out_of_reach(table, who, first, last):
    """The most time for which mail may not have been getting through to them."""
    theirs = [mail for mail in table.mails if mail.to == who and mail.written >= first]
    failed = [mail.sent for mail in theirs if mail.failure]
    reached = sorted(mail.sent for mail in theirs if mail.seal and not mail.failure)
    lost = longest = 0
    for start, end in itertools.pairwise([first, *(at for at in reached if at < last), last]):
        if any(start <= moment <= end for moment in failed):
            lost += end.uptime - start.uptime
        elif start.send_per_day:  # a mail that waited, and was then merged, leaves no trace
            written = min((mail.written for mail in theirs if mail.sent == end), default=end)
            waited = end.uptime - max(written, start).uptime
            lost += waited
            longest = max(longest, end.uptime - start.uptime - waited)
    return lost + longest
