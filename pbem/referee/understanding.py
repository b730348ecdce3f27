"""Finding the commands in a mail, with the help of what we remember of the mail that it answers."""

from pbem.kit import Refusal
from pbem.kit.script import Script, read_script
from pbem.mail.memory import drop_remembered
from pbem.mail.message import Incoming
from pbem.referee.commands.catalogue import Catalogue
from pbem.referee.memory import recall
from pbem.referee.tokens import TOKEN
from pbem.store.journal import Issued


class Unread(Refusal):
    """The mail was not understood, so whatever it answered still waits."""


class NoCommand(Unread):
    """It held no command at all."""


def understand(mail: Incoming, ticket: Issued | None, known: Catalogue) -> Script:
    """A script with at least one command, or `Unread`."""
    if mail.over_limit:
        raise Unread(mail.over_limit)
    try:
        script = _read(mail, ticket, known)
    except Refusal as refusal:
        raise Unread(str(refusal), refusal.line) from None
    if script.moves:
        return script
    if script.doubts:
        raise NoCommand(f"I found no command. {script.doubts[0].advice}", script.doubts[0].line)
    raise NoCommand("I found no command in your mail.", next(iter(script.ignored), None))


def subject_without_token(mail: Incoming) -> str:
    return TOKEN.sub("", mail.subject).strip(" []")


def _read(mail: Incoming, ticket: Issued | None, known: Catalogue) -> Script:
    passages = drop_remembered(mail.passages, *recall(ticket.memory)) if ticket else mail.passages
    script = read_script(passages, known.grammar, known.elsewhere)
    if not script.moves and ticket and (below := _typed_below_the_quote(mail, ticket)):
        script = read_script([below], known.grammar, known.elsewhere)
    if not script.moves and not mail.is_reply:
        subject = read_script([subject_without_token(mail)], known.grammar)
        script.moves, script.doubts = subject.moves, script.doubts + subject.doubts
    return script


def _typed_below_the_quote(mail: Incoming, ticket: Issued) -> str | None:
    """Where a quote has no marks, only our memory of the mail can tell where it ends."""
    quote = mail.unmarked
    if not quote or ticket.token not in "".join(mail.references[:1]).lower():
        return None
    last = drop_remembered([quote], *recall(ticket.memory))[-1:]
    return next((part for part in last if part != quote and quote.endswith(part)), None)
