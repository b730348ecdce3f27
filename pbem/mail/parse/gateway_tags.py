"""Removing the tags, such as "[EXTERNAL]", that gateways put on a subject or a body."""

import re

from pbem.mail.parse import patterns
from pbem.mail.parse.patterns import any_of

_TAG_WORD = any_of(
    "ext extern(?:al|e|o|a|t)? esterno ulkoinen zewnętrzn[ay] внешн\\w\\w outside"
    " 外部(?:邮件|メール)? spam junk bulk phish(?:ing)? suspicious caution warning unverified"
    " untrusted scanned newsletter marketing"
)
_TAG_FILLER = any_of(
    "e-?mail mail message sender source origin possible probable probably potential suspect(?:ed)?"
    " likely maybe use with from high medium low score nachricht absender courriel correo"
)
_TAG_TEXT = (
    rf"(?:[\s!*:-]*+{_TAG_FILLER}\b){{0,3}}[\s!*:-]*+{_TAG_WORD}\b"
    rf"(?:[\s!*:,-]*+(?:{_TAG_WORD}|{_TAG_FILLER})\b){{0,4}}[\s\d!?*:=.%/-]*+"
)
_ENCLOSED_TAG = (
    rf"(?:[\[({{<【]{_TAG_TEXT}[\])}}>】]|[*+#]{{1,6}}+{_TAG_TEXT}(?:[+#]{{1,6}}+|(?<=[*\s])))"
)
_LEADING_TAG = re.compile(
    rf"((?:{patterns.REPLY_PREFIX} ?){{0,5}})"
    rf"(?:{_ENCLOSED_TAG}:?|(?:ext|extern(?:al|e|o)?|spam)(?: e-?mail| sender)?(?: ?:| - )) *",
    re.IGNORECASE,
)
_TRAILING_TAG = re.compile(rf" ?\[{_TAG_TEXT}\]$", re.IGNORECASE)
_TAG_BEFORE_TEXT = re.compile(rf"\A\s*+\[{_TAG_TEXT}\]:? *+", re.IGNORECASE)


def without_gateway_tags(subject: str) -> str:
    """Without "[EXTERNAL]", "***SPAM***" and their like. Other words in brackets stay."""
    while tag := _LEADING_TAG.match(subject):
        subject = tag[1] + subject[tag.end() :]
    return _TRAILING_TAG.sub("", subject).strip()


def without_leading_tag(text: str) -> str:
    """A body without the tag in front of its first words, and with as many lines as before."""
    return _TAG_BEFORE_TEXT.sub(lambda tag: "\n" * tag[0].count("\n"), text)
