"""Starts `pbem serve` again and again, without paying for its imports each time."""

import os
import subprocess
import sys
from pathlib import Path


class Forker:
    """One daemon at a time. `site` gives it its settings, folder and log."""

    def __init__(self, site):
        self._log = (site.folder / "daemon.log").open("a")
        self._parent = subprocess.Popen(
            [sys.executable, "-P", Path(__file__)],
            env=site.environment,
            cwd=site.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )

    def fork(self):
        return self._ask("fork")

    def kill(self):
        """SIGKILL. Gives its exit code, which shows whether it had already ended."""
        return self._ask("kill")

    def close(self):
        self._parent.communicate()
        self._log.close()

    def _ask(self, order):
        print(order, file=self._parent.stdin, flush=True)
        return int(self._parent.stdout.readline())


def _obey():
    import gc
    import signal

    import pbem.cli.serve
    from pbem.kit.registry import installed_games

    installed_games()
    if "PBEM_DATABASE_URL" in os.environ:
        import psycopg  # noqa: F401
    gc.freeze()
    child = None
    for order in sys.stdin:
        if order == "kill\n":
            os.kill(child, signal.SIGKILL)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
            child = None
        elif child := os.fork():
            print(child, flush=True)
        else:
            sys.argv = ["pbem", "serve"]
            pbem.cli.main()
    if child:
        os.kill(child, signal.SIGKILL)


if __name__ == "__main__":
    _obey()
