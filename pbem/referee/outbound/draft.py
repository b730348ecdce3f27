"""Mail that is owed, and can still be added to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pbem.referee.actor import ReplyContext
from pbem.referee.notice import Notice
from pbem.referee.questions import Question
from pbem.referee.tables.conversations import COMMITMENT
from pbem.store.models import Person, Purpose

Kind = Literal["confirm", "invitation", "turn", "reminder", "update", "result", "info", "error"]


@dataclass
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
    erased_address: str | None = None
    """Where the last mail to somebody who has just been forgotten goes."""
    is_a_receipt: bool = False
    """It only says that commands were carried out, which the table's news shows too."""
    is_probe: bool = False
    """It is sent only to see whether it bounces."""

    @property
    def is_short(self) -> bool:
        """It shows talk alone, so the table's other news waits for a later mail."""
        return len(self.talk) == 1 or self.receipt == "short"

    @property
    def shows_the_position(self) -> bool:
        """An answer or talk leaves the board out, if they have it and did not ask for it."""
        if self.about is None or not (self.is_answer or self.talk) or self.replaces_mail:
            return True
        table, member = self.about
        is_asked_for = self.show_result or self.whole_history
        is_new_to_them = table.started_now or COMMITMENT in (member.owed or ())
        has_moved_on = (
            table.in_play and self.answered.by_token and table.stage != self.answered.stage
        )
        is_another = member.id in table.must_reach or self.answered.asked != member.asked
        opens_a_decision = self.is_answer and table.waits_for(member) and is_another
        return is_asked_for or is_new_to_them or has_moved_on or opens_a_decision

    @property
    def purpose(self) -> Purpose:
        if self.about and (self.is_a_receipt or not self.blocks or self.kind == "reminder"):
            return Purpose.NEWS
        return Purpose.ANSWER if self.is_answer else Purpose.NOTICE


class Drafts:
    """One for each person, since one incoming mail causes at most one mail to each."""

    def __init__(self) -> None:
        self.by_person: dict[int, Draft] = {}
        self.bulletins: dict[tuple[int, int | None], Draft] = {}
        """By person and tournament. A reply address serves one table or one tournament."""

    def to(self, person: Person) -> Draft:
        return self.by_person.setdefault(person.id, Draft(person))

    def answer(self, person: Person, message_id: str | None) -> Draft:
        draft = self.to(person)
        draft.is_answer, draft.in_reply_to = True, message_id
        return draft

    def add(self, *notices: Notice) -> None:
        for notice in notices:
            draft = self._draft_for(notice)
            draft.title = notice.title or draft.title
            draft.reply_with = None if draft.blocks else notice.reply_with
            draft.blocks += notice.blocks
            if notice.about or notice.tournament_id:
                draft.about, draft.tournament_id = notice.about, notice.tournament_id
            draft.bulletin = notice.bulletin or draft.bulletin
            draft.whole_history |= notice.whole_history
            draft.show_result |= notice.show_result
            draft.unplaced |= notice.unplaced
            draft.not_before = notice.not_before or draft.not_before

    def _draft_for(self, notice: Notice) -> Draft:
        person = notice.person
        usual = self.by_person.get(person.id)
        if not notice.bulletin or (usual and usual.tournament_id == notice.tournament_id):
            return self.to(person)
        return self.bulletins.setdefault((person.id, notice.tournament_id), Draft(person))
