"""What mail programs, gateways, scanners and lists do to a mail on its way."""

import pytest

from pbem.mail.parse.fresh_text import fresh_lines
from tests.support.turn_mail import mail_of, read

REPLY = "To: games+t@example.org\nSubject: Re: Your move\n"


def reported(body):
    """Every line but the skipped ones, which must all have been typed."""
    lines = [line for line in fresh_lines(read(mail_of(body, REPLY))) if line.origin != "skipped"]
    assert {line.origin for line in lines} <= {"typed"}, lines
    return "\n".join(line.text for line in lines)


HEADERS = [
    "PBEM <games@example.org> \n12/25/2026 09:41 AM\nPlease respond to\ngames+t@example.org\n\n\n"
    "To\nann@example.net\ncc\n\nSubject\nYour move",
    "PBEM <games@example.org>\nGesendet von: relay@example.org\n25.12.2026 09:41\n\n"
    "An\nann@example.net\nKopie\n\nThema\nYour move",
    "PBEM <games@example.org> on 12/25/2026 09:41:07 AM\n\nPlease respond to games+t@example.org"
    "\n\nTo:   Ann Lee/Sales/Acme@Acme\ncc:\nSubject:  Your move",
    "---- Ujumbe ----\n| Kutoka | PBEM<games@example.org> |\n| Kwa | Ann |\n| Mada | Your move |",
    "Afsender   PBEM [games@example.org]\nDato   25-12-2026\nEmne   Your move",
    "From:\tPBEM <games@example.org>\nTo:\tAnn\nDate:\t12/25/2026 09:41 AM\nSubject:\tYour move",
    "From:\nPBEM <games@example.org>\nTo:\nAnn\nDate:\n12/25/2026 09:41 AM\nSubject:\nYour move",
    "PBEM <games@example.org> wrote on 12/25/2026 09:41:07 AM:",
    "-----PBEM <games@example.org> wrote: -----\nTo: Ann\nFrom: PBEM\nDate: 12/25/2026 09:41AM",
]


@pytest.mark.parametrize("header", HEADERS)
def test_a_block_with_our_address_and_subject_is_our_mails_header(header):
    for typed in ("SAY hi\nall of you", "Invite bob@example.com", "SAY at\n12/24/2026 18:00\nok?"):
        assert reported(f"{typed}\n\n\n{header}\n\nYour secret\nRESIGN") == typed


@pytest.mark.parametrize(
    "glued",
    [
        "-------- Original message --------From: PBEM <games@example.org> Date: 25/12/26 09:41 "
        "To: Ann Subject: Your move Your secret",
        "On 2026-12-25 09:41, PBEM wrote:\n\n> Your secret",
        " On 2026-12-25 09:41, PBEM wrote:\n> Your secret",
        "Am 2026-12-25 09:41, schrieb PBEM:\n> Your secret",
        "Le 25.12.2026 09:41, PBEM a écrit :\n> Your secret",
        "W dniu 2026-12-25 09:41, PBEM napisał(a):\nYour secret",
    ],
)
def test_a_quotes_header_glued_to_the_typed_line(glued):
    for typed in ("PASS", "ride 2 blue", "SAY one\nand two."):
        assert reported(typed + glued) == typed


NOTICES = [
    "This message has been scanned for viruses and\ndangerous content by MailScanner, and is\n"
    "believed to be clean.",
    "---\nThis email has been checked for viruses by Avast antivirus software.\n"
    "https://www.avast.com/antivirus",
    "<https://www.avast.com/sig-email?utm_medium=email>\nVirus-free.\nwww.avast.com\n"
    "<#DAB4FAD8-2DD7-40BB-A1B8-4E2AA1F9FDF2>",
    "Virus-free. www.avg.com",
    "Diese E-Mail wurde von Avast Antivirus-Software auf Viren geprüft.\nwww.avast.com",
    f"{'_' * 70}\nThis email has been scanned by the Symantec Email Security.cloud service.\n"
    f"For more information please visit http://www.symanteccloud.com",
    "CAUTION: This email originated from outside of the organization. Do not\nclick links or open "
    "attachments unless you recognize the sender and know\nthe content is safe.",
    "WARNING: external sender",
    "[You don't often get email from al@example.net. Learn why this is important at\n"
    "https://aka.ms/LearnAboutSenderIdentification ]",
    f"{'_' * 47}\nGames mailing list\ngames@example.org\nhttps://example.org/listinfo/games",
]


@pytest.mark.parametrize("notice", NOTICES)
def test_notices_in_known_wording_are_skipped_above_and_below(notice):
    for typed in ("pass", "SAY hi\nall of you"):
        for layout in ("{0}\n\n{1}", "{0}\n{1}", "{0}\n--\n{1}", "{1}\n\n{0}", "{1}\n{0}"):
            assert reported(layout.format(typed, notice)) == typed, layout


@pytest.mark.parametrize(
    "notice",
    [
        "No virus found in this message.\nChecked by AVG - www.avg.com",
        "Scanned by Kaspersky Secure Mail Gateway",
        "ACHTUNG: Diese E-Mail stammt von einem externen Absender.",
        "This message is confidential, and telling blue is prohibited.",
        "This email is confidential and may be privileged. If it has reached you\n"
        "in error, then kindly delete it and tell Acme Ltd.",
    ],
)
def test_notices_in_other_wording_are_withheld(notice):
    for body in (f"pass\n\n{notice}", f"{notice}\npass"):
        lines = fresh_lines(read(mail_of(body)))
        assert [text for text, origin in lines if origin == "typed"] == ["pass"]
        assert [text for text, origin in lines if origin == "withheld"] == notice.split("\n")


@pytest.mark.parametrize(
    "line",
    [
        "Warning: the threat comes from outside our pact.",
        "Caution!",
        "This message is free of viruses, honest.",
        "Avast, me hearties!",
        "Do not open a deal with blue.",
        "I checked the score and it spreads like a virus.",
        "This message comes from outside the castle walls.",
        "The message was checked by my translator, who is a fine fellow\nand has no virus.",
        "Sent from my phone, so forgive the typos: I want the pears.",
        "Sent with love",
        "Sent by accident from my iPhone last night",
        "Get Outlook to stop mangling this",
        "Lost my iPhone",
        "Protected by my friend Norton, I fear nobody.",
    ],
)
def test_a_players_own_sentence_is_no_notice_or_footer(line):
    assert reported(f"SAY listen\n{line}") == f"SAY listen\n{line}"


def test_a_tag_in_front_of_the_first_words():
    assert reported("[EXTERNAL] PASS") == "PASS"


@pytest.mark.parametrize(
    "tag",
    [
        *("[EXTERNAL] ", "[EXT]", "[External Email]: ", "EXTERNAL: ", "Ext: ", "***SPAM*** "),
        *("**EXTERNAL** ", "{Spam?} ", "[SUSPECTED SPAM] [EXTERN] ", "[CAUTION: External] "),
        *("(External) ", "[SPAM 5.2] ", "*** Probable Spam *** "),
    ],
)
def test_gateway_tags_come_off_the_subject(tag):
    def with_subject(subject):
        return read(mail_of("", f"Subject: {subject}\n"))

    assert with_subject(f"{tag}HELP deal").subject == "HELP deal"
    assert with_subject(f"{tag}Re: {tag}[amber-fox] x").subject == "Re: [amber-fox] x"
    assert with_subject(f"{tag}Out of Office: Your move").kind == "auto-reply"


@pytest.mark.parametrize(
    "subject",
    [
        "[extspamjunkbulkextspam27] PASS",
        "[spam-lovers] x",
        "SAY no [spam] here",
        "Extra: x",
        "Spam",
    ],
)
def test_other_subjects_stay(subject):
    assert read(mail_of("", f"Subject: {subject}\n")).subject == subject


def mixed(*parts):
    body = "".join(f"--b\n{part}\n" for part in parts) + "--b--\n"
    return mail_of(body, content_type="multipart/mixed; boundary=b")


PICTURE = "Content-Type: image/png\n\nxxxx"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (mail_of("xxxx", content_type="application/ms-tnef"), "winmail.dat"),
        (mixed("\n", "Content-Type: application/x-any; name=WINMAIL.DAT\n\nx"), "winmail.dat"),
        (mail_of("--b\n\nx\n--b--", content_type="multipart/encrypted; boundary=b"), "encrypted"),
        (mail_of("xxxx", content_type="application/pkcs7-mime"), "encrypted"),
        (mail_of("-----BEGIN PGP MESSAGE-----\n\nPASS\n-----END PGP MESSAGE-----"), "encrypted"),
        (mail_of("x", content_type="application/pkcs7-mime; smime-type=signed-data"), "signature"),
        (mixed(PICTURE, "\nSent from my iPhone"), "picture"),
        (mixed("Content-Disposition: attachment\n\nPASS"), "attachment"),
        (mixed("Content-Type: message/rfc822\n\nFrom: b@x.test\n\nPASS"), "attachment"),
    ],
)
def test_an_unreadable_body_names_its_cause(raw, cause):
    mail = read(raw)
    assert cause in mail.unreadable and "Please" in mail.unreadable
    assert mail.text == ""


def test_a_readable_or_empty_body_has_no_cause():
    signature = "Content-Type: application/pgp-signature\n\nx"
    for raw in (mixed("\nhello", PICTURE), mail_of(""), mixed("\n", signature)):
        assert read(raw).unreadable is None


@pytest.mark.parametrize(
    "header",
    [
        "List-Post: <mailto:Play@club.test?subject=x>",
        "Mailing-list: list play@club.test; contact play+owners@club.test",
        "X-Mailing-List: <play@club.test> archive/latest/7",
        "List-Id: The <best> games <play.club.test>",
        "List-Id: play.club.test\nList-Post: NO",
    ],
)
def test_list_addresses(header):
    mail = read(mail_of("PASS", f"{header}\nPrecedence: list\n"))
    assert (mail.kind, mail.list_addresses) == ("list", ("play@club.test",))


@pytest.mark.parametrize(
    "sign",
    [
        "Auto-Submitted: auto-replied",
        "Subject: [play] Automatic reply: Your move",
        "Precedence: junk",
        "From: no-reply@x.test",
    ],
)
def test_an_auto_reply_through_a_list_is_an_auto_reply(sign):
    assert read(mail_of("PASS", f"List-Id: <play.club.test>\n{sign}\n")).kind == "auto-reply"


@pytest.mark.parametrize(
    ("headers", "body", "kind"),
    [
        (
            "Subject: Recall: wool",
            'Ann Lee would like to recall the message, "wool".',
            "auto-reply",
        ),
        ("Subject: Rückruf: a b", 'Ann möchte die Nachricht "a\nb" zurückrufen.', "auto-reply"),
        (
            "Subject: Peruuta: wool\nX-CallingTelephoneNumber: IPM.Note",
            "Ann haluaa peruuttaa viestin ”wool”.",
            "auto-reply",
        ),
        ("Subject: Recall: wool", "Do you recall the wool?", "human"),
        ("Subject: Re: wool", 'I would like to recall the message, "wool".', "human"),
    ],
)
def test_a_recall_notice_is_automatic(headers, body, kind):
    assert read(mail_of(body, f"{headers}\n")).kind == kind
