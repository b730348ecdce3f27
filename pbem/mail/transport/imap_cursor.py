"""How far an inbox has been read, and how to resume when its UIDs change."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pbem.durations import DAY
from pbem.mail.transport.imap_folder import MailSummary

SAFE_TO_REPEAT = 25 * DAY  # duplicates are recognised for 30 days
MAX_FINGERPRINTS = 50


@dataclass(frozen=True)
class Cursor:
    """Every field survives JSON unchanged. They are stored, so their names must stay."""

    uidvalidity: int
    last_uid: int
    mailbox: str = ""
    """The user and the folder. Another mailbox is a first start."""
    began: float = 0
    """The time of the first start."""
    old_marks: str = ""
    """The fingerprints of the last few mails that were there before it."""
    newest: float = 0
    """The latest arrival among the mails taken."""
    sift_to_uid: int = 0
    """After a renumbering, old and new mail are mixed up to here."""
    sift_from: float = 0
    """Among those, whatever arrived before this is old."""
    to_delete: list[int] = field(default_factory=list)
    """With `imap_delete`: the UIDs of the mails that are stored, and still in the inbox."""

    @classmethod
    def first(
        cls, mailbox: str, uidvalidity: int, old: Sequence[MailSummary], now: float
    ) -> "Cursor":
        last_uid = max((mail.uid for mail in old), default=0)
        fingerprints = " ".join(mail.fingerprint for mail in old[-MAX_FINGERPRINTS:])
        return cls(uidvalidity, last_uid, mailbox, int(now), fingerprints)

    def renumbered(self, uidvalidity: int, highest_uid: int, now: float) -> "Cursor":
        """Start over. Mail is offered again unless surely old, or too old to be deduplicated."""
        in_mixed_range = self.last_uid < self.sift_to_uid
        taken_to = self.sift_from if in_mixed_range else self.newest + 1
        return replace(
            self,
            uidvalidity=uidvalidity,
            last_uid=0,
            to_delete=[],
            sift_to_uid=highest_uid,
            sift_from=max(self.began, min(taken_to, now - SAFE_TO_REPEAT)),
        )

    def wants(self, mail: MailSummary) -> bool:
        if mail.uid > self.sift_to_uid:
            return True
        fingerprints = self.old_marks.split()
        if mail.fingerprint in fingerprints or (
            mail.arrived is not None and mail.arrived < self.sift_from
        ):
            return False
        # A server migration can reset the arrival of all mail, and only some has a fingerprint.
        return len(fingerprints) < MAX_FINGERPRINTS or (mail.date or self.began) > self.began - DAY

    def after(self, mail: MailSummary) -> "Cursor":
        return replace(self, last_uid=mail.uid, newest=max(self.newest, mail.arrived or 0))
