"""The end of a transaction: every letter that is owed goes into the outbox, with its ticket."""

import hashlib

from pbem.mail.message import Outgoing
from pbem.mail.writer import write_mail
from pbem.referee.compose import Page, compose
from pbem.referee.letter import Letter
from pbem.referee.memory import remember
from pbem.referee.render import Links, button_words, choices_in, mailto, render
from pbem.referee.room import Room
from pbem.referee.tokens import new_token
from pbem.referee.work import Work
from pbem.store.models import Member, OutboxItem, Role, Status, Ticket

_URGENT = ("turn", "reminder", "confirm")


def post_letters(work: Work) -> None:
    for letter in _letters(work):
        person = letter.person
        silenced = person.unsubscribed or person.bouncing or person.banned
        address = person.address or letter.farewell_to
        if address and (letter.is_answer or not silenced):
            _post(work, letter, address)


def _letters(work: Work) -> list[Letter]:
    further = []
    for room in work.rooms.values():
        for member in room.members:
            if member.id not in room.woken or member.id not in room.people:
                continue
            letter = work.letter(room.people[member.id])
            if letter.place is None and letter.kind not in ("confirm", "error"):
                letter.place = (room, member)
            elif letter.place == (room, member):
                continue
            elif room.table.status == Status.CLOSED:
                letter.say(f"The table {room.table.name} is closed.")
            elif _cannot_wait(room, member):
                # A reply address serves one table, so this one needs a mail of its own.
                further.append(Letter(letter.person, place=(room, member)))
    return [*work.letters.values(), *further]


def _cannot_wait(room: Room, member: Member) -> bool:
    """Other news comes with the table's next mail, but here there would be none."""
    ended = not room.live and member.role != Role.GONE
    return room.awaits(member) or ended or member.role == Role.INVITED


def _post(work: Work, letter: Letter, address: str) -> None:
    site, person = work.site, letter.person
    page = compose(letter)
    room, member = letter.place or (None, None)
    token = new_token(room.table.seed if room else address)
    reply_to = site.reply_address(token)
    tag = "" if site.plus_addressing else f" [{token}]"
    rendering = render(page, Links(reply_to, f"Re: {page.subject}{tag}"), html=person.html)
    headers = {
        "X-PBEM-Kind": page.kind,
        "Auto-Submitted": "auto-replied" if letter.is_answer else "auto-generated",
        "X-Auto-Response-Suppress": "OOF, AutoReply",
        "List-Unsubscribe": f"<{mailto(reply_to, f'UNSUBSCRIBE{tag}')}>",
    }
    # Some relays replace our Message-ID, so the token also travels among the references.
    references = [f"<ref.{token}@{site.domain}>", *filter(None, [letter.in_reply_to])]
    if room:
        headers["X-PBEM-Table"] = room.table.name
        thread = hashlib.sha256(f"{room.table.name} {room.table.created}".encode()).hexdigest()
        references.insert(0, f"<table.{thread[:16]}@{site.domain}>")
    mail = Outgoing(
        sender=site.address,
        sender_name=site.name,
        recipient=address,
        subject=page.subject,
        message_id=f"<{token}@{site.domain}>",
        date=work.now,
        text=rendering.text,
        html=rendering.html,
        reply_to=reply_to,
        in_reply_to=letter.in_reply_to,
        references=references,
        headers=headers,
        attachments=rendering.attachments,
    )
    asks = page.kind in _URGENT or bool(room and member and room.awaits(member))
    work.journal.add(
        OutboxItem,
        lane=f"{person.id} {room.table.id if room else ''}",
        recipient=address,
        person_id=person.id if person.address else None,
        kind=page.kind,
        priority=0 if asks else 1,
        raw=write_mail(mail),
        created=work.now,
        not_before=0,
    )
    if room and member:
        member.seen = room.table.events
    if person.address:
        _issue_ticket(work, letter, token, page, rendering.text)


def _issue_ticket(work: Work, letter: Letter, token: str, page: Page, text: str) -> None:
    member = letter.place[1] if letter.place else None
    reusable = [choice.draft or choice.command for choice in choices_in(page)]
    work.journal.add(
        Ticket,
        token=token,
        person_id=letter.person.id,
        member_id=member.id if member else None,
        asked=member.asked if member and member.decision is not None else None,
        memory=remember(f"{text}\n{button_words(page)}", reusable),
        held=letter.held,
        created=work.now,
    )
