"""Whatever a writer added to a reply is either read or withheld, and our own mail is neither."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from pbem.mail.message import IncomingMail
from pbem.mail.parse.fresh_text import fresh_lines
from tests.mail.test_fresh_text import BLOCK, QUOTE, THREAD, WROTE, lines_of, parts, text_of
from tests.support.replies import marked, refilled, wrapped
from tests.support.sizes import size
from tests.support.turn_mail import TEXT, mail_of, read

ANSWERS = ["No", "ok", "cards", "[Ann] Not at that price.", "I promise to dissent", "?", "👍", "42"]
FRAMES = {
    "marked": lambda text: f"{WROTE}\n{marked(text)}",
    "marked with its attribution": lambda text: marked(f"{WROTE}\n\n{text}"),
    "under a header": lambda text: f"{BLOCK}\n\n{text}",
    "bare": lambda text: text,
}


@settings(derandomize=True, database=None, deadline=None, max_examples=size(60, 300))
@given(
    st.sampled_from(ANSWERS),
    st.sampled_from(sorted(FRAMES)),
    st.sampled_from([wrapped, refilled]),
    st.integers(30, 100),
    st.integers(1, 8),
)
def test_a_line_typed_into_a_quote_is_all_that_comes_out_of_it(answer, frame, wrap, width, place):
    quote = wrap(TEXT, width).split("\n")
    quote.insert(place * len(quote) // 10, answer)
    lines = lines_of("See below.\n\n" + FRAMES[frame]("\n".join(quote)))
    assert [line.text for line in lines if line.text] == ["See below.", answer]
    if frame != "bare":
        assert text_of(lines, "withheld") == answer


@pytest.mark.parametrize("frame", FRAMES)
def test_words_added_to_the_end_of_a_quoted_line_come_out(frame):
    quote = FRAMES[frame](TEXT.replace("this round.", "this round. Liar!"))
    assert "Liar!" in "".join(parts(f"See below.\n\n{quote}"))


def test_an_answer_typed_into_an_html_quote_is_withheld():
    quote = TEXT.replace("The table", "<b>Never.</b>\nThe table").replace("\n", "<br>")
    body = f"See below.<blockquote>{quote}</blockquote>"
    assert parts(body, subtype="html") == ("See below.", "", "Never.")


@pytest.mark.parametrize(
    "quote",
    [
        TEXT.replace(": PASS", ": PASS [1]") + "\nLinks:\n------\n[1] mailto:games@example.org?b=c",
        TEXT.replace(": PASS", ": PASS\n<games%2Bt@example.org?subject=Re%3A%20x&body=PASS>"),
        TEXT.replace(": PASS", ": PASS <mailto:games@example.org?subj\nect=x&body=PASS>"),
        TEXT.replace("The table", "*THE TABLE*\n----------"),
        f"[EXTERNAL] {TEXT}",
        f"CAUTION: This email originated from outside of the organization.\n\n{TEXT}",
    ],
    ids=["Roundcube", "Gmail", "a broken link", "emphasis", "a tag", "a banner"],
)
@pytest.mark.parametrize("frame", list(FRAMES)[:3])
def test_what_programs_add_to_a_quote_is_not_reported(frame, quote):
    assert parts(f"PASS\n\n{FRAMES[frame](quote)}") == ("PASS", "", "")


def test_a_subject_that_wraps_in_the_header_is_not_reported():
    subject = "Reminder, your move: Plots at amber-fox"
    header = BLOCK.replace("Your move", subject.replace(" at ", " at\n"))
    body = f"PASS\n\n{header}\n\n{TEXT}"
    assert parts(body, headers=f"{THREAD}Subject: RE: {subject}\n") == ("PASS", "", "")


@pytest.mark.parametrize(
    "typed",
    [
        f"I will think about it. Ar 25/12/2026 09:41, PBEM <games@example.org>:\n{marked(TEXT)}",
        f"I will think about it, says bo@x.test:\n{marked(TEXT)}",
        f"I will think until 2027\nPBEM <games@example.org> writes:\n{marked(TEXT)}",
        f"From: me\nDate: 3 May 2027 10:00\nNote: I will think\n\n{QUOTE}",
        "From: me\nDate: 3 May 2027 10:00\nNote: I will think",
        f"I will think, and write to games@example.org\n\nSubject\nYour move\n\n{TEXT}",
    ],
    ids=range(6),
)
def test_typing_that_looks_like_a_header_comes_out(typed):
    headers = f"{THREAD}Subject: Re: Your move\n"
    assert "I will think" in "".join(parts(f"Hello\n\n{typed}", headers=headers))


def test_typing_below_a_signatures_box_is_read():
    body = 'SAY hi<div class="gmail_signature">Ann<br>Acme</div><div>PASS</div>'
    assert parts(body, subtype="html") == ("SAY hi\nPASS", "", "")


PICTURE = '<img src="cid:one">'
LINK = '<a href="https://prices.test/wool">my prices</a>'


@pytest.mark.parametrize(
    ("html", "withheld"),
    [
        (f"Look<div>{PICTURE}</div>", "(a picture)"),
        (f"Look<div>{PICTURE}</div><div>{BLOCK.replace(chr(10), '<br>')}</div>", "(a picture)"),
        (f"Look at {LINK}", "https://prices.test/wool"),
        ('Look at <a href="mailto:ann@home.test">me</a>', "ann@home.test"),
        ('Look at <a href="https://www.prices.test/">prices.test</a>', ""),
        ('Look<img src="https://track.test/p" width="1" height="1">', ""),
        ('Look <img src="https://mail.test/e" alt="👍">', ""),
        (f'Look<div class="gmail_signature">{PICTURE}{LINK}</div>', ""),
        (f"Look<br>-- <br>{PICTURE}{LINK}", ""),
        (f"Look<blockquote>{PICTURE}Your secret card</blockquote>", ""),
        (f"Look<br>{BLOCK}\n{PICTURE}\n{TEXT}".replace("\n", "<br>"), ""),
        ('Look<br>Get <a href="https://aka.ms/o0ukef">Outlook for iOS</a>', ""),
    ],
)
def test_pictures_and_hidden_links_are_withheld_outside_quotes_and_signatures(html, withheld):
    headers = f"{THREAD}Subject: Re: Your move\n"
    assert parts(html, subtype="html", headers=headers)[2] == withheld


def withheld_from(media_type, *pieces):
    body = "".join(f"--b\n{piece}\n" for piece in pieces) + "--b--\n"
    mail = read(mail_of(body, content_type=f"multipart/{media_type}; boundary=b"))
    return text_of(fresh_lines(mail), "withheld")


def test_a_links_target_is_withheld_if_the_plain_text_lacks_it():
    html = f"Content-Type: text/html\n\nSee {LINK}"
    assert withheld_from("alternative", "\nSee my prices", html) == "https://prices.test/wool"
    assert withheld_from("alternative", "\nSee my prices <https://prices.test/wool>", html) == ""


def test_files_are_withheld_unless_they_belong_to_a_signature():
    logo = "Content-Type: image/png\nContent-ID: <one>\n\nx"
    signed = f'Content-Type: text/html\n\nHi<div class="signature">{PICTURE}</div>'
    assert withheld_from("mixed", "\nHi", logo) == "(a picture)"
    assert withheld_from("mixed", "\nHi", "Content-Type: application/pdf\n\nx") == "(an attachment)"
    assert withheld_from("related", signed, logo) == ""
    assert withheld_from("signed", "\nHi", "Content-Type: application/pgp-signature\n\nx") == ""


def test_a_mail_stored_without_the_newer_fields_is_read():
    stored = {"passages": ["PASS"], "lines": [["PASS", "fresh"], ["Sent from it", "signature"]]}
    mail = TypeAdapter(IncomingMail).validate_python(stored)
    assert fresh_lines(mail) == [("PASS", "typed"), ("", "skipped")]
