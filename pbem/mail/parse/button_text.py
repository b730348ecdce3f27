"""Putting a button's text back in front, where a mail program left the cursor before it."""

from collections.abc import Sequence

from pbem.mail.message import Line
from pbem.mail.parse import patterns

_NOT_GLUE = "\"'“‘«([<*_-•/#>|"


def move_button_text(lines: Sequence[Line], reusable: Sequence[str], *, tapped: bool) -> list[Line]:
    """A run of the writer's lines, with the button's text that ends it moved to its front."""
    text = "\n".join(line.text for line in lines)
    endings = (button for button in reusable if button.strip() and text.endswith(button.rstrip()))
    button = max(endings, key=len, default="")
    words = text.removesuffix(button.rstrip())
    if not button or not words.strip() or not _was_typed_before(words, button, tapped=tapped):
        return list(lines)
    typed = [
        Line(t, line.origin) for t, line in zip(words.rstrip().split("\n"), lines, strict=False)
    ]
    if button.endswith(" "):
        button += typed.pop(0).text
    return [*(Line(part, "typed") for part in button.split("\n")), *typed]


def _was_typed_before(words: str, button: str, *, tapped: bool) -> bool:
    """False where the button's text may be the last word of the writer's own sentence."""
    if not words[-1].isspace():
        return not words[-1].isupper() and words[-1] not in _NOT_GLUE
    # After a space, a whole command may end a sentence such as "I will not PASS".
    if not tapped or not button.endswith(" "):
        return False
    starts = (patterns.TEXT_COMMAND, patterns.CAPITAL_VERB)
    return not any(start.match(line) for line in words.split("\n") for start in starts)
