"""What the server's benchmarks share: a site full of Plots tables, and players that cost little.

The daemon is the real one, with full durability. Each move is a reply over SMTP that quotes the
turn mail, and causes two mails with text and HTML.
"""

import html
import re
import smtplib
import socket
import socketserver
import tempfile
import threading
import time
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from queue import SimpleQueue
from random import Random
from urllib.parse import unquote

from pbem.referee.tokens import TOKEN, new_token
from pbem.store.database import default_url
from pbem.store.models import SiteValue
from tests.support.live import LiveSite
from tests.support.office import Office
from tests.support.players import Mail, compose
from tests.support.servers import HOST

PLAYERS_AT_ONCE = 8
_MOVE = re.compile(r"body=((?:DEAL|RAISE|RIDE|REDEEM|ACCEPT|DECLINE|PASS)[^\"&]*)")


class FastRelay(socketserver.ThreadingTCPServer):
    """A relay that costs next to nothing. Each table's two players share a queue."""

    daemon_threads = True

    def __init__(self):
        super().__init__((HOST, 0), _RelaySession)
        self.port = self.server_address[1]
        self.boxes = defaultdict(SimpleQueue)

    def start(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A daemon that is stopped hangs up."""


class _RelaySession(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        self.wfile.write(b"220 sink\r\n")
        for line in self.rfile:
            reply = b"250 OK\r\n"
            match line[:4].upper():
                case b"EHLO":
                    reply = b"250-sink\r\n250 PIPELINING\r\n"
                case b"RCPT":
                    recipient = re.search(rb"<(.*)>", line)[1].decode()
                case b"DATA":
                    self.wfile.write(b"354 Go on\r\n")
                    raw = b""
                    while not raw.endswith(b"\r\n.\r\n") and (more := self.rfile.read1(65536)):
                        raw += more
                    box = self.server.boxes[recipient.partition(".")[2]]
                    box.put((recipient, raw[:-3].replace(b"\r\n..", b"\r\n.")))
            self.wfile.write(reply)


class Game:
    """One table. All of them play the same moves, drawn from the turn mail's one-tap links."""

    def __init__(self, number, box, mover, turn):
        self.number, self.box, self.mover, self.turn = number, box, mover, turn
        self.moves = 0

    @property
    def over(self):
        return self.turn is None

    def next_mail(self):
        turn = Mail(self.turn)
        choices = sorted({unquote(html.unescape(c)).strip() for c in _MOVE.findall(turn.html)})
        choices = [choice for choice in choices if choice != "PASS"] or choices
        return compose(self.mover, Random(self.moves).choice(choices), turn)

    def move(self, send):
        """Returns the seconds from the start of sending until both mails have come."""
        raw = self.next_mail()
        began = time.perf_counter()
        send(self.mover, raw)
        mails = [self.box.get(timeout=60) for _ in range(2)]
        took = time.perf_counter() - began
        assert not any(b"X-PBEM-Kind: error" in raw for _, raw in mails), Mail(mails[0][1])
        turns = (mail for mail in mails if b"X-PBEM-Kind: turn" in mail[1])
        self.mover, self.turn = next(turns, (None, None))
        self.moves += 1
        return took


@contextmanager
def connect(port):
    """Returns a function that sends a mail over one connection."""
    with closing(smtplib.SMTP(HOST, port, "players.test", timeout=60)) as smtp:
        smtp.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        yield lambda sender, raw: smtp.sendmail(
            sender, re.search(r"To: (\S+)", _header_text(raw))[1], raw
        )


def _header_text(raw):
    return raw[:500].decode(errors="ignore")


def play(port, games, moves, width=None, at_once=PLAYERS_AT_ONCE):
    """Make so many moves, going round `width` tables or all. Returns the seconds that it took."""
    spare, left = deque(game for game in games if not game.over), iter(range(moves))
    waiting = deque(spare.popleft() for _ in range(width or len(spare)))

    def player():
        with connect(port) as send:
            for _ in left:
                game = waiting.popleft()
                game.move(send)
                waiting.append(spare.popleft() if game.over else game)

    began = time.perf_counter()
    with ThreadPoolExecutor(at_once) as pool:
        for each in [pool.submit(player) for _ in range(min(at_once, len(waiting)))]:
            each.result()
    return time.perf_counter() - began


@contextmanager
def busy_site(tables, options="", **settings):
    """A running `LiveSite` whose `games` have all just started."""
    # Not in /tmp, which may be in memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        relay = FastRelay()
        site = LiveSite(Path(folder), smtp_url=f"smtp://{HOST}:{relay.port}", **settings)
        site.relay = relay
        (site.folder / "data").mkdir()
        site.games = _fill(default_url(site.folder / "data"), tables, options, relay.boxes)
        with site:
            yield site


def _fill(url, tables, options, boxes):
    """Start one table by mail, and copy its rows for the rest, under new names and tokens."""
    office = Office(url)
    office.now = time.time()
    ann, bo = office.player("Ann.0"), office.player("Bo.0")
    ann.command(f"SET UPDATES all\nNEW plots WITH {bo.address} {options}")
    bo.reply("SET UPDATES all\nJOIN")
    mover = next(player for player in (ann, bo) if player.last.kind == "turn")
    token = TOKEN.search(mover.last.reply_to)[0]
    tokens = [token, *(new_token(str(number), b"", "") for number in range(1, tables))]
    with closing(office.database), office.database.transaction() as session:
        run = session.connection().execute
        for table in SiteValue.metadata.sorted_tables:
            if table.name in ("people", "tables", "members", "events", "tickets") and tables > 1:
                rows = [dict(row) for row in run(table.select()).mappings()]
                copies = [
                    _copy(table.name, row, number, {token: tokens[number]})
                    for number in range(1, tables)
                    for row in rows
                ]
                run(table.insert(), copies)
    return [
        Game(
            number,
            boxes[f"{number}@players.test"],
            mover.address.replace(".0@", f".{number}@"),
            mover.last.raw.replace(token.encode(), tokens[number].encode()),
        )
        for number in range(tables)
    ]


def _copy(table, row, number, tokens):
    def members_moved(text):
        return re.sub(r"(?<=@)\d+", lambda found: str(int(found[0]) + 2 * number), text)

    copy = dict(row)
    for column, value in row.items():
        if value and (column == "id" or column.endswith("_id")):
            one_each = column == "table_id" or (table, column) == ("tables", "id")
            copy[column] = value + number * (1 if one_each else 2)
    match table:
        case "people":
            copy["address"] = row["address"].replace(".0@", f".{number}@")
        case "tables":
            copy["name"] = f"table-{number}"
        case "tickets":
            copy["token"] = tokens.get(row["token"]) or new_token(str(number), b"", "")
        case "events":
            copy["text"] = members_moved(row["text"])
            copy["audience"] = [members_moved(name) for name in row["audience"]]
    return copy


def megabytes(pid, measure="VmRSS"):
    return int(re.search(rf"{measure}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def percentile(values, share):
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def row(what, figure, target=""):
    print(f"{what:58}{figure:>14}   {target}".rstrip(), flush=True)
