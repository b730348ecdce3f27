"""Between choices and a form's fields, both ways, and what ties a form to the page that had it."""

import hmac
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pydantic import TypeAdapter

from pbem.kit import Choice, Command, Move, Refusal
from pbem.kit.grammar import Grammar
from pbem.referee.actor import ReplyContext
from pbem.referee.tables.transaction import Transaction

Fields = Mapping[str, str]
_CONTEXT = TypeAdapter(ReplyContext)
_BLANK = re.compile(r"<([^<>]+)>")
_OPTIONAL = re.compile(r" ?\[([^]]*)]")


class Blank(NamedTuple):
    name: str
    title: str
    values: list[str]
    """All that it may hold, if there are few."""
    example: str
    is_optional: bool


class Inputs(NamedTuple):
    """What it takes to complete a command."""

    command: Command
    blanks: list[Blank]
    draft: str
    """What its message begins as."""


def bind(tx: Transaction, cookie: str, context: ReplyContext) -> str:
    """Does for a form what a reply token does for a mail."""
    shown = urlsafe_b64encode(_CONTEXT.dump_json(context, exclude_defaults=True)).decode()
    return f"{shown}.{_signature(tx, cookie, shown)}"


def bound_to(tx: Transaction, cookie: str, fields: Fields) -> ReplyContext | None:
    """None unless we gave the form to this session. So none outlives a restore."""
    shown, _, signature = fields.get("shown", "").partition(".")
    is_ours = hmac.compare_digest(signature.encode(), _signature(tx, cookie, shown).encode())
    return _CONTEXT.validate_json(urlsafe_b64decode(shown)) if is_ours else None


def _signature(tx: Transaction, cookie: str, shown: str) -> str:
    return hmac.digest(tx.token_key, f"form {cookie} {shown}".encode(), "sha256")[:16].hex()


def inputs_for(grammar: Grammar, choice: Choice) -> Inputs | None:
    """None for a whole command."""
    form = choice.command
    fitting = [each for each in grammar.commands if form.startswith(f"{each.name} ")]
    if "<" not in form or not fitting:
        return None
    command, draft = max(fitting, key=lambda each: len(each.name)), ""
    with suppress(Refusal):
        draft = grammar.parse(choice.draft or "").text
    required, blanks = _OPTIONAL.sub("", form), []
    names = _BLANK.findall(form)
    for name in names[:-1] if command.text else names:
        slot = command.slots.get(name)
        values = list(slot.words or slot.hints) if slot and not slot.rest else []
        title = slot.title if slot and slot.title else name.capitalize()
        blanks.append(
            Blank(name, title, values, slot.example if slot else "", name not in required)
        )
    return Inputs(command, blanks, draft)


def is_talk(choice: Choice, grammar: Grammar) -> bool:
    return bool((inputs := inputs_for(grammar, choice)) and inputs.command.talk)


def commands_in(fields: Fields) -> list[str]:
    """Each with its blanks filled in from the fields of their names. Its message is left out."""

    def filled(part: str) -> str:
        return _BLANK.sub(lambda blank: typed.get(blank[1], blank[0]), part)

    def if_filled(group: re.Match[str]) -> str:
        return f" {group[1]}" if all(map(typed.get, _BLANK.findall(group[1]))) else ""

    blanks = ((name[6:], words) for name, words in fields.items() if name.startswith("blank-"))
    typed = {name: " ".join(words.split()) for name, words in blanks}
    forms = [form for name, form in fields.items() if name.startswith("command") and form]
    if "message" in fields:
        forms = [form.rpartition(" <")[0] for form in forms]
    return [filled(_OPTIONAL.sub(if_filled, form)) for form in forms] if typed else forms


def with_message(move: Move, fields: Fields) -> Move:
    """It is never read, so whatever it says, it is only a message."""
    is_given = move.command.text and "message" in fields
    return replace(move, text=fields["message"].strip()) if is_given else move


def typed_in(fields: Fields) -> str:
    own = ("blank-", "message", "words", "typed")
    return "\n".join(text for name, text in fields.items() if name.startswith(own) and text)
