"""Pages share a process with mail and deadlines, and get only a part of its time."""

import asyncio
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from typing import Any, TypeVar

from sqlalchemy.exc import DBAPIError
from sqlmodel import col, select
from starlette.exceptions import HTTPException
from starlette.requests import Request

from pbem.store.database import Database
from pbem.store.models import Table

_BURST = 2.0
_LOOK_EVERY = 0.4
_MOST_WAITING = 400

T = TypeVar("T")


class Lane:
    """Does one piece of work at a time. After a burst, it rests so as to keep to its share."""

    def __init__(self, share: float, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._share = share
        self._thread = ThreadPoolExecutor(1, "page")
        self._rested_at = 0.0

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(self._paced, work))

    def _paced(self, work: Callable[[], T]) -> T:
        if self._stopping.wait(max(self._rested_at - time.monotonic() - _BURST, 0)):
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE)
        began, used = time.monotonic(), time.thread_time()
        try:
            return work()
        finally:
            cost = (time.thread_time() - used) / self._share
            self._rested_at = max(self._rested_at, began) + cost


class Revisions:
    """Watches all tables with an open page in one query, since any process may change them."""

    def __init__(self, database: Database, stopping: threading.Event) -> None:
        self._database = database
        self._stopping = stopping
        self._waiting: dict[asyncio.Future[Any], tuple[int, int]] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def wait(self, table_id: int, revision: int, request: Request) -> bool:
        """Gives True when the table has changed, and False if the browser leaves first."""
        if len(self._waiting) >= _MOST_WAITING:
            raise HTTPException(HTTPStatus.TOO_MANY_REQUESTS)
        await request.body()
        leaving = asyncio.ensure_future(request.receive())
        self._waiting[leaving] = table_id, revision
        if not self._watcher or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            await asyncio.wait([leaving])
            return leaving.cancelled()
        finally:
            leaving.cancel()
            del self._waiting[leaving]

    async def _watch(self) -> None:
        while self._waiting:
            await asyncio.sleep(_LOOK_EVERY)
            latest = await asyncio.to_thread(self._read, {id_ for id_, _ in self._waiting.values()})
            for leaving, (table_id, revision) in self._waiting.items():
                if latest.get(table_id, revision) > revision or self._stopping.is_set():
                    leaving.cancel()

    def _read(self, ids: Collection[int]) -> dict[int, int]:
        query = select(Table.id, Table.revision).where(col(Table.id).in_(ids))
        with suppress(DBAPIError), self._database.reading() as session:
            return dict(session.exec(query).all())
        return {}  # the daemon's other parts report the outage
