"""Draw the README's speed chart from the first table of docs/benchmarks.md.

python -m benchmarks.chart
"""

import re
from pathlib import Path
from textwrap import fill

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"


def read_speeds(page: str) -> dict[str, float]:
    """The column "Times as fast" of the page's first table, by the column "Mode"."""
    table = re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE)[0]
    header, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
    mode, speed = header.index("Mode"), header.index("Times as fast")
    return {row[mode].replace("`", ""): float(row[speed]) for row in rows}


def draw(speeds: dict[str, float]) -> Figure:
    figure = Figure(figsize=(8, 1 + 0.42 * len(speeds)), dpi=120, layout="constrained")
    axes = figure.add_subplot(xticks=[1], xticklabels=["gensim"])
    bars = axes.barh([fill(mode, 34) for mode in speeds], speeds.values(), 0.62, color="#1f66b3")
    axes.bar_label(bars, fmt="{:.1f}×", padding=4, fontweight="bold")
    axes.axvline(1, color="#c77700", linewidth=1.5)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set_title("Training: how many times as fast as gensim", loc="left")
    return figure


if __name__ == "__main__":
    speeds = read_speeds((DOCS / "benchmarks.md").read_text(encoding="utf-8"))
    draw(speeds).savefig(DOCS / "images" / "speed.png")
