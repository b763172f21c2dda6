from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastw2v import Corpus, Pipeline
from fastw2v.corpus import blocks, dividing, integers

LISTS = [[3, 2**63 - 1, 3], [-(2**63), 0, -1], [0, 3, 7]]
INT64 = st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(INT64, max_size=20), max_size=30))
def test_integers_are_counted_as_their_digits_are(lists):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "STEP", 7)
        patch.setattr(integers, "_FIRST_ROOM", 1)
        corpus = Corpus.read(lists, Pipeline(), 2, check=False)
    digits = Corpus.read([list(map(str, tokens)) for tokens in lists], Pipeline(), check=False)
    assert list(corpus) == lists
    assert corpus.words == list(map(int, digits.words))
    assert corpus.counts.tolist() == digits.counts.tolist()
    assert corpus.first_seen().tolist() == digits.first_seen().tolist()


def refilled():
    row = np.zeros(3, np.int64)
    for row[:] in LISTS:
        yield row


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.array(LISTS),
        lambda: np.asfortranarray(LISTS).astype(">i8"),
        lambda: np.array(LISTS, object),
        lambda: list(np.array(LISTS)),
        lambda: [list(row) for row in np.array(LISTS)],
        lambda: map(tuple, LISTS),
        lambda: map(iter, LISTS),
        lambda: pytest.importorskip("pandas").Series(LISTS),
        refilled,
    ],
)
def test_every_container_gives_python_integers(make):
    corpus = Corpus(make())
    assert list(corpus) == LISTS
    assert set(map(type, corpus.words)) == {int}
    parts = [Corpus.read(part, Pipeline(), check=False) for part in dividing.shares(make(), 2)]
    assert [row for part in parts for row in part] == LISTS
    assert all(map(len, parts))


@pytest.mark.parametrize("kind", [np.uint8, np.int16, np.uint32, np.uint64])
def test_a_large_array_of_any_width(kind):
    array = np.random.default_rng(0).integers(min(90_000, np.iinfo(kind).max), size=(3_000, 100))
    corpus = Corpus(array.astype(kind))
    assert np.array_equal(np.array(corpus.words)[corpus.ids], array.ravel())
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == Counter(array.ravel().tolist())


def test_missing_rows_are_empty_wherever_they_stand():
    rows = [None, [], float("nan"), [1, 2], "", None, [2]]
    assert list(Corpus(rows)) == [[], [], [], [1, 2], [], [], [2]]


@pytest.mark.parametrize("tokenizer", [None, "english", "rjieba", str.split])
@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        ([[1, 2], [3, "a"]], TypeError, "Item 1 .* mixes integers with strings"),
        ([[1, 2], ["a"]], TypeError, "Item 1 .* mixes integer"),
        ([["a", "b"], [], [1]], TypeError, "Item 2 .* mixes integer"),
        ([[1, 2], "a b"], TypeError, "Item 1 .* mixes integer"),
        ([[1, 2], [3, 4.0]], TypeError, "Item 1 .* float"),
        ([[1, None]], TypeError, "Item 0 .* missing values"),
        ([[1, True]], TypeError, "Item 0 .* bool"),
        (np.ones((2, 2)), TypeError, "Item 0 .* float"),
        (np.arange(4), TypeError, r"pass \[tokens\]"),
        ([[1, 2], [2**63]], ValueError, "Item 1 .* int64"),
        (np.full((2, 2), 2**63, np.uint64), ValueError, "int64"),
    ],
    ids=range(11),
)
def test_a_bad_token_is_named(rows, error, message, tokenizer):
    with pytest.raises(error, match=message):
        Corpus(rows, tokenizer=tokenizer)


def test_a_tokenizer_may_return_ids():
    assert list(Corpus(["ab", "", "ba"], tokenizer=lambda text: [*text.encode()])) == [
        [97, 98],
        [],
        [98, 97],
    ]


def test_stop_words_drop_padding_and_aliases_merge_ids():
    padded = np.array([[5, 6, -1], [7, 5, -1]])
    assert list(Corpus(padded, stopwords=[-1], names={6: [7]})) == [[5, 6], [6, 5]]
    assert list(Corpus(padded, tokenizer="english")) == padded.tolist()
    with pytest.raises(ValueError, match="tokens are integers"):
        Corpus(padded, phrases=True)


def test_a_saved_corpus_keeps_integers(tmp_path):
    Corpus(LISTS).save(tmp_path / "a.fw2v")
    assert list(Corpus.load(tmp_path / "a.fw2v")) == LISTS
