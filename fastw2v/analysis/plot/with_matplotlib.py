"""Drawing PNG, SVG and PDF with matplotlib. No window opens, and no global setting changes."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from fastw2v.analysis.plot.fonts import covering_families
from fastw2v.analysis.plot.label_placing import place_labels
from fastw2v.analysis.plot.word_map import WordMap, colour, label
from fastw2v.io.atomic import StrPath, atomic_open

MAX_WORDS = 1_000

_DPI = 144
_POINTS_A_PIXEL = 72 / _DPI
_FONT_SIZE = 10
_SHAPE = np.array([8.0, 5.6])  # Inches, of the smallest map.
_ROOM = 9  # A map has at least this many times the area of its labels.
_LEADER_GAP = 7  # A label more points than this from its dot gets a line to it.
_TITLE_LENGTH = 120
# Words are never read as TeX, and an SVG carries its glyphs with it.
_STYLE: Any = ["default", {"text.parse_math": False, "svg.hashsalt": "fastw2v"}]


class Picture(Figure):
    """A figure that a notebook shows even though pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", bbox_inches="tight")
        return image.getvalue()


def choose_fonts(texts: Iterable[str], font: StrPath | None) -> list[str]:
    *words, title = texts
    return covering_families([*map(label, words), label(title, _TITLE_LENGTH)], font)


def draw_map(word_map: WordMap, fonts: list[str], path: StrPath | None) -> Figure:
    with style.context([*_STYLE, {"font.family": fonts, "font.size": _FONT_SIZE}]):
        figure = Picture(dpi=_DPI)
        FigureCanvasAgg(figure)
        axes = figure.add_axes((0.06, 0.1, 0.88, 0.84))
        _draw_words(figure, axes, word_map)
        axes.spines[:].set_color("#d0d4d9")
        if not word_map.has_scale:
            axes.set(xticks=[], yticks=[])
        if word_map.title:
            axes.set_title(label(word_map.title, _TITLE_LENGTH), loc="left", fontsize=13)
        if captions := word_map.legend():
            dots = [
                Line2D([], [], color=colour(n), marker="o", ls="") for n in range(len(captions))
            ]
            axes.legend(
                dots,
                captions,
                loc="upper center",
                bbox_to_anchor=(0.5, -0.05 if word_map.has_scale else 0),
                ncols=2 if len(captions) == 4 else 3,
                frameon=False,
                handletextpad=0,
            )
        return _save(figure, path)


def _draw_words(figure: Figure, axes: Any, word_map: WordMap) -> None:
    """Size the figure for its labels, and draw each beside its dot."""
    points, labels = word_map.points, word_map.clusters.labels
    colours = [colour(number) for number in labels.values()]
    texts = [
        axes.text(0, 0, label(word), color=shade, ha="center", va="center")
        for word, shade in zip(labels, colours, strict=True)
    ]
    sizes = np.array([text.get_window_extent().size for text in texts]) * _POINTS_A_PIXEL
    area = _ROOM * sizes.prod(axis=1).sum() / 72**2
    figure.set_size_inches(*_SHAPE * max(1, area / _SHAPE.prod()) ** 0.5)
    canvas = axes.bbox.size * _POINTS_A_PIXEL

    spans = 1.14 * np.ptp(points, axis=0)
    spans[spans == 0] = spans.max() or 1
    if word_map.has_scale:  # One scale for both axes keeps the vectors' angles.
        spans = canvas * (spans / canvas).max()
    low = (points.min(axis=0) + points.max(axis=0) - spans) / 2
    axes.set(xlim=(low[0], low[0] + spans[0]), ylim=(low[1], low[1] + spans[1]))

    scale = canvas / spans
    centres = low + place_labels((points - low) * scale, sizes, canvas) / scale
    for text, centre in zip(texts, centres, strict=True):
        text.set_position(centre)
    edges = np.clip(points, centres - sizes / scale / 2, centres + sizes / scale / 2)
    is_far = np.linalg.norm((edges - points) * scale, axis=1) > _LEADER_GAP
    leaders = list(np.stack([points, edges], axis=1)[is_far])
    axes.add_collection(LineCollection(leaders, colors="#aab0b8", linewidths=0.5, zorder=0))
    axes.scatter(*points.T, s=22, c=colours, linewidths=0)


def draw_loss(epochs: np.ndarray, losses: np.ndarray, path: StrPath | None) -> Figure:
    with style.context(_STYLE):
        figure = Picture(figsize=(6, 3.6), dpi=_DPI, layout="constrained")
        axes = figure.add_subplot(xlabel="Epoch", ylabel="Loss")
        axes.plot(epochs, losses, marker="o", markersize=3, color=colour(0))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
        return _save(figure, path)


def _save(figure: Figure, path: StrPath | None) -> Figure:
    if path is not None:
        with atomic_open(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower(), bbox_inches="tight")
    return figure
