"""What a mail holds beside its words: pictures, attachments and the targets of links."""

import re
from collections.abc import Iterator

from pbem.mail.limits import OverLimit
from pbem.mail.parse.body import check_size, decoded, displayed_parts
from pbem.mail.parse.mime import Part
from pbem.mail.parse.quote_headers import Answered
from pbem.mail.parse.sanitize import clean
from pbem.mail.parse.structure import Body, read_structure

_PICTURE = "(a picture)"
_MAY_HAVE_EXTRAS = re.compile(rb"<img|href\W{1,4}(?:http|mailto:[^?\"'<>]{1,200}[\"'>])", re.I)
_MAX_LINKS = 20


def extras_in(mail: Part, body: Body, answered: Answered) -> tuple[str, ...]:
    """A line for each kind of file and each hidden link, outside quotes and marked signatures."""
    pages = [part for part in displayed_parts(mail, "text/html") if part.media_type == "text/html"]
    try:
        check_size(pages)
        found = list(dict.fromkeys(text for page in pages for text in _in_html(page, answered)))
    except OverLimit:  # the plain text has been read, and stands
        found, pages = [], []
    text = "".join(text for text, _ in body.lines)
    extras = [extra for extra in found[:_MAX_LINKS] if extra == _PICTURE or extra not in text]
    for part in filter(is_file, mail.walk()):
        # A picture that the HTML shows has been judged by where it stands.
        reference = f"cid:{part.get('content-id', '').strip('<>')}".encode()
        if "content-id" not in part or not any(reference in page.content for page in pages):
            extras.append(_PICTURE if part.media_type.startswith("image/") else "(an attachment)")
    return tuple(dict.fromkeys(extras))


def is_file(part: Part) -> bool:
    """Whether the part is a file that the writer added, which a signature or its key is not."""
    if part.media_type.startswith("multipart/") or part.media_type.endswith(
        ("-signature", "-keys")
    ):
        return False
    return part.is_attachment or not part.media_type.startswith("text/")


def _in_html(page: Part, answered: Answered) -> Iterator[str]:
    if not _MAY_HAVE_EXTRAS.search(page.content):
        return
    from pbem.mail.parse.html import lay_out

    layout = lay_out(decoded(page))
    body = read_structure("\n".join(clean(t).replace("\n", " ") for t in layout.lines), answered)
    lines = zip(body.sources, body.lines, strict=True)
    not_own = {source for source, (_, shape) in lines if shape not in ("fresh", "separated")}
    for source, target in layout.extras:
        if source not in not_own:
            yield " ".join(clean(target).split()) or _PICTURE
