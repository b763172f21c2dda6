"""The rows of a word2vec binary file: a word, a space, raw float32 values, perhaps a newline."""

import re
from collections.abc import Iterable

import numpy as np

from fastw2v._util.limits import MAX_WORD_BYTES
from fastw2v.formats.word2vec.rows import ESCAPED, Rows
from fastw2v.vectors.search import first_nonfinite


def split_rows(data: bytes, dimensions: int) -> tuple[list[bytes], np.ndarray]:
    """Each whole row's word, with the whitespace around it, and the offset where the row ends."""
    # The second branch swallows an unfinished row, which would be searched again at every byte.
    labels = re.findall(rb"(?s)([^ ]*+ ).{%d}|.+" % (4 * dimensions), data)
    if labels and not labels[-1]:
        labels.pop()
    ends = (np.fromiter(map(len, labels), np.int64, len(labels)) + 4 * dimensions).cumsum()
    return labels, ends


def read_binary_rows(blocks: Iterable[bytes], rows: Rows, offset: int) -> None:
    """Add rows until the limit or the end. `offset` is the place of the first block."""
    width, rest = 4 * rows.dimensions, b""
    for block in blocks:
        data = rest + block
        labels, ends = split_rows(data, rows.dimensions)
        labels, ends = labels[: rows.wanted], ends[: rows.wanted]
        used = int(ends[-1]) if labels else 0
        if labels:
            windows = np.ndarray(len(data) - width + 1, f"V{width}", data, strides=(1,))
            vectors = windows[ends - width].view("<f4").reshape(len(labels), -1)
            words = _words(labels, rows)
            if (row := first_nonfinite(vectors)) is not None:
                raise ValueError(
                    f"{rows.name}, row {rows.count + row + 1:,}: the vector of {words[row]!r:.80} "
                    "holds NaN or infinity. Fetch the file again, or train at a lower rate."
                )
            rows.add(words, vectors)
        if not rows.wanted:
            return
        rest, offset = data[used:], offset + used
        if len(rest) > MAX_WORD_BYTES + width + 2:
            raise rows.word_too_long(rows.count + 1)
    if rest.strip():
        raise ValueError(
            f"{rows.name} is cut short in row {rows.count + 1:,}, at byte {offset + len(rest):,}, "
            f"or its header is wrong. {rows.remedy()}"
        )


def _words(labels: list[bytes], rows: Rows) -> list[str]:
    """Newlines come between all rows or none, so a stray one shows that the rows have shifted."""
    text = b"".join(labels).decode("utf-8", ESCAPED)
    if "\n" not in text:
        return text.split(" ")[:-1]
    if text.count(" \n") == len(labels) - 1:
        bare = text.removeprefix("\n").replace(" \n", " ")
        if "\n" not in bare:
            return bare.split(" ")[:-1]
    spaced = text.split(" ")[:-1]
    words = [word.lstrip("\n") for word in spaced]
    between = text.count(" \n")
    all_have_one = 2 * between > len(words) - 1
    if "\n" in "".join(words) or (all_have_one and between < len(words) - 1):
        row = next(
            row
            for row, word in enumerate(words)
            if "\n" in word or (all_have_one and row and word == spaced[row])
        )
        raise ValueError(
            f"{rows.name} is damaged near row {rows.count + row + 1:,}: the rows there do not have "
            f"the {rows.dimensions} float32 values that the header promises. Fetch the file again."
        )
    return words
