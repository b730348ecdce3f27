"""Holds a transcript to the five promises. It knows the manual and the games, but not the referee.

Mail can be held back, merged or lost, so much of what happened is known only within bounds. A check
fails only if no story within those bounds keeps the promise.
"""

from tests.simulation.oracle import clocks, club, moves, records, restores, words
from tests.simulation.oracle.evidence import Evidence
from tests.simulation.oracle.timeline import Timeline
from tests.simulation.oracle.verdict import Verdict


def judge(transcript):
    verdict, evidence = Verdict(), Evidence(transcript)
    for moment, error in transcript.errors:
        verdict.fail("an error in the log", None, moment, error)
    words.check(evidence, verdict)
    club.check(evidence, verdict)
    restores.check(evidence, verdict)
    for table in evidence.tables.values():
        if record := records.check(evidence, table, verdict):
            timeline = Timeline(table, record)
            moves.check(evidence, timeline, verdict)
            clocks.check(evidence, timeline, verdict)
    return verdict
