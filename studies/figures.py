"""How the studies of the games print their figures."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev

from pbem.kit.tally import Estimate

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def estimate(samples: Sequence[float]) -> Estimate:
    return Estimate(fmean(samples), 1.96 * stdev(samples) / len(samples) ** 0.5)


def share(figure: Estimate) -> str:
    return f"{100 * figure.mean:.1f} ± {100 * figure.margin:.1f}"


def points(figure: Estimate) -> str:
    return f"{figure.mean:.2f} ± {figure.margin:.2f}"


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join([*cells, *[''] * (len(header) - len(cells))])} |", flush=True)
