"""The baseline: aiosmtpd commits each mail to SQLite, and sends two ready-made 6 KB mails."""

import smtplib
import socket
import sqlite3
import sys

from aiosmtpd.controller import Controller

HOST = "127.0.0.1"
READY_MADE = b"Subject: Your move\r\n\r\n" + (b"x" * 73 + b"\r\n") * 80


class Handler:
    def __init__(self, file, relay_port):
        self.database = sqlite3.connect(file, check_same_thread=False)
        self.database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE inbox (raw BLOB)"
        )
        self.relay = smtplib.SMTP(HOST, relay_port, "games.test")
        self.relay.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def handle_DATA(self, server, session, envelope):
        with self.database:
            self.database.execute("INSERT INTO inbox VALUES (?)", [envelope.content])
        for _ in range(2):
            self.relay.sendmail("games@games.test", [envelope.mail_from], READY_MADE)
        return "250 OK"


if __name__ == "__main__":
    file, port, relay_port = sys.argv[1:]
    handler = Handler(file, int(relay_port))
    Controller(handler, HOST, int(port), server_hostname="games.test").start()
    print("ready", flush=True)
    sys.stdin.read()
