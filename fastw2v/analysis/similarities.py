"""`similarities`: each word against each."""

from typing import TYPE_CHECKING

import numpy as np

from fastw2v._util.extras import require
from fastw2v._util.limits import require_memory
from fastw2v.analysis.cluster import Clusters, selection_of
from fastw2v.analysis.selection import Words
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.vectors.search import unit_rows

if TYPE_CHECKING:
    import pandas


def cosines(matrix: np.ndarray) -> np.ndarray:
    """Of each row with each."""
    count = len(matrix)
    require_memory(4 * count**2, f"A table of {count:,} by {count:,} words", "Choose fewer words.")
    units = unit_rows(matrix)
    table = units @ units.T
    return np.asarray(table.clip(-1, 1, out=table))


def similarities(vectors: VectorsLike, words: Words | Clusters) -> "pandas.DataFrame":
    """The cosine of each word with each.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors or Word2Vec
    words : list of str, names file, {name: [aliases]}, "auto" or Clusters
        As for `cluster`. Words without a vector are left out, with a warning.

    Returns
    -------
    pandas.DataFrame
        The words label both the rows and the columns, in the order given.
    """
    pandas = require("pandas", "tables")
    vectors = as_vectors(vectors)
    selection = selection_of(vectors, words)
    selection.warn_of_missing()
    labels = list(selection.found)
    return pandas.DataFrame(cosines(selection.matrix(vectors)), labels, labels, copy=False)
