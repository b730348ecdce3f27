"""Moves a second, against a bare aiosmtpd."""

import subprocess
import sys
from statistics import median

from benchmarks import bare_server
from benchmarks.rig import PLAYERS_AT_ONCE, Game, busy_site, play, processor_seconds, row
from tests.support.servers import free_port

ROUNDS = 5
MOVES = 400


class BareGame(Game):
    """Sends one real reply again and again."""

    def __init__(self, game):
        super().__init__(game.number, game.box, game.mover, game.turn)
        self.raw = game.next_mail()

    def move(self, send):
        send(self.mover, self.raw)
        for _ in range(2):
            self.box.get(timeout=60)


def main():
    with busy_site(100) as site:
        port, file = free_port(), site.folder / "bare.sqlite3"
        command = [sys.executable, bare_server.__file__, file, str(port), str(site.relay.port)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bare:
            bare.stdout.readline()
            bare_games = [BareGame(game) for game in site.games[:PLAYERS_AT_ONCE]]
            play(site.port, site.games, 100)
            play(port, bare_games, 100)
            used = processor_seconds(site.process.pid)
            rounds = [
                (MOVES / play(site.port, site.games, MOVES), MOVES / play(port, bare_games, MOVES))
                for _ in range(ROUNDS)
            ]
            used = processor_seconds(site.process.pid) - used
    row("Moves a second: pbem", f"{median(ours for ours, _ in rounds):.0f}")
    row("Moves a second: bare aiosmtpd", f"{median(theirs for _, theirs in rounds):.0f}")
    row("  ratio", f"{median(ours / theirs for ours, theirs in rounds):.2f}", "at least 0.25")
    row("Processor time for a move", f"{1000 * used / ROUNDS / MOVES:.1f} ms")


if __name__ == "__main__":
    main()
