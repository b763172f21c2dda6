"""The formats of vector files."""

from fastw2v.formats import native
from fastw2v.formats.fasttext import reading as fasttext_reading
from fastw2v.formats.fasttext.writing import write_fasttext
from fastw2v.formats.format import Format
from fastw2v.formats.word2vec import reading, writing

NATIVE = Format(native.recognises, native.read, native.write_native, (".fw2v",))
BINARY = Format(reading.has_header, reading.read, writing.write_binary, (".bin",), writing.encode)
TEXT = Format(
    reading.looks_like_vectors, reading.read, writing.write_text, (".txt", ".vec"), writing.encode
)
FASTTEXT = Format(fasttext_reading.recognises, fasttext_reading.read, write_fasttext, ())

# `load` takes the first that recognises a file's content, and `save` the first with its suffix.
FORMATS = (NATIVE, FASTTEXT, BINARY, TEXT)
