"""`train_lsa`: a truncated SVD of the weighted co-occurrence matrix."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from fastw2v._util.limits import require_memory
from fastw2v._util.options import spell_out_options
from fastw2v._util.parallel import map_all
from fastw2v.training.arguments import Arguments
from fastw2v.training.counts.pairs import (
    CELL_BYTES,
    Band,
    count_cells,
    count_pairs,
    require_pairs,
)
from fastw2v.training.counts.svd import svd_bytes, truncated_svd
from fastw2v.training.kernels import kernel
from fastw2v.training.options import LsaOptions
from fastw2v.training.vocabulary import select_vocabulary
from fastw2v.vectors.count_models import LsaVectors
from fastw2v.vectors.count_settings import LSA_SETTINGS, resolve_counts
from fastw2v.vectors.settings import SETTINGS, Settings


@spell_out_options
def train_lsa(
    corpus: Any = None, *, threads: int | None = None, **options: Unpack[LsaOptions]
) -> LsaVectors:
    """Make word vectors from a truncated SVD of the text's co-occurrence matrix.

    Parameters
    ----------
    corpus : path, list of Path, iterable, pandas column or Corpus
        As for `train`.
    threads : int, optional
        By default, one for each core. The result does not depend on it.
    **options
        LSA's settings, such as ``weighting`` and ``power``, and the text options of `Corpus`.

    Returns
    -------
    LsaVectors
        The vectors are U times the singular values to the ``power``; ``singular_values`` keeps
        those.
    """
    arguments = Arguments(corpus, threads, options, LsaOptions)
    kernel_name = kernel()
    text = arguments.read()
    chosen = resolve_counts(arguments.chosen(LSA_SETTINGS), len(text.ids))
    vocabulary = select_vocabulary(text, chosen.min_count, chosen.max_final_vocab)
    arguments.announce(vocabulary.words)
    words = len(vocabulary.words)
    rank = chosen.vector_size or min(words, SETTINGS["vector_size"].default)
    if rank > words:
        raise ValueError(
            f"vector_size={rank} is more than an SVD of {words:,} words can give. "
            f"Lower vector_size to {words} or less."
        )
    settings = Settings({**chosen, "vector_size": rank})
    require_memory(
        svd_bytes(words, rank),
        f"An SVD of {words:,} words and {rank:,} dimensions",
        "Raise min_count, set max_final_vocab, or lower vector_size.",
    )
    cell_bytes = CELL_BYTES + 4
    bands = count_pairs(
        text, vocabulary, settings, arguments.threads, cell_bytes, svd_bytes(words, rank)
    )
    require_pairs(bands, settings.min_count)
    _reweigh(bands, settings.weighting, arguments.threads)
    if not count_cells(bands):
        raise ValueError(
            "Nothing can be learnt: no two words meet more often than by chance, so every PPMI is "
            "zero. Give a more varied text, or set weighting='log'."
        )
    vectors, values = truncated_svd(bands, rank, settings.seed, arguments.threads, kernel_name)
    vectors *= (values**settings.power).astype(np.float32)
    result = LsaVectors(vocabulary.words, vectors, vocabulary.counts)
    result.settings, result.history, result.pipeline = settings, [], text.pipeline
    result.singular_values, result._inputs = values, arguments.inputs(text)
    return result


def _reweigh(bands: list[Band], weighting: str, threads: int) -> None:
    """Replace the counts of a symmetric matrix by float32 weights."""
    totals = np.concatenate(map_all(_row_sums, bands, threads))
    # By chance alone, words i and j would meet roots[i] * roots[j] times.
    roots = totals / np.sqrt(totals.sum())

    def replace(number: int) -> None:
        band = bands[number]
        if weighting == "ppmi":
            band = _positive_pmi(band, roots)
        values = np.log1p(band.values) if weighting == "log" else band.values
        bands[number] = band._replace(values=values.astype(np.float32, copy=False))

    map_all(replace, range(len(bands)), threads)


def _row_sums(band: Band) -> NDArray[np.float64]:
    sums, filled = np.zeros(len(band.starts) - 1), np.diff(band.starts) > 0
    sums[filled] = np.add.reduceat(band.values, band.starts[:-1][filled])
    return sums


def _positive_pmi(band: Band, roots: NDArray[np.float64]) -> Band:
    expected = np.repeat(roots[band.rows], np.diff(band.starts))
    expected *= roots.take(band.columns)
    ratios = (band.values / expected).astype(np.float32)
    kept = np.flatnonzero(ratios > 1)
    starts = kept.searchsorted(band.starts)
    return Band(band.first, starts, band.columns.take(kept), np.log(ratios.take(kept)))
