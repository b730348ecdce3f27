"""Offers through the real daemon on the neural model, against Argos's stock settings.

`--short` leaves out the measures under load.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import fmean

from benchmarks.machine_load import warn_if_busy
from benchmarks.rig import row
from benchmarks.stock_argos import OFFERS, StockArgos, survival
from pbem.translate.copies import Guard
from tests.support.live import LiveSite
from tests.support.neural import neural_models
from tests.support.players import any_choice, compose

PATH = ("en", "de", "en")
TOGETHER, ALONE, WARM_UP = OFFERS[:16], OFFERS[16:23], OFFERS[-1]
CROWD = 100


def seat(site, count):
    """New tables, each waiting for its first offer."""
    first = len(site.rows("SELECT id FROM tables"))
    return [
        site.party("messenger", 3, "freedu=de pottsch=de", names=[f"{x}{n}" for x in "ABC"])
        for n in range(first, first + count)
    ]


def offer(parties, texts):
    movers = [party.mover for party in parties]
    return [compose(m.address, f"OFFER 3\n{t}", m.last) for m, t in zip(movers, texts, strict=True)]


def deliver_offers(site, texts):
    """The seconds from the first mail in to the last mail out, and what was heard."""
    parties = seat(site, len(texts))
    mails, speakers = offer(parties, texts), [party.mover for party in parties]
    began = time.perf_counter()
    for raw in mails:
        site.deliver(raw)
    for party, speaker in zip(parties, speakers, strict=True):
        others = party.others(speaker)
        site.wait(lambda others=others: any(each.state["your_move"] for each in others), 300)
    return time.perf_counter() - began, [heard_at(site, party) for party in parties]


def heard_at(site, party):
    [(entry,)] = site.rows(
        "SELECT entry FROM log JOIN tables ON id = table_id "
        f"WHERE name = '{party.name}' AND entry LIKE '%\"translation\"%'"
    )
    return json.loads(entry)["texts"][-1]


def stock_offers(argos, texts):
    began = time.perf_counter()
    hops = [argos.translate(text, PATH) for text in texts]
    return time.perf_counter() - began, hops


def report_meaning(heard, stock_hops):
    """A sentence that stock leaves in English scores 100, and ours may leave none."""
    offers = list(zip(TOGETHER, heard, stock_hops, strict=True))
    guard = Guard([], is_common=lambda _: True)
    translated = [each for each in offers if not guard.is_copy(each[0], each[2][0])]
    for what, some, target in (
        ("chrF against stock's", offers, "at least 0.9"),
        (f"  on the {len(translated)} that stock translates whole", translated, ""),
    ):
        said, ours, hops = zip(*some, strict=True)
        meaning, theirs = survival(ours, said), survival([each[-1] for each in hops], said)
        row(f"  {what} ({meaning:.3g} and {theirs:.3g})", f"{meaning / theirs:.2f}", target)


def report_lone(argos, site):
    """Warm, and then with no translator process, as after `translation_idle`."""
    times = []
    for text in ALONE:
        theirs, warm = stock_offers(argos, [text])[0], deliver_offers(site, [text])[0]
        end_translator(site)
        times.append((theirs, warm, deliver_offers(site, [text])[0]))
    theirs, warm, cold = map(fmean, zip(*times, strict=True))
    row("A lone offer: stock Argos, translation alone", f"{theirs:.2f} s")
    row(
        f"  pbem, mail to mail, times as fast ({warm:.2f} s)",
        f"{theirs / warm:.1f}",
        "at least 1.3",
    )
    row("  pbem, from a cold start", f"{cold:.2f} s")


def end_translator(site):
    [pid] = [
        int(child)
        for task in Path(f"/proc/{site.process.pid}/task").iterdir()
        for child in (task / "children").read_text().split()
        if "ctranslate2" in Path(f"/proc/{child}/maps").read_text()
    ]
    os.kill(pid, signal.SIGKILL)


def plots_beside_a_crowd(site):
    """The longest that a move waits while at least `CROWD` messages do."""
    plots, choose = site.party("plots", 2, "cards=50"), any_choice(Random(1))
    parties = seat(site, CROWD + 32)
    texts = [OFFERS[n % len(OFFERS)].replace(".", f", {n} times.") for n in range(len(parties))]
    for raw in offer(parties, texts):
        site.deliver(raw)
    site.wait(lambda: not site.rows("SELECT id FROM inbox WHERE stage = 'waiting'"))
    waits = []
    while len(waits) < 30 and len(site.rows("SELECT id FROM translations")) >= CROWD:
        mover = site.wait(lambda: plots.mover)
        began = time.perf_counter()
        assert mover.reply(choose(mover.state)).kind != "error"
        waits.append(time.perf_counter() - began)
    return max(waits), len(waits)


@contextmanager
def busy_core():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


@warn_if_busy()
def main():
    models = neural_models()
    argos = StockArgos(models)
    with (
        tempfile.TemporaryDirectory(dir="/var/tmp") as folder,
        LiveSite(Path(folder), models_dir=models) as site,
    ):
        stock_offers(argos, [WARM_UP])
        deliver_offers(site, [WARM_UP])
        theirs, stock_hops = stock_offers(argos, TOGETHER)
        idle, heard = deliver_offers(site, TOGETHER)
        row("16 offers together: pbem, first mail in to last out", f"{idle:.1f} s")
        row("16 offers together: stock Argos, translation alone", f"{theirs:.1f} s")
        row("  times as fast", f"{theirs / idle:.1f}", "at least 3.6")
        report_meaning(heard, stock_hops)
        report_lone(argos, site)
        if "--short" in sys.argv:
            site.stop()
            return
        with busy_core():
            crowded, _ = deliver_offers(site, TOGETHER)
        row("16 offers with one core busy, against idle", f"{crowded / idle:.1f}", "at most 2")
        longest, moves = plots_beside_a_crowd(site)
        what = f"Slowest of {moves} Plots moves while {CROWD} messages wait"
        row(what, f"{longest:.2f} s", "under 1 s")
        site.stop()  # cleanly, so that its translator is not counted as another program


if __name__ == "__main__":
    main()
