"""gensim's kinds of corpus as word ids, and when a reading may be used again."""

import os
import zlib
from collections.abc import Generator, Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus
from numpy.typing import NDArray

from fastw2v._util.words import INT64
from fastw2v.corpus.blocks import Block, item_blocks, line_blocks
from fastw2v.corpus.checks import check_segmented
from fastw2v.corpus.counting import Encoded, encode
from fastw2v.io.decoding import TextFile
from fastw2v.io.integer_lists import is_integer_matrix, rows_of
from fastw2v.io.streams import open_file

NAME = "sentences="
# A file this small can be written, read and rewritten within one tick of the file system's clock.
_QUICK_BYTES = 1 << 20
_UNCHANGING = list, tuple, np.ndarray
_NUMBER = int | float | np.integer | np.floating


class _Files(NamedTuple):
    """What one of gensim's file readers would read."""

    paths: tuple[str, ...]
    limit: int | None
    sentence_length: int
    by_lines: bool


class Reader:
    """Reads the corpora of one model, and keeps the last."""

    def __init__(self) -> None:
        self.text: Encoded | None = None
        self.from_strings = False
        self._source: Any = None
        self._stamp: object = None
        self._calls = 0

    @contextmanager
    def one_call(self) -> Iterator[None]:
        """A list is taken to be unchanged until the outermost of these blocks ends."""
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls and not self._stamp and not isinstance(self._source, Iterator):
                self.text = self._source = None

    def read(self, sentences: Any, threads: int) -> Encoded:
        if files := _files_behind(sentences):
            stamp = files, [_stamp(path) for path in files.paths]
            if self.text is None or stamp != self._stamp:
                self.text = self._source = None
                self.text, self._stamp = _read_files(files, threads), stamp
                self.from_strings = False
            return self.text

        earlier = self.text if sentences is self._source else None
        if earlier is not None and self._calls and _iterates_as(sentences, *_UNCHANGING):
            return earlier
        text = self._read_items(sentences, threads)
        if len(text.offsets) == 1 and earlier is not None and isinstance(sentences, Iterator):
            return earlier
        is_used_up = isinstance(sentences, Iterator) or (earlier and len(earlier.offsets) > 1)
        if len(text.offsets) == 1 and is_used_up and not _iterates_as(sentences, list, tuple):
            raise ValueError(
                f"{NAME} yields nothing: it is empty, or an iterator that is already used up. Pass "
                "a list, or an object whose __iter__ starts again from the first sentence."
            )
        self.text, self._source, self._stamp = text, sentences, None
        return text

    def _read_items(self, sentences: Any, threads: int) -> Encoded:
        self.from_strings, stand_ins = False, _StandIns()

        def items() -> Iterator[str | list[Any]]:
            for position, sentence in enumerate(sentences):
                if type(sentence) is list:
                    yield sentence
                elif isinstance(sentence, str):
                    self.from_strings = True
                    yield sentence
                else:
                    yield _token_list(sentence, position)

        is_matrix = is_integer_matrix(sentences) and np.can_cast(sentences.dtype, np.int64)
        source = rows_of(sentences) if is_matrix else items()
        text = encode(item_blocks(source, NAME, stand_ins.of), threads)
        if self.from_strings and not stand_ins:
            check_segmented(text, NAME)
        tokens = {stand_in: token for token, stand_in in stand_ins.items()}
        return text._replace(words=[tokens.get(w, w) for w in text.words]) if tokens else text


class _StandIns(dict[Any, Any]):
    """gensim takes any hashable token. The reader takes only strings, or only integers."""

    def __init__(self) -> None:
        self._first = int.from_bytes(os.urandom(8)) >> 2  # No real token will be near it.

    def of(self, token: Any, integers: bool) -> Any:
        if not integers and isinstance(token, str):
            return token
        if integers and isinstance(token, _NUMBER) and token % 1 == 0 and int(token) in INT64:
            return int(token)
        number = self._first + len(self)
        return self.setdefault(token, number if integers else f"\0{number}")


def _token_list(sentence: Any, position: int) -> list[Any]:
    if not isinstance(sentence, Sized) or not isinstance(sentence, Iterable):
        raise TypeError(
            f"Item {position:,} of {NAME} is of type {type(sentence).__name__}, but each must be "
            "a list of tokens. Convert it or leave it out."
        )
    if isinstance(sentence, bytes):
        raise TypeError(f"Item {position:,} of {NAME} is bytes. Decode it and split it into words.")
    return sentence.tolist() if isinstance(sentence, np.ndarray) else list(sentence)


def _iterates_as(value: Any, *classes: Any) -> bool:
    """False for a subclass with an `__iter__` of its own, which may yield anything."""
    return getattr(type(value), "__iter__", None) in [kind.__iter__ for kind in classes]


def _files_behind(sentences: Any) -> _Files | None:
    """None unless it is one of gensim's readers over files on this machine."""
    if _iterates_as(sentences, LineSentence):
        paths, limit, by_lines = [sentences.source], sentences.limit, True
    elif _iterates_as(sentences, PathLineSentences):
        paths, limit, by_lines = sentences.input_files, sentences.limit, True
    elif _iterates_as(sentences, Text8Corpus):
        paths, limit, by_lines = [sentences.fname], None, False
    else:
        return None
    length = sentences.max_sentence_length
    if length < 1 or (limit or 0) < 0:
        raise ValueError("max_sentence_length must be 1 or more, and limit None, 0 or more.")
    if not all(isinstance(path, str | os.PathLike) and os.path.isfile(path) for path in paths):
        return None
    return _Files(tuple(map(os.path.abspath, paths)), limit, int(min(length, 2**62)), by_lines)


def _stamp(path: str) -> tuple[int, ...]:
    status = os.stat(path)
    content = zlib.crc32(Path(path).read_bytes()) if status.st_size <= _QUICK_BYTES else 0
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, content


def _read_files(files: _Files, threads: int) -> Encoded:
    with closing(_file_blocks(files)) as blocks:
        text = encode(blocks, threads)
    check_segmented(text, ", ".join(files.paths[:3]))
    offsets = text.offsets if files.by_lines else np.unique([0, len(text.ids)])
    return text._replace(offsets=_cut_sentences(offsets, files.sentence_length))


def _file_blocks(files: _Files) -> Generator[Block, None, None]:
    """Always as lines of words: gensim gives a table's file no special reading."""
    for path in files.paths:
        with open_file(path, path) as content:
            file = TextFile(content, None, forgiving=True)
            if files.limit is None:
                yield from line_blocks(file.utf8(), path)
            else:
                yield from line_blocks(
                    map(str.encode, _first_lines(file.text(), files.limit)), path
                )


def _first_lines(texts: Iterable[str], limit: int) -> Iterator[str]:
    for text in texts:
        if text.count("\n") >= limit:
            yield "\n".join(text.split("\n", limit)[:limit])
            return
        limit -= text.count("\n")
        yield text


def _cut_sentences(offsets: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    too_long = np.flatnonzero(np.diff(offsets) > length)
    cuts = [np.arange(offsets[i] + length, offsets[i + 1], length) for i in too_long]
    return np.sort(np.concatenate([offsets, *cuts]), kind="stable") if cuts else offsets
