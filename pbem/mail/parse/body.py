"""Choosing and decoding the parts of a mail that its writer typed."""

import re
from collections.abc import Iterator, Sequence

from pbem.mail import limits
from pbem.mail.message import passages_of
from pbem.mail.parse.html import html_to_text
from pbem.mail.parse.mime import Part, decode
from pbem.mail.parse.patterns import PICTURE
from pbem.mail.parse.quote_headers import Answered
from pbem.mail.parse.sanitize import clean
from pbem.mail.parse.structure import Body, read_structure

_PICTURE_PLACEHOLDER = re.compile(r"\[(?:cid|image):[^\]\n]{1,200}\]")
_SEE_THE_HTML = re.compile(r"(?:this|your|to view|please)\b.{0,80}\bhtml\b", re.IGNORECASE)
_MAY_HAVE_EXTRAS = re.compile(rb"<img|href\W{1,4}(?:http|mailto:[^?\"'<>]{1,200}[\"'>])", re.I)
_AROUND_A_LINK = re.compile(r"^https?://(?:www\.)?|/$", re.IGNORECASE)
_MAX_LINKS = 20
_PGP_SIGNED = "-----BEGIN PGP SIGNED MESSAGE-----"
_TYPE_IT = "Please type your words in the mail itself."


def read_body(mail: Part, answered: Answered) -> Body:
    """From the plain text, unless that is missing or has lost what the HTML kept."""
    plain, html = _displayed_parts(mail, "text/plain"), _displayed_parts(mail, "text/html")
    body = page = read_structure(_text_of(plain), answered)
    is_enough = plain == html or _plain_is_enough(body, html)
    if not is_enough or (plain != html and any(_MAY_HAVE_EXTRAS.search(p.content) for p in html)):
        try:
            page = read_structure(_text_of(html), answered)
        except limits.OverLimit:
            if not is_enough and not passages_of(body.lines):
                raise
            html = []
    lines = body.lines if is_enough or _is_blank(page) else page.lines
    text = "".join(text for text, _ in lines)
    hidden = [
        extra
        for extra in list(dict.fromkeys(page.extras))[:_MAX_LINKS]
        if extra == PICTURE or _AROUND_A_LINK.sub("", extra) not in text
    ]
    return Body(lines, tuple(dict.fromkeys([*hidden, *_files(mail, html)])))


def why_unreadable(mail: Part, *, has_text: bool) -> str | None:
    """The cause and the remedy, if what the sender wrote may be in a part that is not read."""
    if any(part.parameters.get("smime-type", "").lower() == "signed-data" for part in mail.walk()):
        return (
            "Your mail's text is packed inside its S/MIME signature, where I cannot read it. "
            "Please send it again unsigned, or signed as clear text."
        )
    if any(part.is_encrypted for part in mail.walk()):
        return "Your mail is encrypted, so I cannot read it. Please send it without encryption."
    if has_text or not mail.files:
        return None
    names = [part.parameters.get("name", "").lower() for part in mail.files]
    if "winmail.dat" in names or any(part.media_type.endswith("ms-tnef") for part in mail.files):
        return (
            "Your mail came in Outlook's Rich Text format (winmail.dat), which I cannot read. "
            "Please choose HTML or Plain Text under Format Text, and send it again."
        )
    if all(part.media_type.startswith("image/") for part in mail.files):
        return f"I found only a picture in your mail, and I cannot read pictures. {_TYPE_IT}"
    return f"I found only an attachment in your mail, and I do not open attachments. {_TYPE_IT}"


def _is_blank(body: Body) -> bool:
    return not any(text for text, _ in body.lines)


def _plain_is_enough(plain: Body, html: Sequence[Part]) -> bool:
    if plain.is_mangled or _is_blank(plain):
        return False
    if any(shape in ("quote", "unmarked") for _, shape in plain.lines):
        return True
    quotes = any(b"<blockquote" in part.content for part in html)
    return not quotes and not _SEE_THE_HTML.match("".join(passages_of(plain.lines)[:1]))


def _files(mail: Part, html: Sequence[Part]) -> Iterator[str]:
    """A picture that the HTML shows is left out, as it has been judged by where it stands."""
    for part in mail.files:
        reference = f"cid:{part.get('content-id', '').strip('<>')}".encode()
        if "content-id" not in part or not any(reference in page.content for page in html):
            yield PICTURE if part.media_type.startswith("image/") else "(an attachment)"


def _displayed_parts(part: Part, preferred: str) -> list[Part]:
    """The text parts that a mail program would show, in order."""
    if part.is_encrypted or part.media_type == "multipart/digest":
        return []
    if not part.children:
        # A multipart whose boundary never comes is shown as it stands.
        readable = part.media_type.startswith(("text/plain", "text/html", "multipart/"))
        return [part] if readable and not part.is_attachment else []
    children = [found for child in part.children if (found := _displayed_parts(child, preferred))]
    if part.media_type == "multipart/alternative":
        return max(children, key=lambda found: found[0].media_type == preferred, default=[])
    if part.media_type in ("multipart/signed", "multipart/related"):
        return children[0] if children else []
    return [text for found in children for text in found]


def _text_of(parts: Sequence[Part]) -> str:
    limits.check(sum(len(part.content) for part in parts), limits.MAX_TEXT_BYTES, "bytes of text")
    tags = sum(part.content.count(b"<") for part in parts if part.media_type == "text/html")
    limits.check(tags, limits.MAX_HTML_TAGS, "HTML tags")
    return "\n".join(map(_as_text, parts))


def _as_text(part: Part) -> str:
    text = decode(part.content, part.charset)
    if part.media_type == "text/html":
        return clean(html_to_text(text))
    text = clean(text)
    if part.parameters.get("format", "").lower() == "flowed":
        text = _unflow(text, delete_space=part.parameters.get("delsp", "").lower() == "yes")
    if text.lstrip().startswith(_PGP_SIGNED):
        signed = text.lstrip().partition("\n\n")[2].partition("\n-----BEGIN PGP SIGNATURE-----")[0]
        text = re.sub(r"(?m)^- ", "", signed)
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
