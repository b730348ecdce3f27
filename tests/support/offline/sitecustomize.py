"""On `PYTHONPATH`, this notes and stops each reach beyond loopback, in child processes too."""

import os
import sys
from pathlib import Path

LOG = Path(os.environ["NETWORK_LOG"])


def note(line):
    with LOG.open("a") as log:
        log.write(f"{line}\n")


def guard(event, arguments):
    if event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host not in ("127.0.0.1", "localhost", None):
        note(f"reached for {host}")
        raise OSError("the network is closed")


sys.addaudithook(guard)
note("watching")
