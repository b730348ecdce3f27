"""Senders, threads, automatic mail and limits."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks import corpus
from benchmarks.reading import HEAVY
from pbem.cli import build
from pbem.mail import limits
from pbem.mail.addresses import normal_address
from pbem.mail.message import Delivery
from pbem.mail.parse.reader import read_mail
from tests.support.turn_mail import mail_of, read

CORPUS = Path(__file__).parents[3] / "shared" / "mail-corpus"


@pytest.mark.parametrize(
    ("header", "sender", "name"),
    [
        ("Ann@Example.NET", "ann@example.net", ""),
        ('"Lee, Ann" <ann@example.net>', "ann@example.net", "Lee, Ann"),
        ("Lee, Ann <ann@example.net>", "ann@example.net", "Ann"),
        ("ann@example.net (Ann Lee)", "ann@example.net", "Ann Lee"),
        ("=?utf-8?q?Zo=C3=AB,_L?= <z@example.net>", "z@example.net", "Zoë, L"),
        ("a@x.test <b@y.test>", "b@y.test", "a@x.test"),
        ('"<a@x.test>" <b@y.test>', "b@y.test", "<a@x.test>"),
        ("a@x.test, b@y.test", None, ""),
        ("<a@x.test> <b@y.test>", None, ""),
        ("a@x.test\nFrom: b@y.test", None, ""),
        ("a@", None, ""),
        ("Zoë =?utf-8?q?=C3=85?= Ås <z@example.net>", "z@example.net", "Zoë Å Ås"),
        ("=?utf-8?b?a?= <z@example.net>", "z@example.net", "=?utf-8?b?a?="),
        pytest.param("(" * 5_000 + "a@x.test", None, "", id="nested comments"),
    ],
)
def test_sender(header, sender, name):
    incoming = read(f"From: {header}\n\nPASS".encode())
    assert (incoming.sender, incoming.sender_name) == (sender, name)


def test_normal_address():
    assert normal_address(" O'Neil+x@Straße.de ") == "o'neil+x@xn--strae-oqa.de"
    unsafe = ["a", "a@b", "a b@x.test", "a@x.test\nBcc: b@y.test", '"a"@x.test', "é@x.test"]
    unsafe += [
        "a@[127.0.0.1]",
        "a@1.2.3.4",
        "a..b@x.test",
        "=?a?q?b?=@x.test",
        "a" * 65 + "@x.test",
    ]
    assert [text for text in unsafe if normal_address(text)] == []


def test_thread_and_recipients():
    headers = (
        "To: Games <Games+T@example.org>; b@x.test\nCc: c@x.test\nDelivered-To: d@x.test\n"
        "Subject: =?utf-8?q?a=0D=0ABcc:_x?=\n =?utf-8?b?w6k?=\nMessage-ID: <1@x> (comment)\n"
        "In-Reply-To: <c@x>\nReferences: <a@x>\n\t<b@x><c@x>\n"
    )
    incoming = read(mail_of("", headers), envelope_to=["e@x.test"])
    assert [address.partition("@")[0] for address in incoming.recipients] == [
        "e", "games+t", "b", "c", "d"
    ]  # fmt: skip
    assert incoming.subject == "a Bcc: xé"
    assert incoming.message_id == "<1@x>"
    assert incoming.references == ("<c@x>", "<b@x>", "<a@x>")
    assert incoming.is_reply


def test_fingerprint_is_the_same_by_any_route():
    def fingerprint(*arguments):
        return read(mail_of(*arguments)).fingerprint

    assert fingerprint("PASS\n") == fingerprint("PASS\r\n", "Received: by x\n")
    # Fingerprints are stored, so this value from release 1 must not change.
    assert fingerprint("PASS\n", "Subject: Zoë\n =?utf-8?q?a?=\n").startswith("0f9db195ab049304")
    assert fingerprint("PASS") != fingerprint("STATUS")
    assert fingerprint("PASS", "Message-ID: <1@x>\n") != fingerprint("PASS", "Message-ID: <2@x>\n")


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("Auto-Submitted: no", "human"),
        ("Subject: Away until 2027-01-04", "human"),
        ("Subject: Re: Automatic reply: Your move", "human"),
        ("Subject: Out of office next week, so AWAY 5d", "human"),
        ("From: admin@example.org\nSubject: ADMIN ANNOUNCE all sorry for the error", "human"),
        ("From: postmaster@example.org\nSubject: ADMIN TABLES", "human"),
        ("Auto-Submitted: auto-generated", "auto-reply"),
        ("X-PBEM-Kind: turn", "auto-reply"),
        ("Subject: Automatische Antwort: Your move", "auto-reply"),
        ("Precedence: bulk", "list"),
        ("List-Id: <games.example.org>", "list"),
        ("Return-Path: <>", "bounce"),
        ("From: MAILER-DAEMON@example.org", "bounce"),
        ("Content-Type: multipart/report; report-type=feedback-report", "report"),
    ],
)
def test_kind(header, kind):
    incoming = read(f"{header}\n\nPASS".encode())
    assert (incoming.kind, bool(incoming.reason)) == (kind, kind != "human")


def test_the_null_envelope_sender_is_automatic():
    assert read(mail_of("PASS"), envelope_from="").kind == "bounce"


@pytest.mark.parametrize(
    ("action", "status", "failed"),
    [("failed", "5.1.1", ("bob@x.test",)), ("delayed", "4.4.1", ()), ("failed", "5.2.2", ())],
)
def test_a_delivery_report(action, status, failed):
    body = (
        "--b\n\nSorry.\n--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; x\n\n"
        f"Final-Recipient: rfc822; Bob@x.test\nAction: {action}\nStatus: {status}\n"
        "--b\nContent-Type: text/rfc822-headers\n\nMessage-ID:\n <t@example.org>\n"
        "Reply-To: PBEM <games+t@example.org>\nX-PBEM-Kind: turn\n--b--\n"
    )
    incoming = read(mail_of(body, "Auto-Submitted: auto-replied\n", "multipart/report; boundary=b"))
    assert (incoming.kind, incoming.failed) == ("bounce", failed)
    assert incoming.returned == ("<t@example.org>", "games+t@example.org")


def test_a_delivery_report_with_an_unindented_diagnostic():
    body = (
        "--b\nContent-Type: message/delivery-status\n\n"
        "Diagnostic-Code: smtp; 550-No\n550 such user\n"
        "Final-Recipient: rfc822; bob@x.test\nAction: failed\nStatus: 5.1.1\n--b--\n"
    )
    assert read(mail_of(body, "", "multipart/report; boundary=b")).failed == ("bob@x.test",)


def test_an_attached_bounce_does_not_make_a_mail_automatic():
    bounce = (
        "Content-Type: multipart/report; boundary=c\n\n--c\nContent-Type: message/delivery-status"
    )
    body = f"--b\n\nPASS\n--b\nContent-Type: message/rfc822\n\n{bounce}\n\n--c--\n--b--\n"
    incoming = read(mail_of(body, "", "multipart/mixed; boundary=b"))
    assert (incoming.kind, incoming.text) == ("human", "PASS")


def test_a_bare_cr_does_not_start_a_header():
    assert read(b"Subject: a\rFrom: ann@example.net\n\nPASS").sender is None


@pytest.mark.parametrize("parameters", ["a*", "a*=x; a*0=y", "boundary*=undefined''b"])
def test_malformed_parameters_do_not_stop_the_reader(parameters):
    assert read(mail_of("PASS", "", f"multipart/mixed; {parameters}")).text == "PASS"


def test_a_bounce_in_prose():
    raw = (
        b"From: MAILER-DAEMON@x.test\n\nHi. This is the qmail-send program at x.test.\n"
        b"This is a permanent error.\n\n<bob@x.test>:\nNo mailbox here.\n\n"
        b"--- Below this line is a copy of the message.\n\nMessage-ID: <t@example.org>\n"
    )
    assert (read(raw).failed, read(raw).returned) == (("bob@x.test",), ("<t@example.org>",))


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("3,000 nested parts", "levels of parts"),
        ("3,000 parts", "200 parts"),
        ("40,000 nested tags", "HTML tags"),
        ("100,000 lines", "lines"),
        ("34 MB of text", "600,000 lines"),
        ("34 MB of bare CRs", "600,000 lines"),
        ("a 1 MB header", "bytes of headers"),
        ("300 KB of headers in parts", "bytes of headers"),
        ("2,000 headers", "1,000 headers"),
    ],
)
def test_past_a_limit_only_the_headers_are_read(name, limit):
    incoming = read(HEAVY[name]())
    assert limit in incoming.over_limit
    assert (incoming.sender, incoming.text) == ("ann@example.net", "")


def test_size_limit():
    assert read(HEAVY["two 10 MB photos"]()).text == "PASS"
    assert "35 MB" in read_mail(Delivery(mail_of(""), limits.MAX_MAIL_BYTES + 1)).over_limit


def test_inspect(tmp_path):
    file = tmp_path / "a.eml"
    file.write_bytes(b"\xef\xbb\xbf" + mail_of("[bold]PASS\n\n> RESIGN", "Precedence: list\n"))
    app = build(["inspect"])
    result = CliRunner().invoke(app, ["inspect", "--json", str(tmp_path / "absent"), str(file)])
    assert json.loads(result.stdout) == {"file": str(file), "kind": "list", "text": "[bold]PASS"}
    assert (result.exit_code, "cannot read" in result.stderr) == (1, True)
    shown = " ".join(CliRunner().invoke(app, ["inspect", str(file)]).stdout.split())
    assert "list, because its Precedence" in shown
    assert "fresh [bold]PASS quote > RESIGN" in shown


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.is_dir(), reason="the public mail is not here")
def test_public_mail():
    total, lost, leaked = corpus.score_replies(CORPUS, corpus.readers()["pbem"])
    assert max(len(lost), len(leaked)) <= 0.02 * total
    counts, _ = corpus.score_kinds(CORPUS)
    assert counts["silenced"] == 0
    assert counts["missed"] <= 0.01 * counts["automatic"]
