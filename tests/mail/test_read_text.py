"""Finding the fresh text by structure."""

import base64

import pytest

from pbem.mail.message import passages_of
from tests.support.turn_mail import mail_of, read

BLOCK = "From: PBEM <games@example.org>\nSent: 25 December 2026 09:41\nTo: Ann\nSubject: Your move"
ATTRIBUTIONS = [
    "On Fri, Dec 25, 2026 at 9:41 AM PBEM <games@example.org> wrote:",
    "On Fri, Dec 25, 2026 at 9:41 AM PBEM <\ngames+abc@example.org> wrote:",
    "On Fri, Dec 25, 2026 at 9:41 AM PBEM <games+abc@example.org>\nwrote:",
    "On Fri, Dec 25, 2026 at 9:41 AM PBEM <games@example.org\n> wrote:",
    "On Fri, Dec 25, 2026 at 9:41 AM The Friday Night\nGames Club <games@example.org> wrote:",
    "On 12/25/26 9:41 AM, PBEM wrote:",
    "PBEM <games@example.org> schrieb am Fr., 25. Dez. 2026,\n09:41:",
    "PBEM <games@example.org> schrieb am\nFreitag, 25. Dezember 2026 um 09:41:",
    "pe 25.12.2026 klo 9.41 PBEM (games@example.org) kirjoitti:",
    "2026. dec. 25., P 9:41 dátummal PBEM <games@example.org> ezt írta:",
    "Dydd Gwener, 25 Rhagfyr 2026 am 09:41, ysgrifennodd PBEM <games@example.org>:",
    "\u202bבתאריך יום ו׳, 25 בדצמ׳ 2026 ב-9:41 מאת \u202aPBEM\u202c <games@example.org>:\u202c",
    "في الجمعة، ٢٥ ديسمبر ٢٠٢٦ ٩:٤١ ص PBEM <games@example.org> كتب:",
    "PBEM <games@example.org> 于2026年12月25日周五 09:41写道：",
    "2026년 12월 25일 (금) 오전 9:41, PBEM <games@example.org>님이 작성:",
    "* PBEM <games@example.org> [2026-12-25 09:41]:",
    "PBEM <games@example.org> writes:",
    "---- On Fri, 25 Dec 2026 09:41:07 +0000 PBEM <games@example.org> wrote ---",
    "----- Le 25 Déc 26, à 9:41, PBEM games@example.org a écrit :",
    "On Fri, Dec 25, 2026 at 9:41 AM PBEM <games@example.org> wrote",
    "On Fri, Dec 25, 2026 at 9:41 AM\nPBEM via\nthe club <games@example.org>\nwrote:",
    "On 25 Dec 2026 09:41, games@example.org wrote: Your secret",
    "Op vr 25 dec. 2026 om 09:41 schreef PBEM <\ngames@example.org>",
    ">>> PBEM <games@example.org> 12/25/2026 9:41 AM >>>",
    BLOCK.replace("\n", " "),
    "-------- Original Message --------",
    "Begin forwarded message:\n\n" + BLOCK,
    BLOCK,
    "_" * 32 + "\n" + BLOCK,
    "*From:* PBEM\n*Sent:* Friday, December 25, 2026 9:41 AM\n*To:* Ann\n*Subject:* Your move",
    "De : PBEM <games@example.org>\nEnvoyé : vendredi 25 décembre 2026 09:41\nÀ : Ann\nObjet : x",
    "Kutoka: PBEM\nImetumwa: Ijumaa, 25 Desemba 2026 09:41\nKwa: Ann\nMada: Zamu yako",
    "发件人：PBEM <games@example.org>\n发送时间：2026年12月25日 9:41\n收件人：Ann\n主题：x",
    "Date: Fri, 25 Dec 2026 09:41:07 +0000\nSubject: x\nFrom: games@example.org\nTo: Ann",
    BLOCK.replace("\n", "\n\n"),
]
TYPED = [
    "PASS",
    "pass",
    "Thanks!\nDeal blue cooperate",
    "TELL red On Monday you wrote:",
    "tell red on 3 May 2026 at 10:30 bob@example.com wrote:",
    "TELL red: look",
    "TELL red my plan\nRed: cooperate\nBlue: dissent\nGreen: pass",
    "TELL red let us meet\nWhen: 4 January 2027\nWhere: the pub",
    "TELL red listen\n--- my plan ---\nwe both dissent",
    "TELL red the card was\nsent from my hand",
    "TELL red Sent from my iPhone",
    "TELL red hello\nThis message is confidential, so do not show it to blue.",
    "TELL red you did what?\n>:(",
    "SAY look\nOn Monday at 10:30 blue wrote:\ntrust me",
    "TELL red hi\nI am bob@example.com, and here is the plan for 2027:\nwe dissent",
    "AWAY UNTIL 2027-01-04",
    "away until 2027-01-04",
    "NEW plots WITH Bob <bob@example.com>",
    "NEW plots WITH Bob <bob@example.com>,\nCat <cat@example.com>",
    "Invite bob@example.com",
]


def passages(body, **more):
    return passages_of(read(mail_of(body, **more)).lines)


@pytest.mark.parametrize("header", ATTRIBUTIONS)
def test_what_was_typed_above_a_quote_is_all_that_is_read(header):
    for typed in TYPED:
        for gap in ("\n", "\n\n"):
            for mark in ("> ", ""):
                body = f"{typed}{gap}{header}\n\n{mark}Your secret\n{mark}RESIGN\n"
                assert passages(body) == [typed], body


@pytest.mark.parametrize("typed", TYPED)
def test_what_was_typed_is_read_wherever_it_stands(typed):
    assert passages(typed) == [typed]
    assert passages(f"{typed}\n> quoted") == [typed]
    assert passages(f"{ATTRIBUTIONS[0]}\n> quoted\n{typed}\n") == [typed]
    assert passages(f"> one\n{typed}\n> two\n\nSTATUS") == [typed, "STATUS"]


@pytest.mark.parametrize(
    "footer",
    [
        "Sent from my iPhone",
        "Von meinem iPad gesendet",
        "Enviado desde mi iPhone",
        "Inviato da iPhone",
        "Verstuurd vanaf mijn iPhone",
        "Отправлено с iPhone",
        "iPhoneから送信",
        "发自我的iPhone",
        "나의 iPhone에서 보냄",
        "Get Outlook for Android<https://aka.ms/AAb9ysg>",
        "Outlook für iOS beziehen<https://aka.ms/o0ukef>",
        "Yahoo Mail: Search, Organize, Conquer",
        "Sent from Yahoo Mail for iPhone",
        "Sent from Mail<https://go.microsoft.com/fwlink/?LinkId=1> for Windows",
        "-- \nAnn Lee\nHelp desk",
        "This email and any attachments are confidential. If you have received it in\n"
        "error, please notify the sender and delete it.",
    ],
)
def test_footers_are_not_part_of_a_message(footer):
    assert passages(f"TELL red hello\n\n{footer}\n\n> quoted") == ["TELL red hello"]


def test_a_command_below_the_phone_footer_is_read():
    assert passages("\n\nSent from my iPhone\nPASS\n\n> quoted") == ["PASS"]


def test_the_end_of_a_quoted_line_that_spilled_is_quoted():
    line = "> If you would rather wait and see what the others do, then just reply with"
    assert passages(f"{line}\nPASS\n> or else choose.") == []
    assert passages(f"{line}\n\nPASS\n\n> or else choose.") == ["PASS"]


def test_typing_below_an_unmarked_quote_is_left_to_quote_matching():
    incoming = read(mail_of(f"{BLOCK}\n\nYour move.\nPASS"))
    unmarked = [text for text, shape in incoming.lines if shape == "unmarked" and text]
    assert (incoming.text, unmarked) == ("", ["Your move.", "PASS"])


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-8-i", "iso8859_8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("windows-31j", "cp932", "こんにちは①"),
        ("ISO-2022-JP", "iso2022_jp", "こんにちは"),
        ("gb2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("koi8-r", "koi8_r", "привет"),
        ("iso-8859-1", "cp1252", "“café” €4"),
        ("us-ascii", "utf_8_sig", "café"),
        ("utf-16", "utf_16", "café"),
        ("zlib", "utf_8", "café"),
    ],
)
def test_charsets(label, codec, text):
    assert passages(text.encode(codec), content_type=f"text/plain; charset={label}") == [text]


def test_unseen_characters_go_and_line_ends_are_plain():
    assert passages("PA\u200bSS\x00\rDEAL\xa0blue\u202e\x1b\r\nEND") == ["PASS\nDEAL blue\nEND"]


def test_base64_without_padding():
    body = base64.b64encode(b"PASS").rstrip(b"=")
    assert passages(body, headers="Content-Transfer-Encoding: BASE64\n") == ["PASS"]


def test_flowed_lines_are_joined():
    flowed = "text/plain; format=flowed"
    assert passages("TELL red do not \ntell blue\nPASS\n-- \nAnn", content_type=flowed) == [
        "TELL red do not tell blue\nPASS"
    ]
    assert passages("COOP \nERATE", content_type=flowed + "; DelSp=Yes") == ["COOPERATE"]
    assert passages("> quoted \nPASS", content_type=flowed) == ["PASS"]


def test_inline_pgp():
    body = (
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nPASS\n- -- \nAnn\n"
        "-----BEGIN PGP SIGNATURE-----\n\niQEz\n-----END PGP SIGNATURE-----\n"
    )
    assert passages(body) == ["PASS"]


def test_text_around_a_photo_is_read_and_attachments_are_not():
    parts = [
        "\nPASS",
        "Content-Type: image/jpeg\n\nxxxx",
        "Content-Type: message/rfc822\n\nFrom: b@example.com\n\nRESIGN",
        "Content-Disposition: attachment\n\nRESIGN",
        "Content-Type: text/html\n\n<p>STATUS",
    ]
    body = "".join(f"--b\n{part}\n" for part in parts) + "--b--\nRESIGN"
    assert passages(body, content_type='multipart/mixed; boundary="b"') == ["PASS\nSTATUS"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<style>p{}</style><!-- RESIGN --><b>PA</b>SS<p hidden>x<p style='display: none'>y",
            "PASS",
        ),
        ("<div>DEAL\n blue</div><div>PASS</div>", "DEAL blue\nPASS"),
        ("<pre>DEAL blue\nPASS</pre>", "DEAL blue\nPASS"),
        ("<div>PASS<blockquote>RESIGN</blockquote></div>", "PASS"),
        ('<blockquote style="margin:0 0 0 40px;border:none">PASS</blockquote>', "PASS"),
        ('TELL red hi<div class="gmail_signature">Ann<br>Help desk</div>', "TELL red hi"),
        ('<div id="Signature">PASS</div>', "PASS"),
        ('Hi<div id="ms-outlook-mobile-signature"><div>PASS</div></div>', "Hi\nPASS"),
        ("<b>PASS<blockquote>one</b>RESIGN</blockquote>", "PASS"),
        ("<b>PASS<blockquote><i>one</b>RESIGN", "PASS"),
        ("<p><b>PASS<blockquote>one</p>RESIGN", "PASS"),
        ("<!--[if mso]>RESIGN<![endif]-->PASS", "PASS"),
        ("<p>PASS<blockquote>one</p>RESIGN", "PASS"),
        ("<head><title>RESIGN</title><body><![if !vml]><![?]>PASS &lt; R&D", "PASS < R&D"),
        ("<table><tr><td>DEAL<td>blue</table>PASS", "DEAL blue\nPASS"),
        pytest.param("<div>" * 10_000 + "PASS", "PASS", id="deep nesting"),
        pytest.param("PASS" + "<a b='" * 10_000, "PASS", id="tags that never end"),
        pytest.param("PASS&#" + "1" * 5_000, "PASS", id="a long number"),
    ],
)
def test_html(html, expected):
    assert read(mail_of(html, content_type="text/html")).text == expected
