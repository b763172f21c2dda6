"""Files for TensorBoard's embedding projector."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np

from fastw2v._util.printing import printable
from fastw2v.analysis.cluster import Clusters, selection_of
from fastw2v.analysis.selection import Words
from fastw2v.formats.accepting import VectorsLike, as_vectors
from fastw2v.io.atomic import StrPath, atomic_open
from fastw2v.io.inputs import Inputs

_FILES = ("projector_config.pbtxt", "metadata.tsv", "vectors.tsv")
_CONFIG = """embeddings {
  tensor_name: "words"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"""


def export_projector(
    vectors: VectorsLike, folder: StrPath, words: Words | Clusters | None = None
) -> None:
    """Write vectors for ``tensorboard --logdir FOLDER``, or for the projector's web page.

    Parameters
    ----------
    vectors : Vectors, path, or gensim's KeyedVectors or Word2Vec
    folder : path
        Gets ``vectors.tsv``, ``metadata.tsv`` and ``projector_config.pbtxt``. It is made if new.
    words : list of str, names file or Clusters, optional
        By default, the whole vocabulary. `Clusters` add a column to colour by. Words without a
        vector are left out, with a warning.
    """
    loaded = as_vectors(vectors)
    selection = selection_of(loaded, words)
    matrix = selection.matrix(loaded)
    selection.warn_of_missing()
    # The projector expects a header when there are several columns, and only then.
    lines = list(map(printable, selection.found))
    if isinstance(words, Clusters):
        rows = zip(lines, words.labels.values(), strict=True)
        lines = ["word\tcluster", *(f"{word}\t{number}" for word, number in rows)]
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = [Path(folder, name) for name in _FILES]
    for path in paths:
        Inputs.of(vectors, loaded, words).check_output(path)
    with ExitStack() as stack:
        config, metadata, numbers = (stack.enter_context(atomic_open(path)) for path in paths)
        config.write(_CONFIG.encode())
        metadata.write("".join(f"{line}\n" for line in lines).encode())
        metadata.flush()  # A full disk must show before any older file is replaced.
        np.savetxt(numbers, matrix, "%.9g", "\t")
