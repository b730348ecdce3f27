"""Whether the mail system vouches for a mail's `From`."""

import re
import time
from collections.abc import Callable, Iterator
from email.utils import mktime_tz, parsedate_tz

from pbem.durations import DAY
from pbem.mail.addresses import addresses_in
from pbem.mail.message import Incoming, Proof
from pbem.mail.reading.charsets import codec_for
from pbem.mail.reading.mime import Part, read_part

MICROSOFT = "microsoft"
"""The `trusted_receiver` whose `Authentication-Results` do not name it."""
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
_WHITE_SPACE = bytes.maketrans(b"\t\r\n", b"   ")
_PREAMBLE = re.compile(rb"\s*+(?:This is a multi-?part message in MIME format\.\s*+)?")
_RESULT_TOKEN = re.compile(r'\\.|[()";]|[^\\()";]+')

Tags = dict[str, str]


class Prover:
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

    def by_receiver(self, raw: bytes, incoming: Incoming, now: float | None = None) -> Proof:
        """What the trusted receiver found. This asks no network."""
        if self._receiver is None or incoming.sender is None:
            return Proof()
        mail, domain = read_part(raw), _domain(incoming.sender)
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
        related = _related(mail, domain)
        if (
            passed
            and len(related) <= MAX_SIGNATURE_HEADERS
            and self._may_prove(mail, incoming, time.time() if now is None else now)
            and all(self._covers_meaning(mail, tags) for tags in related)
        ):
            return _proved(mail, incoming)
        return Proof()

    def is_signed(self, raw: bytes, incoming: Incoming) -> bool:
        """Whether it has a signature that could prove its sender, so that DNS is worth asking."""
        return bool(self._candidates(read_part(raw), incoming))

    def by_signature(self, raw: bytes, incoming: Incoming, now: float) -> Proof:
        """Verify its DKIM signatures. This may wait `DNS_SECONDS` for DNS."""
        mail = read_part(raw)
        candidates = self._candidates(mail, incoming)
        if not candidates or not self._may_prove(mail, incoming, now) or not _is_quick(raw):
            return Proof()
        import dkim

        deadline = time.monotonic() + DNS_SECONDS
        for index in candidates:
            if (left := deadline - time.monotonic()) <= 0:
                break
            try:
                if dkim.DKIM(raw, timeout=left).verify(index, self._dns or dkim.get_txt):
                    return _proved(mail, incoming)
            except Exception:  # dkimpy and the resolver raise many kinds, and all mean "unproved".
                continue
        return Proof()

    def _candidates(self, mail: Part, incoming: Incoming) -> list[int]:
        if len(mail.headers.all("dkim-signature")) > MAX_SIGNATURE_HEADERS:
            return []
        domain = _domain(incoming.sender or "")
        aligned = (
            index
            for index, tags in enumerate(_signatures(mail))
            if _is_aligned(tags.get("d", ""), domain) and self._covers_meaning(mail, tags)
        )
        return list(aligned)[:MAX_SIGNATURES]

    def _may_prove(self, mail: Part, incoming: Incoming, now: float) -> bool:
        """Whether it is recent, addressed to us, and has only one reading."""
        if incoming.over_limit or any(len(mail.headers.all(n)) > 1 for n in _SINGLE_HEADERS):
            return False
        try:
            date = parsedate_tz(mail.headers.get("date")[:100])
            recent = date is None or -MAX_CLOCK_LEAD <= now - mktime_tz(date) <= MAX_AGE
        except (ValueError, OverflowError, IndexError):
            return False
        return recent and (self._names_us(mail, "to") or self._names_us(mail, "cc"))

    def _names_us(self, mail: Part, header: str) -> bool:
        named = addresses_in(mail.headers.get(header))
        return any(self._own_address in (a, re.sub(r"\+[^@]*", "", a)) for a in named)

    def _covers_meaning(self, mail: Part, tags: Tags) -> bool:
        """Whether nobody could change what the mail says, or to whom, and keep this signature."""
        signed = set(tags.get("h", "").split(":"))
        return (
            "l" not in tags
            and tags.get("a") != "rsa-sha1"
            and tags.get("h", "").count(":") < 200
            and "from" in signed
            and ("subject" in signed or "subject" not in mail.headers)
            and any(name in signed and self._names_us(mail, name) for name in ("to", "cc"))
            and ("content-type" in signed or _type_is_evident(mail))
            and (
                "content-transfer-encoding" in signed
                or mail.encoding not in ("base64", "quoted-printable")
            )
            and ("content-disposition" in signed or not mail.is_attachment)
        )


def _domain(address: str) -> str:
    return address.rpartition("@")[2]


def _is_aligned(signer: str, domain: str) -> bool:
    """A domain speaks for itself and those below it. Those below may belong to strangers."""
    return "." in signer and f".{domain}".endswith(f".{signer}")


def _signatures(mail: Part) -> Iterator[Tags]:
    for value in mail.headers.all("dkim-signature"):
        pairs = (tag.partition("=") for tag in value.replace(" ", "").split(";"))
        yield {name: text.lower() for name, _, text in pairs}


def _type_is_evident(mail: Part) -> bool:
    """Gmail leaves `Content-Type` unsigned. That is harmless if the signed body bears it out."""
    preamble = _PREAMBLE.match(mail.raw, mail.start, mail.start + 1_000)
    start = preamble.end() if preamble else mail.start
    opening = mail.raw[start : start + 200]
    if mail.media_type.startswith("multipart/"):
        boundary = mail.parameters.get("boundary", "")
        return opening.partition(b"\n")[0].rstrip() == f"--{boundary}".encode()
    codec = codec_for(mail.parameters.get("charset", "")) or "utf_8"
    return (
        mail.media_type == "text/plain"
        and codec.startswith(("utf_8", "cp125", "iso8859"))
        and not opening.lstrip().startswith((b"--", b"<"))
    )


def _is_quick(raw: bytes) -> bool:
    """dkimpy copies every line, and takes quadratic time over a run of white space."""
    return len(raw) <= MAX_VERIFIED_BYTES and b" " * 300 not in raw.translate(_WHITE_SPACE)


def _proved(mail: Part, incoming: Incoming) -> Proof:
    """Named by what was signed, so that dropping or rewriting a signature gives no new name."""
    sender, date = incoming.sender or "", mail.headers.get("date")

    def name(date: str) -> str:
        return mail.digest("\n".join([sender, date, mail.headers.get("subject")]).replace(" ", ""))

    covered = (tags.get("h", "").split(":") for tags in _related(mail, _domain(sender)))
    dated = parsedate_tz(date[:100]) and all("date" in headers for headers in covered)
    return Proof("proved", name(date), None if dated else name("at any time"))


def _related(mail: Part, domain: str) -> list[Tags]:
    site = domain.split(".")[-2:]
    return [tags for tags in _signatures(mail) if tags.get("d", "").split(".")[-2:] == site]


def _results(mail: Part, receiver: str) -> Iterator[tuple[str, str, Tags]]:
    """The method, result and properties of each finding in the receiver's topmost header."""
    for value in mail.headers.all("authentication-results"):
        clauses = _clauses(value.lower())
        name = "".join(clauses[0].split()[:1])
        if "=" in name if receiver == MICROSOFT else name == receiver:
            for clause in clauses:
                if pairs := re.findall(r"(?<!\S)([\w.-]++) ?= ?(\S++)", clause):
                    yield pairs[0][0], pairs[0][1], dict(reversed(pairs[1:]))
            return
        if receiver == MICROSOFT:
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
