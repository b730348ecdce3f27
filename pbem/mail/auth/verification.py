"""Authenticating a mail's `From`, by DKIM or by the receiver's `Authentication-Results`."""

import re
import time
from collections.abc import Callable, Iterator
from email.utils import mktime_tz, parsedate_tz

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
_RESULT_TOKEN = re.compile(r'\\.|[()";]|[^\\()";]+')

Tags = dict[str, str]


class SenderVerifier:
    def __init__(
        self,
        own_address: str,
        trusted_receiver: str | None,
        dns: Callable[..., bytes | None] | None = None,
    ) -> None:
        """`dns(name, timeout=seconds)` gives the TXT record of a name, both as bytes."""
        self._own_address = own_address.lower()
        self._receiver = trusted_receiver.lower() if trusted_receiver else None
        self._dns = dns

    def by_receiver(self, raw: bytes, incoming: IncomingMail, now: float) -> Proof:
        """What the trusted receiver found. This asks no network."""
        if self._receiver is None or incoming.sender is None:
            return Proof()
        mail, domain = parse_headers(raw), _domain(incoming.sender)
        passed = False
        for method, result, about in _results(mail, self._receiver):
            if method == "dmarc" and about.get("header.from", domain) == domain:
                if result == "fail":
                    return Proof("forged")
                passed |= result == "pass" and "header.from" in about
            elif method == "dkim" and result == "pass":
                signer = about.get("header.d") or _domain(about.get("header.i", ""))
                passed |= _is_aligned(signer, domain)
        # The receiver does not say what the signature that passed covers, so all must be sound.
        related = _same_site_signatures(mail, domain)
        if (
            passed
            and len(related) <= MAX_SIGNATURE_HEADERS
            and self._may_prove(raw, mail, incoming, now)
            and all(self._signs_enough(raw, mail, tags) for tags in related)
        ):
            return _proved(raw, mail, incoming)
        return Proof()

    def is_signed(self, raw: bytes, incoming: IncomingMail) -> bool:
        """Whether it has a signature that could prove its sender, so that DNS is worth asking."""
        return bool(self._candidates(raw, parse_headers(raw), incoming))

    def by_signature(self, raw: bytes, incoming: IncomingMail, now: float) -> Proof:
        """Verify its DKIM signatures. This may wait `DNS_SECONDS` for DNS."""
        mail = parse_headers(raw)
        candidates = self._candidates(raw, mail, incoming)
        if (
            not candidates
            or not self._may_prove(raw, mail, incoming, now)
            or not _is_cheap_to_verify(raw)
        ):
            return Proof()
        import dkim

        deadline = time.monotonic() + DNS_SECONDS
        for index in candidates:
            if (left := deadline - time.monotonic()) <= 0:
                break
            try:
                if dkim.DKIM(raw, timeout=left).verify(index, self._dns or dkim.get_txt):
                    return _proved(raw, mail, incoming)
            except Exception:  # dkimpy and the resolver raise many kinds, and all mean "unproved".
                continue
        return Proof()

    def _candidates(self, raw: bytes, mail: Part, incoming: IncomingMail) -> list[int]:
        if len(mail.get_all("dkim-signature", [])) > MAX_SIGNATURE_HEADERS:
            return []
        domain = _domain(incoming.sender or "")
        aligned = (
            index
            for index, tags in enumerate(_signatures(mail))
            if _is_aligned(tags.get("d", ""), domain) and self._signs_enough(raw, mail, tags)
        )
        return list(aligned)[:MAX_SIGNATURES]

    def _may_prove(self, raw: bytes, mail: Part, incoming: IncomingMail, now: float) -> bool:
        """Whether it is recent, addressed to us, and has no ambiguous headers."""
        if incoming.over_limit or any(len(mail.get_all(n, [])) > 1 for n in _SINGLE_HEADERS):
            return False
        # The parser ends the headers at a malformed line, or drops it. A signer may read past it.
        if _MALFORMED_HEADER_LINE.search(split_mail(raw)[0]):
            return False
        oldest = min(now, incoming.arrived or now) - MAX_AGE  # a restore has old mail read again
        try:
            date = parsedate_tz(mail.get("date", "")[:100])
            recent = date is None or oldest <= mktime_tz(date) <= now + MAX_CLOCK_LEAD
        except (ValueError, OverflowError, IndexError):
            return False
        return recent and (
            self._is_addressed_to_us(mail, "to") or self._is_addressed_to_us(mail, "cc")
        )

    def _is_addressed_to_us(self, mail: Part, header: str) -> bool:
        named = addresses_in(mail.get(header, ""))
        return any(self._own_address in (a, re.sub(r"\+[^@]*", "", a)) for a in named)

    def _signs_enough(self, raw: bytes, mail: Part, tags: Tags) -> bool:
        """Whether nobody could change what the mail says, or to whom, and keep this signature."""
        signed = set(tags.get("h", "").split(":"))
        return (
            "l" not in tags
            and tags.get("a") != "rsa-sha1"
            and tags.get("h", "").count(":") < 200
            and "from" in signed
            and ("subject" in signed or "subject" not in mail)
            and any(
                name in signed and self._is_addressed_to_us(mail, name) for name in ("to", "cc")
            )
            and ("content-type" in signed or _type_matches_body(raw, mail))
            and ("content-transfer-encoding" in signed or not _is_transfer_encoded(mail))
            and ("content-disposition" in signed or not mail.is_attachment)
        )


def _domain(address: str) -> str:
    return address.rpartition("@")[2]


def _is_aligned(signer: str, domain: str) -> bool:
    """A domain may sign for its subdomains. A subdomain may be a stranger's, so not the reverse."""
    return "." in signer and f".{domain}".endswith(f".{signer}")


def _signatures(mail: Part) -> Iterator[Tags]:
    for value in mail.get_all("dkim-signature", []):
        pairs = (tag.partition("=") for tag in value.replace(" ", "").split(";"))
        yield {name: text.lower() for name, _, text in pairs}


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


def _is_cheap_to_verify(raw: bytes) -> bool:
    """dkimpy copies every line, and takes quadratic time over a run of white space."""
    return len(raw) <= MAX_VERIFIED_BYTES and b" " * 300 not in raw.translate(_WHITE_SPACE)


def _proved(raw: bytes, mail: Part, incoming: IncomingMail) -> Proof:
    """Hashes what was signed, so that dropping or rewriting a signature does not hide a replay."""
    sender, date = incoming.sender or "", mail.get("date", "")

    def digest(date: str) -> str:
        return body_digest(raw, "\n".join([sender, date, mail.get("subject", "")]).replace(" ", ""))

    covered = (
        tags.get("h", "").split(":") for tags in _same_site_signatures(mail, _domain(sender))
    )
    dated = parsedate_tz(date[:100]) and all("date" in headers for headers in covered)
    return Proof("proved", digest(date), None if dated else digest("at any time"))


def _same_site_signatures(mail: Part, domain: str) -> list[Tags]:
    site = domain.split(".")[-2:]
    return [tags for tags in _signatures(mail) if tags.get("d", "").split(".")[-2:] == site]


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
