"""How much ordinary haggling the neural model loses, and what the guard does to names and numbers.

python -m benchmarks.haggling [tuning|held-out]
"""

import re
import sys
from pathlib import Path
from unittest import mock

from benchmarks.rig import row
from pbem.translate.copies import Guard
from pbem.translate.engine import Engine
from pbem.translate.installed import InstalledModels
from pbem.translate.model import Tuning
from pbem.translate.request import Request
from pbem.translate.text import LOST
from tests.support.neural import neural_models

FOLDER = Path(__file__).parents[1] / "tests" / "translate" / "haggling"
# Listed here, so that the measure does not depend on what the guard takes for a name.
NAMES = """Badenov Berlin Boris Canada Chicolini Dmitri Fatale Firefly Freedonia Geneva Gruber Igor
Ivanova Metropol Monaco Moscow Natasha Olga Orlov Paris Petrov Pottsylvania Rufus Ruritania Siberia
Sweden Sylvania Teasdale Trentino Vera Vienna Zarkov"""
NUMBERS = """one|1|une?|ein\\w* two|2|deux|zwei three|3|trois|drei four|4|quatre|vier
five|5|cinq|fünf six|6|sechs eleven|11|onze|elf twelve|12|douze|zwölf twenty|20|vingt|zwanzig
10 250 300"""
FACTS = [re.compile(rf"\b({each})\b", re.I) for each in f"{NAMES} {NUMBERS}".split()]


def sentences(name):
    return (FOLDER / f"{name}.txt").read_text().splitlines()[1:]


def translated(texts, path):
    engine = Engine(InstalledModels(neural_models()), 1000, Tuning())
    results = dict(engine.translate([Request(text, path) for text in texts]))
    return [results[number] for number in range(len(texts))]


def facts(text):
    return {fact for fact in FACTS if fact.search(text)}


def measure(texts, language):
    """What was heard with a gap, and where the guard changed a name or number that was right."""
    guarded = translated(texts, ("en", language, "en"))
    with mock.patch.object(Guard, "may_cross", return_value=True):
        bare = translated(texts, ("en", language))
    rows = list(zip(texts, bare, guarded, strict=True))
    gaps = [(text, heard) for text, _, (_, heard) in rows if LOST in heard]
    changed = [
        (text, foreign)
        for text, [first], (foreign, _) in rows
        if (facts(text) & facts(first)) - facts(foreign)
    ]
    return gaps, changed


def main(name="held-out"):
    texts = sentences(name)
    for language in ("fr", "de"):
        gaps, changed = measure(texts, language)
        row(f"{language}: of {len(texts)}, heard as … in whole or part", len(gaps), "at most 4")
        row(f"{language}: a name or number changed by the guard", len(changed), "none")
        for said, became in gaps + changed:
            print(f"    {said} -> {became}")


if __name__ == "__main__":
    main(*sys.argv[1:])
