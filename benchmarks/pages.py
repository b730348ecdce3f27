"""The time and size of a seat's page with 10,000 tables, and what 200 open pages cost mail."""

import asyncio
import re
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from multiprocessing import get_context
from statistics import median

from benchmarks.machine_load import warn_if_busy
from benchmarks.rig import busy_site, connect, megabytes, percentile, play, row
from pbem.referee.upkeep import sign_in
from pbem.store.database import Database, default_url
from pbem.store.models import Browser
from tests.support.servers import HOST, free_port

OPEN = 200
ROUNDS = 3
MOVES = 200


def sign_in_seats(site, games):
    """Gives the path and the cookie of both seats at each of these tables."""
    seats = []
    with closing(Database(default_url(site.folder / "data"))) as db, db.transaction() as session:
        for game, seat in ((game, seat) for game in games for seat in (1, 2)):
            cookie, person = sign_in.new_cookie(), 2 * game.number + seat
            key, lasts = sign_in.hashed(cookie), time.time() + sign_in.SESSION_LASTS
            session.add(Browser(key=key, person_id=person, signed_in=True, expires=lasts))
            seats.append((f"/t/table-{game.number}", f"pbem={cookie}"))
    return seats


def fetch(port, path, cookie="", **headers):
    began = time.perf_counter()
    with closing(HTTPConnection(HOST, port)) as connection:
        connection.request("GET", path, headers={"Cookie": cookie, **headers})
        response = connection.getresponse()
        assert response.status == 200
        return response.read(), time.perf_counter() - began


def time_to_update(site, port, game, path, cookie):
    """From the start of a move by mail until the page that waits for it has come."""
    with closing(HTTPConnection(HOST, port)) as waiting, connect(site.port) as send:
        waiting.request("HEAD", path, headers={"Cookie": cookie})
        known = {"If-None-Match": waiting.getresponse().headers["ETag"], "Prefer": "wait=50"}
        waiting.request("GET", path, headers={"Cookie": cookie, **known})
        time.sleep(0.5)
        began = time.perf_counter()
        game.move(send)
        assert waiting.getresponse().status == 200
        return time.perf_counter() - began


def _keep_open(port, seats, is_ready):
    """Does what the page's script does."""
    loaded = set()

    async def follow(path, cookie):
        version = '""'
        while True:
            reader, writer = await asyncio.open_connection(HOST, port)
            known = f"If-None-Match: {version}\r\nPrefer: wait=50\r\n" if cookie in loaded else ""
            writer.write(
                f"GET {path} HTTP/1.1\r\nHost: a\r\nCookie: {cookie}\r\n{known}\r\n".encode()
            )
            answer = (await reader.read()).decode()
            writer.close()
            assert answer[9:12] in ("200", "304"), answer[:40]
            version = found[1] if (found := re.search(r"etag: (\S+)", answer)) else version
            loaded.add(cookie)
            if len(loaded) == len(seats):
                is_ready.set()

    async def follow_all():
        await asyncio.gather(*(follow(*seat) for seat in seats))

    asyncio.run(follow_all())


@contextmanager
def pages_open(port, seats):
    """In a process of their own, so that they take no time from the players."""
    context = get_context("spawn")
    process = context.Process(target=_keep_open, args=(port, seats, is_ready := context.Event()))
    process.start()
    try:
        assert is_ready.wait(60)
        yield
        assert process.is_alive()
    finally:
        process.kill()
    fetch(port, "/", **{"If-None-Match": '""'})  # it waits behind the updates that are still owed


@warn_if_busy()
def main():
    port = free_port()
    with busy_site(10_000, web=port, web_url=f"http://{HOST}:{port}") as site:
        games = site.games[1:][: OPEN // 2]
        seats = sign_in_seats(site, games)
        play(site.port, games, 10 * len(games))
        pages, times = zip(*(fetch(port, *seat) for seat in seats), strict=True)
        assert all(b'id="board"' in page for page in pages)
        row("A seat's page, 95th percentile", f"{percentile(times, 0.95) * 1000:.0f} ms", "50 ms")
        loads = re.findall(r'"(/static/[^"]+)', pages[0].decode())
        size = max(map(len, pages)) + sum(len(fetch(port, path)[0]) for path in loads)
        row("The largest, with all that it loads", f"{size / 1000:.0f} KB", "under 100 KB")
        with pages_open(port, seats):
            time_to_update(site, port, games[0], *seats[0])  # it waits until all have begun to wait
            lags = [time_to_update(site, port, games[at], *seats[2 * at]) for at in range(1, 11)]
        row(f"A move shows on one of {OPEN} open pages, at most", f"{max(lags):.1f} s", "2 s")
        ratios, sizes = [], []
        for _ in range(ROUNDS):  # the moves are at the very tables that are watched
            with pages_open(port, seats):
                watched = play(site.port, games, MOVES)
                sizes.append(megabytes(site.process.pid))
            ratios.append(watched / play(site.port, games, MOVES))
        row(
            f"Cost of a move by mail with {OPEN} pages open", f"{median(ratios):.2f}", "at most 1.2"
        )
        row("Memory then", f"{max(sizes):.0f} MB", "under 150 MB")


if __name__ == "__main__":
    main()
