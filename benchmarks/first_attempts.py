"""How the first attempts are read, by their kind.

python -m benchmarks.first_attempts [--quiet] [FILE…]
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.support.first_attempts import ATTEMPTS, Scenes, attempts_in, kind_of

VERDICTS = ("done", "option 1", "missed", "unmeant")


def main(arguments):
    files = [name for name in arguments if name != "--quiet"] or sorted(ATTEMPTS.glob("*.toml"))
    counts = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        scenes = Scenes(Path(folder))
        for attempt in (attempt for file in files for attempt in attempts_in(file)):
            verdict, got = scenes[attempt["to"]].judge(attempt)
            counts[kind := kind_of(attempt)][verdict] += 1
            costs_a_tap = verdict == "option 1" and kind in ("short", "haggling")
            if (verdict in VERDICTS[2:] or costs_a_tap) and "--quiet" not in arguments:
                wanted = attempt.get("does") or attempt["outcome"]
                print(f"{verdict.upper()} {attempt['to']}: {attempt['typed']!r}: {got}, {wanted}")
    print(f"{'':12}", *(f"{verdict:>9}" for verdict in VERDICTS))
    for kind, count in sorted(counts.items()):
        print(f"{kind:12}", *(f"{count[verdict]:9}" for verdict in VERDICTS))


if __name__ == "__main__":
    main(sys.argv[1:])
