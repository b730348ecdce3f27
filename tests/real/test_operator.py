"""docs/operating.md, followed word for word on a fresh machine by a user who is not root."""

import json
import re
import shutil
import smtplib
from collections import defaultdict
from contextlib import ExitStack
from random import Random

import dkim
import pytest

from tests.support.machine import CHECKOUT, SOURCE, Machine, NameServer, fetch_parts, own_network
from tests.support.players import SERVER, Mail, Player, any_choice, compose, seat_party
from tests.support.servers import HOST, Dovecot, Postfix, free_port, wait_until
from tests.support.smtp_sink import Sink
from tests.support.tiny_models import heard, tiny_index

pytestmark = pytest.mark.real

PAGE = (CHECKOUT / "docs" / "operating.md").read_text()
SECTIONS = dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", PAGE, re.MULTILINE))
PASSWORD = "correct-horse"


def block(section, language="sh"):
    return "".join(re.findall(rf"```{language}\n(.*?)```", SECTIONS[section], re.DOTALL))


def follow(machine, section, *answers):
    script = block(section).replace("SOURCE", SOURCE).replace("example.org", "games.test")
    assert script
    typed = "".join(f"{answer}\n" for answer in answers)
    return machine.run(script if section == "Install" else f"cd pbem\n{script}", typed)


class World:
    """The players' side. `fetch(address, skip)` gives the mail that has come for somebody."""

    def __init__(self, smtp_port, fetch):
        self.smtp_port, self.fetch = smtp_port, fetch
        self.mailboxes = defaultdict(list)

    def deliver(self, raw, recipient=None):
        headers = Mail(raw).headers
        with smtplib.SMTP(HOST, self.smtp_port, "mx.players.test", timeout=30) as smtp:
            smtp.sendmail(headers["From"], [recipient or headers["To"]], raw)

    def mailbox(self, address):
        self.mailboxes[address] += map(Mail, self.fetch(address, len(self.mailboxes[address])))
        return self.mailboxes[address]

    def wait(self, condition):
        return wait_until(condition, 90)  # send_per_minute may hold mail back


@pytest.fixture
def stack():
    parts = fetch_parts()
    with ExitStack() as stack:
        stack.enter_context(own_network())
        stack.names = stack.enter_context(NameServer())
        stack.machine = stack.enter_context(Machine(*parts))
        assert "Next: sudo pbem init" in follow(stack.machine, "Install")
        yield stack


def start_play_back_up_and_restore(machine, world):
    started = follow(machine, "Start it")
    assert re.search(r"ok +probe: a mail to games\+", started)
    assert "is running, and all is well" in started
    assert "reached the running server" in machine.run("sudo pbem doctor")
    assert Player(world, "Mod").command(block("Start it", "text")).table

    party = seat_party(world, "plots", 2, "cards=2")
    follow(machine, "Back up")
    assert Player(world, "Cy").command("NEW plots name=too-late").table == "too-late"
    follow(machine, "Restore")
    tables = machine.run("sudo pbem admin tables")
    assert party.name in tables
    party.play_out(any_choice(Random(1)))
    record = next(mail for mail in party[0].mails if mail.kind == "result").part(name="record.json")
    assert "holds" in machine.run("cat > record.json; pbem verify record.json", record)

    watched = follow(machine, "Watch it run")
    assert 'pbem_tables{game="plots",status="over"} 1.0' in watched
    journal = machine.run("sudo journalctl -u pbem")
    tokens = [re.search(r"\+(\w+)@", mail.reply_to)[1] for mail in party[0].mails]
    assert "serving as" in journal
    assert not [secret for secret in [PASSWORD, "players.test", *tokens] if secret in journal]
    assert machine.run("sudo journalctl -q -u pbem -p warning") == ""
    return tables


def test_with_a_mailbox(stack):
    machine, relay_port = stack.machine, free_port()
    dovecot = stack.enter_context(Dovecot(password=PASSWORD, tls=True, relay_port=relay_port))
    provider = Postfix(dovecot.lmtp_port, mailboxes=dovecot)
    provider.smtp_port = relay_port
    stack.enter_context(provider)
    world = World(relay_port, dovecot.read)
    dovecot.deliver(SERVER, compose("old@players.test", "HELP"))

    servers = f"imaps://{HOST}:{dovecot.imaps_port}", f"smtps://{HOST}:{dovecot.smtps_port}"
    answers = "imap", SERVER, *servers, "a slip", "mod@players.test", "none"
    follow(machine, "With a mailbox", *answers)
    untrusted = machine.run("! sudo pbem doctor")
    assert re.search("FAILED +inbox: .*certificate is not trusted", untrusted)
    shutil.copy(dovecot.certificate.file, machine.root / "usr/local/share/ca-certificates/a.crt")
    refused = machine.run("sudo update-ca-certificates; ! sudo pbem doctor")
    assert len(re.findall("FAILED +(inbox|relay): .*refused the login", refused)) == 2
    machine.run("sudo tee /etc/pbem/pbem.password", PASSWORD)

    start_play_back_up_and_restore(machine, world)
    assert not world.mailbox("old@players.test")

    files = "sudo sh -c 'cat /etc/pbem/*'"
    before, started = machine.run(files), machine.run("systemctl show -P MainPID pbem")
    assert "pbem is up to date" in follow(machine, "Upgrade")
    assert machine.run(files) == before
    assert len(list(machine.root.glob("opt/pbem/venv-*"))) == 1
    assert machine.run("systemctl show -P MainPID pbem") != started
    assert Player(world, "Di").write("HELP").kind == "info"


def test_with_your_own_postfix(stack, tmp_path):
    machine, elsewhere = stack.machine, stack.enter_context(Sink())
    world = World(25, lambda to, skip: [m[2] for m in elsewhere.mails if m[1] == to][skip:])

    printed = follow(machine, "With your own Postfix", "mod@players.test", "", "none")
    machine.run(f"sudo postconf relayhost=[{HOST}]:{elsewhere.port}; sudo systemctl reload postfix")
    assert len(re.findall("FAILED +DNS", machine.run("! sudo pbem doctor"))) == 4
    assert printed.endswith("sudo pbem doctor\n  sudo systemctl enable --now pbem\n")
    records = [line for line in printed.splitlines() if " IN " in line]
    reverse = "1.0.0.127.in-addr.arpa. IN PTR mail.games.test."
    stack.names.publish(*records, f"mail.games.test. IN A {HOST}", reverse)
    assert not re.search("(warning|FAILED) +DNS", machine.run("sudo pbem doctor"))

    assert "too-late" not in start_play_back_up_and_restore(machine, world)
    key = "".join(re.findall('"(.*?)"', next(line for line in records if "_domainkey" in line)))
    assert dkim.verify(
        world.mailbox("ann@players.test")[-1].raw, dnsfunc=lambda *_, **__: key.encode()
    )
    with pytest.raises(smtplib.SMTPRecipientsRefused):
        world.deliver(compose("ann@players.test", "HELP"), "nobody@games.test")
    world.deliver(compose("ann@players.test", "Hello", headers={"To": "postmaster@games.test"}))
    wait_until(lambda: list(machine.root.glob("var/mail/*")))
    wait_until(lambda: any("Hello" in mail for mail in world.mailbox("mod@players.test")))
    assert machine.run("sudo postconf -h inet_protocols").strip() == "ipv4"

    with tiny_index(tmp_path, ["de", "fr"]) as index:
        machine.run(f"sudo PBEM_MODELS_INDEX={index} pbem models install mild")
    assert "plain sentences went to de and back" in machine.run("sudo pbem doctor")
    party = seat_party(world, "messenger", 2, "languages=mild", names=("Ed", "Flo"))
    [listener] = party.others(speaker := party.mover)
    speaker.reply("OFFER 3\nA fair price")
    assert world.wait(lambda: listener.state["view"]["heard"]) == heard("A fair price")

    assert "run: sudo pbem status" in machine.run("! pbem status")
    closed = "pbem: here.zip was not written: Permission denied\n"
    assert machine.run("! sudo pbem backup here.zip") == closed
    assert "pbem-backup.timer" in machine.run("systemctl list-timers")
    machine.run("sudo systemctl start pbem-backup")
    assert len(list(machine.root.glob("var/backups/pbem/pbem-*.zip"))) == 1

    machine.run(
        "sudo mkdir /etc/systemd/system/pbem.service.d\n"
        "sudo tee /etc/systemd/system/pbem.service.d/quick.conf\n"
        "sudo systemctl daemon-reload; sudo systemctl restart pbem\n"
        "sudo systemctl kill --signal=STOP pbem",
        "[Service]\nWatchdogSec=5s\nRestartSec=0\n",
    )
    wait_until(lambda: machine.run("systemctl show -P NRestarts pbem").strip() == "1", 60)
    machine.run("sudo systemctl start pbem")  # waits until it is ready
    assert json.loads(machine.run("sudo pbem status --json"))["healthy"]
    assert "Watchdog timeout" in machine.run("sudo journalctl -u pbem")
