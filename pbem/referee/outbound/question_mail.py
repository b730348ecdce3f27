"""What a question says."""

import re
from dataclasses import replace

from pbem.durations import DAY, format_duration
from pbem.kit import Choice, Move
from pbem.kit.page import Block, Facts, Quote, Text
from pbem.reading.plan import UNUSED
from pbem.reading.situation import Situation
from pbem.referee import questions
from pbem.referee.actor import Actor
from pbem.referee.commands.catalogue import warnings_for
from pbem.referee.commands.situation import catalogue_for, situation_of
from pbem.referee.outbound.draft import Draft
from pbem.referee.outbound.quoting import quote_back
from pbem.referee.questions import PROOF_LASTS, Question
from pbem.referee.tables.in_words import in_words
from pbem.referee.tables.names import SeatNamer
from pbem.referee.tables.notice import ReplyOptions
from pbem.referee.tables.transaction import Transaction
from pbem.store.counters import increment

_TIP_EVERY = 7 * DAY
_TIP = "A move with no other words is played at once."


def ask_for_proof(tx: Transaction, draft: Draft, question: Question) -> None:
    """It names the commands, but repeats none of the words of whoever sent them."""
    if question.alias:
        draft.say(f"Is {question.alias} your own address? If so, reply yes or CONFIRM.", "strong")
        draft.say(
            "It answered a mail that was sent to you, and nothing was done. Once you confirm it, "
            "its replies to your mail will count as yours. If your mail is forwarded there, you "
            "can answer from there. So do not pass this mail on to anybody else."
        )
    else:
        plan, grammar = question.plans[0], catalogue_for(tx, question.context).grammar
        moves = [grammar.parse(command) for command in plan.commands]
        draft.say("Was this you? If so, reply yes or CONFIRM.", "strong")
        draft.say("A mail from your address asked for this:")
        draft.blocks.append(Facts([("Command", _without_own_words(m).heading()) for m in moves]))
        for note in warnings_for(tx, question.context, moves):
            draft.say(note, "warning")
        if plan.unused:
            draft.say("Its other lines held no command, and are left out.", "warning")
    draft.kind, draft.tournament_id = "confirm", None
    draft.suggest("To go ahead", "CONFIRM")
    draft.say(f"If not, ignore this mail. It lapses in {format_duration(PROOF_LASTS)}.", "small")
    draft.question = question


def ask_what_was_meant(tx: Transaction, draft: Draft, question: Question) -> None:
    draft.kind, draft.title = "error", "A question about your mail"
    is_one = question.takes_yes or not question.plans[1:]
    draft.say("Did you mean this?" if is_one else "Which did you mean?", "strong")
    _show_plans(tx, draft, question)
    if not question.trust:
        draft.say("If you did not write to us, ignore this mail.", "small")
    has_room = draft.about and draft.about.table.started and not question.plans[2:]
    is_chatty = question.why == UNUSED and has_room
    if is_chatty and increment(tx.session, f"tip {draft.person.id}", tx.now, _TIP_EVERY) == 1:
        draft.say(_TIP, "small")


def repeat_open_question(tx: Transaction, draft: Draft) -> None:
    """A reminder may be forwarded like any turn mail, so an answer to it proves nothing more."""
    assert draft.about
    if question := questions.open_question(tx.session, draft.about.member, tx.now):
        draft.say("I am still waiting to hear what you meant.")
        _show_plans(tx, draft, replace(question, proves_until=0, takes_yes=False))


def _show_plans(tx: Transaction, draft: Draft, question: Question) -> None:
    situation = situation_of(tx, Actor(draft.person, question.trust, question.context))
    namer = SeatNamer(*draft.about) if draft.about else None
    shown = question.plans[: question.shown]
    plans = [[situation.grammar.parse(command) for command in plan.commands] for plan in shown]
    first_shown_in: dict[str, int] = {}
    for number, moves in enumerate(plans, 1):
        sentences, quotes = [], list[Block]()
        for move in moves:
            words = in_their_words(move if question.trust else _without_own_words(move), situation)
            words = namer.command(words) if namer else words
            if move.text in first_shown_in:
                words += f" (the same words as in option {first_shown_in[move.text]})"
            elif move.text and question.trust:
                first_shown_in[move.text] = number
                quotes.append(Quote(words if moves[1:] else "The message", move.text))
            sentences.append(words)
        name, label = f"Option {number}", ". ".join(sentences)
        draft.blocks.append(ReplyOptions([(name, label)], choices=[Choice(name, name, label)]))
        draft.blocks += quotes
    notes = warnings_for(tx, question.context, [move for moves in plans for move in moves])
    draft.blocks += [Text(note, "warning") for note in notes]
    has_a_message = any(move.text for moves in plans for move in moves)
    is_shown = any(question.typed in text for text in first_shown_in)
    if not is_shown and (question.trust or not has_a_message):
        draft.blocks.append(quote_back(question.typed, "Your mail", proved=bool(question.trust)))
    why = namer.text(question.why) if namer else question.why
    if question.trust and (unused := " … ".join(shown[0].unused)) and unused != question.typed:
        draft.blocks.append(quote_back(unused, "Not used in option 1"))
    how = "yes (for 1), a number" if shown[1:] else "yes"
    how = how if question.takes_yes else "with a number"
    more = " Or say which." if question.plans[question.shown :] else ""
    draft.say(f"{why} Nothing has been done yet. Answer {how}, or no.{more}")
    draft.question = question


def in_their_words(move: Move, situation: Situation) -> str:
    """It names the other seats that the move concerns, as its button would."""
    fitting = (each for each in situation.legal.get(move.command, ()) if each.move.fits(move))
    about = [seat for each in fitting for seat in each.about if seat in situation.other_seats]
    return in_words(move, situation.grammar, about)


def _without_own_words(move: Move) -> Move:
    """Whoever forges a `From` must not be able to write to that address through us."""
    free = {name: "…" for name, slot in move.command.slots.items() if slot.free}
    args = {n: free.get(n) or re.sub(r"\bname=\S+", "name=…", v) for n, v in move.args.items()}
    return replace(move, args=args)
