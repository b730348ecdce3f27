"""Talk before and after a game. It is the site's own, so it is the same for every game."""

from sqlmodel import col, select

from pbem.kit import Event, Move, Refusal
from pbem.kit.errors import Ambiguous
from pbem.kit.page import Quote
from pbem.referee.tables import talk
from pbem.referee.tables.locked_table import LockedTable, audience_of
from pbem.referee.tables.transaction import Transaction
from pbem.store.models import Member, Role

NO_SEAT = "You have no seat at this table, so you cannot write to its players."


def why_not(table: LockedTable, member: Member) -> str:
    """Gives the reason why they cannot talk at a table that is not in play, if there is one."""
    if not (table.live or table.started):
        return "This table is closed."
    if member.role == Role.INVITED and table.live:
        return "You can write to the others once you have a seat. To take it, reply JOIN."
    if member not in table.company:
        return NO_SEAT
    return "" if table.company[1:] else "There is nobody else at this table who could read it."


def speak(tx: Transaction, table: LockedTable, speaker: Member, words: Move) -> list[Member]:
    """Gives those for whom the words must wait for the end of another game."""
    if why := why_not(table, speaker):
        raise Refusal(why)
    if tx.now > (table.row.ended or tx.now) + tx.site.keep_mail:
        raise Refusal("This game ended too long ago. To meet again, send REMATCH.")
    talk.require_text(words)
    if (likelier := talk.with_its_whole_seat(table.game, words)) is not words:
        raise Ambiguous("I was not sure who should read it.", [str(likelier)])
    others = [member for member in table.company if member is not speaker]
    named = [table.named(each) for each in ",".join(words.args.values()).split(",") if each]
    if any(member not in others for member in named):
        raise Refusal("You can write only to the other people at this table.")
    deliver(tx, table)  # so that nothing overtakes earlier words
    waiting = [each for each in named or others if _must_wait(tx, table, speaker, each)]
    for member in waiting:
        member.waiting_talk = [*(member.waiting_talk or ()), table.row.events]
    audience = [audience_of(m) for m in (speaker, *(named or others)) if m not in waiting]
    talk.post(table, speaker, named, words.text, audience)
    return [member for member in waiting if member.role != Role.INVITED]


def _must_wait(tx: Transaction, table: LockedTable, speaker: Member, reader: Member) -> bool:
    borders = tx.behind_a_border(table.people[speaker.id])
    return reader.role == Role.INVITED or reader.person_id in borders


def deliver(tx: Transaction, table: LockedTable) -> None:
    """Say again, to its reader alone, whatever need wait no longer."""
    for reader in (member for member in table.members if member.waiting_talk):
        numbers, still_waiting = reader.waiting_talk or [], []
        for event in [event for event in table.events(numbers[0]) if event.number in numbers]:
            speaker = table.member(event.speaker_id)
            if _must_wait(tx, table, speaker, reader):
                still_waiting.append(event.number)
            elif not table.people[speaker.id].banned:
                again = Event([audience_of(reader)], "", [Quote(*each) for each in event.quotes])
                table.add_event(again, speaker.id, event.conversation)
        reader.waiting_talk = still_waiting or None


def on_game_ended(tx: Transaction, table: LockedTable) -> None:
    players = [person.id for person in table.people.values()]
    theirs = select(Member.table_id).where(col(Member.person_id).in_(players))
    for table_id in sorted({*tx.session.exec(theirs.where(col(Member.waiting_talk).is_not(None)))}):
        deliver(tx, tx.table(table_id))
