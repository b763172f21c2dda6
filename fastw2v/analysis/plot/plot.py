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
from fastw2v.analysis.plot.colouring import Groups, by_cluster, by_group, read_groups
from fastw2v.analysis.plot.default_words import default_words
from fastw2v.analysis.plot.scenes import Scene, grow_tree, project
from fastw2v.analysis.selection import Words
from fastw2v.analysis.similarities import cosines
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.io.atomic import StrPath
from fastw2v.io.inputs import Inputs

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from plotly import graph_objects as go

    from fastw2v.vectors.run_options import Epoch

DEFAULT_WORDS = {"map": 200, "tree": 50, "heatmap": 50}
MAX_TSNE_WORDS = 10_000

_KINDS = choice(*DEFAULT_WORDS)
_METHODS = choice("tsne", "pca")
# With fewer words than this, t-SNE has too few neighbours to go by.
_FEWEST_FOR_TSNE = 30


def plot(
    vectors: VectorsLike,
    words: Words | Clusters | None = None,
    path: StrPath | None = None,
    *,
    kind: Literal["map", "tree", "heatmap"] = "map",
    k: int | None = None,
    groups: Groups | None = None,
    method: Literal["tsne", "pca"] | None = None,
    title: str | None = None,
    font: StrPath | None = None,
    ax: "Axes | None" = None,
    seed: int = 1,
) -> "Figure | go.Figure":
    """Draw words as a labelled map, a tree or a heat map, coloured by cluster.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors or Word2Vec
    words : list of str, names file, {name: [aliases]}, "auto" or Clusters, optional
        By default those of `groups`, or else the commonest that are not function words: 200 in a
        map, and otherwise 50. Words without a vector are left out, with a warning.
    path : path, optional
        ``.png``, ``.svg`` or ``.pdf`` for a picture; ``.html`` for one offline page. Without it
        nothing is written, and a notebook or ``plt.show()`` shows the picture.
    kind : {"map", "tree", "heatmap"}
        The tree is a dendrogram. The heat map shows `similarities`, in the tree's order.
    k : int, optional
        The number of clusters, as for `cluster`. With 1, all words have one colour.
    groups : {word: group}, {group: [words]}, list or file, optional
        Colour by these instead of by cluster. A list has one group for each of `words`.
    method : {"tsne", "pca"}, optional
        For a map. By default t-SNE for 30 to 10,000 words, and otherwise PCA. Vectors of two
        dimensions are drawn as they are.
    title : str, optional
    font : str or path, optional
        An installed font's name, or a font file. By default, any that have the words' glyphs.
    ax : matplotlib Axes, optional
        Draw into these, at the size that they have.
    seed : int

    Returns
    -------
    figure
        plotly's for HTML, and otherwise matplotlib's.
    """
    kind, seed = check_value("kind", kind, _KINDS), check_value("seed", seed, SEED)
    k = None if k is None else check_value("k", k, whole(1))
    method = None if method is None else check_value("method", method, _METHODS)
    if isinstance(words, Clusters) and k not in (None, words.k):
        raise ValueError(f"k={k} differs from the {words.k} clusters given. Leave k out.")
    if k is not None and groups is not None:
        raise ValueError("Colours show either k= clusters or your groups=. Leave one out.")
    if method is not None and kind != "map":
        raise ValueError(f"method= lays out a map, and kind={kind!r} is none. Leave one out.")
    artist = _artist(path, ax, vectors, words, font, groups)
    vectors = as_vectors(vectors)
    group_of = None if groups is None else read_groups(groups, words)
    if words is None:
        words = list(group_of or ()) or default_words(vectors, DEFAULT_WORDS[kind])
    selection = selection_of(vectors, words)
    _check_count(len(selection.found), artist.MAX_WORDS[kind], method)
    colouring = None if group_of is None else by_group(vectors, selection, group_of)
    title = "" if title is None else str(title)
    # A missing font is reported before the slow steps.
    captions = colouring.legend.values() if colouring else ()
    fonts = artist.choose_fonts([*selection.found, *captions, title], font)
    matrix = selection.matrix(vectors)
    points = prepare(matrix, vectors.vectors)
    tree = None if kind == "map" else grow_tree(points)
    if colouring is None:
        if not isinstance(words, Clusters):
            words = cluster_points(selection, points, k, seed, 1, tree.cut if tree else None)
        colouring = by_cluster(words)
    selection.warn_of_missing()
    scene = Scene(list(selection.found), colouring, title, fonts)
    if tree and kind == "tree":
        return artist.draw_tree(scene, tree, path, ax)
    if tree:
        return artist.draw_heatmap(scene, tree, cosines(matrix[tree.order]), path, ax)
    if method is None and vectors.vector_size > 2:
        method = "tsne" if _FEWEST_FOR_TSNE <= len(points) <= MAX_TSNE_WORDS else "pca"
    places = project(matrix if method is None else points, method, seed)
    return artist.draw_map(scene, places, method is None, path, ax)


def _check_count(count: int, most: int, method: str | None) -> None:
    if count > most:
        raise ValueError(
            f"{count:,} words are more than the {most:,} that this format can show. Choose fewer. "
            "A map in a .html page takes the most, and export_projector takes all."
        )
    if method == "tsne" and count > MAX_TSNE_WORDS:
        raise ValueError(
            f"t-SNE takes at most {MAX_TSNE_WORDS:,} words, not {count:,}. Use method='pca'."
        )


def plot_loss(
    model: "VectorsLike | Sequence[Epoch]", path: StrPath | None = None, *, ax: "Axes | None" = None
) -> "Figure | go.Figure":
    """Draw the loss of each epoch.

    Parameters
    ----------
    model : Model, or its ``history``
    path : path, optional
        ``.png``, ``.svg``, ``.pdf`` or ``.html``. Without it nothing is written.
    ax : matplotlib Axes, optional

    Returns
    -------
    figure
        plotly's for HTML, and otherwise matplotlib's.
    """
    artist = _artist(path, ax, model)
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
    return artist.draw_loss(epochs, np.array([record.loss for record in history]), path, ax)


def _artist(path: StrPath | None, ax: object, *inputs: object) -> ModuleType:
    """The module that draws the format of `path`, which must not be one of `inputs`."""
    suffix = ".png" if path is None else Path(path).suffix.lower()
    if suffix not in (".png", ".svg", ".pdf", ".html", ".htm"):
        raise ValueError(f"{path} must end in .png, .svg, .pdf or .html, which sets the format.")
    if path is not None:
        Inputs.of(*inputs).check_output(path)
    if ax is not None and (suffix.startswith(".htm") or not hasattr(ax, "add_collection")):
        raise ValueError("ax= takes one of matplotlib's Axes, for a picture and not a .html page.")
    if suffix.startswith(".htm"):
        require("plotly", "plot")
        from fastw2v.analysis.plot import with_plotly

        return with_plotly
    require("matplotlib", "plot")
    from fastw2v.analysis.plot import with_matplotlib

    return with_matplotlib
