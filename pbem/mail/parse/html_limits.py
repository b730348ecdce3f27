"""Cutting HTML down to what is safe to parse.

An HTML parser takes quadratic time over deep nesting, many attributes, and unclosed formatting
tags. So each tag is counted and written afresh, and the parser sees no tag but those.
"""

import re
from collections import Counter

from pbem.mail import limits

_MARKUP = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|[!?][^>]*+>?"
    r"|(?P<raw>script|style|title)\b.*?(?:</(?P=raw)\s*+>|\Z)"
    r"|(?P<closing>/?)(?P<name>[a-z][^\s/<>]*+)"
    r"""(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)>?"""
    r"|(?P<stray>))",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_KEPT_ATTRIBUTES = ("class", "id", "style", "hidden", "data-marker", "href", "alt", "width")
_FORMATTING = {
    *("a", "b", "big", "code", "em", "font", "i"),
    *("nobr", "s", "small", "strike", "strong", "tt", "u"),
}
_END_TAG_OPTIONAL = {
    *("area", "base", "br", "col", "hr", "img", "input", "link", "meta", "wbr"),
    *("p", "li", "dt", "dd", "tr", "td", "th", "option"),
}


def simplify_html(html: str) -> str:
    limits.check(html.count("<"), limits.MAX_HTML_TAGS, "HTML tags")
    unclosed: Counter[str] = Counter()
    depth = 0

    def rewrite(markup: re.Match[str]) -> str:
        nonlocal depth
        if not markup["name"]:
            return "" if markup["stray"] is None else "&lt;"
        name, closing = markup["name"].lower(), markup["closing"]
        name = "span" if name in _FORMATTING else name
        if name not in _END_TAG_OPTIONAL and (unclosed[name] or not closing):
            step = -1 if closing else 1
            unclosed[name] += step
            depth += step
            limits.check(depth, limits.MAX_HTML_DEPTH, "levels of HTML tags")
        return f"<{closing}{name}{_kept_attributes(markup['attributes'])}>"

    return _MARKUP.sub(rewrite, html)


def _kept_attributes(attributes: str) -> str:
    values = {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(attributes)}
    kept = (
        (name, re.sub('["<>]', "", values[name])) for name in _KEPT_ATTRIBUTES if name in values
    )
    return "".join(f' {name}="{value}"' for name, value in kept)
