"""Takes mail for our own address over SMTP or LMTP."""

import asyncio
import logging
import os
import re
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from aiosmtpd.lmtp import LMTP
from aiosmtpd.smtp import SMTP, Envelope, Session, syntax

from pbem.errors import OperatorError
from pbem.mail.endpoint import Endpoint, describe
from pbem.mail.limits import MAX_HEADER_BYTES, MAX_MAIL_BYTES
from pbem.mail.message import Delivery

CEILING_BYTES = 8 * MAX_MAIL_BYTES  # past this, the sender's own server writes the refusal
IN_MEMORY_BYTES = 512 * 1024  # a larger mail waits in a temporary file
MAX_RECIPIENTS = 100  # the least that RFC 5321 allows
MAX_CONNECTIONS = 200
WRITERS = 8
STOP_SECONDS = 10

TRY_LATER = "451 4.3.0 The mail could not be stored. Try again later"
_END = b"\r\n.\r\n"
_PLAIN_PATH = re.compile(r"<([\w.+=-]+@[\w.-]+)>(?: +(.*))?", re.ASCII)

log = logging.getLogger(__name__)
# aiosmtpd logs every address, and ours hold tokens.
logging.getLogger("mail.log").setLevel(logging.CRITICAL + 1)


class Listener:
    """`accept` is called on a worker thread, and the sender hears 250 only once it has returned."""

    def __init__(
        self, endpoint: Endpoint, own_address: str, accept: Callable[[Delivery], None]
    ) -> None:
        self.endpoint = endpoint
        self._own_address = own_address
        self._accept = accept
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        self._loop = loop = asyncio.new_event_loop()
        self._desk = desk = _Desk(self._own_address, self._accept)
        kind = _LmtpConnection if self.endpoint.scheme == "lmtp" else _Connection
        try:
            self._server = loop.run_until_complete(
                loop.create_server(lambda: kind(desk, loop), self.endpoint.host, self.endpoint.port)
            )
        except OSError as error:
            loop.close()
            # asyncio buries the reason in a sentence of its own.
            reason = os.strerror(code) if (code := error.errno or 0) > 0 else describe(error)
            raise OperatorError(f"listen: {self.endpoint} cannot be opened: {reason}") from None
        self._thread = threading.Thread(target=loop.run_forever, name="listener", daemon=True)
        self._thread.start()

    @property
    def port(self) -> int:
        """The one in use, for an endpoint that asked for port 0."""
        return int(self._server.sockets[0].getsockname()[1])

    def stop(self) -> None:
        """Lets mail that is on its way in finish."""
        thread, self._thread = self._thread, None
        if thread:
            asyncio.run_coroutine_threadsafe(self._wind_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            thread.join()
            self._desk.writers.shutdown(cancel_futures=True)
            self._loop.close()

    async def _wind_down(self) -> None:
        self._server.close()
        self._desk.closing = True
        for connection in list(self._desk.connections):
            if not connection.receiving:
                connection.hang_up()
        if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(tasks, timeout=STOP_SECONDS)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


class _Desk:
    """What all connections share, and aiosmtpd's hooks."""

    def __init__(self, own_address: str, accept: Callable[[Delivery], None]) -> None:
        local, _, self.domain = own_address.rpartition("@")
        self.ours = re.compile(
            rf"{re.escape(local)}(\+[!-?A-~]*)?@{re.escape(self.domain)}", re.I | re.ASCII
        )
        self.accept = accept
        self.writers = ThreadPoolExecutor(WRITERS, thread_name_prefix="accept")
        self.connections: set[_Connection] = set()
        self.closing = False

    async def handle_EHLO(
        self, server: SMTP, session: Session, envelope: Envelope, name: str, replies: list[str]
    ) -> list[str]:
        session.host_name = name
        return [*replies[:-1], "250 PIPELINING"]

    async def handle_RCPT(
        self, server: SMTP, session: Session, envelope: Envelope, address: str, options: list[str]
    ) -> str:
        if not self.ours.fullmatch(address):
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
        return TRY_LATER

    def store(self, envelope: Envelope, spool: IO[bytes], size: int) -> None:
        spool.seek(0)
        raw = spool.read() if size <= MAX_MAIL_BYTES else _headers(spool.read(MAX_HEADER_BYTES))
        sender = "" if envelope.mail_from == "<>" else envelope.mail_from or ""
        sender = sender.encode(errors="replace").decode()
        self.accept(Delivery(raw, size, sender, tuple(envelope.rcpt_tos)))


class _Connection(SMTP):
    line_length_limit = 64 * 1024  # only sizes the buffer: `_content` takes lines of any length

    def __init__(self, desk: _Desk, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(
            desk,
            data_size_limit=CEILING_BYTES,
            enable_SMTPUTF8=True,
            hostname=desk.domain,
            ident="pbem",
            loop=loop,
        )
        self.desk = desk
        self.receiving = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.desk.connections.add(self)
        if self.desk.closing or len(self.desk.connections) > MAX_CONNECTIONS:
            self.hang_up()

    def connection_lost(self, error: Exception | None) -> None:
        self.desk.connections.discard(self)
        super().connection_lost(error)

    def hang_up(self) -> None:
        if isinstance(self.transport, asyncio.WriteTransport):
            self.transport.write(b"421 4.3.2 Not taking mail now. Try again later\r\n")
            self.transport.abort()

    def _getaddr(self, arg: str) -> Any:
        """Spares the usual address the standard library's slow parser."""
        plain = _PLAIN_PATH.fullmatch(arg)
        return (plain[1], plain[2] or "") if plain else super()._getaddr(arg)

    @syntax("DATA")
    async def smtp_DATA(self, arg: str) -> None:
        envelope = self.envelope
        if not envelope or not envelope.rcpt_tos:
            await self.push("503 5.5.1 Send RCPT first")
            return
        self.receiving = True
        try:
            await self.push("354 End with <CR><LF>.<CR><LF>")
            reply = await self._receive(envelope)
            self.envelope = Envelope()
            replies = len(envelope.rcpt_tos) if isinstance(self, LMTP) else 1
            await self.push("\r\n".join([reply] * replies))
        finally:
            self.receiving = False
        if self.desk.closing:
            self.hang_up()

    async def _receive(self, envelope: Envelope) -> str:
        size = 0
        content = self._content()
        try:
            with SpooledTemporaryFile(IN_MEMORY_BYTES) as spool:
                async for piece in content:
                    if size <= MAX_MAIL_BYTES:
                        spool.write(piece)
                    size += len(piece)
                if size > CEILING_BYTES:
                    return f"552 5.3.4 A mail may have at most {MAX_MAIL_BYTES} bytes"
                await self.loop.run_in_executor(
                    self.desk.writers, self.desk.store, envelope, spool, size
                )
        except Exception as error:
            with suppress(OSError):
                async for _ in content:  # or the rest of the mail would be read as commands
                    pass
            return await self.desk.handle_exception(error)
        return "250 2.0.0 OK"

    async def _content(self) -> AsyncIterator[bytes]:
        """The mail with its dots unstuffed, a buffer at a time. aiosmtpd goes line by line."""
        pending = b"\r\n"  # so that the first line is like any other
        skip = len(pending)
        end = -1
        while end < 0:
            arrived = await self._reader.read(CEILING_BYTES)  # all that is buffered
            if not arrived:
                raise ConnectionResetError("the sender hung up")
            pending += arrived
            end = pending.find(_END)
            if end >= 0:
                cut = end + 2
                self._reader.feed_data(pending[end + len(_END) :])  # pipelined commands
            else:
                cut = pending.find(b"\r", 1 - len(_END))  # this may be where the end begins
                cut = len(pending) if cut < 0 else cut
            if cut:
                yield pending[:cut].replace(b"\r\n.", b"\r\n")[skip:]
                pending, skip = pending[cut:], 0


class _LmtpConnection(_Connection, LMTP):
    pass


def _headers(start: bytes) -> bytes:
    blank_line = re.search(rb"\n\r?\n", start)
    return start[: blank_line.end() if blank_line else start.rfind(b"\n") + 1]
