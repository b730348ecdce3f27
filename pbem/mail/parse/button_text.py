"""Putting a button's text back in front, where a mail program left the cursor before it."""

from collections.abc import Sequence

from pbem.mail.message import Line
from pbem.mail.parse import patterns

_NOT_GLUE = "\"'“‘«([<*_-•/#>|"


def with_button_text_first(
    lines: list[Line], reusable: Sequence[str], *, tapped: bool
) -> list[Line]:
    """If a button's text ends the last run of the writer's lines, it moves to that run's front."""
    typed = (i + 1 for i, line in enumerate(lines) if line.origin == "typed" and line.text)
    start = end = max(typed, default=0)
    while start and lines[start - 1].origin in ("typed", "marked"):
        start -= 1
    text = "\n".join(line.text for line in lines[start:end])
    endings = (button for button in reusable if button.strip() and text.endswith(button.rstrip()))
    button = max(endings, key=len, default="")
    words = text.removesuffix(button.rstrip())
    if not button or not words.strip() or not _was_typed_before(words, button, tapped=tapped):
        return lines
    moved = button + words if button.endswith(" ") else f"{button}\n{words}"
    return [*lines[:start], *(Line(t, "typed") for t in moved.rstrip().split("\n")), *lines[end:]]


def _was_typed_before(words: str, button: str, *, tapped: bool) -> bool:
    """False where the button's text may be the last word of the writer's own sentence."""
    if not words[-1].isspace():
        return not words[-1].isupper() and words[-1] not in _NOT_GLUE
    # After a space, a whole command may end a sentence such as "I will not PASS".
    if not tapped or not button.endswith(" "):
        return False
    starts = (patterns.TEXT_COMMAND, patterns.CAPITAL_VERB)
    return not any(start.match(line) for line in words.split("\n") for start in starts)
