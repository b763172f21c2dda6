"""`plot` and `plot_loss`: what to draw, and which library draws it."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Literal

import numpy as np

from fastw2v._util.extras import require
from fastw2v._util.options import check_value, choice, whole
from fastw2v.analysis.cluster import SEED, Clusters, cluster_points, selection_of
from fastw2v.analysis.directions import prepare
from fastw2v.analysis.plot.word_map import WordMap, project
from fastw2v.analysis.selection import Words
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.io.atomic import StrPath
from fastw2v.io.inputs import Inputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from plotly import graph_objects as go

    from fastw2v.vectors.run_options import Epoch

DEFAULT_WORDS = 200
MAX_TSNE_WORDS = 10_000

_METHODS = choice("tsne", "pca")
# With fewer words than this, t-SNE has too few neighbours to go by.
_FEWEST_FOR_TSNE = 30


def plot(
    vectors: VectorsLike,
    words: Words | Clusters | None = None,
    path: StrPath | None = None,
    *,
    k: int | None = None,
    method: Literal["tsne", "pca"] | None = None,
    title: str | None = None,
    font: StrPath | None = None,
    seed: int = 1,
) -> "Figure | go.Figure":
    """Draw a labelled map of words, coloured by cluster.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors or Word2Vec
    words : list of str, names file, {name: [aliases]} or Clusters, optional
        By default, the 200 commonest. Words without a vector are left out, with a warning.
    path : path, optional
        ``.png``, ``.svg`` or ``.pdf`` for a picture; ``.html`` for one offline page with hover
        and zoom. Without it nothing is written.
    k : int, optional
        The number of clusters, as for `cluster`. With 1, all words have one colour.
    method : {"tsne", "pca"}, optional
        By default t-SNE for 30 to 10,000 words, and otherwise PCA. Vectors of two dimensions are
        drawn as they are.
    title : str, optional
    font : str or path, optional
        An installed font's name, or a font file. By default, any that have the words' glyphs.
    seed : int

    Returns
    -------
    figure
        plotly's for HTML, and otherwise matplotlib's. A notebook shows either.
    """
    k = None if k is None else check_value("k", k, whole(1))
    method = None if method is None else check_value("method", method, _METHODS)
    seed = check_value("seed", seed, SEED)
    if isinstance(words, Clusters) and k not in (None, words.k):
        raise ValueError(f"k={k} differs from the {words.k} clusters given. Leave k out.")
    artist = _artist(path, vectors, words, font)
    vectors = as_vectors(vectors)
    selection = selection_of(vectors, vectors.words[:DEFAULT_WORDS] if words is None else words)
    count = len(selection.found)
    if count > artist.MAX_WORDS:
        raise ValueError(
            f"{count:,} words are more than the {artist.MAX_WORDS:,} that this format can show. "
            "Choose fewer. A .html page takes more than a picture, and export_projector takes all."
        )
    if method == "tsne" and count > MAX_TSNE_WORDS:
        raise ValueError(
            f"t-SNE takes at most {MAX_TSNE_WORDS:,} words, not {count:,}. Use method='pca'."
        )
    if method is None and vectors.vector_size > 2:
        method = "tsne" if _FEWEST_FOR_TSNE <= count <= MAX_TSNE_WORDS else "pca"
    title = "" if title is None else str(title)
    # A missing font is reported before the slow steps.
    fonts = artist.choose_fonts([*selection.found, title], font)
    matrix = selection.matrix(vectors)
    points = prepare(matrix, vectors.vectors)
    clusters = (
        words if isinstance(words, Clusters) else cluster_points(selection, points, k, seed, 1)
    )
    selection.warn_of_missing()
    places = project(matrix if method is None else points, method, seed)
    word_map = WordMap(clusters, places, title, has_scale=method is None)
    return artist.draw_map(word_map, fonts, path)


def plot_loss(
    model: "VectorsLike | Sequence[Epoch]", path: StrPath | None = None
) -> "Figure | go.Figure":
    """Draw the loss of each epoch.

    Parameters
    ----------
    model : Model, or its ``history``
    path : path, optional
        ``.png``, ``.svg``, ``.pdf`` or ``.html``. Without it nothing is written.

    Returns
    -------
    figure
        plotly's for HTML, and otherwise matplotlib's.
    """
    artist = _artist(path, model)
    if isinstance(model, Sequence) and not isinstance(model, str):
        history = model
    else:
        history = getattr(as_vectors(model, "model"), "history", [])
    if not history or not all(hasattr(record, "loss") for record in history):
        raise ValueError(
            "There is no history of epochs to draw. Pass a model from train or train_glove; of "
            "saved files, only the native format keeps the history."
        )
    epochs = np.array([record.epoch for record in history])
    return artist.draw_loss(epochs, np.array([record.loss for record in history]), path)


def _artist(path: StrPath | None, *inputs: object) -> ModuleType:
    """The module that draws the format of `path`, which must not be one of `inputs`."""
    suffix = ".png" if path is None else Path(path).suffix.lower()
    if suffix not in (".png", ".svg", ".pdf", ".html", ".htm"):
        raise ValueError(f"{path} must end in .png, .svg, .pdf or .html, which sets the format.")
    if path is not None:
        Inputs.of(*inputs).check_output(path)
    if suffix.startswith(".htm"):
        require("plotly", "plot")
        from fastw2v.analysis.plot import with_plotly

        return with_plotly
    require("matplotlib", "plot")
    from fastw2v.analysis.plot import with_matplotlib

    return with_matplotlib
