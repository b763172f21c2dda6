"""A sweep over thread counts: time, speed-up, scores, and what limits scaling.

The serial share is the calling thread's part of all CPU time. It does everything that is not
spread over the workers, and the workers hold the GIL only to start and end an epoch or a block.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import fastw2v
from benchmarks.engine import MODES, corpus_parser
from benchmarks.harness import format_scores, print_table, scores
from fastw2v import _core
from fastw2v.training.weights import padded_width
from fastw2v.training.word2vec.hot_rows import MERGE_POSITIONS, hot_rows
from fastw2v.training.word2vec.sampling import keep_chances, noise_shares
from fastw2v.training.word2vec.short_weights import suit_settings
from tests.support.simulation import train_interleaved


def shared_writes(model: fastw2v.Model, threads: int) -> tuple[float, float]:
    """Per position: cache lines written in shared memory, and writes to the busiest shared row.

    An input row counts once, since it stays in one core's cache while the window passes over it.
    """
    counts, settings = model.counts, model.settings
    keep, noise = keep_chances(counts, settings.sample), noise_shares(counts, settings.ns_exponent)
    centres = counts * keep / (counts @ keep)
    starts, steps = _core.huffman_paths(counts)
    writes = [
        centres.copy(),
        (centres + settings.negative * noise) * bool(settings.negative),
        np.bincount(steps // 2, np.repeat(centres, np.diff(starts))) * settings.hs,
    ]
    hot = hot_rows(counts, keep, noise, model.history[0].tokens, settings, threads)
    for rows, (first, heat) in zip(writes, hot.values(), strict=True):
        rows[first : first + len(heat)] = rows.any() / MERGE_POSITIONS
    number = np.dtype(np.int16 if suit_settings(settings, fastw2v.kernel()) else np.float32)
    lines = padded_width(model.vector_size, number) * number.itemsize // 64
    return lines * sum(rows.sum() for rows in writes), max(rows.max() for rows in writes)


def sweep(mode: str, arguments: Any) -> Iterator[list[str]]:
    settings, times = MODES[mode] | {"progress": False}, []
    runs = [(n, False) for n in arguments.sweep] + [(n, True) for n in arguments.simulate]
    for threads, simulated in runs:
        start = time.perf_counter(), time.thread_time(), time.process_time()
        if simulated:
            model = train_interleaved(arguments.corpus, threads, **settings)
            timing = ["", "", ""]
        else:
            model = fastw2v.train(arguments.corpus, threads=threads, **settings)
            times.append(time.perf_counter() - start[0])
            serial = (time.thread_time() - start[1]) / (time.process_time() - start[2])
            timing = [f"{times[-1]:.1f}", f"{times[0] / times[-1]:.2f}", f"{serial:.1%}"]
        lines, busiest = shared_writes(model, threads)
        name = f"{threads} simulated" if simulated else str(threads)
        quality = format_scores(scores(model, arguments.eval))
        yield [mode, name, *timing, f"{lines:.0f}", f"{busiest:.3f}", quality]


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--modes", nargs="+", choices=list(MODES), default=list(MODES)[:4])
    parser.add_argument("--sweep", nargs="*", type=int, default=[1, 2, 4, 8, 16, 32, 64])
    parser.add_argument("--simulate", nargs="*", type=int, default=[])
    arguments = parser.parse_args()
    fastw2v.train(["imports are not", "part of a call"], progress=False)
    header = ["Mode", "Threads", "Seconds", "Speed-up", "Serial", "Shared lines", "Busiest row"]
    rows = (row for mode in arguments.modes for row in sweep(mode, arguments))
    print_table([*header, "Scores"], rows)


if __name__ == "__main__":
    main()
