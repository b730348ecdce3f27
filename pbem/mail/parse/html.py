"""HTML as plain text, with `>` before what is quoted and `-- ` before a signature."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pbem.mail import limits
from pbem.mail.parse.html_limits import simplify_html
from pbem.mail.parse.patterns import EXTRA, PICTURE, SIGNATURE_END

_NOT_DISPLAYED = {"head", "template", "svg", "xml", "select"}
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _PARAGRAPHS | {
    *("div", "blockquote", "pre", "hr", "li", "ul", "ol", "dl", "dt", "dd", "table", "tr"),
    *("address", "article", "aside", "center", "footer", "header", "main", "section", "caption"),
}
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
_LINK = re.compile(r"(?:https?://(?:www\.)?|mailto:(?!.*\?))(.+)", re.IGNORECASE)
_EMOJI = re.compile(r"[^\w\0-\x7f]{1,8}")
_SPACE = re.compile(r"[ \t\r\n\f]+")


def html_to_text(html: str) -> str:
    layout = _Layout()
    if body := LexborHTMLParser(simplify_html(html)).body:
        layout.add_children(body, 0, keep_lines=False)
    layout.end_line()
    return "\n".join(layout.lines)


class _Layout:
    """Lays text out in lines, as a browser would."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._pieces: list[str] = []
        self._extras: list[str] = []
        self._quoted = False
        self._has_own_text = False

    def end_line(self, *, even_if_empty: bool = False) -> None:
        line = "".join(self._pieces).lstrip(" ")
        if line != _SIGNATURE_MARK:
            line = line.rstrip(" ")
        if line or even_if_empty or self._extras:
            self.lines.append(f"> {line}" if self._quoted else EXTRA.join([line, *self._extras]))
            self._has_own_text |= bool(line.strip()) and not self._quoted
        self._pieces, self._extras = [], []

    def add_children(self, parent: LexborNode, depth: int, *, keep_lines: bool) -> None:
        limits.check(depth, limits.MAX_HTML_DEPTH, "levels of HTML tags")
        for node in parent.iter(include_text=True):
            if node.tag == "-text":
                self._add_text(node.text_content or "", keep_lines=keep_lines)
            elif node.tag == "br":
                self.end_line(even_if_empty=True)
            elif node.tag not in _NOT_DISPLAYED:
                self._add_element(node, depth, keep_lines=keep_lines)

    def _add_element(self, node: LexborNode, depth: int, *, keep_lines: bool) -> None:
        tag, attributes, was_quoted = node.tag, node.attributes, self._quoted
        style = (attributes.get("style") or "").lower()
        if "hidden" in attributes or _HIDDEN.search(style):
            return
        names = " ".join(attributes.get(name) or "" for name in ("class", "id", "data-marker"))
        indents = _ONLY_INDENTS.search(style) and "border-left" not in style
        quotes = (tag == "blockquote" and not indents) or bool(_QUOTE.search(names))
        if tag in _BLOCKS or quotes:
            self.end_line()
        self._quoted |= quotes
        # With nothing typed above it, the answer was typed into the signature's box.
        is_signature = tag in _BLOCKS and self._has_own_text and _SIGNATURE.search(names)
        if tag == "hr":
            self._pieces.append("_" * 32)
        elif is_signature and not self._quoted:
            self.lines.append(_SIGNATURE_MARK)
        if not self._quoted and attributes.get("width") not in ("0", "1"):  # a tracking pixel
            self._add_extra(node, attributes.get("alt") or "", attributes.get("href") or "")
        keep_lines = keep_lines or tag == "pre" or bool(_KEEPS_LINES.search(style))
        self.add_children(node, depth + 1, keep_lines=keep_lines)
        if tag in _BLOCKS or quotes:
            self.end_line()
        elif tag in ("td", "th"):
            self._add_text(" ", keep_lines=False)
        # Word and its like write each line as a paragraph without margins.
        if tag in _PARAGRAPHS and "Mso" not in names and "margin" not in style:
            self.end_line(even_if_empty=True)
        if is_signature and not self._quoted:
            self.lines.append(SIGNATURE_END)
        self._quoted = was_quoted

    def _add_extra(self, node: LexborNode, alt: str, target: str) -> None:
        if node.tag == "img" and _EMOJI.fullmatch(alt):
            self._add_text(alt, keep_lines=False)
        elif node.tag == "img":
            self._extras.append(PICTURE)
        elif (link := _LINK.fullmatch(target)) and link[1].rstrip("/") not in node.text():
            self._extras.append(" ".join(target.removeprefix("mailto:").split()))

    def _add_text(self, text: str, *, keep_lines: bool) -> None:
        if keep_lines:
            *whole, text = text.split("\n")
            for line in whole:
                self._pieces.append(line)
                self.end_line(even_if_empty=True)
        else:
            text = _SPACE.sub(" ", text)
            if self._pieces and self._pieces[-1].endswith(" "):
                text = text.lstrip(" ")
        if text:
            self._pieces.append(text)
