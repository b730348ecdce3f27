"""Mail addresses, read the same way on every build of Python."""

import re

_ATOM = r"[a-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LOCAL = re.compile(rf"(?!-){_ATOM}(?:\.{_ATOM})*")
_LABEL = r"(?!-)[a-z0-9-]{1,63}(?<!-)"
_DOMAIN = re.compile(rf"(?:{_LABEL}\.)+(?![0-9]+$){_LABEL}")
_TOKEN = re.compile(
    r'"(?P<quoted>(?:[^"\\]|\\.)*+)"?'
    r"|\((?P<comment>(?:[^()\\]|\\.|\([^()]*+\))*+)\)?"
    r"|<(?P<angled>[^<>]*+)>?"
    r"|(?P<mark>[,;:])"
    r'|(?P<word>=\?[^?\s]++\?[bqBQ]\?[^?\s]*+\?=|[^\s"(<,;:]++)'
)


def normal_address(text: str) -> str | None:
    """One bare address in lower case with an ASCII domain, or None if it is unsafe to send to."""
    if len(text) > 320:
        return None
    local, _, domain = text.strip().rpartition("@")
    if not local.isascii() or not domain.isprintable():
        return None
    if not domain.isascii():
        # The standard library's codec is IDNA 2003, which sends straße.de to strasse.de.
        import idna

        try:
            domain = idna.encode(domain, uts46=True).decode()
        except UnicodeError:
            return None
    local, domain = local.lower(), domain.lower()
    # "=?" would open an encoded word once the address is written into a header.
    if len(local) > 64 or len(local) + len(domain) > 253 or "=?" in local:
        return None
    return f"{local}@{domain}" if _LOCAL.fullmatch(local) and _DOMAIN.fullmatch(domain) else None


def mailboxes(header: str) -> list[tuple[str, str]]:
    """The display names and addresses in a header, as written there."""
    found: list[tuple[str, str]] = []
    words: list[str] = []
    angled: list[str] = []
    comment = ""
    for token in _TOKEN.finditer(header + ","):
        kind = str(token.lastgroup)
        if kind == "angled":
            angled.append(token[kind].strip())
        elif kind == "comment":
            comment = token[kind]
        elif kind != "mark":
            words.append(token[0])
        else:
            if angled:
                name = " ".join(re.sub(r'\\(.)|"', r"\1", word) for word in words)
                found += [(name, address) for address in angled]
            elif token[0] != ":" and any("@" in word for word in words):
                found.append((comment, " ".join(words)))
            words, angled, comment = [], [], ""
    return found


def addresses_in(header: str) -> list[str]:
    """The usable addresses in a header, among its first hundred."""
    written = mailboxes(header[:20_000])[:100]
    return [usable for _, address in written if (usable := normal_address(address))]
