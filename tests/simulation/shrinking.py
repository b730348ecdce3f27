"""Cuts a failing script down by delta debugging, and prints it as a test."""

import re
from collections import Counter
from dataclasses import replace

from tests.simulation.runs import replay, transcript_of
from tests.simulation.steps import Write

_ENDING = 15
"""The end of each run costs about as much as so many steps."""


class Shrinker:
    """It keeps a change if the same kind of failure remains, until it has run `effort` steps."""

    def __init__(self, script, failure, new_database_url, effort=12_000):
        self.script = script
        self.failure = failure
        self._new_database_url = new_database_url
        self._effort = effort

    def shrink(self):
        self._drop_the_end()
        self._drop_other_tables()
        self._drop_refused_mail()
        self._drop_steps_alike(lambda step: getattr(step, "about", None))
        self._drop_steps_alike(_first_word)
        self._drop_runs_of_steps()
        self._simplify_mails()
        self._drop_runs_of_steps()
        return self

    def _try(self, script):
        if self._effort <= 0 or script == self.script:
            return False
        self._effort -= len(script) + _ENDING
        for failure in replay(script, self._new_database_url).failures:
            if failure.kind == self.failure.kind:
                self.script, self.failure = script, failure
                return True
        return False

    def _drop_the_end(self):
        for margin in (0, 10, 40):
            self._try([step for step in self.script if step.number <= self.failure.step + margin])

    def _drop_other_tables(self):
        mails = transcript_of(self.script, self._new_database_url).mails
        table = self.failure.table
        elsewhere = [m for m in mails if table and m.about and not table.startswith(m.about)]
        self._drop_letters_answered_by(elsewhere)

    def _drop_refused_mail(self):
        mails = transcript_of(self.script, self._new_database_url).mails
        self._drop_letters_answered_by(
            [m for m in mails if m.kind == "error" and not m.is_question]
        )

    def _drop_letters_answered_by(self, mails):
        answered = {mail.answers for mail in mails}
        self._try([step for step in self.script if step.message_id not in answered])

    def _drop_steps_alike(self, likeness):
        for value, _ in Counter(map(likeness, self.script)).most_common():
            self._try([step for step in self.script if likeness(step) != value])

    def _drop_runs_of_steps(self):
        length = max(len(self.script) // 4, 1)
        while length:
            for end in range(len(self.script), 0, -length):
                self._try(self.script[: max(end - length, 0)] + self.script[end:])
            length //= 2

    def _simplify_mails(self):
        for at in range(len(self.script)):
            while isinstance(self.script[at], Write) and any(
                self._try([*self.script[:at], simpler, *self.script[at + 1 :]])
                for simpler in _simpler(self.script[at])
            ):
                pass

    def as_test(self):
        kinds = ", ".join(sorted({type(step).__name__ for step in self.script}))
        name = re.sub(r"\W+", "_", self.failure.kind)
        steps = "".join(f"        {step!r},\n" for step in self.script)
        remark = "".join(f"# {line}\n" for line in str(self.failure).splitlines())
        return (
            f"{remark}from tests.simulation.runs import replay\n"
            f"from tests.simulation.steps import {kinds}\n\n\n"
            f"def test_never_{name}(new_database_url):\n    script = [\n{steps}    ]\n"
            "    assert not replay(script, new_database_url).failures\n"
        )


def _first_word(step):
    return step.text.split()[0] if isinstance(step, Write) else type(step)


def _simpler(step):
    plain = Write(step.number, step.who, step.text, step.about)
    usual_post = replace(plain, as_of=step.as_of, back=step.back)
    yield from (each for each in dict.fromkeys([plain, usual_post]) if each != step)
    lines = step.text.split("\n")
    for at in range(len(lines)) if lines[1:] else ():
        yield replace(step, text="\n".join(lines[:at] + lines[at + 1 :]))
