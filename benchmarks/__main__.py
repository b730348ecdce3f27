"""The benchmarks of the running server. Each can also be run as `python -m benchmarks.NAME`.

Each one that measures time says so if the machine is too busy for its figures to be trusted.
"""

import argparse
import subprocess
import sys

NAMES = (
    "throughput",
    "scale",
    "commands",
    "latency",
    "idle_inbox",
    "heavy_mail",
    "newsletters",
    "long_prose",
    "offers",
    "haggling",
    "memory",
    "pages",
)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--short", action="store_true", help="5,000 moves for memory, not 50,000")
    short = ["--moves", "5000"] if parser.parse_args().short else []
    failed = []
    for name in NAMES:
        options = short if name == "memory" else []
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode:
            failed.append(name)
        print(flush=True)
    if failed:
        sys.exit(f"These did not run to their end: {', '.join(failed)}")


if __name__ == "__main__":
    main()
