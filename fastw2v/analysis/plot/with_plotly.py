"""Drawing one offline HTML page with plotly."""

import html
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from plotly import graph_objects as go

from fastw2v._util.printing import printable
from fastw2v.analysis.plot.colouring import COLOURS, label
from fastw2v.analysis.plot.scenes import Scene, Tree, colour_range
from fastw2v.io.atomic import StrPath, atomic_open

MAX_WORDS = {"map": 100_000, "tree": 500, "heatmap": 500}
MAX_LABELLED = 300

_MOST_SVG_POINTS = 5_000  # Beyond this, browsers need WebGL to stay quick.
_BUTTONS = [["toImage", "zoom2d", "pan2d", "resetScale2d"]]
_ROW = 17  # Pixels for a line of text.
_MARGINS = 250


def choose_fonts(_texts: Iterable[Any], font: StrPath | None) -> list[str]:
    """The browser finds the glyphs, so only a preference can be passed on."""
    if font is not None and os.path.isfile(font):
        raise ValueError("A page uses the browser's fonts. Give font= a name, or leave it out.")
    return ["sans-serif"] if font is None else [os.fspath(font), "sans-serif"]


def draw_map(scene: Scene, places: np.ndarray, has_scale: bool, path: Any, _ax: None) -> go.Figure:
    words, (colours, notes, legend) = scene.words, scene.colouring
    scatter = go.Scatter if len(words) <= _MOST_SVG_POINTS else go.Scattergl
    figure = go.Figure()
    for colour in dict.fromkeys([*legend, *colours]):
        rows = [row for row, own in enumerate(colours) if own == colour]
        trace = scatter(
            x=places[rows, 0].tolist(),
            y=places[rows, 1].tolist(),
            # These labels are for a notebook. In the page, word_map.js sets its own.
            text=[_as_text(label(words[row])) if row < MAX_LABELLED else "" for row in rows],
            customdata=[[row, printable(words[row]), _as_text(label(words[row]))] for row in rows],
            hovertext=[
                f"{_as_text(printable(words[row]))}<br>{_as_text(notes[row])}" for row in rows
            ],
            hoverinfo="text",
            mode="markers+text",
            textposition="top center",
            textfont={"color": colour},
            marker={"color": colour, "size": 8 if len(words) <= MAX_LABELLED else 5},
            name=_as_text(legend.get(colour, "")),
            showlegend=colour in legend,
        )
        figure.add_trace(trace)
    figure.update_layout(
        dragmode="pan",
        meta={"labelled": MAX_LABELLED},
        xaxis={"visible": has_scale},
        yaxis={"visible": has_scale, "scaleanchor": "x" if has_scale else None},
    )
    script = Path(__file__).with_name("word_map.js").read_text("utf-8")
    return _save(_captioned(figure, scene), path, scene.title or "Word map", script)


def draw_tree(scene: Scene, tree: Tree, path: Any, _ax: None) -> go.Figure:
    gaps = np.full((len(tree.branches), 1, 2), None)
    x, y = np.concatenate([tree.branches, gaps], axis=1).reshape(-1, 2).T.tolist()
    lines = go.Scatter(x=x, y=y, mode="lines", line={"color": "#55606e", "width": 1})
    figure = go.Figure(lines.update(hoverinfo="skip", showlegend=False))
    figure.update_layout(xaxis={"visible": False, "rangemode": "tozero"})
    return _save_in_order(figure, scene, tree, path, "Word tree")


def draw_heatmap(scene: Scene, tree: Tree, table: np.ndarray, path: Any, _ax: None) -> go.Figure:
    low, high = colour_range(table)
    bar = {"title": "Cosine", "len": 300, "lenmode": "pixels", "y": 1, "yanchor": "top"}
    cells = go.Heatmap(z=table, zmin=low, zmax=high, colorscale="Blues", colorbar=bar)
    figure = go.Figure(cells.update(hovertemplate="%{y} %{x}<br>%{z:.2f}<extra></extra>"))
    figure.update_layout(
        width=2 * _MARGINS + _ROW * len(table),
        xaxis=_word_axis(scene, tree) | {"side": "top", "tickangle": -90},
    )
    return _save_in_order(figure, scene, tree, path, "Heat map")


def _word_axis(scene: Scene, tree: Tree) -> dict[str, Any]:
    colours = scene.colouring.colours
    words = [
        f'<span style="color: {colours[row]}">{_as_text(label(scene.words[row]))}</span>'
        for row in tree.order
    ]
    ticks = list(range(len(words)))
    return {"tickvals": ticks, "ticktext": words, "showgrid": False, "zeroline": False}


def _save_in_order(figure: go.Figure, scene: Scene, tree: Tree, path: Any, name: str) -> go.Figure:
    """With the words down the side, and their legend."""
    for colour, caption in scene.colouring.legend.items():
        figure.add_scatter(
            x=[None], y=[None], mode="markers", marker={"color": colour}, name=_as_text(caption)
        )
    count = len(tree.order)
    figure.update_layout(
        height=_MARGINS + _ROW * count,
        yaxis=_word_axis(scene, tree) | {"range": [count - 0.5, -0.5]},
        legend={"itemclick": False, "itemdoubleclick": False},
    )
    return _save(_captioned(figure, scene), path, scene.title or name)


def _captioned(figure: go.Figure, scene: Scene) -> go.Figure:
    return figure.update_layout(
        title={
            "text": _as_text(scene.title),
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 18},
            "automargin": True,
        },
        legend={"orientation": "h", "y": 0, "yref": "container", "yanchor": "bottom"},
        showlegend=bool(scene.colouring.legend),
        font={"family": ", ".join(scene.fonts), "size": 13},
    )


def draw_loss(epochs: np.ndarray, losses: np.ndarray, path: Any, _ax: None) -> go.Figure:
    curve = go.Scatter(
        x=epochs.tolist(), y=losses.tolist(), mode="lines+markers", line={"color": COLOURS[0]}
    )
    figure = go.Figure(curve, {"xaxis": {"title": "Epoch"}, "yaxis": {"title": "Loss"}})
    return _save(figure, path, "Loss")


def _as_text(text: str) -> str:
    """plotly reads tags in its strings, and TeX between dollars."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def _save(figure: go.Figure, path: StrPath, title: str, script: str | None = None) -> go.Figure:
    figure.update_layout(template="plotly_white", margin={"l": 30, "r": 30, "t": 50, "b": 30})
    config = {"scrollZoom": bool(script), "displaylogo": False, "modeBarButtons": _BUTTONS}
    body = figure.to_html(
        config, full_html=False, div_id="plot", default_height="100vh", post_script=script
    )
    with atomic_open(path, "w", encoding="utf-8") as file:
        file.write(
            '<!doctype html>\n<html><head><meta name="generator" content="fastw2v">'
            f'<meta charset="utf-8"><title>{html.escape(title)}'
            f'</title></head><body style="margin: 0">{body}</body></html>\n'
        )
    return figure
