"""Finding quotes of the mail that we sent."""

import pytest

from pbem.mail.parse.quotes import QuoteMatcher, repeats
from tests.support.replies import wrapped
from tests.support.turn_mail import DRAFT, REUSABLE, SECRET, SENT, TEXT


def unquoted(passage, sent=SENT, reusable=REUSABLE):
    parts = QuoteMatcher(sent, reusable).split(passage.split("\n"))
    return ["\n".join(lines).strip() for lines, quoted in parts if not quoted and any(lines)]


@pytest.mark.parametrize(
    "typed",
    [
        "PASS",
        "pass\nHELP",
        "DEAL blue COOPERATE\nPASS",
        "SET TIMEZONE Europe/Oslo",
        "TELL red blue said I promise to cooperate on every deal that you open with me this round",
        "TELL red blue said:\nI promise to cooperate on every deal that you open with me",
        "TELL red the mail says it is your\nmove at amber-fox, and you have until Monday at noon.",
        f"EDIT\n{wrapped(DRAFT, 30)}",
        f"EDIT\n| {DRAFT}",
        "SAY\n👍",
    ],
)
def test_a_players_own_words_stay(typed):
    assert unquoted(typed) == [typed]
    assert unquoted(f"{typed}\n{TEXT}") == [typed]
    assert unquoted(f"{TEXT}{typed}") == [typed]


@pytest.mark.parametrize(
    "quote",
    [
        SECRET,
        "Your secret card",
        "Do nothing:\nPASS",
        "| ACCEPT",
        "What you can do\nDo nothing: PASS\nPASS<mailto:games+t@example.org?body=PASS>\n"
        "Open a deal with blue and keep your word:\nDEAL blue COOPERATE",
    ],
)
def test_a_short_quote_splits_the_passage(quote):
    assert unquoted(f"TELL red hello\n{quote}\nGood luck") == ["TELL red hello", "Good luck"]


def test_a_quote_that_begins_in_the_typed_line():
    assert unquoted("TELL red hello " + " ".join(TEXT.split())) == ["TELL red hello"]


def test_a_message_typed_inside_a_quote_stays():
    typed = "TELL blue no thanks"
    assert unquoted(TEXT.replace("The table\n", f"{typed}\nThe table\n")) == [typed]


def test_a_line_that_an_error_showed_can_be_sent_again():
    line = "TELL blue I will cooperate with you on every deal from now on"
    sent = f"Nothing was done, because of a mistake further down. You wrote:\n| {line}\n| Dael"
    assert unquoted(f"{line}\nPASS", sent, []) == [f"{line}\nPASS"]


def test_repeats():
    assert repeats("look: ONLY at a\n> price, above — the Market!", [SECRET])
    assert repeats("so you dissent on deal 2", ["You dissent on deal 2."])
    assert repeats("我的牌：你只想要高价成交", ["你只想要高价成交。"])
    assert not repeats("I want a price above the market", [SECRET])
    assert not repeats("you are patriotic", ["You are patriotic.", ""])
