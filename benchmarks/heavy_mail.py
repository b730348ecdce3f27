"""How long one player's outsize mail holds up another, and the memory that it takes."""

import smtplib
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice

from benchmarks.machine_load import warn_if_busy
from benchmarks.rig import busy_site, connect, megabytes, row
from tests.support.players import Mail, compose
from tests.support.servers import HOST


def photos(size):
    picture = "Content-Type: image/jpeg\nContent-Transfer-Encoding: base64\n\n"
    lines = ("A" * 76 + "\n") * (size // 78)
    return "multipart/mixed; boundary=b", f"--b\n\nSTATUS\n--b\n{picture}{lines}--b--"


def nested_parts(depth):
    opening = (
        f"--b{n}\nContent-Type: multipart/mixed; boundary=b{n + 1}\n\n" for n in range(depth)
    )
    closing = (f"--b{n}--\n" for n in range(depth, -1, -1))
    body = f"{''.join(opening)}--b{depth}\n\nSTATUS\n{''.join(closing)}"
    return "multipart/mixed; boundary=b0", body


def command_words(lines, width):
    words = cycle(["maybe", "deal", "blue", "raise", "if", "ride", "not", "redeem", "3", "tell"])
    return "text/plain", "".join(f"Well {' '.join(islice(words, width))}.\n" for _ in range(lines))


MAILS = {
    "3,000 nested parts": lambda: nested_parts(3000),
    "40,000 nested tags": lambda: ("text/html", "<div>\n" * 40_000 + "STATUS"),
    "100,000 commands": lambda: ("text/plain", "STATUS\n" * 100_000),
    "9,000 commands, which is few enough to be read": lambda: ("text/plain", "STATUS\n" * 9000),
    "480 lines of 150 command words": lambda: command_words(480, 150),
    "34 MB of very short lines": lambda: ("text/plain", "x\n" * 11_300_000),
    "60 MB, which is refused": lambda: photos(60_000_000),
    "34 MB, which is small enough to be read": lambda: photos(34_000_000),
}


def reply_with(game, media_type, body):
    turn = Mail(game.turn)
    headers = {"To": turn.reply_to, "In-Reply-To": turn.id, "Content-Type": media_type}
    return compose(game.mover, body, subject="Re: your move", headers=headers)


def wire(port, game, raw, taken):
    """Declares no size, so that the server has to read a mail before it can refuse it."""
    with closing(smtplib.SMTP(HOST, port, "players.test", timeout=60)) as smtp:
        smtp.ehlo()
        smtp.mail(game.mover)
        smtp.rcpt(Mail(game.turn).reply_to)
        smtp.docmd("DATA")
        smtp.send(raw + b".\r\n")  # `data` would hold up this process's other players
        code = smtp.getreply()[0]
    assert (code == 250) == taken, code
    if taken:
        game.box.get(timeout=120)  # it is answered


@warn_if_busy()
def main():
    with busy_site(200) as site, connect(site.port) as send, ThreadPoolExecutor(1) as pool:
        heavy, *others = site.games
        turns = cycle(others)
        next(turns).move(send)
        for name, make in MAILS.items():
            taken = not name.endswith("refused")
            sending = pool.submit(wire, site.port, heavy, reply_with(heavy, *make()), taken)
            waits = [next(turns).move(send)]
            while not sending.done():
                waits.append(next(turns).move(send))
                time.sleep(0.01)
            sending.result()
            row(f"Others wait: {name}", f"{max(waits):.2f} s", "under 3 s")
        peak = megabytes(site.process.pid, "VmHWM")
        row("Peak memory through all of those", f"{peak:.0f} MB", "under 400 MB")


if __name__ == "__main__":
    main()
