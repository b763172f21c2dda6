"""Drawing one offline HTML page with plotly."""

import html
import os
from collections.abc import Iterable

import numpy as np
from plotly import graph_objects as go

from fastw2v._util.printing import printable
from fastw2v.analysis.plot.word_map import COLOURS, WordMap, colour, label
from fastw2v.io.atomic import StrPath, atomic_open

MAX_WORDS = 100_000
MAX_LABELLED = 300

_MOST_SVG_POINTS = 5_000  # Beyond this, browsers need WebGL to stay quick.
_BUTTONS = [["toImage", "zoom2d", "pan2d", "resetScale2d"]]


def choose_fonts(_texts: Iterable[str], font: StrPath | None) -> list[str]:
    """The browser finds the glyphs, so only a preference can be passed on."""
    if font is not None and os.path.isfile(font):
        raise ValueError("A page uses the browser's fonts. Give font= a name, or leave it out.")
    return ["sans-serif"] if font is None else [os.fspath(font), "sans-serif"]


def draw_map(word_map: WordMap, fonts: list[str], path: StrPath) -> go.Figure:
    words, numbers = zip(*word_map.clusters.labels.items(), strict=True)
    captions = word_map.legend()
    scatter = go.Scatter if len(words) <= _MOST_SVG_POINTS else go.Scattergl
    figure = go.Figure()
    shades = np.array(numbers) % len(COLOURS)
    for shade in np.unique(shades).tolist():
        rows = np.flatnonzero(shades == shade).tolist()
        trace = scatter(
            x=word_map.points[rows, 0].tolist(),
            y=word_map.points[rows, 1].tolist(),
            text=[_as_text(label(words[row])) if row < MAX_LABELLED else "" for row in rows],
            hovertext=[
                f"{_as_text(printable(words[row]))}<br>cluster {numbers[row]}" for row in rows
            ],
            hoverinfo="text",
            mode="markers+text",
            textposition="top center",
            textfont={"color": colour(shade)},
            marker={"color": colour(shade), "size": 8 if len(words) <= MAX_LABELLED else 5},
            name=_as_text(captions[shade]) if captions else "",
        )
        figure.add_trace(trace)
    figure.update_layout(
        title=_as_text(word_map.title),
        showlegend=bool(captions),
        font={"family": ", ".join(fonts), "size": 13},
        dragmode="pan",
        xaxis={"visible": word_map.has_scale},
        yaxis={"visible": word_map.has_scale, "scaleanchor": "x" if word_map.has_scale else None},
    )
    return _save(figure, path, word_map.title or "Word map")


def draw_loss(epochs: np.ndarray, losses: np.ndarray, path: StrPath) -> go.Figure:
    curve = go.Scatter(
        x=epochs.tolist(), y=losses.tolist(), mode="lines+markers", line={"color": colour(0)}
    )
    figure = go.Figure(curve, {"xaxis": {"title": "Epoch"}, "yaxis": {"title": "Loss"}})
    return _save(figure, path, "Loss")


def _as_text(text: str) -> str:
    """plotly reads tags in its strings, and TeX between dollars."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def _save(figure: go.Figure, path: StrPath, title: str) -> go.Figure:
    figure.update_layout(template="plotly_white", margin={"l": 30, "r": 30, "t": 50, "b": 30})
    config = {"scrollZoom": True, "displaylogo": False, "modeBarButtons": _BUTTONS}
    body = figure.to_html(config, full_html=False, div_id="plot", default_height="100vh")
    with atomic_open(path, "w", encoding="utf-8") as file:
        file.write(
            f'<!doctype html>\n<html><head><meta charset="utf-8"><title>{html.escape(title)}'
            f'</title></head><body style="margin: 0">{body}</body></html>\n'
        )
    return figure
