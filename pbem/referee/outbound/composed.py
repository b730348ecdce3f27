"""A mail as blocks, before it is drawn."""

from dataclasses import dataclass, field

from pbem.kit.page import Block, Choice
from pbem.mail.message import Attachment
from pbem.referee.outbound.draft import Kind


@dataclass
class ComposedMail:
    kind: Kind
    subject: str
    blocks: list[Block]
    footer: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    small_print: list[str] = field(default_factory=list)
    """Hashes and seals, below the footer."""
    links: list[Choice] = field(default_factory=list)
    """Small links in the footer of the HTML."""
    page: str | None = None
    """The address of its table on the web."""
    tells: list[int] = field(default_factory=list)
    """The numbers of the events that are news in it."""
    speakers: str = ""
    """A talk mail is from these players."""
    headers: dict[str, str] = field(default_factory=dict)
