"""A plugin that is Plots, until somebody says the wrong word at its table."""

import os
import signal
from pathlib import Path

from pbem.games.plots import Plots


class Faulty(Plots):
    name = "faulty"

    def route(self, state, seat, talk):
        if "poison" in talk.text:
            die()
        if "broken" in talk.text:
            raise ValueError(talk.text)
        return super().route(state, seat, talk)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def plug_in():
    """The entry point. It also gives the mail reader a fatal flaw."""
    from pbem.daemon.receive import processor

    read = processor.read_mail
    processor.read_mail = lambda delivery: (
        die() if b"unreadable" in delivery.raw else read(delivery)
    )
    return Faulty()


def install_faulty(site):
    """For a `LiveSite` that has not started."""
    package = site.folder / "plugins" / "faulty-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: faulty\nVersion: 1\n")
    (package / "entry_points.txt").write_text(f"[pbem.games]\nfaulty = {__name__}:plug_in\n")
    site.variables["PYTHONPATH"] = f"{package.parent}{os.pathsep}{Path(__file__).parents[2]}"
    return site
