"""Hunts through many seeds, and tallies the failures by kind: `python -m tests.simulation`."""

import argparse
import itertools
import logging
import shutil
import time
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from pbem.store.database import Database
from pbem.store.schema import migrate
from tests.simulation.runs import simulate
from tests.simulation.shrinking import Shrinker
from tests.support.quick_engine import create_quick_engine


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--sites", type=int, default=1, help="how many seeds")
    parser.add_argument("--steps", type=int, default=400, help="for each site")
    parser.add_argument("--shrink", metavar="WORDS", help="print a test for each such kind")
    options = parser.parse_args()
    logging.getLogger("pbem").propagate = False
    seeds_by_kind, checked, began = defaultdict(list), Counter(), time.process_time()
    for seed in range(options.seed, options.seed + options.sites):
        with databases() as new_database_url:
            script, verdict = simulate(seed, options.steps, new_database_url)
            checked += verdict.checked
            for kind, failure in {each.kind: each for each in verdict.failures[::-1]}.items():
                print(f"seed {seed}: {failure}", flush=True)
                if options.shrink is not None and options.shrink in kind:
                    print(Shrinker(script, failure, new_database_url).shrink().as_test())
                seeds_by_kind[kind].append(seed)
    rate = options.sites * options.steps / (time.process_time() - began)
    print(f"\n{rate:.0f} steps a second of processor time")
    for what, count in sorted(checked.items()):
        print(f"checked {count:6} {what}")
    for kind, seeds in seeds_by_kind.items():
        print(f"FAILED  {len(seeds):6} {kind}: seeds {seeds}")
    return bool(seeds_by_kind)


@contextmanager
def databases():
    """As the fixture `new_database_url` gives them."""
    with (
        TemporaryDirectory() as folder,
        mock.patch("pbem.store.database.create_engine", create_quick_engine),
    ):
        empty = Path(folder, "empty")
        with closing(Database(f"sqlite:///{empty}")) as database:
            migrate(database)
        files = (Path(folder, str(number)) for number in itertools.count())
        yield lambda: f"sqlite:///{shutil.copyfile(empty, next(files))}"


if __name__ == "__main__":
    raise SystemExit(main())
