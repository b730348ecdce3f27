"""The origin of each line: typed, marked, withheld or skipped."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbem.mail.parse.fresh_text import fresh_lines
from tests.mail.test_read_properties import TYPED
from tests.support.replies import STYLES, marked, refilled, wrapped
from tests.support.sizes import size
from tests.support.turn_mail import CHOICES, DRAFT, SENT, TEXT, mail_of, read, turn_mail

REUSABLE = [*CHOICES, DRAFT, "TELL red: ", "SAY "]
TOKEN = "k3v7q2m7x4k3v7q2m7x4abcd"
THREAD = f"To: games+{TOKEN}@example.org\nIn-Reply-To: <{TOKEN}@example.org>\n"
WROTE = "On Fri, Dec 25, 2026 at 9:41 AM PBEM <games@example.org> wrote:"
QUOTE = f"{WROTE}\n{marked(TEXT)}"
BLOCK = "From: PBEM <games@example.org>\nSent: 25 December 2026 09:41\nTo: Ann\nSubject: Your move"


def lines_of(body, *, sent=SENT, headers=THREAD, subtype="plain", name="Ann Lee"):
    raw = mail_of(body, headers, f"text/{subtype}; charset=utf-8")
    raw = raw.replace(b"From: ann@example.net", f"From: {name} <al@example.net>".encode(), 1)
    return fresh_lines(read(raw), sent, REUSABLE if sent else ())


def text_of(lines, *origins):
    return "\n".join(line.text for line in lines if line.origin in origins)


def parts(body, **more):
    """What was typed, what was marked and what was withheld."""
    lines = lines_of(body, **more)
    return tuple(text_of(lines, origin).strip() for origin in ("typed", "marked", "withheld"))


@pytest.mark.parametrize("name", STYLES)
def test_every_style_gives_what_was_typed_and_nothing_to_report(name):
    for typed in TYPED:
        mail = read(STYLES[name](turn_mail(), typed, "ann@example.net"))
        lines = fresh_lines(mail, SENT, REUSABLE)
        assert text_of(lines, "typed", "marked") == text_of(lines, "typed") == typed
        assert text_of(lines, "withheld") == ("(a picture)" if "photo" in name else "")
        if not name.startswith("bare"):
            assert fresh_lines(mail) == lines


@settings(derandomize=True, database=None, deadline=None, max_examples=size(60, 300))
@given(
    st.integers(0, TEXT.count("\n") - 1),
    st.integers(1, 30),
    st.integers(12, 100),
    st.sampled_from([wrapped, refilled]),
    st.sampled_from(["> ", ">", ">> "]),
    st.sampled_from(["\n", "\n\n", "\n--\n", "\n-----\n"]),
    st.sampled_from([SENT, ""]),
)
def test_no_piece_of_a_marked_quote_is_the_writers(start, count, width, wrap, mark, gap, sent):
    piece = wrap("\n".join(TEXT.split("\n")[start : start + count]), width).strip()
    lines = lines_of(f"SAY hello{gap}{marked(piece, mark)}", sent=sent)
    assert text_of(lines, "typed", "marked").strip("->\n") == "SAY hello"


def test_lines_come_in_order_with_one_for_each_skipped_run():
    assert lines_of(f"\nSAY one\n\ntwo\n\n{QUOTE}\n\nPASS\n\nSent from my iPhone\n-- \nAnn") == [
        ("SAY one", "typed"),
        ("", "typed"),
        ("two", "typed"),
        ("", "skipped"),
        ("PASS", "typed"),
        ("", "skipped"),
    ]


@pytest.mark.parametrize(
    "own",
    [
        "> never trust a goat",
        "> roses are crimson\n> violets are mauve",
        "| wool | 3 |\n| tin | 5 |",
        "| ok",
        "Bob> who goes there",
    ],
)
def test_a_writers_own_quote_marks_are_text(own):
    for quote in ("", QUOTE, marked(f"{WROTE}\n\n{TEXT}"), f"{BLOCK}\n\n{TEXT}"):
        assert parts(f"SAY look\n{own}\nso there\n\n{quote}") == ("SAY look\nso there", own, "")
        assert parts(f"SAY look\n{own}\n\n{quote}") == ("SAY look", own, "")
    assert parts(f"{QUOTE}\n\nSAY look\n{own}") == ("SAY look", own, "")
    assert parts(f"SAY look\n{own}", sent="", headers="") == ("SAY look", own, "")


@pytest.mark.parametrize(
    "other",
    [
        "---------- Forwarded message ---------\nFrom: Bo <bo@x.test>\nDate: 3 May 2026\n\nRESIGN",
        "Begin forwarded message:\n\n> From: Bo <bo@x.test>\n> Subject: Pears\n>\n> RESIGN",
        f"-------- Weitergeleitete Nachricht --------\n{BLOCK}\n\n{TEXT}RESIGN",
        "----- Forwarded by Ann Lee/Sales/Acme on 05/03/2026 10:12 AM -----\n\nRESIGN",
    ],
)
@pytest.mark.parametrize("sent", [SENT, ""], ids=["known", "unknown"])
def test_forwarded_mail_is_withheld(other, sent):
    for typed in ("", "SAY see this"):
        found = parts(f"{typed}\n\n{other}", sent=sent)
        assert found[:2] == (typed, "") and found[2].endswith("RESIGN")


def test_a_forward_may_show_only_in_the_subject():
    assert parts(f"{BLOCK}\n\nRESIGN", sent="", headers="Subject: FW: pears\n")[2].endswith(
        "RESIGN"
    )


@pytest.mark.parametrize(
    "other",
    [
        "On 3 May 2026 at 10:30, Bo <bo@x.test> wrote:\n> Lunch is cancelled.",
        "From: Bo <bo@x.test>\nSent: 3 May 2026 10:30\nSubject: Lunch\n\nLunch is cancelled.",
    ],
)
def test_a_quote_of_other_mail_is_withheld(other):
    assert parts(f"SAY look\n\n{other}") == ("SAY look", "", other)
    assert parts(f"SAY look\n\n{other}", sent="") == ("SAY look", "", other)


def test_a_quote_that_is_long_or_in_doubt_is_withheld():
    long = "\n".join(f"> verse {number}" for number in range(20, 40))
    assert parts(f"SAY look\n{long}") == ("SAY look", "", long)
    assert parts("SAY look\n> verse", sent="") == ("SAY look", "", "> verse")


def test_typing_below_an_unmarked_quote():
    quote = f"{BLOCK}\n\n{TEXT}"
    assert parts(f"{quote}\nPASS\n\nSent from my iPhone") == ("PASS", "", "")
    assert parts(f"Regards,\nAnn\n\n{quote}\nPASS") == ("Regards,\nAnn\nPASS", "", "")
    assert parts(f"STATUS\n\n{quote}\nPASS") == ("STATUS", "", "PASS")
    assert parts(f"{quote}\nPASS", sent="") == ("", "", "")
    indirect = f"In-Reply-To: <other@x.test>\nReferences: <{TOKEN}@example.org> <other@x.test>\n"
    indirect += "To: games@example.org\n"
    assert parts(f"{quote}\nPASS", headers=indirect) == ("", "", "PASS")


@pytest.mark.parametrize(
    "diary",
    [
        "From: 3 May 2027\nTo: 9 May 2027\nWhere: Crete",
        "From: 3 May 2027 10:00\nTo: 9 May 2027 18:00\nWhere: Crete\nWhy: olives",
        "From: Oslo\nTo: Bergen\nDate: 3 May 2027",
        "From: the king\nTo: his cousin\nSubject: peace",
    ],
)
def test_a_writers_own_from_and_to_lines_are_typed(diary):
    typed = f"SAY note this:\n\n{diary}\n\nThat is all."
    assert parts(f"{typed}\n\n{QUOTE}") == (typed, "", "")


@pytest.mark.parametrize("mark", ["-- ", "*-- *", "**-- **", "_-- _", "--\xa0"])
def test_a_marked_signature_is_skipped(mark):
    assert parts(f"SAY hi\n\n{mark}\n*Ann Lee*\nHELP DESK\n+44 20 7946 0000") == ("SAY hi", "", "")


def test_signatures_in_html():
    for card in ('<div class="gmail_signature">PASS</div>', "<div>-- <br>PASS</div>"):
        assert parts(f"SAY hi{card}", subtype="html") == ("SAY hi", "", "")
    assert parts("SAY hi<br>--<br>PASS", subtype="html") == ("SAY hi", "--\nPASS", "")


CARDS = [
    "Ann Lee\nPress Secretary\nAcme Ltd\n12 Mill Lane\nTel: 020 7946 0000",
    "Ann Lee\nHelp Desk",
    "Ann\n+44 7700 900123",
    "Annie\nal@example.net",
    "A. Lee | Head of Sales | Acme",
    "*Ann Lee*\n\nWe put the fun in funerals.\nwww.acme.example",
    "ANN LEE\nPRESS OFFICER\nACME\n12 Mill Lane\nLONDON N1",
    "Ann Lee\nWidget Wrangler\nAcme",
    "Dr Ann Lee\nHauptstraße 5\n10115 Berlin",
    "M: 07700 900123",
    "Ann Lee (she/her)\nBeekeeper · Acme\nt: 020 7946 0001",
    "Ann Lee | they/them\nBeekeeper | Acme",
]


@pytest.mark.parametrize("card", CARDS)
@pytest.mark.parametrize("closing", ["Kind regards,", "Cheers", "Viele Grüße", "--", "______"])
def test_contact_details_under_a_closing_are_withheld(closing, card):
    for typed in ("SAY hi\nall of you", "Deal blue cooperate"):
        assert parts(f"{typed}\n\n{closing}\n{card}\n\n{QUOTE}") == (
            typed,
            "",
            f"{closing}\n{card}",
        )


def test_a_card_needs_no_sign_off():
    assert parts(f"PASS\n{CARDS[0]}") == ("PASS", "", CARDS[0])
    assert parts(f"PASS\n\n{CARDS[-1]}") == ("PASS", "", CARDS[-1])
    assert parts(f"Thanks\n\n{CARDS[0]}") == ("Thanks", "", CARDS[0])
    assert parts(f"Thanks\nPass\n\n{CARDS[0]}") == ("Thanks\nPass", "", CARDS[0])


@pytest.mark.parametrize(
    "typed",
    [
        "SAY hi\n\nKind regards,\nAnn Lee",
        "SAY hi\nCheers\nAnn\n\nP.S. mind the goat",
        "SAY ring me on +44 7700 900123\nor see\nwww.example.org",
        "SAY hi\nThanks!\nThe rules are here, if you want them:\nhttps://example.org/rules",
        "Thanks\ninvite bob@example.com",
        "Thanks\nNEW plots WITH\nbob@example.com,\ncat@example.com",
        "Cheers\nAWAY UNTIL 2027-01-04",
        "Thanks\naway until 2027-01-04",
        "NEW plots WITH\nAnn Lee <al@example.net>",
        "NEW plots\nAnn Lee, al@example.net\nBob Roe, bob@example.com",
        "Ann\nSET NAME Press Officer",
        "Thanks\nOFFER 3 1 2 3 4 5 6 1",
        "SAY hi\nAnn is the one to watch\nTell the manager",
    ],
)
def test_what_is_no_signature_stays_typed(typed):
    assert parts(typed) == (typed, "", "")


@pytest.mark.parametrize("separator", ["--", "—", "-----", "* * *", "________"])
def test_text_under_a_separator_is_marked(separator):
    for below in ("DEAL blue DISSENT", "and one more thing\n\nor two", "RESIGN\nAnn"):
        expected = ("SAY hi", f"{separator}\n{below}", "")
        assert parts(f"SAY hi\n{separator}\n{below}\n\n{QUOTE}") == expected
    assert parts(f"SAY hi\n{separator}\n{TEXT}") == ("SAY hi", "", "")


def test_a_name_alone_under_two_dashes_is_a_marked_signature():
    assert parts("SAY hi\n--\nAnn") == ("SAY hi", "", "")


@pytest.mark.parametrize("command", ["RESIGN", "DEAL blue DISSENT", "INVITE bob@example.com"])
def test_a_command_in_capitals_beside_a_card_is_never_withheld(command):
    for body in (f"--\n{command}\n{CARDS[0]}", f"--\n{CARDS[0]}\n{command}"):
        _, own, withheld = parts(f"SAY hi\n{body}")
        assert own.endswith(command) and withheld.endswith(CARDS[0])


def test_a_postscript_under_a_card_is_typed():
    assert parts(f"SAY hi\n{CARDS[2]}\nPS bring wool") == ("SAY hi\nPS bring wool", "", CARDS[2])


@pytest.mark.parametrize(
    ("body", "headers", "typed"),
    [
        ("Fine by me.TELL red:", THREAD, "TELL red: Fine by me."),
        ("Fine by me TELL red: \n\n-- \nAnn", "", "TELL red: Fine by me"),
        ("One\n\ntwoSAY", "", "SAY One\n\ntwo"),
        ("Good luck\nSAY ", "", "SAY Good luck"),
        ("here goesPASS", THREAD, "PASS\nhere goes"),
    ],
)
def test_words_typed_in_front_of_a_buttons_text(body, headers, typed):
    assert parts(body, headers=headers) == (typed, "", "")


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        ("I think blue will PASS", THREAD),
        ("Here goes.pass", ""),
        ("TELL red: do PASS", ""),
        ("tell red what did he SAY", ""),
        ("NEXT PASS", ""),
        ("I will not PASS", ""),
        ("Only a fool would choose to PASS", ""),
        ("Here goes. DEAL blue DISSENT", ""),
        ("a fine ESSAY", ""),
        ("*PASS", ""),
        ("PASS", ""),
    ],
)
def test_a_sentence_that_ends_like_a_button_stays(body, headers):
    assert parts(body, headers=headers) == (body, "", "")


PIECES = [
    *("\n", "\n\n", "> ", "| ", "--", "-- ", "-----", " ", "PASS", "SAY ", "TELL red:", "Cheers"),
    *("Ann Lee", "Acme Ltd", "+44 7700 900123", "a@b.test", "P.S.", WROTE, BLOCK, "[EXT]", "*"),
    *("12/25/2026 09:41", "cc", "Subject", "Sent from my iPhone", "é", ",", "wool"),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=size(60, 300))
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", THREAD]))
def test_a_secret_never_comes_out_whatever_stands_above_its_quote(pieces, headers):
    for quote in (QUOTE, marked(TEXT), TEXT):
        lines = lines_of(f"{''.join(pieces)}\n\n{quote}", headers=headers)
        assert "patriotic" not in text_of(lines, "typed", "marked")
        assert not any("\n" in line.text for line in lines)
