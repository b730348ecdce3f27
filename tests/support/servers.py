"""Throw-away Dovecot and Postfix on loopback, from Debian's packages. They need root.

with Dovecot() as dovecot, Postfix(lmtp_port, mailboxes=dovecot) as postfix:
    postfix.send("ann@players.test", ["games@games.test"], raw)
    wait_until(lambda: dovecot.read("ann@players.test"))
"""

import imaplib
import itertools
import os
import random
import shutil
import smtplib
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from tests.support.certificates import make_certificate

HOST = "127.0.0.1"
# Below those that the kernel gives to outgoing connections, and apart for each parallel worker.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_WORKERS = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
_PORTS = range(12_000 + _WORKER, 32_000, _WORKERS)
_ports = itertools.cycle(random.sample(_PORTS, len(_PORTS)))


def free_port():
    """Not the same one twice, as a caller may ask for several before it binds any."""
    while True:
        with suppress(OSError), socket.create_server((HOST, next(_ports))) as probe:
            return probe.getsockname()[1]


def wait_until(condition, seconds=15):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.01)
    return value


class _Server:
    """Runs inside `with`. `stop` and `start` keep its ports and its mail."""

    name = ""

    def __init__(self):
        # Not pytest's tmp_path: the servers drop root, and their socket paths must be short.
        self.folder = Path(tempfile.mkdtemp(prefix=f"{self.name}-", dir="/tmp"))
        self.folder.chmod(0o755)
        self.environment = {}

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            shutil.rmtree(self.folder)
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def stop(self):
        self._script("stop")

    @property
    def log(self):
        return (self.folder / f"{self.name}.log").read_text()

    def _script(self, action, *arguments):
        script = Path(__file__).with_name(f"{self.name}.sh")
        done = subprocess.run(
            ["bash", script, action, self.folder, *map(str, arguments)],
            env=os.environ | self.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr


class Dovecot(_Server):
    """Every address has a mailbox, which takes its plus forms too. All share one password.

    `tls` adds STARTTLS and `imaps_port`, under `certificate`. `capabilities` replaces what IMAP
    offers. `relay_port` adds submission, on `smtp_port` and with TLS on `smtps_port`, and is where
    its mail goes. `introspection_url` is asked about OAuth2 tokens. A folder `Unwanted`, once it
    has been made, is marked as the one for junk, and likewise `Gesendet` and `Papierkorb`.
    """

    name = "dovecot"

    def __init__(
        self,
        *,
        password="secret",
        tls=False,
        capabilities="",
        relay_port=None,
        introspection_url=None,
    ):
        super().__init__()
        self.password = password
        self.environment = {"PASSWORD": password, "IMAP_CAPS": capabilities}
        self.imap_port, self.imaps_port, self.lmtp_port = free_port(), free_port(), free_port()
        self.smtp_port, self.smtps_port = free_port(), free_port()
        self.certificate = make_certificate(self.folder) if tls else None
        junk = _block("mailbox Unwanted", "special_use = \\Junk")
        sent = _block("mailbox Gesendet", "special_use = \\Sent")
        trash = _block("mailbox Papierkorb", "special_use = \\Trash")
        extra = [_block("namespace inbox", "inbox = yes", junk, sent, trash)]
        if tls:
            extra += [
                "ssl = yes",
                f"ssl_cert = <{self.certificate.file}",
                f"ssl_key = <{self.certificate.key_file}",
                _login_service("imap", "imaps", self.imaps_port, tls=True),
            ]
        if relay_port:
            extra += [
                "protocols = $protocols submission",
                f"submission_relay_host = {HOST}",
                f"submission_relay_port = {relay_port}",
                _login_service("submission", "submission", self.smtp_port),
                _login_service("submission", "submissions", self.smtps_port if tls else 0, tls),
            ]
        if introspection_url:
            oauth = self.folder / "oauth2.conf"
            oauth.write_text(
                f"introspection_url = {introspection_url}\nintrospection_mode = post\n"
                "username_attribute = email\nactive_attribute = active\nactive_value = true\n"
            )
            extra += [
                "auth_mechanisms = $auth_mechanisms xoauth2",
                _block("passdb", "driver = oauth2", "mechanisms = xoauth2", f"args = {oauth}"),
            ]
        (self.folder / "extra.conf").write_text("\n".join(extra) + "\n")

    def start(self):
        self._script("start", self.imap_port, self.lmtp_port)

    def url(self, user, scheme="imap"):
        """For `imap_url` or `smtp_url`."""
        return f"{scheme}://{quote(user)}@{HOST}:{getattr(self, f'{scheme}_port')}"

    def deliver(self, recipient, raw, sender="someone@players.test"):
        with smtplib.LMTP(HOST, self.lmtp_port, "client.test") as lmtp:
            lmtp.sendmail(sender, [recipient], raw)

    def file_as_junk(self, user, raw, folder="Unwanted"):
        """As a spam filter does, which makes the folder if need be."""
        with self.imap(user) as client:
            client.create(folder)
            assert client.append(folder, None, None, raw)[0] == "OK"

    @contextmanager
    def imap(self, user):
        """Another client's connection, with the inbox selected."""
        with imaplib.IMAP4(HOST, self.imap_port, timeout=30) as client:
            client.authenticate("PLAIN", lambda _: f"\0{user}\0{self.password}".encode())
            client.select()
            yield client

    def read(self, user, skip=0):
        """The mails in an inbox after the first `skip`, oldest first. No flag is changed."""
        with self.imap(user) as client:
            numbers = client.search(None, "ALL")[1][0].split()[skip:]
            if not numbers:
                return []
            found = client.fetch(f"{int(numbers[0])}:{int(numbers[-1])}", "(BODY.PEEK[])")[1]
        return [item[1] for item in found if isinstance(item, tuple)]

    def renumber(self, user):
        """Give an inbox a new UIDVALIDITY and new UIDs, as a rebuilt index does. Stop it first."""
        maildir = self.folder / "mail" / user / "Maildir"
        old = int((maildir / "dovecot-uidlist").read_text().split()[1].removeprefix("V"))
        for index in maildir.glob("dovecot*"):
            index.unlink()
        (maildir / "dovecot-uidlist").write_text(f"3 V{old + 1000} N1\n")
        shutil.chown(maildir / "dovecot-uidlist", "nobody", "nogroup")


class Postfix(_Server):
    """Hands mail for `domain` to `lmtp_port`. Nothing can leave the machine.

    Mail for other domains goes to the Dovecot `mailboxes`, and without one it is refused.
    `settings` are further lines for main.cf.
    """

    name = "postfix"

    def __init__(self, lmtp_port, domain="games.test", *, mailboxes=None, tls=False, settings=()):
        super().__init__()
        self.lmtp_port = lmtp_port
        self.domain = domain
        self.smtp_port = free_port()
        self.url = f"smtp://{HOST}:{self.smtp_port}"
        self.certificate = make_certificate(self.folder) if tls else None
        extra = []
        if mailboxes:
            extra += [
                "smtpd_relay_restrictions = permit_mynetworks, reject_unauth_destination",
                f"default_transport = lmtp:inet:[{HOST}]:{mailboxes.lmtp_port}",
            ]
        if tls:
            extra += [
                "smtpd_tls_security_level = may",
                f"smtpd_tls_cert_file = {self.certificate.file}",
                f"smtpd_tls_key_file = {self.certificate.key_file}",
            ]
        (self.folder / "extra.cf").write_text("\n".join([*extra, *settings]) + "\n")

    def start(self):
        self._script("start", self.smtp_port, self.lmtp_port, self.domain)

    def send(self, sender, recipients, raw):
        with smtplib.SMTP(HOST, self.smtp_port, "client.test", timeout=30) as smtp:
            smtp.sendmail(sender, recipients, raw)


def _block(head, *lines):
    return "\n".join([f"{head} {{", *lines, "}"])


def _login_service(protocol, listener, port, tls=False):
    where = [f"address = {HOST}", f"port = {port}", f"ssl = {'yes' if tls else 'no'}"]
    return _block(
        f"service {protocol}-login", "chroot =", _block(f"inet_listener {listener}", *where)
    )
