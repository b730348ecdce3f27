"""HTML as plain text, with `>` before what is quoted and `-- ` before a signature."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pbem.mail import limits
from pbem.mail.limits import OverLimit
from pbem.mail.parse.html_limits import simplify_html
from pbem.mail.parse.patterns import SIGNATURE_END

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
    return "\n".join(lay_out(html).lines)


def lay_out(html: str) -> "TextLayout":
    body = LexborHTMLParser(simplify_html(html)).body
    layout = TextLayout()
    if body is not None:
        layout.add_children(body, 0, keep_lines=False)
    layout.end_line()
    return layout


class TextLayout:
    """Lays text out in lines, as a browser would."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.extras: list[tuple[int, str]] = []
        """Outside quotes: the line and target of each hidden link. A picture has no target."""
        self._pieces: list[str] = []
        self._quoted = False
        self._has_own_text = False
        self._has_picture = False

    def end_line(self, *, even_if_empty: bool = False) -> None:
        line = "".join(self._pieces).lstrip(" ")
        if line != _SIGNATURE_MARK:
            line = line.rstrip(" ")
        self._pieces.clear()
        if line or even_if_empty or self._has_picture:
            self._has_picture = False
            self.lines.append(f"> {line}" if self._quoted else line)
            self._has_own_text |= bool(line.strip()) and not self._quoted

    def add_children(self, parent: LexborNode, depth: int, *, keep_lines: bool) -> None:
        if depth > limits.MAX_HTML_DEPTH:
            raise OverLimit(limits.MAX_HTML_DEPTH, "levels of HTML tags")
        for node in parent.iter(include_text=True):
            tag = node.tag or ""
            if tag == "-text":
                self._add_text(node.text_content or "", keep_lines=keep_lines)
            elif tag == "br":
                self.end_line(even_if_empty=True)
            elif tag not in _NOT_DISPLAYED:
                attributes = node.attributes
                style = (attributes.get("style") or "").lower()
                if "hidden" in attributes or _HIDDEN.search(style):
                    continue
                names = " ".join(attributes.get(a) or "" for a in ("class", "id", "data-marker"))
                was_quoted = self._quoted
                is_signature = self._open(tag, names, style)
                self._add_extra(node)
                preformatted = keep_lines or tag == "pre" or bool(_KEEPS_LINES.search(style))
                self.add_children(node, depth + 1, keep_lines=preformatted)
                self._close(tag, names, style, was_quoted=was_quoted)
                if is_signature:
                    self.lines.append(SIGNATURE_END)

    def _add_extra(self, node: LexborNode) -> None:
        attributes = node.attributes
        alt, target = attributes.get("alt") or "", attributes.get("href") or ""
        if self._quoted or attributes.get("width") in ("0", "1"):  # a pixel that tracks the reader
            return
        if node.tag == "img" and _EMOJI.fullmatch(alt):
            self._add_text(alt, keep_lines=False)
        elif node.tag == "img":
            # Its line is kept even if it has no text, so that it is not taken for the next one.
            self._has_picture = True
            self.extras.append((len(self.lines), ""))
        elif (link := _LINK.fullmatch(target)) and link[1].rstrip("/") not in node.text():
            self.extras.append((len(self.lines), target.removeprefix("mailto:")))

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

    def _open(self, tag: str, names: str, style: str) -> bool:
        """Start an element, and say whether it is a signature's box."""
        indents = _ONLY_INDENTS.search(style) and "border-left" not in style
        quotes = (tag == "blockquote" and not indents) or _QUOTE.search(names)
        if tag in _BLOCKS or quotes:
            self.end_line()
        if quotes:
            self._quoted = True
        elif tag == "hr":
            self._pieces.append("_" * 32)
        elif tag in _BLOCKS and self._has_own_text and _SIGNATURE.search(names):
            # With nothing typed above it, the answer was typed into the signature's box.
            self._pieces.append(_SIGNATURE_MARK)
            self.end_line()
            return not self._quoted
        return False

    def _close(self, tag: str, names: str, style: str, *, was_quoted: bool) -> None:
        if tag in _BLOCKS or self._quoted != was_quoted:
            self.end_line()
        elif tag in ("td", "th"):
            self._add_text(" ", keep_lines=False)
        # Word and its like write each line as a paragraph without margins.
        if tag in _PARAGRAPHS and "Mso" not in names and "margin" not in style:
            self.end_line(even_if_empty=True)
        self._quoted = was_quoted
