"""The two checks on a message between players. One that fails either is shown before it is sent.

Check 1 asks whether all of it is meant for its readers. `strays_in` finds what may not be.
Check 2 asks whether all of it is the writer's own. `without_foreign_parts` takes out what may not.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from pbem.kit import Command, Move
from pbem.kit.words import is_capitals
from pbem.reading.headings import headings_at
from pbem.reading.matching import Fit, Matcher, verbs_of, vocabulary_of
from pbem.reading.phrases import everyday
from pbem.reading.sentences import Piece, as_one, pieces_of, typed_in, words_of
from pbem.reading.situation import Situation, wordings_of

_MAX_COMMAND_WORDS = 14
_A_WORD_OR_TWO = 2
_MAX_STRAYS = 4
NOT_ALL_FOR_THEM = "Some of your message may not be meant for its readers."

_LINK = r"(?i:https?://|www\.|mailto:|tel:)[^\s<>()\[\]]*[^\s<>()\[\].,;:!?]"
_DOMAIN = r"(?<![\w.-])(?:[\w-]{1,63}+\.){1,4}(?:(?:com|org|net|edu|io|uk)\b|[a-z]+(?=/))/?[\w/-]*"
_ADDRESS = r"(?<![\w.+'-])[\w.+'-]{1,64}+@[\w-]++(?:\.[\w-]++)++"
_DATE_OR_DICE = r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}|(?:\d[ ,-]){4}"
_PHONE = rf"(?<![\w+./ -][./-])(?<![\w+])(?!{_DATE_OR_DICE})\+?\(?\d(?:[ ()./-]{{0,2}}\d){{6,14}}\b"
_FOREIGN = re.compile(rf" ?[(<\[]?(?:{_LINK}|{_ADDRESS}|{_DOMAIN}|{_PHONE})[)>\]]?|\ufffd")
_ASIDE = re.compile(r'\(\w|^["“]')
_ONLY_A_LABEL = re.compile(r"\W*+(?:\w++\W*+)?")


class Stray(NamedTuple):
    """Some words in a message that may be meant for the server, or for another reader."""

    start: int
    end: int
    is_a_heading: bool = False
    is_secret: bool = False
    details: Fit | None = None
    """It adds to the message's own command, as a bribe does to an offer."""


def strays_in(message: Move, situation: Situation, *, is_reply: bool) -> list[Stray]:
    """Check 1. In a reply to talk, even the first words may be a heading or a bare answer."""
    draft, strays = situation.drafts.get(message.command, ""), list[Stray]()
    pieces = pieces_of(message.text, verbs_of(situation.open_commands))
    sentences = [list(each) for _, each in groupby(pieces, lambda piece: piece.sentence)]
    sentences = [each for each in sentences if not all(map(situation.is_pleasantry, each))]
    for sentence in (each for each in sentences if typed_in(each) not in draft):
        starts = (piece for piece in sentence if piece.start or is_reply)
        heading = next((p for p in starts if _is_heading(p, sentence[0], message, situation)), None)
        own = sentence[: sentence.index(heading)] if heading else sentence
        is_all = is_reply and not sentences[1:]
        if own and (stray := _stray_in(own, message, situation, is_reply, is_all)):
            strays.append(stray)
        if heading:
            return [*strays, Stray(heading.start, len(message.text), is_a_heading=True)]
        if len(strays) == _MAX_STRAYS:
            break
    return strays


def why_it_may_run_on(message: Move, situation: Situation) -> str:
    """After a heading that is not in capitals, the writer may have gone on talking to us."""
    paragraphs, text = re.split(r"\n\s*\n", message.text), message.text
    if sum(not situation.is_only_pleasantries(each) for each in paragraphs[:_MAX_STRAYS]) > 1:
        return "Your message has several paragraphs, and all would be sent."
    words = words_of(text)
    is_set_off = text[:1].isupper() or message.typed.rstrip().endswith((":", ".")) or not words
    is_supposed = words[:1] in (["i"], ["we"], ["that"])  # a bare "say" may also name its reader
    is_open = message.typed.lower() == "say" and (is_supposed or situation.seats_in(words))
    runs_on = is_open or (not is_set_off and everyday.mid_sentence.ends(words, 0))
    is_about_them = everyday.third_person.occurs_in(words) and not situation.seats_in(words)
    if runs_on or is_about_them or is_misaddressed(message, situation):
        return NOT_ALL_FOR_THEM if message.command.talk or message.command.answers else ""
    return ""


def is_misaddressed(message: Move, situation: Situation) -> bool:
    """Whether it has an aside, says who should read it, or speaks of its only reader."""
    readers = situation.readers_of(message) if message.command.talk else set()
    for piece in pieces_of(message.text):
        words = [*piece.words, ""]
        for at, token in enumerate(piece.tokens):
            end, seats = situation.names.at(piece.words, at)
            is_a_name = token.word not in everyday.fillers or piece.source[token.start].isupper()
            if seats and is_a_name:
                words[at] = "somebody"
                is_an_object = words[at - 1] in everyday.before_an_object
                is_a_subject = words[end] and words[end] not in everyday.after_a_vocative
                if readers in (set(seats), set()) and (is_an_object or is_a_subject):
                    return True
        if everyday.about_the_readers.occurs_in(words):
            return True
    return bool(_ASIDE.search(message.text))


def _is_heading(piece: Piece, first: Piece, message: Move, situation: Situation) -> bool:
    """A name and a comma, as in "Bo, hello", are as natural inside a message as before one."""
    for heading in headings_at(piece, situation, within=message.command)[:1]:
        move = heading.moves[0]
        is_the_same = move.command is message.command and (move.command.answers or not move.args)
        named, readers = situation.readers_of(move), situation.readers_of(message)
        is_a_reader = piece.start and (named <= readers or not message.command.talk)
        if len(readers) > 1:  # "Bo, let us gang up on Cy" may be for Bo alone
            readers = readers & {*situation.seats_in(words_of(message.text))}
        is_a_vocative = move.typed.endswith((",", "-")) and (named == readers or is_a_reader)
        is_a_guess = heading.doubt and (move.command.answers or is_a_vocative)
        is_placed = piece is first or bool(move.args) or " " in move.typed
        return is_placed and not (is_the_same or is_a_guess)
    return False


def _stray_in(
    sentence: Sequence[Piece], message: Move, situation: Situation, is_reply: bool, is_all: bool
) -> Stray | None:
    whole, typed = as_one(sentence), typed_in(sentence)
    # A command may end a sentence, as in "tell Bo fine, accept and cheat", or be one clause of it.
    tails = [as_one(sentence[at:]) for at in range(len(sentence))[1:][-_MAX_STRAYS:]]
    parts = [whole, *tails] if is_reply or whole.start else [*reversed(tails), whole]
    for part in [*parts, *sentence[:-1]]:
        is_aside = part.words[0] == "but" or part.source[part.start - 1] == "("
        words = part.words if is_aside else whole.words
        is_to_them = part.is_question or everyday.to_the_reader.occurs_in(words)
        for command in _commands_in(part, situation):
            fit = Matcher(command, part, situation).fits()[0]
            is_secret = any(situation.is_a_choice(value) for _, value in fit.args)
            if (is_secret and _betrays(command, fit, part, situation, is_to_them=is_to_them)) or (
                _is_a_command(command, fit, part, situation, is_to_them=is_to_them, is_all=is_all)
                and (part is whole or ((fit.args or part.words[0] == "and") and not fit.leftover))
                and (is_secret or not part.is_question)
            ):
                return Stray(part.start, part.end, is_secret=is_secret or command.goes_first)
    if details := _further_details(whole, message, situation):
        return Stray(whole.start, whole.end, details=details)
    # A late move and a standing order are secrets too, though they are not open.
    exact = (m.command for m in situation.exact_readings(typed) if m.args and not m.command.text)
    is_akin = typed.casefold().startswith(f"{message.name.split()[0].lower()} ")  # as ADMIN BAN is
    if any(is_akin or not any(slot.loose for slot in each.slots.values()) for each in exact):
        return Stray(whole.start, whole.end, is_secret=True)
    is_shouted = is_capitals(typed) and situation.has_verb(typed) and not message.text.isupper()
    return Stray(whole.start, whole.end) if is_shouted else None


def _commands_in(part: Piece, situation: Situation) -> list[Command]:
    """Those whose words are enough of this part's for a closer look. Only a seat has moves."""
    moves = (each for each in situation.grammar.commands if each.answers and situation.own_seat)
    commands = (*situation.anytime, *moves, *situation.answers)
    return [
        command
        for command in dict.fromkeys(commands if len(part.words) <= _MAX_COMMAND_WORDS else ())
        if not command.text
        if not (part.words[1:] and vocabulary_of(command).telling_words.isdisjoint(part.words))
        if len(set(part.words) - vocabulary_of(command).words) <= 2 * _A_WORD_OR_TWO
        if command.answers or Matcher(command, part, situation).is_cued()
    ]


def _is_a_command(
    command: Command, fit: Fit, part: Piece, situation: Situation, *, is_to_them: bool, is_all: bool
) -> bool:
    """Whether the words are an open command, but for a typo or a word or two."""
    if command not in situation.open_commands or not (fit.named or (is_all and fit.cued)):
        return False
    if wordings_of(command).risk == "none":
        return is_all and (not fit.leftover or fit.covered > _A_WORD_OR_TWO)
    lacking = {part.name for part in command.required} - dict(fit.args).keys()
    has_a_choice = any(situation.is_a_choice(value) for _, value in fit.args)
    is_complete = not lacking or has_a_choice or len(situation.legal.get(command, ())) == 1
    if not fit.leftover:
        return is_complete or bool(fit.args or wordings_of(command).answer)
    # "Actually just accept" is for us, and "Accept this, my friend" for the reader.
    is_for_us = fit.args or (fit.leftover[0] is part.tokens[0] and not fit.leftover[1:])
    return bool(is_complete and is_for_us and not (is_to_them or fit.leftover[_A_WORD_OR_TWO:]))


def _betrays(
    command: Command, fit: Fit, part: Piece, situation: Situation, *, is_to_them: bool
) -> bool:
    """Whether the choice in the words is a sealed one or a guess, and is not put to the reader."""
    if command.goes_first or not command.answers:
        return fit.named and situation.must_go_first(command)
    left = {token.word for token in fit.leftover}
    if {"him", "her"} & set(part.words) or (fit.mentions and part.words[0] == "i"):
        return len(left) <= _A_WORD_OR_TWO and left.isdisjoint({"he", "she", "they", "you"})
    if part.words[0] == "but" or part.words[-3:-1] == ["if", "i"]:
        return left.isdisjoint({"you", "we", "not", "never"}) and "you" not in part.words
    is_whole = {blank.name for blank in command.required} <= dict(fit.args).keys()
    is_open = command in situation.answers or situation.has_other_decision or fit.named
    return is_open and (is_whole or not part.words[1:]) and not (is_to_them or left or fit.mentions)


def _further_details(sentence: Piece, message: Move, situation: Situation) -> Fit | None:
    """A sentence may fill a blank that the heading left, or, if it is short, fill one afresh."""
    command, required = message.command, {part.name for part in message.command.required}
    if not (command.answers and required) or message.text == message.typed.strip():
        return None
    has_a_digit = any(word[-1].isdecimal() for word in sentence.words)
    if not has_a_digit and vocabulary_of(command).telling_words.isdisjoint(sentence.words):
        return None
    for fit in Matcher(command, sentence, situation).fits():
        is_short = len(fit.leftover) <= _A_WORD_OR_TWO and (fit.named or has_a_digit)
        args = {name: value for name, value in fit.args if is_short or name not in required}
        if not args.items() <= message.args.items() or (fit.suggested and not fit.leftover):
            return fit._replace(args=tuple({**message.args, **args}.items()))
    return None


def without_foreign_parts(text: str, situation: Situation) -> tuple[str, tuple[str, ...]]:
    """Check 2. Gives the text without links, addresses and the like, and what was taken out.

    A line of our own mail begins a quote, so its paragraph goes, with all that is below it.
    """
    top = len(text)
    if ours := situation.our_marks and re.search(situation.our_marks, text, re.IGNORECASE):
        above = text[: ours.start()]
        top = len(above.rpartition("\n\n" if "\n\n" in above else "\n")[0])
    kept, removed = list[str](), [text[top:].strip()] if ours else []
    for line in text[:top].split("\n"):
        rest, parts = _FOREIGN.sub("", line), [part.strip() for part in _FOREIGN.findall(line)]
        if parts and kept and "\ufffd" not in line and _ONLY_A_LABEL.fullmatch(rest):
            removed.append(line)
        else:
            kept, removed = [*kept, rest], [*removed, *parts]
    return "\n".join(kept).strip() if removed else text, tuple(dict.fromkeys(removed))
