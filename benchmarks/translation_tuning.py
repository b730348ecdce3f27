"""Our driver at several settings against Argos's stock translator, on the neural model.

python -m benchmarks.translation_tuning [--all] [--via de,fr] [--rounds 3]
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer
from rich import print as show
from rich.table import Table

from benchmarks.stock_argos import OFFERS, StockArgos, survival
from pbem.translate.engine import Engine
from pbem.translate.installed import InstalledModels
from pbem.translate.model import Tuning
from pbem.translate.names import chain_named
from pbem.translate.request import ENGLISH, Request, TranslationError
from tests.support.neural import neural_models

TOGETHER, LONE = OFFERS[:16], OFFERS[16:20]
OURS = Tuning()
USUAL = {
    "ours": OURS,
    "one thread": replace(OURS, threads=1),
    "beam 1": replace(OURS, beam_out=1),
}
MORE = {
    "beam 4, 1 back": replace(OURS, beam_out=4),
    "beam 2, 2 back": replace(OURS, beam_back=2),
    "beam 4, 4 back": replace(OURS, beam_out=4, beam_back=4),
    "256 tokens": replace(OURS, batch_tokens=256),
}

Translate = Callable[[Sequence[str]], list[str]]


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float

    def against(self, stock: "Cost") -> str:
        faster, cheaper = stock.seconds / self.seconds, stock.cpu_seconds / self.cpu_seconds
        return f"{self.seconds:5.2f} s {faster:4.1f}x ({cheaper:4.1f}x)"


@dataclass(frozen=True)
class Figures:
    together: Cost
    lone: Cost
    chrf: float


def measure(translate: Translate, rounds: int) -> Figures:
    """The best of several rounds, with the models already loaded."""

    def cost(batches: Sequence[Sequence[str]]) -> tuple[Cost, list[str]]:
        wall, cpu = time.perf_counter(), time.process_time()
        heard = [text for batch in batches for text in translate(batch)]
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        return Cost(wall / len(batches), cpu / len(batches)), heard

    translate(OFFERS[-1:])
    together, heard = min(cost([TOGETHER]) for _ in range(rounds))
    lone, _ = min(cost([[offer] for offer in LONE]) for _ in range(rounds))
    return Figures(together, lone, survival(heard, TOGETHER))


def stock(folder: Path, path: tuple[str, ...]) -> Translate:
    argos = StockArgos(folder)
    return lambda texts: [argos.translate(text, path)[-1] for text in texts]


def driver(folder: Path, path: tuple[str, ...], tuning: Tuning) -> Translate:
    engine = Engine(InstalledModels(folder), memory_mb=1000, tuning=tuning)

    def translate(texts: Sequence[str]) -> list[str]:
        heard = list(texts)
        for number, result in engine.translate([Request(text, path) for text in texts]):
            if isinstance(result, TranslationError):
                raise result
            heard[number] = result[-1]
        return heard

    return translate


def main(
    via: str = "de", rounds: int = 1, every: Annotated[bool, typer.Option("--all")] = False
) -> None:
    folder, path = neural_models(), (ENGLISH, *chain_named(via), ENGLISH)
    base = measure(stock(folder, path), rounds)
    rows = {"Argos stock": base} | {
        name: measure(driver(folder, path, tuning), rounds)
        for name, tuning in (USUAL | MORE if every else USUAL).items()
    }
    caption = "Times as fast as stock: by the clock (by processor time)"
    table = Table("-".join(path), "16 offers", "One offer", "chrF", box=None, caption=caption)
    for name, row in rows.items():
        kept = f"{row.chrf:.1f} {row.chrf / base.chrf - 1:+.1%}"
        table.add_row(name, row.together.against(base.together), row.lone.against(base.lone), kept)
    show(table)


if __name__ == "__main__":
    typer.run(main)
