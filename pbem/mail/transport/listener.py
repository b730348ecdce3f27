"""Takes mail for our own address and for `postmaster`, over SMTP or LMTP."""

import asyncio
import logging
import re
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import SMTP, Envelope, Session, syntax

from pbem.errors import OperatorError
from pbem.mail.limits import MAX_MAIL_BYTES
from pbem.mail.message import Delivery
from pbem.mail.transport.endpoint import Endpoint, describe

MAX_RECIPIENTS = 100  # the least that RFC 5321 allows
MAX_CONNECTIONS = 50
SILENCE_SECONDS = 120
LARGE_BYTES = 500_000  # a larger mail waits in a temporary file until it can be stored

_END_OF_MAIL = b"\r\n.\r\n"

log = logging.getLogger(__name__)
# aiosmtpd logs every address, and ours hold tokens.
logging.getLogger("mail.log").setLevel(logging.CRITICAL + 1)


@dataclass
class Listener:
    """A context manager that listens on a thread of its own. aiosmtpd calls its `handle_` hooks."""

    endpoint: Endpoint
    own_address: str
    accept: Callable[[Delivery], None]
    """Stores a mail. The sender gets 250 only once this has returned."""
    on_health: Callable[[str | None], None] = lambda trouble: None
    """Is told why mail is being kept out, and None when there is room again."""
    spool_dir: str | None = None

    def __enter__(self) -> "Listener":
        self.local_part, _, self.domain = self.own_address.rpartition("@")
        self.connections: set[_Connection] = set()
        self._small_mail = ThreadPoolExecutor(8, "accept")
        self._large_mail = ThreadPoolExecutor(1, "accept large")  # one at a time, to bound memory
        self.loop = loop = asyncio.new_event_loop()
        protocol = _LmtpConnection if self.endpoint.scheme == "lmtp" else _Connection
        opening = loop.create_server(lambda: protocol(self), self.endpoint.host, self.endpoint.port)
        try:
            self._server = loop.run_until_complete(opening)
        except OSError as error:
            loop.close()
            reason = describe(error)
            raise OperatorError(f"listen: {self.endpoint} cannot be opened: {reason}") from None
        self.port: int = self._server.sockets[0].getsockname()[1]
        self._thread = threading.Thread(target=loop.run_forever, name="listener", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Mail that is being stored is answered. Other senders are asked to try again."""
        self.loop.call_soon_threadsafe(self._server.close)
        self._large_mail.shutdown(cancel_futures=True)
        self._small_mail.shutdown()
        asyncio.run_coroutine_threadsafe(self._disconnect_all(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    async def _disconnect_all(self) -> None:
        while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            for connection in self.connections:
                connection.disconnect()
            await asyncio.wait(tasks, timeout=0.1)

    async def handle_EHLO(
        self, server: SMTP, session: Session, envelope: Envelope, name: str, replies: list[str]
    ) -> list[str]:
        session.host_name = name
        return [*replies[:-1], "250 PIPELINING"]

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if address.lower() == "postmaster":  # RFC 5321 lets this one name come without a domain
            address = f"postmaster@{self.domain}"
        ours = rf"({re.escape(self.local_part)}(\+[!-?A-~]*)?|postmaster)@{re.escape(self.domain)}"
        if not re.fullmatch(ours, address, re.I | re.ASCII):
            return "550 5.1.1 No such mailbox here"
        if len(envelope.rcpt_tos) >= MAX_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        envelope.rcpt_tos.append(address)
        return "250 2.1.5 OK"

    async def handle_exception(self, error: Exception) -> str:
        """aiosmtpd's own answer is a permanent 500 that quotes the exception."""
        # A database error's text may quote the mail.
        reason = describe(error) if isinstance(error, OSError) else type(error).__name__
        log.warning("A mail could not be taken, and its sender was asked to try again: %s", reason)
        return "451 4.3.0 The mail could not be stored. Try again later"

    async def take(self, envelope: Envelope, content: IO[bytes], size: int) -> str:
        """Store a mail that has arrived whole, and return the answer for its sender."""
        if size > MAX_MAIL_BYTES:
            return "552 5.3.4 The mail is too large"
        pool = self._large_mail if size > LARGE_BYTES else self._small_mail
        try:
            await self.loop.run_in_executor(pool, self._store, envelope, content)
        except Exception as error:
            return await self.handle_exception(error)
        return "250 2.0.0 OK"

    def _store(self, envelope: Envelope, content: IO[bytes]) -> None:
        content.seek(0)
        # A line that begins with a dot is sent with one more.
        raw = content.read().replace(b"\r\n.", b"\r\n")[2:-2]
        sender = "" if envelope.mail_from == "<>" else envelope.mail_from or ""
        sender = sender.encode(errors="replace").decode()
        self.accept(Delivery(raw, len(raw), sender, tuple(envelope.rcpt_tos)))


class _Connection(SMTP):
    def __init__(self, listener: Listener) -> None:
        super().__init__(
            listener,
            data_size_limit=MAX_MAIL_BYTES,
            enable_SMTPUTF8=True,
            hostname=listener.domain,
            ident="pbem",
            timeout=SILENCE_SECONDS,
            loop=listener.loop,
        )
        self.listener = listener

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        if len(self.listener.connections) < MAX_CONNECTIONS:
            self.listener.connections.add(self)
        else:
            self.listener.on_health(f"it refuses mail: {MAX_CONNECTIONS} senders keep it busy")
            self.disconnect()

    def connection_lost(self, error: Exception | None) -> None:
        if self in self.listener.connections:
            self.listener.connections.remove(self)
            self.listener.on_health(None)
        super().connection_lost(error)

    def disconnect(self) -> None:
        if isinstance(self.transport, asyncio.WriteTransport):
            self.transport.write(b"421 4.3.2 Not taking mail now. Try again later\r\n")
            self.transport.abort()

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        """aiosmtpd's own keeps an object for each line, so 34 MB of short lines take gigabytes."""
        if not (envelope := self.envelope) or not envelope.rcpt_tos:
            await self.push("503 5.5.1 Name a recipient first")
            return
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        self._set_post_data_state()  # type: ignore[no-untyped-call]
        with SpooledTemporaryFile(LARGE_BYTES, dir=self.listener.spool_dir) as content:
            try:
                size = await self._receive(content)
            except OSError:  # the disk is full, and the rest must not be taken for commands
                self.disconnect()
                raise
            status = await self.listener.take(envelope, content, size)
        for _ in range(len(envelope.rcpt_tos) if isinstance(self, LMTP) else 1):
            await self.push(status)

    async def _receive(self, content: IO[bytes]) -> int:
        """Write the mail as it was sent, between a line end and `_END_OF_MAIL`. Return its size."""
        reader: Any = self._reader
        reader._buffer[:0] = b"\r\n"  # noqa: SLF001 (or the end of an empty mail would be missed)
        piece, size = b"", -len(_END_OF_MAIL)
        while not piece.endswith(_END_OF_MAIL):
            try:
                piece = await reader.readuntil(_END_OF_MAIL)
            except asyncio.LimitOverrunError as unfinished:
                piece = await reader.read(unfinished.consumed)
            self._reset_timeout()
            size += len(piece)
            if size <= MAX_MAIL_BYTES:
                content.write(piece)
        return size


class _LmtpConnection(_Connection, LMTP):
    pass
