"""Mail as the rest of pbem sees it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from pbem.mailboxes import mailbox_of

Kind = Literal["human", "bounce", "auto-reply", "report", "list"]
Shape = Literal["fresh", "separated", "signature", "notice", "attribution", "quote", "unmarked"]
"""What a line's form shows. `separated` is a rule, or a bare `--` and the lines under it.
A `notice` reads like a legal notice or a scanner's banner, in wording that is not known."""
Origin = Literal["typed", "marked", "withheld", "skipped"]


class Line(NamedTuple):
    """A line of a mail's body. Its origin is one of:

    - `typed`: fresh text.
    - `marked`: the writer's own, though it looks like a quote or a signature.
    - `withheld`: left out, which the sender should be told.
    - `skipped`: a repeat of our mail, a marked signature or a footer that is known word for word.
      It has no text, and stands for a run.
    """

    text: str
    origin: Origin


@dataclass(frozen=True)
class Delivery:
    """A mail as it was handed to us."""

    raw: bytes
    """Only its headers, if it is over the size limit."""
    size: int
    envelope_from: str | None = None
    """Empty for the null sender; None where there is no envelope, as over IMAP."""
    envelope_to: Sequence[str] = ()
    arrived: float | None = None
    """When it reached the inbox, if that was before now."""


@dataclass(frozen=True)
class IncomingMail:
    """A mail that has been read. Addresses are in lower case, and headers are single lines."""

    kind: Kind = "human"
    reason: str = ""
    """Why it was taken for automatic."""
    sender: str | None = None
    """The `From` address, if there is exactly one and it is usable."""
    sender_name: str = ""
    recipients: Sequence[str] = ()
    """From the envelope, `To`, `Cc` and the delivery headers, in that order."""
    copied: Sequence[str] = ()
    """From `Cc` alone."""
    timezone: str | None = None
    """The offset of its `Date`, such as `UTC+01:00`."""
    subject: str = ""
    """Without the tags that gateways add."""
    is_reply: bool = False
    message_id: str | None = None
    """With its angle brackets, and safe to write into a header."""
    references: Sequence[str] = ()
    """`In-Reply-To`, then `References` from the newest to the oldest."""
    arrived: float | None = None
    fingerprint: str = ""
    """The same for two deliveries of one mail, and for mails that share a Message-ID."""
    content: str = ""
    """Tells those apart: a hash of what it says and answers, whatever route it took."""
    lines: Sequence[tuple[str, Shape]] = ()
    """The whole body, for `fresh_lines`."""
    extras: Sequence[str] = ()
    """What the writer added beside the words, such as "(a picture)" or the target of a link."""
    over_limit: str | None = None
    """Which limit it broke, as a sentence for its sender. The body was then not read."""
    unreadable: str | None = None
    """Why its body gave no text, and the remedy, as a sentence for its sender."""
    list_addresses: Sequence[str] = ()
    """The posting addresses that its list headers give."""
    failed: Sequence[str] = ()
    """For a bounce: the addresses that have no mailbox."""
    refusal: str = ""
    """For a bounce with any other cause: what it says. A notice of delay has neither."""
    returned: Sequence[str] = ()
    """For a bounce or a report: the message ids and reply addresses of the mail it is about."""

    @property
    def mailbox(self) -> str | None:
        """The same for every spelling of `sender`."""
        return self.sender and mailbox_of(self.sender)

    @property
    def text(self) -> str:
        """What was freshly typed, as far as the form of its lines shows."""
        return "\n\n".join(passages_of(self.lines))


def passages_of(lines: Iterable[tuple[str, Shape]]) -> list[str]:
    """The fresh text. A quote between two parts of it makes two passages."""
    runs = groupby(lines, lambda line: line[1] == "fresh")
    texts = ("\n".join(text for text, _ in run).strip() for is_fresh, run in runs if is_fresh)
    return [text for text in texts if text]


@dataclass(frozen=True)
class Proof:
    """Whether DKIM or the receiving server authenticates a mail's `From`."""

    verdict: Literal["proved", "unproved", "forged"] = "unproved"
    signature: str | None = None
    """A hash of what was signed, for detecting replays."""
    timeless: str | None = None
    """A second hash without the date, if the date is unsigned and a replay could change it."""


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class OutgoingMail:
    sender: str
    sender_name: str
    recipient: str
    subject: str
    message_id: str
    date: float
    text: str
    html: str | None = None
    reply_to: str | None = None
    in_reply_to: str | None = None
    references: Sequence[str] = ()
    headers: Mapping[str, str] = field(default_factory=dict)
    """Further headers, in ASCII."""
    attachments: Sequence[Attachment] = ()
