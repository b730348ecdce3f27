"""What to tell a writer whose words fit no plan."""

from pbem.kit import Command, Refusal
from pbem.kit.errors import Unreadable
from pbem.kit.words import is_capitals, listing, split
from pbem.reading.plan import Plan
from pbem.reading.reader import MOST_PROSE
from pbem.reading.situation import Situation

NO_COMMAND = "I found no command in your mail."
_MAX_LINES = 20


class NoCommand(Unreadable):
    """The mail held no command at all."""


def explain(text: str, situation: Situation) -> Refusal:
    if len(text) > MOST_PROSE:
        return Unreadable("Your mail is too long to read. Put each command in capitals, on a line.")
    lines = text.split("\n")[:_MAX_LINES]
    lines = [line for line in lines if not situation.is_only_pleasantries(line[:200])]
    for line in lines:
        if refusal := _explain_line(line, situation):
            return refusal
    why = NO_COMMAND
    if situation.spoken_to and text:
        why = "You cannot write to that conversation as things stand, so this went to nobody."
    elif situation.has_other_decision and lines:
        why += " It answers an earlier mail, and the game has moved on since."
    elif situation.own_seat and text and not lines:
        why += " All that you sent before still stands."
    return NoCommand(why, next(iter(lines), text or None))


def name_the_cause(why: str, plan: Plan, text: str, situation: Situation) -> str:
    """A line in capitals that is no command has a more useful reason than its unused words."""
    lines = filter(is_capitals, text.split("\n")[:_MAX_LINES]) if plan.unused else ()
    refusals = (_explain_line(line, situation) for line in lines)
    return next((str(each) for each in refusals if each and not isinstance(each, NoCommand)), why)


def _explain_line(line: str, situation: Situation) -> Refusal | None:
    """Why a line that begins with a command's verb is no command. Other lines give None."""
    try:
        situation.names.read(situation.grammar, line)
    except Refusal as refusal:
        return Unreadable(str(refusal), line)
    if not situation.has_verb(line):
        return None
    verb = split(line, 1)[0]
    anywhere = situation.elsewhere.verbs.get(verb.plain, ())
    if situation.why_no_talk and any(command.talk for command, _ in anywhere):
        return NoCommand(situation.why_no_talk, line)
    commands = [command for command, _ in situation.grammar.verbs.get(verb.plain, ())]
    if not commands:
        name = verb.plain.upper()
        return (
            Unreadable(f"There is no {name} in this game.", line) if verb.typed.isupper() else None
        )
    start = " ".join(word.plain for word in split(line, 3)).upper()
    command = max(
        commands,
        key=lambda c: (c in situation.answers, len(c.name) if start.startswith(c.name) else 0),
    )
    return NoCommand(f"I found no command. {_how_to_write(command, situation)}", line)


def _how_to_write(command: Command, situation: Situation) -> str:
    """The example has this table's own seats and deals."""
    blanks, example = [], [command.name]
    for part in command.required:
        values = part.slot.words if part.slot and not part.slot.free else ()
        seats = [seat for seat in situation.other_seats if seat in values]
        if part.slot:
            blanks.append(f"<{part.name}> is {listing(seats, 'or') or part.slot.expects}")
        example.append([*seats, part.slot.example if part.slot else part.name][0])
    if not blanks:
        return f"Write {command.form} on a line of its own."
    shown = next((str(each.move) for each in situation.legal.get(command, ())), " ".join(example))
    return f"It is written {command.form}, where {listing(blanks)}. For example: {shown}"
