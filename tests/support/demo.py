"""`pbem demo` in a process of its own, kept away from the real index and the user's models."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from tests.support.servers import HOST, free_port


@contextmanager
def demo(folder, *flags, index=None):
    """Its temporary files go into `folder / "tmp"`, and its models into `folder / "models"`."""
    (folder / "tmp").mkdir(exist_ok=True)
    environment = os.environ | {
        "PBEM_MODELS_INDEX": index or f"http://{HOST}:{free_port()}/index.json",
        "PBEM_MODELS_DIR": str(folder / "models"),
        "TMPDIR": str(folder / "tmp"),
        "COLUMNS": "100",
    }
    with subprocess.Popen(
        [sys.executable, "-m", "pbem", "demo", *map(str, flags)],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for_line(process, pattern):
    output = []
    for line in process.stdout:
        if found := re.search(pattern, line):
            return found
        output.append(line)
    raise AssertionError("".join(output))


@contextmanager
def demo_mailbox(folder, index=None):
    with demo(folder, "--mailbox", "--no-browser", index=index) as process:
        yield process, wait_for_line(process, r"Your mailbox is at (\S+)")[1]
