"""Reply tokens: unguessable, and unharmed by a change of letter case."""

import base64
import hashlib
import hmac
import html
import re
import secrets
from collections.abc import Iterator
from urllib.parse import unquote

from pbem.mail.message import IncomingMail
from pbem.referee.site import Site

LENGTH = 24
_LANE = 4
"""A token begins with its table's lane, so that mail can be queued without a look-up."""
TOKEN = re.compile(rf"(?:(?<![a-z0-9])|(?<=%2B))[a-z2-7]{{{LENGTH}}}(?![a-z0-9])", re.IGNORECASE)
"""In a button's link, the plus before it is escaped."""
_RANDOM = 10
PURPOSES = ("FORGET ME", "UNSUBSCRIBE")
"""The token of a question about one of these also vouches for that."""
_MOST_TRIED = 10
_MOST_ENCODINGS = 3
_LETTERS = b"abcdefghijklmnopqrstuvwxyz234567" * 8  # one for each byte, so five bits a letter


def new_token(lane_of: str, key: bytes, issued_for: str) -> str:
    """Its end is a keyed hash, by which it can be recognised when a restore has lost its ticket."""
    start = lane_for(lane_of) + secrets.token_bytes(_RANDOM).translate(_LETTERS).decode()
    return _signed(start, key, issued_for)


def is_genuine(token: str, key: bytes, issued_for: str) -> bool:
    return hmac.compare_digest(token, _signed(token[: _LANE + _RANDOM], key, issued_for))


def _signed(start: str, key: bytes, issued_for: str) -> str:
    digest = hmac.digest(key, f"{start} {issued_for}".encode(), "sha256")
    return (start + digest.translate(_LETTERS).decode())[:LENGTH]


def lane_for(name: str) -> str:
    return hashlib.sha256(name.encode()).digest()[:_LANE].translate(_LETTERS).decode()


def lane(token: str) -> str:
    return token[:_LANE].lower()


def tokens_in(*places: str) -> list[str]:
    found = (token.lower() for place in places for token in TOKEN.findall(place))
    return list(dict.fromkeys(found))[:_MOST_TRIED]


def tokens_of(mail: IncomingMail) -> list[str]:
    """The tokens that a mail may carry, the most telling first."""
    return tokens_in(*mail.recipients, mail.subject, *mail.references)


def subject_without_token(mail: IncomingMail) -> str:
    return TOKEN.sub("", mail.subject).strip(" []")


def hidden_tokens(text: str) -> Iterator[str]:
    """Whatever in a text could be a token, even if it is encoded in a link or broken over lines."""
    for decoded in _decodings(re.sub(r"=?\s+", "", text), _MOST_ENCODINGS):
        for run in re.findall(rf"[a-z2-7]{{{LENGTH},}}", decoded.lower()):
            for start in range(len(run) - LENGTH + 1):
                yield run[start : start + LENGTH]


def _decodings(text: str, depth: int) -> Iterator[str]:
    """Trackers wrap an address in escapes, base64 or hexadecimal, and often in two of them."""
    yield text
    if not depth:
        return
    unescaped = html.unescape(unquote(re.sub(r"=(?=[0-9A-F]{2})", "%", text)))
    if unescaped != text:
        yield from _decodings(unescaped, depth - 1)
    for run in re.findall(rf"[\w+/-]{{{LENGTH},}}", text, re.ASCII):
        for start in range(4):  # other letters may stand before it
            data = base64.urlsafe_b64decode(run[start:] + "A" * ((start - len(run)) % 4))
            yield from _decodings(data.decode("latin-1"), depth - 1)
    for run in re.findall(rf"(?i)[0-9a-f]{{{2 * LENGTH},}}", text):
        for start in range(2):
            yield bytes.fromhex(run[start : start + (len(run) - start) // 2 * 2]).decode("latin-1")


def issued_tokens(mail: IncomingMail, site: Site) -> set[str]:
    """Those that stand just where we put tokens, and so are no chance run of letters."""
    local = site.address.partition("@")[0]
    in_subject = mail.is_reply or not site.plus_addressing
    return {
        token
        for token in tokens_of(mail)
        if any(each.startswith(f"{local}+{token}@") for each in mail.recipients)
        or any(f"{token}@{site.domain}>" in each.lower() for each in mail.references)
        or (in_subject and f"[{token}]" in mail.subject.lower())
    }
