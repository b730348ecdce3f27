"""A game's log, laid beside the mails that were written while it grew.

A mail's seal shows how long the public part of the log was, which bounds when a decision was open.
"""

import math
from dataclasses import dataclass, field

from pbem.kit import Decision, Move
from pbem.kit.match import Entry, Match, Opening
from pbem.kit.registry import installed_games
from tests.simulation.transcript import Moment

DAWN, DUSK = Moment(-1, 0, 0), Moment(math.inf, math.inf, math.inf)


@dataclass(eq=False)
class Wait:
    """What the table waits for: one decision, a whole sealed round, or a translation."""

    decisions: list[Decision]
    is_round: bool
    stage: int
    positions: list[int] = field(default_factory=list)
    """The lengths of the log at which it was open. After an undo it is open again."""


@dataclass(eq=False)
class Played:
    """One entry of the log."""

    number: int
    kind: str
    seat: str | None
    move: Move | None
    wait: Wait
    """What was open when it was made."""
    undoes: "Played | None" = None
    earliest: Moment = DAWN
    latest: Moment = DUSK

    def __str__(self):
        what = self.move.heading() if self.move else self.kind
        return f"entry {self.number} ({self.seat}: {what})"


class Timeline:
    def __init__(self, table, record):
        self.table = table
        self.game = installed_games()[record["game"]].at_version(record["rules_version"])
        self.played = []
        """Without the entries that an undo only put back in their place."""
        self.waits = []
        """What was open at each length of the log."""
        self._replay(record)
        seals = [step["seal"] for step in (record["start"], *record["moves"])]
        self._positions = {seal: position for position, seal in enumerate(seals)}
        self.sightings = [(self._positions[m.seal], m) for m in table.mails if m.seal]
        for played in self.played:
            played.earliest = self._not_before(played.number)
            played.latest = self.reached_by(played.number)

    def _replay(self, record):
        opening = Opening(*(record[key] for key in ("setup", "claims", "seed", "contributions")))
        match, _ = Match.begin(self.game, opening)
        entries, in_force, to_put_back = [], [], []
        wait = self._new_wait(match)
        self._note(wait)
        for step in record["moves"]:
            seat, command, keep = step.get("seat"), step.get("command"), step.get("keep")
            entry = Entry(step["kind"], seat, command, step.get("texts", []), keep)
            move = self.game.grammar.parse(command) if command else None
            played = Played(step["number"], entry.kind, seat, move, wait)
            if entry.kind == "undo":
                match.undo(opening, entries, entry)
                played.undoes, *to_put_back = in_force[keep:]
                played.seat, wait = played.undoes.seat, played.undoes.wait
                del in_force[keep:]
                self.played.append(played)
            else:
                before = _what_is_open(match)
                match.apply(entry)
                if to_put_back and (to_put_back[0].seat, to_put_back[0].move) == (seat, move):
                    in_force.append(to_put_back.pop(0))
                else:
                    to_put_back = []
                    in_force.append(played)
                    self.played.append(played)
                if _what_is_open(match) != before:
                    wait = self._new_wait(match)
            entries.append(entry)
            self._note(wait)

    def _new_wait(self, match):
        return Wait(match.decisions, match.sealed_round is not None, self.game.stage(match.state))

    def _note(self, wait):
        wait.positions.append(len(self.waits))
        self.waits.append(wait)

    def reached_by(self, position):
        """The first moment at which the log is known to have been so long."""
        return min((mail.written for at, mail in self.sightings if at >= position), default=DUSK)

    def _not_before(self, position):
        """A sealed entry does not show, so only the sight of an earlier wait rules it out."""
        while position and self.waits[position - 1] is self.waits[position]:
            position -= 1
        return max((mail.written for at, mail in self.sightings if at < position), default=DAWN)

    def opened_after(self, wait):
        return self._not_before(wait.positions[0])

    def positions_shown_by(self, mail):
        is_of_this_game = mail.table == self.table.name and not mail.written.undone
        return [self._positions[mail.seal]] if is_of_this_game and mail.seal else []


def _what_is_open(match):
    if match.sealed_round is not None:
        return match.sealed_round
    return [(getattr(wait, "seat", None), wait.number) for wait in match.waits]
