import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fastw2v import Corpus, _core
from fastw2v._util import parallel
from fastw2v.corpus import blocks, counting, spool
from fastw2v.io import streams
from fastw2v.text.pipeline import Pipeline

S = [["red", "fox", "runs"], ["blue", "fox", "sits"]] * 20
SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]


def read(source, threads=1):
    return Corpus.read(source, Pipeline(), threads, check=False)


def assert_holds(corpus, sentences):
    counts = Counter(word for sentence in sentences for word in sentence)
    assert list(corpus) == sentences
    assert list(zip(corpus.words, corpus.counts.tolist(), strict=True)) == counts.most_common()
    assert [corpus.words[index] for index in corpus.first_seen()] == list(counts)


@pytest.fixture
def small_steps(monkeypatch):
    """Many blocks, real threads and spilling, all on a small text."""
    monkeypatch.setattr(streams, "BLOCK_BYTES", 997)
    monkeypatch.setattr(blocks, "_LONGEST_ITEM", 300)
    monkeypatch.setattr(blocks, "_TOKENS_A_SLICE", 70)
    monkeypatch.setattr(spool, "SPILL_BYTES", 512)
    monkeypatch.setattr(spool, "STEP", 1000)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 64)


def test_strings_are_lines_of_text():
    corpus = Corpus(["red fox", "blue fox"])
    assert corpus.words == ["fox", "red", "blue"]
    assert corpus.ids.tolist() == [1, 0, 2, 0]
    assert corpus.offsets.tolist() == [0, 2, 4]
    assert (corpus.ids.dtype, corpus.offsets.dtype, corpus.counts.dtype) == ("i4", "i8", "i8")


@pytest.mark.parametrize(
    "source",
    [
        lambda: (s for s in S),
        lambda: map(list, S),
        lambda: iter(S),
        lambda: map(tuple, S),
        lambda: map(iter, S),
        lambda: map(" ".join, S),
        lambda: np.array(S),
        lambda: Corpus(S),
    ],
)
def test_every_iterable_gives_the_same_corpus(source):
    assert_holds(Corpus(source()), S)


def test_a_generator_may_refill_one_list():
    def refill():
        tokens = []
        for sentence in S:
            tokens[:] = sentence
            yield tokens

    assert_holds(Corpus(refill()), S)


@pytest.mark.parametrize("threads", [1, 2, 16])
@pytest.mark.parametrize("line_length", [3, 1000, 12000])
@pytest.mark.usefixtures("small_steps")
def test_any_shape_source_and_thread_count_agree(tmp_path, threads, line_length):
    rng = random.Random(line_length)
    words = [rng.choice(["w", "é", "北京", "x" * 30]) + str(n) for n in range(3000)]
    tokens = [words[int(3000 * rng.random() ** 4)] for _ in range(12000)]
    sentences = [tokens[at : at + line_length] for at in range(0, len(tokens), line_length)]
    lines = ["".join(word + rng.choice(" \t\u3000\xa0") for word in line) for line in sentences]
    path = tmp_path / "corpus.txt"
    path.write_bytes("\r\n\r\n".join(lines).encode())
    corpora = [read(source, threads) for source in (path, lines, sentences)]
    for corpus in corpora:
        assert_holds(corpus, sentences)
    assert len({corpus.fingerprint() for corpus in corpora}) == 1


def test_all_unicode_spaces_split_and_only_line_ends_end_sentences(tmp_path):
    path = tmp_path / "corpus.txt"
    for space in SPACES:
        path.write_bytes(f"北京{space}上海{space}a\n".encode() * 2)
        expected = [["北京"], ["上海"], ["a"]] if space in "\r\n" else [["北京", "上海", "a"]]
        assert list(read(path)) == expected * 2


TEXT = st.text(
    st.sampled_from([*SPACES, *"ab\0\x01~é北😀\u200b\u2030"]) | st.just("a"), max_size=40
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(TEXT | st.lists(TEXT, max_size=4), max_size=6))
def test_strings_are_split_as_python_does_and_tokens_are_kept(items):
    assert_holds(read(iter(items)), [i.split() if isinstance(i, str) else i for i in items])


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(b"a \x80\x8f\x90\x9f\xa0\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf5\xff")))
def test_the_splitter_accepts_exactly_valid_utf8(values):
    text = bytes(values[:6])
    fault = _core.Splitter().split(text, False, _core.WordCounter(1), 0)[0]
    assert (fault is None) == (text.decode(errors="ignore").encode() == text)


@pytest.mark.parametrize("block", [b"\xfe", b"\xfe\x01", b"\xfe\x05\x00ab"])
def test_a_token_cannot_reach_past_its_block(block):
    assert _core.Splitter().split(block, True, _core.WordCounter(1), 0)[0] == "bytes"


def test_large_counts_are_ordered_too():
    sizes = {"a": 65_534, "b": 65_535, "c": 70_000, "d": 131_072, "e": 70_000, "f": 1}
    assert Corpus(f"{word} " * size for word, size in sizes.items()).words == list("dcebaf")


def test_missing_cells_are_empty_texts():
    corpus = Corpus(["我 去 北京", float("nan"), None, "他 去 上海", ""])
    assert list(corpus) == [["我", "去", "北京"], [], [], ["他", "去", "上海"], []]


def test_a_flat_list_of_words_is_refused():
    with pytest.raises(ValueError, match=r"one word in every text.*\[words\]"):
        Corpus(["the", "red", "fox", "runs", "far"] * 20)


@pytest.mark.parametrize("content", [b"", b" \r\n\n", b"\xef\xbb\xbf"])
def test_an_empty_file_is_refused(tmp_path, content):
    (tmp_path / "empty.txt").write_bytes(content)
    with pytest.raises(ValueError, match=r"empty\.txt has no words"):
        Corpus(tmp_path / "empty.txt")
    assert len(read(tmp_path / "empty.txt")) == 0


@pytest.mark.parametrize("tokenizer", ["whitespace", "english", "rjieba"])
@pytest.mark.parametrize(
    ("item", "error", "message"),
    [
        (7, TypeError, "Item 2 .* int"),
        (b"red fox", TypeError, "Item 2 .* bytes"),
        ({"text": "a"}, TypeError, "Item 2 .* dict"),
        (["a", 7], TypeError, "Item 2 .* token of type int"),
        ("a \udc80", ValueError, "Item 2 .* surrogate"),
        (["x" * 65_536], ValueError, "Item 2 .* over 65,535 bytes"),
    ],
    ids=range(6),
)
def test_a_bad_item_is_named(tokenizer, item, error, message):
    with pytest.raises(error, match=message):
        Corpus(["a b", ["c", "d"], item], tokenizer=tokenizer)


def test_the_longest_word(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("a b\n" + "x" * 65_535 + " y")
    assert Corpus(path).words[2] == "x" * 65_535
    for size in (65_536, 3_000_000):
        path.write_text("a b\n" + "x" * size)
        with pytest.raises(ValueError, match="line 2, has a word of over 65,535 bytes"):
            Corpus(path)


def test_fingerprints_differ_with_words_order_and_sentences():
    texts = [["a b c"], ["a b d"], ["a b", "c"], ["a b c a"], ["a b a c"]]
    assert len({read(text).fingerprint() for text in texts}) == len(texts)


def test_sentence_offsets_past_two_to_the_31_stay_exact():
    with spool.Spool(np.int32) as ids, spool.Spool(np.int64) as offsets:
        ids.size = 2**33
        ids.append = lambda _: None
        text = blocks.item_blocks(["a b", "c"], "the corpus")
        counting._Tally(ids, offsets).add(text, 1)
        assert offsets.array().tolist() == [0, 2**33 + 2, 2**33 + 3]
