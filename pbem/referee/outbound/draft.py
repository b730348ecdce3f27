"""A mail that is owed: first a draft, which can still be added to, and then composed as blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pbem.kit.page import Block, Choice
from pbem.mail.message import Attachment
from pbem.referee.actor import ReplyContext
from pbem.referee.questions import Question
from pbem.referee.tables.conversations import COMMITMENT
from pbem.referee.tables.notice import Notice, Played
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Person, Purpose, Role

Kind = Literal["confirm", "invitation", "turn", "reminder", "update", "result", "info", "error"]


@dataclass(eq=False)
class Draft(Notice):
    """A notice, with what it takes to send it by mail."""

    kind: Kind | None = None
    """Unless it is set, the kind follows from the table."""
    is_answer: bool = False
    receipt: Literal["full", "short", "none"] = "full"
    """How much of an answer is wanted, if the table has nothing more to tell them."""
    talk: Sequence[str] = ()
    """The conversations whose words are all that it is sent for. With one, it is a talk mail."""
    refused_talk: Sequence[str] = ()
    """The conversation of words that it refuses. A plain reply is offered to that."""
    in_reply_to: str | None = None
    answered: ReplyContext = field(default_factory=ReplyContext)
    """What the mail that theirs replied to had shown them."""
    replaces_mail: bool = False
    """It goes in the place of earlier mail that was never sent."""
    answers_junk: bool = False
    question: Question | None = None
    """What a reply to this mail can answer."""
    is_a_receipt: bool = False
    """It only says that commands were carried out, which the table's news shows too."""
    is_probe: bool = False
    """It is sent only to see whether it bounces."""

    @property
    def is_short(self) -> bool:
        """It is talk, a receipt for talk, a refusal or a question, so other news waits."""
        return len(self.talk) == 1 or self.receipt == "short" or self._changed_nothing

    @property
    def _changed_nothing(self) -> bool:
        if not self.about or self.kind != "error" or self.shows_the_position:
            return False
        table, member = self.about
        is_a_question = self.question is not None and member.role != Role.INVITED
        has_news = member.id in table.to_notify or table.new_events
        return (table.in_play or is_a_question) and not has_news

    @property
    def shows_the_position(self) -> bool:
        """An answer or talk leaves the board out, if they have it and did not ask for it."""
        if self.about is None or not (self.is_answer or self.talk) or self.replaces_mail:
            return True
        (table, member), shown = self.about, self.answered
        is_asked_for = self.show_result or self.whole_history
        is_new_to_them = table.started_now or COMMITMENT in (member.owed or ())
        has_moved_on = table.in_play and shown.by_token and table.stage != shown.stage
        is_another = member.id in table.must_reach or shown.asked != member.asked
        opens_a_decision = self.is_answer and table.waits_for(member) and is_another
        return is_asked_for or is_new_to_them or has_moved_on or opens_a_decision

    @property
    def played(self) -> list[Played]:
        return [block for block in self.blocks if isinstance(block, Played)]

    @property
    def purpose(self) -> Purpose:
        if self.about and (self.is_a_receipt or not self.blocks or self.kind == "reminder"):
            return Purpose.NEWS
        return Purpose.ANSWER if self.is_answer else Purpose.NOTICE

    def refuse(self) -> None:
        self.kind = "error"
        self.say("Nothing in your mail was carried out.", "warning")

    def add(self, notice: Notice) -> None:
        self.title = notice.title or self.title
        self.reply_with = None if self.blocks else notice.reply_with
        self.blocks += notice.blocks
        if notice.about or notice.tournament_id:
            self.about, self.tournament_id = notice.about, notice.tournament_id
        self.bulletin = notice.bulletin or self.bulletin
        self.whole_history |= notice.whole_history
        self.show_result |= notice.show_result
        self.unplaced |= notice.unplaced
        self.not_before = notice.not_before or self.not_before
        self.erased_address = notice.erased_address or self.erased_address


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
    """Its table on the web. The link is the same for every reader, as mail is forwarded."""
    tells: list[int] = field(default_factory=list)
    """The numbers of the events that are news in it."""
    talk: Sequence[str] = ()
    """The conversations of which it shows new words, the latest first."""
    shown: dict[str, Any] = field(default_factory=dict)
    """For `Ticket.shown`."""
    speakers: str = ""
    """A talk mail is from these players."""
    headers: dict[str, str] = field(default_factory=dict)


def start_answer(tx: Transaction, person: Person, message_id: str | None = None) -> Draft:
    tx.notices.append(draft := Draft(person, is_answer=True, in_reply_to=message_id))
    return draft


def gather(notices: Iterable[Notice]) -> tuple[dict[int, Draft], list[Draft]]:
    """One draft for each person, since one incoming mail causes at most one mail to each.

    A reply address serves one table or one tournament, so bulletins are given apart.
    """
    usual, bulletins = dict[int, Draft](), dict[tuple[int, int | None], Draft]()
    for notice in notices:
        person, earlier = notice.person, usual.get(notice.person.id)
        if isinstance(notice, Draft):
            notice.blocks[:0] = earlier.blocks if earlier else []
            usual[person.id] = notice
        elif notice.bulletin and not (earlier and earlier.tournament_id == notice.tournament_id):
            bulletins.setdefault((person.id, notice.tournament_id), Draft(person)).add(notice)
        else:
            usual.setdefault(person.id, Draft(person)).add(notice)
    return usual, [*bulletins.values()]
