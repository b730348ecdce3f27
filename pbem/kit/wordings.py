"""How people say a command when they do not know its form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Wordings:
    """The phrases of one command, in lower case. Its name and aliases need not be among them.

    In a phrase, `(a|b)` is either, `[a|b]` may be left out, and `<name>` is one of the command's
    blanks. `<about>` is a seat in `Choice.about`. A required blank is also found by itself,
    anywhere in the sentence. Contractions are written out, as in `i am in`. Words such as "I",
    "would like to" and "please" are always allowed. Any other word makes the server ask.
    """

    says: Sequence[str] = ()
    """Phrases that ask for the command, such as `cash in`."""
    details: Sequence[str] = ()
    """Phrases that may go with it but do not ask for it, such as `a bribe of <red>`."""
    suggests: Sequence[str] = ()
    """Phrases that might mean it, such as `oops`. They bring a question, unless the command only
    looks something up. `yes` and `no` here stand for every way to say them."""
    answer: Literal["yes", "no"] | None = None
    """What a bare yes or no means, in reply to a decision that the command answers."""
    implied: bool = False
    """Its blanks are enough without any phrase, as "cooperate" is for `ACCEPT <stance>`. If it
    answers no decision, it needs all its blanks and a phrase that suggests it."""
    risk: Literal["none", "usual", "grave"] = "usual"
    """With `none` it only looks something up, so a question may ask for it. A `grave` command is
    never carried out from plain words without asking."""
    complaints: Sequence[str] = ()
    """Phrases such as `abuse`, which suggest the command wherever they stand in prose or in a reply
    to talk. If it takes text, it is offered with all that was written."""
    means: str = ""
    """How a question puts it in words, such as `Offer <colour> a deal[, or else <fallback>]`. What
    is in square brackets is left out with its blank. Without this, the summary is shown."""
