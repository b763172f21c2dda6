"""`cooccurrence`: how often each word is seen near each other."""

from typing import Any, Unpack

import numpy as np
from scipy.sparse import csr_array

from fastw2v._util.options import spell_out_options
from fastw2v._util.parallel import map_all
from fastw2v.training.arguments import Arguments
from fastw2v.training.counts.pairs import CELL_BYTES, Band, count_pairs
from fastw2v.training.options import CooccurrenceOptions
from fastw2v.training.vocabulary import select_vocabulary
from fastw2v.vectors.count_settings import COOCCURRENCE_SETTINGS, resolve_counts


@spell_out_options
def cooccurrence(
    corpus: Any = None, *, threads: int | None = None, **options: Unpack[CooccurrenceOptions]
) -> tuple[list[str], csr_array]:
    """Count how often each word has each other word within its window.

    Words below ``min_count`` are removed before distances are measured, and windows stop at the
    end of a sentence.

    Parameters
    ----------
    corpus : path, list of Path, iterable, pandas column or Corpus
        As for `train`.
    threads : int, optional
        By default, one for each core. The result does not depend on it.
    **options
        ``window`` (5); ``weighted``, to count a pair at distance d as 1/d; ``symmetric=False``, to
        count only the words to the left; ``min_count`` and ``max_final_vocab`` as for `train`.
        And the text options of `Corpus`.

    Returns
    -------
    words : list of str
        By falling count.
    matrix : scipy.sparse.csr_array
        ``matrix[i, j]`` counts ``words[j]`` in the windows of ``words[i]``. It is int64, or
        float64 if weighted.
    """
    arguments = Arguments(corpus, threads, options, CooccurrenceOptions)
    text = arguments.read()
    settings = resolve_counts(arguments.chosen(COOCCURRENCE_SETTINGS), len(text.ids))
    vocabulary = select_vocabulary(text, settings.min_count, settings.max_final_vocab)
    bands = count_pairs(text, vocabulary, settings, arguments.threads, 2 * CELL_BYTES)
    whole = _join_bands(bands, np.float64 if settings.weighted else np.int64, arguments.threads)
    # SciPy would widen the columns to match 64-bit starts.
    starts = whole.starts.astype(np.int32) if whole.starts[-1] < 2**31 else whole.starts
    size = len(vocabulary.words)
    return vocabulary.words, csr_array((whole.values, whole.columns, starts), shape=(size, size))


def _join_bands(bands: list[Band], dtype: type, threads: int) -> Band:
    """All the rows as one band. Empties `bands`, to free each as soon as it is copied."""
    ends = np.cumsum([0] + [len(band.columns) for band in bands])
    starts = np.zeros(bands[-1].rows.stop + 1, np.int64)
    whole = Band(0, starts, np.empty(ends[-1], np.int32), np.empty(ends[-1], dtype))
    waiting = dict(enumerate(bands))
    bands.clear()

    def move(number: int) -> None:
        band, cells = waiting.pop(number), slice(ends[number], ends[number + 1])
        starts[1:][band.rows] = cells.start + band.starts[1:]
        whole.columns[cells], whole.values[cells] = band.columns, band.values

    map_all(move, range(len(waiting)), threads)
    return whole
