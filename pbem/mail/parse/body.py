"""Choosing and decoding the parts of a mail that its writer typed."""

import re
from collections.abc import Sequence

from pbem.mail import limits
from pbem.mail.limits import OverLimit
from pbem.mail.message import passages_of
from pbem.mail.parse.decoding import decode
from pbem.mail.parse.mime import Part
from pbem.mail.parse.quote_headers import Answered
from pbem.mail.parse.sanitize import clean
from pbem.mail.parse.structure import Body, read_structure

_EMBEDDED_PICTURE = re.compile(rb";base64,[A-Za-z0-9+/=\s]{100,}+")
_PICTURE_PLACEHOLDER = re.compile(r"\[(?:cid|image):[^\]\n]{1,200}\]")
_SEE_THE_HTML = re.compile(r"(?:this|your|to view|please)\b.{0,80}\bhtml\b", re.IGNORECASE)
_PGP_SIGNED = "-----BEGIN PGP SIGNED MESSAGE-----"
PGP_ENCRYPTED = "-----BEGIN PGP MESSAGE-----"


def read_body(mail: Part, answered: Answered) -> Body:
    """From the plain text, unless that is missing or has lost what the HTML kept."""
    plain, html = displayed_parts(mail, "text/plain"), displayed_parts(mail, "text/html")
    body = read_structure(_text_of(plain), answered)
    if plain == html or _plain_is_enough(body, html):
        return body
    try:
        from_html = read_structure(_text_of(html), answered)
    except OverLimit:
        if passages_of(body.lines):
            return body
        raise
    return body if from_html.is_blank else from_html


def _plain_is_enough(plain: Body, html: Sequence[Part]) -> bool:
    if plain.is_mangled or plain.is_blank:
        return False
    if any(shape in ("quote", "unmarked") for _, shape in plain.lines):
        return True
    quotes = any(b"<blockquote" in part.content for part in html)
    return not quotes and not _SEE_THE_HTML.match("".join(passages_of(plain.lines)[:1]))


def displayed_parts(part: Part, preferred: str) -> list[Part]:
    """The text parts that a mail program would show, in order."""
    if not part.children:
        # A multipart whose boundary never comes is shown as it stands.
        readable = part.media_type.startswith(("text/plain", "text/html", "multipart/"))
        return [part] if readable and not part.is_attachment else []
    if part.media_type in ("multipart/encrypted", "multipart/digest"):
        return []
    children = [found for child in part.children if (found := displayed_parts(child, preferred))]
    if part.media_type == "multipart/alternative" and children:
        return max(children, key=lambda found: found[0].media_type == preferred)
    if part.media_type in ("multipart/signed", "multipart/related"):
        return children[0] if children else []
    return [text for found in children for text in found]


def check_size(parts: Sequence[Part]) -> None:
    """Raise `OverLimit` if the parts together have too much text or too many tags."""
    contents = [_content(part) for part in parts]
    if sum(map(len, contents)) > limits.MAX_TEXT_BYTES:
        raise OverLimit(limits.MAX_TEXT_BYTES, "bytes of text")
    if sum(part.media_type == "text/html" for part in parts) > 1:
        tags = sum(content.count(b"<") for content in contents)
        if tags > limits.MAX_HTML_TAGS:
            raise OverLimit(limits.MAX_HTML_TAGS, "HTML tags")


def _text_of(parts: Sequence[Part]) -> str:
    check_size(parts)
    return "\n".join(map(_as_text, parts))


def _content(part: Part) -> bytes:
    if part.media_type != "text/html":
        return part.content
    return _EMBEDDED_PICTURE.sub(b"", part.content)


def decoded(part: Part) -> str:
    return decode(_content(part), part.parameters.get("charset", ""))


def _as_text(part: Part) -> str:
    if part.media_type == "text/html":
        from pbem.mail.parse.html import html_to_text

        return clean(html_to_text(decoded(part)))
    text = clean(decoded(part))
    if part.parameters.get("format", "").lower() == "flowed":
        text = _unflow(text, delete_space=part.parameters.get("delsp", "").lower() == "yes")
    if text.lstrip().startswith(_PGP_SIGNED):
        signed = text.lstrip().partition("\n\n")[2].partition("\n-----BEGIN PGP SIGNATURE-----")[0]
        text = re.sub(r"(?m)^- ", "", signed)
    if text.lstrip().startswith(PGP_ENCRYPTED):
        return ""
    return _PICTURE_PLACEHOLDER.sub("", text)


def _unflow(text: str, *, delete_space: bool) -> str:
    """Join the lines that `format=flowed` broke (RFC 3676)."""
    pieces: list[str] = []
    flowing_at = None
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth = len(line) - len(content)
        content = content.removeprefix(" ")
        if depth != flowing_at or content == "-- ":
            pieces.append(f"\n{'>' * depth} " if depth else "\n")
        flows = content.endswith(" ") and content != "-- " and not content.isspace()
        pieces.append(content[:-1] if flows and delete_space else content)
        flowing_at = depth if flows else None
    return "".join(pieces)[1:]
