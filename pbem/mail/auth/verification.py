"""Authenticating a mail's `From`, by DKIM or by the receiver's `Authentication-Results`."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property

import webencodings

from pbem.durations import DAY
from pbem.mail.addresses import addresses_in
from pbem.mail.message import IncomingMail, Proof
from pbem.mail.parse.mime import Part, body_digest, parse_headers, split_mail

MICROSOFT = "microsoft"
"""A `trusted_receiver` whose `Authentication-Results` name it as below, or not at all."""
_MICROSOFT_NAME = "mx.microsoft.com"
MAX_AGE = 7 * DAY
MAX_CLOCK_LEAD = DAY
MAX_SIGNATURES = 3
MAX_SIGNATURE_HEADERS = 10
MAX_VERIFIED_BYTES = 2_000_000
DNS_SECONDS = 3.0

_SINGLE_HEADERS = (
    *("from", "to", "cc", "subject", "date", "message-id", "in-reply-to", "references"),
    *("content-type", "content-transfer-encoding", "content-disposition"),
)
_MALFORMED_HEADER_LINE = re.compile(rb"\n(?![ \t]|[!-9;-~]++:|\Z)")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_WHITE_SPACE = bytes.maketrans(b"\t\r\n", b"   ")
_PREAMBLE = re.compile(rb"\s*+(?:This is a multi-?part message in MIME format\.\s*+)?")
_TAG = re.compile(r"([^;=]++)=?([^;]*+)")
_RESULT_TOKEN = re.compile(r'\\.|[()";]|[^\\()";]+')

Tags = dict[str, str]
Dns = Callable[..., bytes | None]
"""`dns(name, timeout=seconds)` gives the TXT record of a name, both as bytes."""


@dataclass
class Evidence:
    """What one mail offers as proof of its sender."""

    raw: bytes
    incoming: IncomingMail
    own_address: str
    now: float

    def by_receiver(self, receiver: str | None) -> Proof:
        """What the trusted receiver found. This asks no network."""
        if not receiver or not self._domain:
            return Proof()
        passed = False
        for method, result, about in _results(self._mail, receiver.lower()):
            if method == "dmarc" and about.get("header.from", self._domain) == self._domain:
                if result == "fail":
                    return Proof("forged")
                passed |= result == "pass" and "header.from" in about
            elif method == "dkim" and result == "pass":
                signer = about.get("header.d") or about.get("header.i", "").rpartition("@")[2]
                passed |= self._is_aligned(signer)
        # The receiver does not say what the signature that passed covers, so all must be sound.
        if passed and len(self._related) <= MAX_SIGNATURE_HEADERS and self._may_prove():
            return self._proved() if all(map(self._signs_enough, self._related)) else Proof()
        return Proof()

    @cached_property
    def candidates(self) -> list[int]:
        """The signatures that could prove its sender, and so are worth a question to DNS."""
        if not 0 < len(self._signatures) <= MAX_SIGNATURE_HEADERS or not self._may_prove():
            return []
        # dkimpy copies every line, and takes quadratic time over a run of white space.
        if len(self.raw) > MAX_VERIFIED_BYTES or b" " * 300 in self.raw.translate(_WHITE_SPACE):
            return []
        return [
            index
            for index, tags in enumerate(self._signatures)
            if self._is_aligned(tags.get("d", "")) and self._signs_enough(tags)
        ][:MAX_SIGNATURES]

    def by_signature(self, dns: Dns | None = None) -> Proof:
        """Verify its DKIM signatures. This may wait `DNS_SECONDS` for DNS."""
        import dkim

        deadline = time.monotonic() + DNS_SECONDS
        for index in self.candidates:
            left = deadline - time.monotonic()
            with suppress(Exception):  # dkimpy and DNS raise many kinds, and all mean "unproved"
                if left > 0 and dkim.DKIM(self.raw, timeout=left).verify(
                    index, dns or dkim.get_txt
                ):
                    return self._proved()
        return Proof()

    @cached_property
    def _mail(self) -> Part:
        return parse_headers(self.raw)

    @property
    def _domain(self) -> str:
        return (self.incoming.sender or "").rpartition("@")[2]

    @cached_property
    def _signatures(self) -> list[Tags]:
        values = (value.replace(" ", "") for value in self._mail.get_all("dkim-signature", []))
        return [{name: text.lower() for name, text in _TAG.findall(value)} for value in values]

    @property
    def _related(self) -> list[Tags]:
        """The signatures of the sender's own site."""
        site = self._domain.split(".")[-2:]
        return [tags for tags in self._signatures if tags.get("d", "").split(".")[-2:] == site]

    def _is_aligned(self, signer: str) -> bool:
        """A domain may sign for its subdomains. One may be a stranger's, so not the reverse."""
        return "." in signer and f".{self._domain}".endswith(f".{signer}")

    def _may_prove(self) -> bool:
        """Whether it is recent, addressed to us, and has no ambiguous headers."""
        mail, now = self._mail, self.now
        if self.incoming.over_limit or any(len(mail.get_all(n, [])) > 1 for n in _SINGLE_HEADERS):
            return False
        # The parser ends the headers at a malformed line, or drops it. A signer may read past it.
        if _MALFORMED_HEADER_LINE.search(split_mail(self.raw)[0]):
            return False
        oldest = min(now, self.incoming.arrived or now) - MAX_AGE  # a restore reads old mail again
        try:
            date = parsedate_tz(mail.get("date", "")[:100])
            recent = date is None or oldest <= mktime_tz(date) <= now + MAX_CLOCK_LEAD
        except (ValueError, OverflowError, IndexError):
            return False
        return recent and self._is_addressed_to_us({"to", "cc"})

    def _is_addressed_to_us(self, headers: set[str]) -> bool:
        named = (a for name in headers for a in addresses_in(self._mail.get(name, "")))
        return any(self.own_address.lower() in (a, re.sub(r"\+[^@]*", "", a)) for a in named)

    def _signs_enough(self, tags: Tags) -> bool:
        """Whether nobody could change what the mail says, or to whom, and keep this signature."""
        mail, signed = self._mail, set(tags.get("h", "").split(":"))
        return (
            "l" not in tags
            and tags.get("a") != "rsa-sha1"
            and tags.get("h", "").count(":") < 200
            and "from" in signed
            and ("subject" in signed or "subject" not in mail)
            and self._is_addressed_to_us(signed & {"to", "cc"})
            and ("content-type" in signed or _type_matches_body(self.raw, mail))
            and ("content-transfer-encoding" in signed or not _is_transfer_encoded(mail))
            and ("content-disposition" in signed or not mail.is_attachment)
        )

    def _proved(self) -> Proof:
        """Hashes what was signed, so that a dropped or rewritten signature hides no replay."""
        date, subject = self._mail.get("date", ""), self._mail.get("subject", "")

        def digest(date: str) -> str:
            prefix = f"{self.incoming.sender}\n{date}\n{subject}"
            return body_digest(self.raw, prefix.replace(" ", ""))

        covers_date = all("date" in tags.get("h", "").split(":") for tags in self._related)
        is_dated = covers_date and parsedate_tz(date[:100])
        return Proof("proved", digest(date), None if is_dated else digest("at any time"))


def _is_transfer_encoded(mail: Part) -> bool:
    encoding = mail.get("content-transfer-encoding", "").lower()
    return any(name in encoding for name in ("base64", "quoted-printable", "uue"))


def _type_matches_body(raw: bytes, mail: Part) -> bool:
    """Gmail leaves `Content-Type` unsigned. That is harmless if the signed body agrees with it."""
    body = split_mail(raw)[1]
    preamble = _PREAMBLE.match(body[:1_000])
    opening = bytes(body[preamble.end() if preamble else 0 :][:200])
    if mail.media_type.startswith("multipart/"):
        return opening.partition(b"\n")[0].rstrip() == f"--{mail.get_boundary('')}".encode()
    if mail.media_type != "text/plain" or opening.lstrip().startswith((b"--", b"<")):
        return False
    # Any other label could have been put there to change how the text reads, unless it is ASCII.
    charset = (webencodings.lookup(mail.charset) or webencodings.UTF8).name
    return charset == "utf-8" or (
        charset.startswith(("windows-125", "iso-8859"))
        and not _is_transfer_encoded(mail)
        and not _NOT_ASCII.search(body)
    )


def _results(mail: Part, receiver: str) -> Iterator[tuple[str, str, Tags]]:
    """The method, result and properties of each finding in the receiver's topmost header."""
    is_microsoft = receiver in (MICROSOFT, _MICROSOFT_NAME)
    for value in mail.get_all("authentication-results", []):
        clauses = _clauses(value.lower())
        name = "".join(clauses[0].split()[:1])
        if ("=" in name or name == _MICROSOFT_NAME) if is_microsoft else name == receiver:
            for clause in clauses:
                if pairs := re.findall(r"(?<!\S)([\w.-]++) ?= ?(\S++)", clause):
                    yield pairs[0][0], pairs[0][1], dict(reversed(pairs[1:]))
            return
        if is_microsoft:
            return


def _clauses(header: str) -> list[str]:
    """Split at semicolons. Comments and quoted strings can hold the sender's words, and go."""
    clauses, depth, in_quotes = [""], 0, False
    for token in _RESULT_TOKEN.findall(header[:10_000]):
        if token == '"' and not depth:
            in_quotes = not in_quotes
        elif in_quotes:
            clauses[-1] += re.sub(r"[^\w.@-]", "_", token)
        elif token in "()":
            depth = max(depth + (1 if token == "(" else -1), 0)
        elif not depth and token == ";":
            clauses.append("")
        elif not depth:
            clauses[-1] += token
    return clauses
