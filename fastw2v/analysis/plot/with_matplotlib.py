"""Drawing PNG, SVG and PDF with matplotlib. No global setting changes."""

import io
import math
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from fastw2v.analysis.plot.colouring import COLOURS, label
from fastw2v.analysis.plot.fonts import covering_families
from fastw2v.analysis.plot.label_placing import place_labels
from fastw2v.analysis.plot.scenes import Scene, Tree, colour_range
from fastw2v.io.atomic import StrPath, atomic_open

MAX_WORDS = {"map": 1_000, "tree": 500, "heatmap": 200}

_DPI = 144
_FONT_SIZE = 10
_ROW = 0.19  # Inches for a line of text.
_SHAPE = np.array([8.0, 5.6])  # Inches, of the smallest map.
_ROOM = 9  # A map has at least this many times the area of its labels.
_LEADER_GAP = 7  # A label more points than this from its dot gets a line to it.
_TITLE_LENGTH = 120
# Words are never read as TeX, and an SVG carries its glyphs with it.
_STYLE: Any = ["default", {"text.parse_math": False, "svg.hashsalt": "fastw2v"}]


class Picture(Figure):
    """A figure that a notebook shows once, whether or not pyplot knows of it."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", bbox_inches="tight")
        return image.getvalue()

    def _ipython_display_(self) -> None:
        display = sys.modules["IPython.display"]
        display.display(display.Image(self._repr_png_(), retina=True))
        if self.canvas.manager:  # Or the end of the cell would show it again.
            sys.modules["matplotlib.pyplot"].close(self)


def choose_fonts(texts: Iterable[Any], font: StrPath | None) -> list[str]:
    *words, title = texts
    return covering_families([*map(label, words), label(title, _TITLE_LENGTH)], font)


def _new_figure(path: StrPath | None) -> Figure:
    """pyplot keeps a figure until it is shown, so it gets only those that are likely to be."""
    is_for_screen = path is None or "ipykernel" in sys.modules
    options: Any = {"dpi": _DPI, "facecolor": "white", "layout": "constrained"}
    if is_for_screen and threading.current_thread() is threading.main_thread():
        from matplotlib import pyplot

        return pyplot.figure(FigureClass=Picture, **options)
    return FigureCanvasAgg(Picture(**options)).figure


@contextmanager
def _drawing(path: StrPath | None, ax: Any, fonts: list[str]) -> Iterator[Any]:
    """The user's axes or new ones, in our style. Their figure is saved afterwards."""
    # Outside the style, which would undo the settings of a backend that starts now.
    figure = _new_figure(path) if ax is None else ax.figure.figure
    with style.context([*_STYLE, {"font.family": fonts, "font.size": _FONT_SIZE}]):
        yield figure.add_subplot() if ax is None else ax
        if path is not None:
            with atomic_open(path) as file:
                figure.savefig(file, format=Path(path).suffix[1:].lower(), bbox_inches="tight")


def _lettering(scene: Scene) -> dict[str, Any]:
    """For text that the user's axes made, or will make, outside our style."""
    return {"fontfamily": scene.fonts, "parse_math": False, "usetex": False}


def _laid_out(axes: Any) -> Any:
    """The box that the axes will have, with all that has been added so far."""
    if layout := axes.figure.figure.get_layout_engine():
        layout.execute(axes.figure.figure)
    return axes.bbox


def _add_captions(axes: Any, scene: Scene, drop: float) -> None:
    """The title, and the legend, which stands `drop` lines below the axes."""
    if scene.title:
        title = label(scene.title, _TITLE_LENGTH)
        axes.set_title(title, loc="left", fontsize=13, **_lettering(scene))
    if not (legend := scene.colouring.legend):
        return
    add_legend = partial(
        axes.legend,
        [Line2D([], [], color=colour, marker="o", ls="") for colour in legend],
        legend.values(),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=0.3 + 1.5 * drop,
        columnspacing=0.5,
        frameon=False,
        handletextpad=0,
    )
    # A legend that is wider than the axes would make the layout squeeze them.
    most = max(1, _laid_out(axes).width // add_legend().get_window_extent().width)
    add_legend(ncols=math.ceil(len(legend) / math.ceil(len(legend) / most)))


def draw_map(scene: Scene, places: np.ndarray, has_scale: bool, path: Any, ax: Any) -> Figure:
    colours = scene.colouring.colours
    with _drawing(path, ax, scene.fonts) as axes:
        figure = axes.figure.figure
        axes.spines[:].set_color("#d0d4d9")
        if not has_scale:
            axes.set(xticks=[], yticks=[])
        texts = [
            axes.text(0, 0, label(word), color=colour, ha="center", va="center", in_layout=False)
            for word, colour in zip(scene.words, colours, strict=True)
        ]
        to_points = 72 / figure.dpi
        sizes = np.array([text.get_window_extent().size for text in texts]) * to_points
        if ax is None:
            area = _ROOM * sizes.prod(axis=1).sum() / 72**2
            width, height = _SHAPE * max(1, area / _SHAPE.prod()) ** 0.5
            figure.set_size_inches(width, height + _ROW * len(scene.colouring.legend) / 2)
        _add_captions(axes, scene, has_scale)
        _place_words(axes, texts, places, sizes, _laid_out(axes).size * to_points, has_scale)
        axes.scatter(*places.T, s=22, c=colours, linewidths=0)
    return figure


def _place_words(
    axes: Any, texts: list, points: np.ndarray, sizes: np.ndarray, canvas: Any, has_scale: bool
) -> None:
    """Set each label beside its dot. `sizes` and `canvas` are in points."""
    spans = 1.14 * np.ptp(points, axis=0)
    spans[spans == 0] = spans.max() or 1
    if has_scale:  # One scale for both axes keeps the vectors' angles.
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


def _list_words(axis: Any, scene: Scene, order: list[int], **options: Any) -> None:
    """The words as the axis's labels, in smaller type if the axes are too small for them."""
    axes = axis.axes
    length = axes.bbox.height if axis is axes.yaxis else axes.bbox.width
    size = min(_FONT_SIZE, 0.9 * length * 72 / axes.figure.figure.dpi / len(order))
    words = [label(scene.words[row]) for row in order]
    axis.set_ticks(range(len(order)), words, fontsize=size, **_lettering(scene), **options)
    axis.set_tick_params(length=0)
    for text, row in zip(axis.get_ticklabels(), order, strict=True):
        text.set_color(scene.colouring.colours[row])


def draw_tree(scene: Scene, tree: Tree, path: Any, ax: Any) -> Figure:
    count = len(tree.order)
    with _drawing(path, ax, scene.fonts) as axes:
        if ax is None:
            axes.figure.set_size_inches(8, 1.5 + _ROW * (count + len(scene.colouring.legend) / 2))
        axes.add_collection(LineCollection(list(tree.branches), colors="#55606e", linewidths=0.9))
        axes.set(xlim=(0, 1.02 * tree.merges[-1, 2] or 1), ylim=(count - 0.5, -0.5), xticks=[])
        axes.spines[:].set_visible(False)
        _list_words(axes.yaxis, scene, tree.order)
        _add_captions(axes, scene, 0)
    return axes.figure.figure


def draw_heatmap(scene: Scene, tree: Tree, table: np.ndarray, path: Any, ax: Any) -> Figure:
    with _drawing(path, ax, scene.fonts) as axes:
        if ax is None:
            side = max(5, 2 + _ROW * len(table))
            axes.figure.set_size_inches(side + 1, side + _ROW * len(scene.colouring.legend) / 2)
        low, high = colour_range(table)
        image = axes.imshow(table, cmap="Blues", vmin=low, vmax=high, aspect="auto")
        axes.figure.colorbar(image, ax=axes, label="Cosine", shrink=0.5, aspect=30, pad=0.02)
        axes.xaxis.tick_top()
        _list_words(axes.xaxis, scene, tree.order, rotation=90)
        _list_words(axes.yaxis, scene, tree.order)
        _add_captions(axes, scene, 0)
    return axes.figure.figure


def draw_loss(epochs: np.ndarray, losses: np.ndarray, path: Any, ax: Any) -> Figure:
    with _drawing(path, ax, ["sans-serif"]) as axes:
        if ax is None:
            axes.figure.set_size_inches(6, 3.6)
        axes.set(xlabel="Epoch", ylabel="Loss")
        axes.plot(epochs, losses, marker="o", markersize=3, color=COLOURS[0])
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.3)
    return axes.figure.figure
