import email
import email.policy
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbem.mail.message import Attachment, OutgoingMail
from pbem.mail.writer import write_mail
from tests.support.sizes import size

MAIL = OutgoingMail(
    sender="games@games.test",
    sender_name="The Club",
    recipient="ann@players.test",
    subject="Your move",
    message_id="<one@games.test>",
    date=1_800_000_000,
    text="Red offers a deal.\nDEAL blue COOPERATE\n",
)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=size(30, 120))
TRAPS = [
    "\r\n",
    "\n",
    "\r",
    "Bcc: x@y.test",
    "=?utf-8?q?a=0D=0ABcc:_x@y.test?=",
    "=",
    "?",
    " ",
    ".",
]
TRAPS += ["\0", "\x85", "\u2028", "\ud800", '"', "\\", "<", ">", "@", "é", "x" * 1200, "--=_mixed"]
awkward = st.lists(st.sampled_from(TRAPS) | st.text(max_size=4), max_size=6).map("".join)


def read(**changes):
    return email.message_from_bytes(write_mail(replace(MAIL, **changes)), policy=email.policy.SMTP)


def test_a_plain_mail_is_readable_as_it_stands():
    assert write_mail(MAIL).decode().split("\r\n") == [
        'From: "The Club" <games@games.test>',
        "To: ann@players.test",
        "Subject: Your move",
        "Date: Fri, 15 Jan 2027 08:00:00 +0000",
        "Message-ID: <one@games.test>",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=utf-8",
        "Content-Transfer-Encoding: quoted-printable",
        "",
        "Red offers a deal.",
        "DEAL blue COOPERATE",
        "",
    ]


def test_text_html_and_attachments_come_back_whole():
    files = [
        Attachment("state.json", "application/json", b"{}"),
        Attachment('å "b"', "", b"\0" * 99),
    ]
    mail = read(text="Grüße 😀 " * 40 + "\n", html="<p>Hej</p>\n", attachments=files)
    assert mail.get_body(["plain"]).get_content() == "Grüße 😀 " * 40 + "\r\n"
    assert mail.get_body(["html"]).get_content() == "<p>Hej</p>\r\n"
    assert [
        (a.get_filename(), a.get_content_type(), a.get_content()) for a in mail.iter_attachments()
    ] == [
        ("state.json", "application/json", b"{}"),
        ('å "b"', "application/octet-stream", b"\0" * 99),
    ]
    assert not any(part.defects for part in mail.walk())


@pytest.mark.parametrize(
    "text", ["Zoë’s 😀 move " * 12 + "now", "long words " * 30 + "end", "x" * 300]
)
def test_subjects_come_back_whole(text):
    assert read(subject=text)["Subject"] == text


@pytest.mark.parametrize("name", ['Ann "the \\ Knife", <boss@x.test>', "Zoë’s club"])
def test_a_name_stays_a_name(name):
    (sender,) = read(sender_name=name)["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name, "games@games.test")


def test_long_ids_and_links_are_neither_encoded_nor_broken():
    ids = [f"<{letter * 150}@mail.test>" for letter in "abcdefgh"]
    link = f"<mailto:games+{'t' * 24}@games.test?subject=UNSUBSCRIBE&body={'x' * 90}>"
    mail = replace(MAIL, in_reply_to=ids[0], references=ids, headers={"List-Unsubscribe": link})
    written = email.message_from_bytes(write_mail(mail))
    assert written["In-Reply-To"] == ids[0]
    assert written["References"].split() == ids
    assert written["List-Unsubscribe"] == link


def test_an_encoded_word_in_a_subject_is_not_decoded_by_the_reader():
    assert read(subject="=?utf-8?q?a=0D=0ABcc:_x?=")["Subject"] == "= ?utf-8?q?a=0D=0ABcc:_x?="


@seeded
@given(awkward)
def test_no_string_adds_a_header_or_a_part(text):
    strings = ["sender", "sender_name", "recipient", "subject", "message_id", "text", "html"]
    raw = write_mail(
        replace(
            MAIL,
            **dict.fromkeys([*strings, "reply_to", "in_reply_to"], text),
            references=[text, f"<{text}>"],
            headers={"X-Note": text, f"X-Other\r\n{text}": "1"},
            attachments=[Attachment(text, text, b"")],
        )
    )
    assert raw.isascii()
    assert raw.endswith(b"\r\n")
    assert all(len(line) <= 998 and not set(line) & {0, 10, 13} for line in raw.split(b"\r\n"))
    mail = email.message_from_bytes(raw)
    ours = "From To Reply-To Subject Date Message-ID In-Reply-To References X-Note MIME-Version"
    assert set(mail.keys()) <= {*ours.split(), "Content-Type"}
    assert len(mail.keys()) == len(set(mail.keys()))
    assert [len(part.keys()) for part in list(mail.walk())[1:]] == [1, 2, 2, 3]


@seeded
@given(awkward.filter(lambda text: "\ud800" not in text))
def test_any_text_comes_back_with_only_its_line_ends_changed(text):
    lines = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
    body = email.message_from_bytes(write_mail(replace(MAIL, text=text))).get_payload(decode=True)
    assert body.decode() == "".join(f"{line}\r\n" for line in lines)


@pytest.mark.parametrize("end", [" ", "\t", "=", "é", "."])
def test_no_quoted_printable_line_is_longer_than_the_standard_allows(end):
    text = "".join(f"{'x' * length}{end}\n" for length in range(70, 80))
    assert max(map(len, write_mail(replace(MAIL, text=text)).split(b"\r\n"))) <= 76
