"""Files for TensorBoard's embedding projector."""

from pathlib import Path
from typing import Any

import numpy as np

from fastw2v.analysis.cluster import Clusters, selection_of
from fastw2v.analysis.selection import as_vectors, printable
from fastw2v.io.atomic import StrPath, atomic_open

_CONFIG = """embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def export_projector(vectors: Any, folder: StrPath, words: Any = None) -> None:
    """Write vectors for ``tensorboard --logdir FOLDER``, or for the projector's web page.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors
    folder : path
        Gets ``vectors.tsv``, ``metadata.tsv`` and ``projector_config.pbtxt``. It is made if new.
    words : list of str, names file or Clusters, optional
        By default, the whole vocabulary. `Clusters` add a column to colour by. Words without a
        vector are left out, with a warning.
    """
    vectors = as_vectors(vectors)
    selection = selection_of(vectors, words)
    matrix = selection.matrix(vectors)
    selection.warn_of_missing()
    # The projector expects a header when there are several columns, and only then.
    lines = list(map(printable, selection.found))
    if isinstance(words, Clusters):
        rows = zip(lines, words.labels.values(), strict=True)
        lines = ["word\tcluster", *(f"{word}\t{number}" for word, number in rows)]
    Path(folder).mkdir(parents=True, exist_ok=True)
    with (
        atomic_open(Path(folder, "projector_config.pbtxt")) as config,
        atomic_open(Path(folder, "metadata.tsv")) as metadata,
        atomic_open(Path(folder, "vectors.tsv")) as numbers,
    ):
        config.write(_CONFIG.encode())
        metadata.write("".join(f"{line}\n" for line in lines).encode())
        metadata.flush()  # A full disk must show before any older file is replaced.
        np.savetxt(numbers, matrix, "%.9g", "\t")
