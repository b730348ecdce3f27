"""HTML as plain text, with `>` before what is quoted and `-- ` before a signature."""

import re
from collections import defaultdict
from html.parser import HTMLParser
from typing import NamedTuple

from pbem.mail.parse.patterns import EXTRA, PICTURE, SIGNATURE_END

_NOT_DISPLAYED = {"title", "style", "script", "template", "svg", "xml", "select"}
_EMPTY = {"area", "base", "br", "col", "hr", "img", "input", "link", "meta", "wbr"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _PARAGRAPHS | {
    *("div", "blockquote", "pre", "hr", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr"),
    *("address", "article", "aside", "center", "footer", "header", "main", "section", "caption"),
}
_BOXES = (_BLOCKS - {"p"}) | _NOT_DISPLAYED | {"td", "th"}
# Not gmail_quote or moz-cite-prefix: people type inside those.
_QUOTE = re.compile(
    r"yahoo_quoted|__QUOTED_TEXT__|zmail_extra|tutanota_quote|mail-editor-reference-message"
    r"|OLK_SRC_BODY_SECTION|moz-forward-container|isForwardContent|isReplyContent"
)
# On phones, Apple Mail and Outlook put typed lines into the signature's box.
_SIGNATURE = re.compile(r"(?<!applemail)(?<!mobile-)signature", re.IGNORECASE)
_SIGNATURE_MARK = "-- "
_HIDDEN = re.compile(r"display\s?:\s?none")
_KEEPS_LINES = re.compile(r"white-space\s?:\s?(?:pre|break-spaces)")
_ONLY_INDENTS = re.compile(r"border\s?:\s?none")
_LINK = re.compile(r"https?://|mailto:(?!.*\?)", re.IGNORECASE)
_EMOJI = re.compile(r"[^\w\0-\x7f]{1,8}")
_SPACE = re.compile(r"[ \t\r\n\f]+")
# The parser raises on some marked sections, and on a character's number that is very long.
_UNPARSABLE = re.compile(r"(?<=<!)\[|&#\d{10,}")


def html_to_text(html: str) -> str:
    layout = _Layout()
    # The parser is not closed, which takes quadratic time over tags that never end.
    layout.feed(_UNPARSABLE.sub(" ", html).replace("\r\n", "\n") + "<div>")
    layout.end_line()
    return "\n".join(layout.lines)


class _Element(NamedTuple):
    tag: str
    depth: int = 0
    """How many blocks it is in, counting itself."""
    is_hidden: bool = False
    is_quoted: bool = False
    keeps_lines: bool = False
    last_line: str | None = None
    """What follows it: a blank line after a paragraph, or the end of a signature."""


class _Layout(HTMLParser):
    """Lays text out in lines, as a browser would."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self._pieces: list[str] = []
        self._extras: list[str] = []
        self._open = [_Element("")]
        self._depths: dict[str, list[int]] = defaultdict(list)  # of the open elements, by tag
        self._has_own_text = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS and self._open[-1].tag == "p":
            self.handle_endtag("p")
        parent, values = self._open[-1], {name: value or "" for name, value in attrs}
        style = values.get("style", "").lower()
        names = " ".join(values.get(name, "") for name in ("class", "id", "data-marker"))
        hides = tag in _NOT_DISPLAYED or "hidden" in values or bool(_HIDDEN.search(style))
        indents = _ONLY_INDENTS.search(style) and "border-left" not in style
        quotes = (tag == "blockquote" and not indents) or bool(_QUOTE.search(names))
        keeps_lines = parent.keeps_lines or tag == "pre" or bool(_KEEPS_LINES.search(style))
        depth, is_hidden = parent.depth + (tag in _BLOCKS), parent.is_hidden or hides
        element = _Element(tag, depth, is_hidden, parent.is_quoted or quotes, keeps_lines)
        if not element.is_hidden and (tag in _BLOCKS or quotes):
            self.end_line()
            # With nothing typed above it, the answer was typed into the signature's box.
            if self._has_own_text and not element.is_quoted and _SIGNATURE.search(names):
                self.lines.append(_SIGNATURE_MARK)
                element = element._replace(last_line=SIGNATURE_END)
            # Word and its like write each line as a paragraph without margins.
            elif tag in _PARAGRAPHS and "Mso" not in names and "margin" not in style:
                element = element._replace(last_line=">" if element.is_quoted else "")
        self._open.append(element)
        self._depths[tag].append(depth)
        if not element.is_hidden:
            self._add_own_content(tag, values)
        if tag in _EMPTY:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        """Closes all that is open inside it, but emphasis or a paragraph closes no block."""
        if not (depths := self._depths[tag]) or (
            self._open[-1].depth > depths[-1] and tag not in _BOXES
        ):
            return
        while True:
            parent, element = self._open[-2:]
            ends_line = element.tag in _BLOCKS or element.is_quoted != parent.is_quoted
            if ends_line and not element.is_hidden:
                self.end_line()
            if element.last_line is not None:
                self.lines.append(element.last_line)
            self._depths[self._open.pop().tag].pop()
            if element.tag == tag:
                return

    def handle_data(self, data: str) -> None:
        if self._open[-1].is_hidden:
            return
        if self._open[-1].keeps_lines:
            *whole, data = data.split("\n")
            for line in whole:
                self._pieces.append(line)
                self.end_line(even_if_empty=True)
        else:
            data = _SPACE.sub(" ", data)
            if self._pieces and self._pieces[-1].endswith(" "):
                data = data.lstrip(" ")
        if data:
            self._pieces.append(data)

    def end_line(self, *, even_if_empty: bool = False) -> None:
        line, is_quoted = "".join(self._pieces).lstrip(" "), self._open[-1].is_quoted
        if line != _SIGNATURE_MARK:
            line = line.rstrip(" ")
        if line or even_if_empty or self._extras:
            self.lines.append(f"> {line}" if is_quoted else EXTRA.join([line, *self._extras]))
            self._has_own_text |= bool(line.strip()) and not is_quoted
        self._pieces, self._extras = [], []

    def _add_own_content(self, tag: str, values: dict[str, str]) -> None:
        if tag == "br":
            self.end_line(even_if_empty=True)
        elif tag == "hr":
            self.handle_data("_" * 32)
        elif tag in ("td", "th"):
            self.handle_data(" ")
        elif self._open[-1].is_quoted or values.get("width") in ("0", "1"):  # a tracking pixel
            return
        elif tag == "img" and _EMOJI.fullmatch(values.get("alt", "")):
            self.handle_data(values["alt"])
        elif tag == "img":
            self._extras.append(PICTURE)
        elif tag == "a" and _LINK.match(target := values.get("href", "")):
            self._extras.append(" ".join(target.removeprefix("mailto:").split()))
