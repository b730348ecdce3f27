"""Check 2, by mail: a reader gets only the writer's own words, and the writer misses none."""

import base64
import quopri
from urllib.parse import quote

import pytest

from tests.support.players import compose


def reply(scene, body, **headers):
    """Gives the writer's answer, and a function for the lines that the whisperer has been sent."""
    here = scene("whisper")
    writer = here.writer
    reader = next(p for p in map(here.office.player, ("Pa", "Pb", "Pc", "Pd")) if p.seat == "green")
    seen, whisper = len(reader.mails), writer.last
    text = body(whisper) if callable(body) else body
    headers = {"To": whisper.reply_to, "In-Reply-To": whisper.id} | headers
    subject = headers.pop("Subject", f"Re: {whisper.message['Subject']}")
    answer = writer.send(compose(f"Ann Lee <{writer.address}>", text, None, subject, headers))

    def heard():
        new = (mail.text.partition("*Before that")[0] for mail in reader.mails[seen:])
        return [line[2:] for text in new for line in text.splitlines() if line.startswith("| ")]

    return writer, answer, heard


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("The prices are here (https://plums.test/a?b=c), look.", "The prices are here, look."),
        ("All is on plums.example.org/prices now", "All is on now"),
        ("Ring +44 20 7946 0000 tonight", "Ring tonight"),
        ("Agreed.\nmob: (555) 010-4477", "Agreed."),
        ("Write to <ann@work.test> instead", "Write to instead"),
    ],
)
def test_a_link_an_address_or_a_number_is_shown_and_option_1_leaves_it_out(scene, typed, sent):
    writer, asked, heard = reply(scene, typed)
    assert asked.is_question and not heard()
    writer.reply("1")
    assert heard() == [sent]


def test_its_writer_may_still_send_it(scene):
    writer, _, heard = reply(scene, "Ring +44 20 7946 0000 tonight")
    writer.reply("2")
    assert heard() == ["Ring +44 20 7946 0000 tonight"]


ENCODINGS = {
    "plain": str,
    "escaped": lambda address: "".join(f"%{byte:02X}" for byte in address.encode()),
    "base64": lambda address: quote(base64.b64encode(address.encode())),
    "base64 within more": lambda a: (
        "v1" + base64.urlsafe_b64encode(f'{{"r":"{a}"}}'.encode()).decode()
    ),
    "base64 twice": lambda a: base64.b64encode(base64.b64encode(a.encode())).decode(),
    "hexadecimal": lambda address: address.encode().hex(),
    "entities": lambda address: "".join(f"&#{ord(letter)};" for letter in address),
    "quoted-printable": lambda a: quopri.encodestring(a.encode(), header=True).decode(),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("form", ["See https://track.test/1?to={} now", "See this {} now"])
def test_a_reply_address_is_never_sent_in_any_encoding(scene, encoding, form):
    def body(whisper):
        return form.format(ENCODINGS[encoding](whisper.reply_to))

    writer, answer, heard = reply(scene, body)
    assert answer.kind == "error" and "Option 2" not in answer
    writer.reply("1")
    assert all(len(line) <= len("See this now") for line in heard())


def test_the_header_of_our_mail_in_a_form_that_we_do_not_know(scene):
    def body(whisper):
        header = f"~ Alkuperäinen ~\nKenelle ann@players.test\nAihe {whisper.message['Subject']}"
        return f"Half each.\n\n{header}\nMore"

    writer, answer, heard = reply(scene, body)
    if answer and answer.is_question:
        writer.reply("1")
    assert heard() == ["Half each."]


def test_a_card_with_no_mark_is_left_out_and_shown(scene):
    _, answer, heard = reply(scene, "Half each.\n\nAnn Lee | she/her\nTutor\nm: 07700 900123")
    assert heard() == ["Half each."] and "900123" in answer


def test_an_answer_inside_the_quote_is_shown(scene):
    def body(whisper):
        top, *rest = whisper.text.splitlines()
        header = f"-----Original Message-----\nFrom: pbem <{whisper.reply_to}>\nSubject: Hi\n"
        return "\n".join(["See below.\n", header, top, "[Ann] Only for the north half.", *rest])

    _, answer, heard = reply(scene, body)
    assert heard() == ["See below."] and "Only for the north half." in answer


def test_a_sentence_that_only_looks_like_a_footer_is_sent(scene):
    sentence = "Sent from the train by accident: forget the plums."
    _, _, heard = reply(scene, f"Half each.\n\n{sentence}")
    assert heard() == ["Half each.", "", sentence]


def test_a_notice_of_recall_is_not_passed_on(scene):
    text = 'Ann Lee would like to recall the message, "plums".'
    _, _, heard = reply(scene, text, Subject="Recall: plums")
    assert not heard()


def test_lost_letters_are_shown_with_their_cause(scene):
    _, asked, heard = reply(scene, "Wol\ufffd \ufffdliwki")
    assert asked.is_question and "how it encoded" in asked and not heard()


def test_the_same_closing_lines_reach_everyone_who_is_sent_them(office):
    ann, *others = office.party(count=6)
    for other in others:
        ann.reply(
            f"Tell {other.name}: Hello {other.name}.\nI promise you my next deal.\nYours ever"
        )
    assert all("| I promise you my next deal.\n| Yours ever" in other.last for other in others)


def test_a_standing_order_cannot_carry_what_a_message_could_not(scene):
    answer, moves = scene("their-offer").send("NEXT OFFER 3 see www.plums.test")
    assert not moves and "a link" in answer
