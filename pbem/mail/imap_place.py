"""How far an inbox has been read, and how to find that place again when its UIDs change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pbem.durations import DAY
from pbem.mail.imap_folder import Listed

SAFE_TO_REPEAT = 25 * DAY  # the store knows a mail that it has seen for 30 days
MARKS = 50


@dataclass(frozen=True)
class Place:
    """Every field survives JSON unchanged. They are stored, so their names must stay."""

    uidvalidity: int
    last_uid: int
    mailbox: str = ""
    """The user and the folder. Another mailbox is a first start."""
    began: float = 0
    """The time of the first start."""
    old_marks: str = ""
    """The marks of the last few mails that were there before it."""
    newest: float = 0
    """The latest arrival among the mails taken."""
    sift_to_uid: int = 0
    """After a renumbering, old and new mail are mixed up to here."""
    sift_from: float = 0
    """Among those, whatever arrived before this is old."""

    @classmethod
    def first(cls, mailbox: str, uidvalidity: int, old: Sequence[Listed], now: float) -> "Place":
        last_uid = max((mail.uid for mail in old), default=0)
        marks = " ".join(mail.mark for mail in old[-MARKS:])
        return cls(uidvalidity, last_uid, mailbox, int(now), marks)

    def renumbered(self, uidvalidity: int, highest_uid: int, now: float) -> "Place":
        """Start over. Mail is offered again unless it is surely old, or too old to be known."""
        sifting = self.last_uid < self.sift_to_uid
        taken_to = self.sift_from if sifting else self.newest + 1
        return replace(
            self,
            uidvalidity=uidvalidity,
            last_uid=0,
            sift_to_uid=highest_uid,
            sift_from=max(self.began, min(taken_to, now - SAFE_TO_REPEAT)),
        )

    def wants(self, mail: Listed) -> bool:
        if mail.uid > self.sift_to_uid:
            return True
        marks = self.old_marks.split()
        if mail.mark in marks or (mail.arrived is not None and mail.arrived < self.sift_from):
            return False
        # A move between servers can give all mail today's arrival, and not all old mail is marked.
        return len(marks) < MARKS or (mail.written or self.began) > self.began - DAY

    def after(self, mail: Listed) -> "Place":
        return replace(self, last_uid=mail.uid, newest=max(self.newest, mail.arrived or 0))
