"""Collecting the rows of a word2vec or GloVe file into `Vectors`."""

import codecs
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fastw2v._util.limits import MAX_VOCABULARY, MAX_WORD_BYTES, require_memory
from fastw2v.formats.format import Request
from fastw2v.io.encodings import detect_encoding
from fastw2v.vectors.vectors import Vectors

MAX_REPEATS = 100_000
FETCH_AGAIN = "Fetch the file again"

# Bytes that are not UTF-8 travel as lone surrogates until every word has been seen.
ESCAPED = "surrogateescape"
_ESCAPE = re.compile(r"[\udc80-\udcff]")
# Fewer broken words than this, among sound ones, are damage rather than another encoding.
_FOREIGN_WORDS = 10


class Header(NamedTuple):
    words: int
    dimensions: int


class Rows:
    """The words and vectors read so far. The matrix is never held twice."""

    def __init__(self, name: str, dimensions: int, request: Request, expected: int) -> None:
        self.name, self.dimensions, self.limit = name, dimensions, request.limit
        self.warn = request.warnings.append
        self.count = 0  # Rows read, repeats included.
        self._words: list[str] = []
        self._seen: set[str] = set()
        self._first_repeat: str | None = None
        # One spare row for the <unk> that GloVe's header leaves out.
        capacity = min(expected + 1, self.limit or MAX_VOCABULARY)
        self._require_memory(capacity)
        self._matrix = np.empty((capacity, dimensions), np.float32)

    @property
    def wanted(self) -> int:
        """How many more rows to read at most."""
        return (self.limit or MAX_VOCABULARY + 1) - self.count

    def add(self, words: list[str], vectors: np.ndarray) -> None:
        self._check_limits(words)
        self.count += len(words)
        distinct = set(words)
        if len(distinct) < len(words) or not self._seen.isdisjoint(distinct):
            kept = self._first_uses(words)
            words, vectors = [words[row] for row in kept], vectors[kept]
        self._seen |= distinct
        start, stop = len(self._words), len(self._words) + len(words)
        if stop > len(self._matrix):
            capacity = min(stop + stop // 8, stop + self.wanted)
            self._require_memory(capacity - start)
            self._matrix.resize((capacity, self.dimensions), refcheck=False)
        self._matrix[start:stop] = vectors
        self._words += words

    def finish(self, header: Header | None, encoding: str | None) -> Vectors:
        if header and self.wanted and self.count < header.words:
            raise ValueError(
                f"{self.name} is cut short: {header.words:,} rows promised and {self.count:,} "
                f"found. {self.remedy()}"
            )
        if self._first_repeat is not None:
            self.warn(
                f"{self.name} repeats words in {self.count - len(self._words):,} rows, such as "
                f"{self._first_repeat!r:.80}. Each word's first row was kept."
            )
        self._matrix.resize((len(self._words), self.dimensions), refcheck=False)
        decode_words(self._words, self.name, encoding, self.warn)
        return Vectors(self._words, self._matrix)

    def remedy(self) -> str:
        """What to do about damage just after the rows read so far."""
        return FETCH_AGAIN + (f", or load with limit={self.count}." if self.count else ".")

    def _first_uses(self, words: list[str]) -> list[int]:
        kept = []
        for row, word in enumerate(words):
            if word not in self._seen:
                self._seen.add(word)
                kept.append(row)
            elif self._first_repeat is None:
                self._first_repeat = word
        if self.count - len(self._seen) > max(MAX_REPEATS, len(self._seen)):
            raise ValueError(f"Most rows of {self.name} repeat a word. Remove the repeats.")
        return kept

    def _check_limits(self, words: list[str]) -> None:
        if self.count + len(words) > MAX_VOCABULARY:
            raise ValueError(f"{self.name} has over {MAX_VOCABULARY:,} words. Load with limit=.")
        if 4 * max(map(len, words), default=0) > MAX_WORD_BYTES:
            for row, word in enumerate(words, self.count + 1):
                if len(word.encode("utf-8", ESCAPED)) > MAX_WORD_BYTES:
                    raise self.word_too_long(row)

    def word_too_long(self, row: int) -> ValueError:
        return ValueError(
            f"{self.name}, row {row:,}: the word is over the limit of {MAX_WORD_BYTES:,} bytes. "
            "Check that this is a whole vector file."
        )

    def _require_memory(self, rows: int) -> None:
        remedy = "Load fewer words with limit=, or, if the size is wrong, fetch the file again."
        require_memory(4 * rows * self.dimensions, f"Loading {self.name}", remedy)


def decode_words(
    words: list[str], name: str, encoding: str | None, warn: Callable[[str], object]
) -> None:
    """Settle the words that are not UTF-8, in place, and warn of those that stay damaged.

    Rows whose bytes differ keep different words.
    """
    try:
        "".join(words).encode()
        broken = []
    except UnicodeEncodeError:
        broken = [row for row, word in enumerate(words) if _ESCAPE.search(word)]
    taken = set(words if broken else ())
    if encoding is None and broken:
        encoding = _guess_encoding(words, broken, name)
    if encoding is not None and codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
        broken, taken = list(range(len(words))), set()
    damaged = []
    for row in broken:
        raw = words[row].encode("utf-8", ESCAPED)
        word = raw.decode(encoding or "utf-8", "replace")
        if word in taken:
            word = raw.decode("ascii", "backslashreplace")
        if "\ufffd" in word or word.isascii() != raw.isascii():
            damaged.append(word)
        taken.add(word)
        words[row] = word
    if damaged:
        warn(
            f"{name} has unreadable bytes in {len(damaged):,} of its words, such as "
            f"{damaged[0]!r:.80}. If it has another encoding, name it with encoding=."
        )


def _guess_encoding(words: list[str], broken: list[int], name: str) -> str | None:
    """None for UTF-8 in which a few words are damaged, or cut by word2vec.c's length limit."""
    foreign = sum(not _is_cut(words[row]) for row in broken)
    if foreign < min(_FOREIGN_WORDS, len(words) / 2):
        return None
    telling = [word for word in words if not word.isascii()]
    if 2 * foreign < len(telling):
        return None
    sample = " ".join(telling[:10_000]).encode("utf-8", ESCAPED).replace(b"\0", b"")
    return detect_encoding(sample, name)


def _is_cut(word: str) -> bool:
    try:
        whole = codecs.getincrementaldecoder("utf-8")().decode(word.encode("utf-8", ESCAPED))
    except UnicodeDecodeError:
        return False
    return not whole.isascii()
