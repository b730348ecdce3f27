"""People with mailboxes, who play against a site: an `Office` or a `LiveSite`."""

import email
import email.policy
import itertools
import json
import math
import time
from functools import cached_property

SERVER = "games@games.test"
message_numbers = itertools.count(time.time_ns())


class Mail:
    """A mail from the server."""

    def __init__(self, raw):
        self.raw = raw
        self.headers = email.message_from_bytes(raw.partition(b"\r\n\r\n")[0] + b"\r\n")
        self.kind = self.headers["X-PBEM-Kind"]
        self.table = self.headers["X-PBEM-Table"]
        self.id = self.headers["Message-ID"]
        self.reply_to = self.headers["Reply-To"]
        self.answers = self.headers["In-Reply-To"]

    @cached_property
    def message(self):
        return email.message_from_bytes(self.raw, policy=email.policy.default)

    @cached_property
    def parts(self):
        return list(email.message_from_bytes(self.raw).walk())

    def part(self, media_type=None, name=None):
        for part in self.parts:
            if part.get_filename() == name and media_type in (None, part.get_content_type()):
                return part.get_payload(decode=True).decode().replace("\r\n", "\n")
        return None

    @cached_property
    def text(self):
        return self.part("text/plain")

    @cached_property
    def html(self):
        return self.part("text/html")

    @cached_property
    def state(self):
        return json.loads(self.part(name="state.json") or "null")

    @property
    def played(self):
        """The moves of which it is the receipt."""
        return [*filter(None, " ".join(self.headers.get("X-PBEM-Played", "").split()).split("; "))]

    @property
    def is_question(self):
        return self.headers["Subject"].startswith("A question about your mail")

    def __deepcopy__(self, _):
        return self  # it never changes

    def __contains__(self, words):
        return words in self.text

    def __repr__(self):
        return f"<{self.kind} mail>\n{self.text}"


def compose(sender, text, to=None, subject="", headers=None):
    """A plain mail, or with `to` a reply that quotes it."""
    fields = {
        "From": sender,
        "To": to.reply_to if to else SERVER,
        "Subject": f"Re: {to.headers['Subject']}" if to else subject,
        "Message-ID": f"<{next(message_numbers)}@players.test>",
        "Content-Type": "text/plain; charset=utf-8",
    }
    if to:
        fields |= {"In-Reply-To": to.id, "References": f"{to.headers['References']} {to.id}"}
        quote = "".join(f"> {line}\n" for line in to.text.splitlines())
        text = f"{text}\n\nOn Friday, pbem <{SERVER}> wrote:\n{quote}"
    head = "".join(f"{k}: {v}\n" for k, v in (fields | (headers or {})).items() if v is not None)
    return f"{head}\n{text}\n".replace("\r\n", "\n").replace("\n", "\r\n").encode()


def bounce(message_id, address):
    head = "From: MAILER-DAEMON@players.test\nTo: games@games.test\nSubject: Undelivered\n"
    return (
        f'{head}Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        "--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; players.test\n\n"
        f"Final-Recipient: rfc822; {address}\nAction: failed\nStatus: 5.1.1\n\n"
        f"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: {message_id}\n\n--b--\n"
    ).encode()


class Player:
    def __init__(self, site, name):
        self.site = site
        self.name = name
        self.address = f"{name.lower()}@players.test"

    def __repr__(self):
        return self.name

    @property
    def mails(self):
        return self.site.mailbox(self.address)

    @property
    def last(self):
        return self.mails[-1]

    @property
    def state(self):
        return next((mail.state for mail in reversed(self.mails) if mail.state), None)

    @property
    def seat(self):
        return self.state["seat"]

    def send(self, raw):
        """Deliver a mail, and give its answer."""
        message_id = email.message_from_bytes(raw)["Message-ID"]
        before = len(self.mails)
        self.site.deliver(raw)
        return self.site.wait(
            lambda: next((mail for mail in self.mails[before:] if mail.answers == message_id), None)
        )

    def write(self, text, subject="", **headers):
        return self.send(compose(f"{self.name} <{self.address}>", text, None, subject, headers))

    def reply(self, text, to=None, **headers):
        return self.send(
            compose(f"{self.name} <{self.address}>", text, to or self.last, "", headers)
        )

    def command(self, text):
        """Write, and confirm it."""
        answer = self.write(text)
        return self.reply("CONFIRM", answer) if answer.kind == "confirm" else answer


class Party(list):
    """The players of one table, its host first."""

    @property
    def name(self):
        return next(mail.table for mail in reversed(self[0].mails) if mail.table)

    @property
    def over(self):
        return all(player.state["status"] == "over" for player in self)

    @property
    def mover(self):
        return next((player for player in self if player.state["your_move"]), None)

    def at(self, seat):
        return next(player for player in self if player.seat == seat)

    def others(self, *players):
        return [player for player in self if player not in players]

    def play_out(self, choose):
        """`choose` gives a command for a `state.json`."""
        site = self[0].site
        while (mover := site.wait(lambda: self.mover or self.over)) is not True:
            assert mover, f"nobody is asked to move: {self[0].last}"
            answer = mover.reply(choose(mover.state))
            assert answer.kind != "error", answer


def seat_party(site, game, count, options="", names=("Ann", "Bo", "Cy", "Di", "Ed", "Flo")):
    """Open a table and have everyone join it. All get `state.json`."""
    host, *guests = party = Party(Player(site, name) for name in names[:count])
    seen = [len(guest.mails) for guest in guests]
    invited = f"WITH {', '.join(guest.address for guest in guests)}" if guests else ""
    answer = host.command(f"SET JSON on\nNEW {game} {invited} {options}")
    assert answer.kind != "error", answer
    for guest, before in zip(guests, seen, strict=True):
        assert site.wait(lambda guest=guest, before=before: guest.mails[before:])
        joined = guest.reply("SET JSON on\nJOIN")
        assert joined.kind != "error", joined
    assert site.wait(lambda: all(p.state and p.state["table"] == answer.table for p in party))
    return party


def any_choice(rng, moves=math.inf):
    """Chooses at random from `state.json`, and fills in Messenger's forms. After that many moves
    it passes whenever it can, which soon ends a game of Plots."""
    made = itertools.count()

    def choose(state):
        if next(made) >= moves and "PASS" in state["choices"]:
            return "PASS"
        choice = rng.choice(state["choices"])
        if choice.startswith("OFFER"):
            return f"OFFER {rng.randint(1, 6)}\nThe wood is good. We will pay a fair price."
        return "FORWARD" if choice.startswith("EDIT") else choice

    return choose
