"""What pbem adds to, or saves on, the libraries that write, sign, receive and send its mail."""

import smtplib
import tempfile
import time
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path

import dkim

from pbem.mail.auth.signing import Signer, generate_key
from pbem.mail.message import OutgoingMail
from pbem.mail.transport.endpoint import Account, Endpoint
from pbem.mail.transport.listener import Listener
from pbem.mail.transport.relay import Relay
from pbem.mail.writer import write_mail
from tests.support.servers import HOST
from tests.support.smtp_sink import Sink

OURS = "games@games.test"
MAIL = OutgoingMail(
    sender=OURS,
    sender_name="pbem",
    recipient="ann@players.test",
    subject="[amber-fox] Red offers you a deal",
    message_id="<one@games.test>",
    date=0,
    text="Red offers blue a deal — it’s your move now.\n" * 42,
    html='<p style="margin:0">Red offers <b>blue</b> a deal.</p>\n' * 73,
    reply_to="games+token@games.test",
)
RAW = write_mail(MAIL)
LARGE = b"Subject: photos\r\n\r\n" + (b"x" * 76 + b"\r\n") * 435_000 + b".\r\n"


def milliseconds(work, times):
    """The best of three rounds."""
    rounds = []
    for _ in range(3):
        began = time.perf_counter()
        for _ in range(times):
            work()
        rounds.append((time.perf_counter() - began) / times * 1000)
    return min(rounds)


def write_with_the_standard_library():
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = MAIL.sender, MAIL.recipient, MAIL.subject
    mail["Reply-To"], mail["Message-ID"] = MAIL.reply_to, MAIL.message_id
    mail.set_content(MAIL.text, cte="quoted-printable")
    mail.add_alternative(MAIL.html, "html", cte="quoted-printable")
    return mail.as_bytes()


def receiving(port, wire, times):
    def transaction():
        smtp.mail(MAIL.recipient)
        smtp.rcpt(OURS)
        smtp.docmd("DATA")
        smtp.send(wire)
        assert smtp.getreply()[0] == 250

    with smtplib.SMTP(HOST, port, "client.test") as smtp:
        smtp.ehlo()
        return milliseconds(transaction, times)


def row(work, ours, library, theirs):
    print(f"{work:18}{ours:9.2f} ms{theirs:9.2f} ms{ours / theirs:7.2f}  {library}")


def main():
    print(f"{'':18}{'pbem':>12}{'library':>12}{'ratio':>7}")
    ours = milliseconds(lambda: write_mail(MAIL), 1000)
    row("Write 6 KB", ours, "EmailMessage", milliseconds(write_with_the_standard_library, 50))

    key = generate_key().encode()
    with tempfile.NamedTemporaryFile(buffering=0) as key_file:
        key_file.write(key)
        signer = Signer("games.test", "pbem", Path(key_file.name))
    theirs = milliseconds(lambda: dkim.sign(RAW, b"pbem", b"games.test", key), 20)
    row("Sign 6 KB", milliseconds(lambda: signer.sign(RAW), 100), "dkim.sign", theirs)

    listener = Listener(Endpoint("smtp", HOST, 0), OURS, lambda delivery: None)
    with listener, Sink(data_size_limit=None) as sink:
        for name, wire, times in ("6 KB", RAW + b".\r\n", 300), ("34 MB", LARGE, 1):
            ours = receiving(listener.port, wire, times)
            row(f"Receive {name}", ours, "aiosmtpd", receiving(sink.port, wire, times))
    with (
        listener,
        closing(Relay(Account(Endpoint("smtp", HOST, listener.port)), "games.test")) as relay,
        smtplib.SMTP(HOST, listener.port, "games.test") as smtp,
    ):
        theirs = milliseconds(lambda: smtp.sendmail(OURS, OURS, RAW), 300)
        row("Send 6 KB", milliseconds(lambda: relay.send(OURS, OURS, RAW), 300), "smtplib", theirs)


if __name__ == "__main__":
    main()
