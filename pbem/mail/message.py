"""Mail as the rest of pbem sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["human", "bounce", "auto-reply", "report", "list"]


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
class Incoming:
    """A mail that has been read. Addresses are in lower case, and headers are single lines."""

    kind: Kind = "human"
    reason: str = ""
    """Why it was taken for automatic."""
    sender: str | None = None
    """The `From` address, if there is exactly one and it is usable."""
    sender_name: str = ""
    recipients: Sequence[str] = ()
    """From the envelope, `To`, `Cc` and the delivery headers, in that order."""
    subject: str = ""
    is_reply: bool = False
    message_id: str | None = None
    """With its angle brackets, and safe to write into a header."""
    references: Sequence[str] = ()
    """`In-Reply-To`, then `References` from the newest to the oldest."""
    fingerprint: str = ""
    """The same for two deliveries of one mail."""
    passages: Sequence[str] = ()
    """The freshly typed text. A quote between two parts of it makes two passages."""
    unmarked: str = ""
    """All that follows the opening of a quote without marks. Only memory can find typing in it."""
    over_limit: str | None = None
    """Which limit it broke, as a sentence for its sender. The body was then not read."""
    failed: Sequence[str] = ()
    """For a bounce: the addresses that failed for good."""
    returned: Sequence[str] = ()
    """For a bounce or a report: the message ids and reply addresses of the mail it is about."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.passages)


@dataclass(frozen=True)
class Proof:
    """What the mail system says about a mail's `From`."""

    verdict: Literal["proved", "unproved", "forged"] = "unproved"
    signature: str | None = None
    """Names the signature that proved it, so that a replay can be told."""
    timeless: str | None = None
    """A second name, if no signed date limits how much later it could be replayed."""


@dataclass(frozen=True)
class Attachment:
    name: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Outgoing:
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
