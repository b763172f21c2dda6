# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The C core's binding: memoryviews in, shapes and indices checked, a nogil call, no policy."""

include "_bindings/reader.pxi"
include "_bindings/engine.pxi"
include "_bindings/word2vec.pxi"
include "_bindings/counts.pxi"
include "_bindings/search.pxi"
include "_bindings/ngrams.pxi"
