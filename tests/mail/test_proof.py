"""Proving a sender, with real signatures and a DNS of our own."""

import base64
import time
from email.utils import formatdate

import dkim
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

from pbem.mail.auth.verification import Evidence
from tests.support.turn_mail import read

NOW = time.time()
SIGNED = ["from", "to", "subject", "date", "content-type"]
PASSED = "mx.example.org; dkim=pass header.d=example.net; dmarc=pass header.from=example.net"


@pytest.fixture(scope="module")
def private_key():
    return rsa.generate_private_key(65537, 1024)


@pytest.fixture(scope="module")
def key(private_key):
    return private_key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())


@pytest.fixture(scope="module")
def dns(private_key):
    public = private_key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    record = b"v=DKIM1; p=" + base64.b64encode(public)
    return lambda name, timeout: record


def mail(to="games+t@example.org", age=0, kind="text/plain", body="NEW plots\n"):
    head = f"From: ann@example.net\nTo: {to}\nSubject: Hi\nDate: {formatdate(NOW - age)}\n"
    return f"{head}Content-Type: {kind}\n\n{body}".replace("\n", "\r\n").encode()


def sign(raw, key, domain=b"example.net", headers=SIGNED, **more):
    relaxed = (b"relaxed", b"relaxed")
    return (
        dkim.sign(raw, b"s", domain, key, canonicalize=relaxed, include_headers=headers, **more)
        + raw
    )


def received(raw, results=PASSED):
    return f"Authentication-Results: {results}\r\n".encode() + raw


def evidence(raw):
    return Evidence(raw, read(raw), "games@example.org", NOW)


def by_signature(dns, raw):
    return evidence(raw).by_signature(dns)


def by_receiver(raw, receiver="mx.example.org"):
    return evidence(raw).by_receiver(receiver)


def without(name):
    return [signed for signed in SIGNED if signed != name]


def test_a_signature_proves_its_sender_under_one_name(dns, key):
    raw = sign(mail(), key)
    proof = by_signature(dns, raw)
    assert evidence(raw).candidates
    assert proof.verdict == "proved"
    rewritten = (
        raw.replace(b"Subject: Hi", b"SUBJECT:\r\n  Hi").replace(b"NEW ", b"NEW \t") + b"\r\n"
    )
    for same in (rewritten, sign(raw, key), b"Message-ID: <new@x>\r\n" + raw):
        assert by_signature(dns, same) == proof
    assert by_receiver(received(raw)) == proof
    assert by_signature(dns, sign(mail(body="LIST\n"), key)).signature != proof.signature


def test_without_a_signed_date_a_proof_has_a_name_that_no_date_changes(dns, key):
    undated = [sign(mail(age=age), key, headers=without("date")) for age in (0, 60)]
    first, redated = (by_signature(dns, raw) for raw in undated)
    assert first.verdict == "proved" and first.timeless and first.timeless == redated.timeless
    assert by_signature(dns, sign(mail(), key)).timeless is None


def test_an_unsigned_type_is_harmless_if_the_body_bears_it_out(dns, key):
    raw = mail(kind="multipart/alternative; boundary=b", body="--b\n\nLIST\n--c\n\nRESIGN\n--b--\n")
    raw = sign(raw, key, headers=without("content-type"))
    assert by_signature(dns, raw).verdict == "proved"
    for change in (b"multipart/alternative; boundary=c", b"text/plain", b"text/html"):
        changed = raw.replace(b"multipart/alternative; boundary=b", change)
        assert by_signature(dns, changed).verdict == "unproved"


def test_an_unsigned_charset_may_not_change_how_the_text_reads(dns, key):
    def verdict(body, charset):
        raw = mail(kind=f"text/plain; charset={charset}", body=body)
        return by_signature(dns, sign(raw, key, headers=without("content-type"))).verdict

    assert verdict("SAY Å\n", "utf-8") == verdict("LIST\n", "iso-8859-2") == "proved"
    assert verdict("SAY Å\n", "iso-8859-2") == verdict("LIST\n", "utf-16") == "unproved"


@pytest.mark.parametrize(
    "make",
    [
        lambda key: sign(mail(to="bob@example.com"), key),
        lambda key: sign(mail(to='"games@example.org" <bob@example.com>'), key),
        lambda key: b"Cc: games@example.org\r\n" + sign(mail(to="bob@example.com"), key),
        lambda key: b"To: games@example.org\r\n" + sign(mail(to="bob@example.com"), key),
        lambda key: b"Subject: RESIGN\r\n" + sign(mail(), key),
        lambda key: b"Content-Transfer-Encoding: quoted-printable\r\n" + sign(mail(), key),
        lambda key: b"Content-Transfer-Encoding: x-uuencode\r\n" + sign(mail(), key),
        lambda key: sign(mail(), key).replace(b"\r\n\r\n", b"\r\nFrom me\r\n\r\n"),
        lambda key: sign(mail(to="bob@example.com, games@example.org <bob@example.com>"), key),
        lambda key: sign(mail(), key, headers=without("to")),
        lambda key: sign(mail(), key, headers=without("subject")),
        lambda key: sign(mail(), key, length=True),
        lambda key: sign(mail(age=8 * 86_400), key),
    ],
)
def test_a_true_signature_that_proves_nothing(dns, key, make):
    assert by_signature(dns, make(key)).verdict == "unproved"
    assert by_receiver(received(make(key))).verdict == "unproved"


def test_a_false_or_foreign_signature(dns, key):
    assert by_signature(dns, sign(mail(), key) + b"RESIGN\r\n").verdict == "unproved"
    for domain in (b"ample.net", b"example.com", b"net"):
        raw = sign(mail(), key, domain)
        assert not evidence(raw).candidates
        assert by_signature(dns, raw).verdict == "unproved"


def test_dns_is_asked_a_few_times_at_most_and_may_fail(key):
    asked = []

    def dns(name, timeout):
        asked.append(name)
        raise TimeoutError

    raw = mail()
    for _ in range(6):
        raw = sign(raw, key)
    assert by_signature(dns, raw).verdict == "unproved"
    assert asked == [b"s._domainkey.example.net."] * 3


@pytest.mark.parametrize(
    ("results", "verdict"),
    [
        ("mx.example.org 1; dmarc=pass (p=NONE) header.from=example.net", "proved"),
        ("MX.example.org;\r\n dkim=pass header.i=@example.net header.s=s", "proved"),
        ("mx.example.org; dmarc=fail header.from=example.net", "forged"),
        ("mx.example.org; dmarc=pass header.from=example.com", "unproved"),
        ("mx.example.org; dkim=pass header.d=example.com; spf=pass", "unproved"),
        ("mx.example.org; spf=none (a; dmarc=pass header.from=example.net )", "unproved"),
        ('mx.example.org; spf=none smtp.mailfrom="; dkim=pass header.d=example.net "', "unproved"),
        ("mx.example.com; dmarc=pass header.from=example.net", "unproved"),
        (f"mx.example.org; none\r\nAuthentication-Results: {PASSED}", "unproved"),
    ],
)
def test_the_receivers_word(results, verdict):
    assert by_receiver(received(mail(), results)).verdict == verdict


def test_only_the_named_receiver_is_trusted():
    nameless = (
        "spf=pass (ip is 192.0.2.1) smtp.mailfrom=x;dmarc=pass action=none header.from=example.net"
    )
    raw = received(mail(), nameless)
    assert by_receiver(raw, "microsoft").verdict == "proved"
    assert by_receiver(raw, "mx.example.org").verdict == "unproved"
    assert by_receiver(received(mail()), None).verdict == "unproved"


FOUND_BY_MICROSOFT = (
    "spf=pass (sender IP is 192.0.2.1)\r\n smtp.mailfrom=example.net; dkim=none (not signed)"
    "\r\n header.d=none;dmarc={} action=none header.from=example.net;compauth=pass reason=100"
)


@pytest.mark.parametrize("receiver", ["microsoft", "mx.microsoft.com"])
@pytest.mark.parametrize("name", ["", "mx.microsoft.com 1; ", "mx.microsoft.com 1;\r\n "])
@pytest.mark.parametrize(
    ("result", "verdict"), [("pass", "proved"), ("fail", "forged"), ("none", "unproved")]
)
def test_microsoft_is_believed_in_both_its_forms_and_only_at_the_top(
    receiver, name, result, verdict
):
    planted = received(mail(), "mx.microsoft.com 1; " + FOUND_BY_MICROSOFT.format("pass"))
    raw = received(planted, name + FOUND_BY_MICROSOFT.format(result))
    assert by_receiver(raw, receiver).verdict == verdict
    assert by_receiver(received(raw, "mx.example.org; none"), receiver).verdict == "unproved"
