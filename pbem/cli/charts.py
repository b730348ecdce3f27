"""Bar charts with intervals, as one SVG file that has no script and loads nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from xml.etree import ElementTree

import pygal
from pygal.style import Style

from pbem.kit.tally import Estimate, Row

_SVG = "http://www.w3.org/2000/svg"
WIDTH = 440
BAR_HEIGHT = 28
FRAME_HEIGHT = 100
SCORE_COLOUR, WINS_COLOUR = "#6f9fd8", "#e8a35c"


@dataclass(frozen=True)
class Panel:
    title: str
    bars: Mapping[str, Estimate]
    percent: bool = False


def score_and_wins(trait: str, rows: Sequence[Row]) -> list[Panel]:
    return [
        Panel(f"Mean score by {trait}", {row.value: row.score for row in rows}),
        Panel(f"Share of wins by {trait}", {row.value: row.wins for row in rows}, percent=True),
    ]


def draw(lines: Sequence[Sequence[Panel]]) -> str:
    """The panels of each line side by side, and the lines one under another."""
    ElementTree.register_namespace("", _SVG)
    sheet = ElementTree.Element(f"{{{_SVG}}}svg")
    ElementTree.SubElement(sheet, f"{{{_SVG}}}rect", width="100%", height="100%", fill="white")
    top = 0
    for line, panels in enumerate(lines):
        height = FRAME_HEIGHT + BAR_HEIGHT * max(len(panel.bars) for panel in panels)
        for column, panel in enumerate(panels):
            chart = _chart(panel, height, f"{line}-{column}")
            place = {"x": column * WIDTH, "y": top, "width": WIDTH, "height": height}
            chart.attrib.update({name: str(value) for name, value in place.items()})
            sheet.append(chart)
        top += height
    width = WIDTH * max(map(len, lines))
    sheet.attrib.update(width=str(width), height=str(top), viewBox=f"0 0 {width} {top}")
    return ElementTree.tostring(sheet, encoding="unicode")


def _chart(panel: Panel, height: int, name: str) -> ElementTree.Element:
    scale = 100 if panel.percent else 1
    bars = list(panel.bars.items())[::-1]  # pygal draws from the bottom up.
    ends = [end * scale for _, bar in bars for end in (bar.mean, bar.low, bar.high)]
    ends = [end for end in ends if isfinite(end)]
    chart = pygal.HorizontalBar(
        title=panel.title,
        x_labels=[label for label, _ in bars],
        width=WIDTH,
        height=height,
        range=(min(0, *(bar.mean * scale for _, bar in bars)), 1.05 * max(ends) or 1),
        max_scale=6,
        show_legend=False,
        truncate_label=28,
        value_formatter=lambda value: f"{value:.3g}{'%' if panel.percent else ''}",
        js=(),
        style=Style(
            background="white",
            plot_background="white",
            colors=(WINS_COLOUR if panel.percent else SCORE_COLOUR,),
            ci_colors=("#222",),
            opacity=1,
            guide_stroke_color="#ccc",
            major_guide_stroke_color="#ccc",
            font_family="sans-serif",
            title_font_size=14,
            label_font_size=12,
            major_label_font_size=12,
        ),
    )
    chart.uuid = name  # Else it is random, and the same figures would give another file.
    chart.add("", [_bar(bar, scale) for _, bar in bars])
    root = ElementTree.fromstring(chart.render())
    for parent in root.iter():
        for script in parent.findall(f"{{{_SVG}}}script"):
            parent.remove(script)
    return root


def _bar(estimate: Estimate, scale: int) -> dict[str, object]:
    bar: dict[str, object] = {"value": estimate.mean * scale}
    if isfinite(estimate.margin):
        bar["ci"] = {"low": max(estimate.low, 0) * scale, "high": estimate.high * scale}
    return bar
