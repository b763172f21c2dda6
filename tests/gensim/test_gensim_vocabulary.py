import numpy as np
import pytest

models = pytest.importorskip("gensim.models")

from fastw2v.gensim import Word2Vec  # noqa: E402


def sentences(seed):
    draws = np.random.default_rng(seed).zipf(1.4, (300, 12)) % 400
    return [[f"w{n}" for n in row] for row in draws]


def only_odd(word, count, min_count):
    return 2 if word.endswith("1") else 1 if word.endswith("2") else 0


def assert_same_vocabulary(ours, theirs):
    assert ours.wv.index_to_key == theirs.wv.index_to_key
    assert ours.wv.key_to_index == theirs.wv.key_to_index
    for name in ("count", "sample_int"):
        assert ours.wv.expandos[name].dtype == theirs.wv.expandos[name].dtype
        np.testing.assert_allclose(ours.wv.expandos[name], theirs.wv.expandos[name], 0, 0.5)
    np.testing.assert_allclose(ours.cum_table, theirs.cum_table, 0, 1)
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)
    for name in ("effective_min_count", "min_count", "sample", "raw_vocab"):
        assert getattr(ours, name) == getattr(theirs, name)


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({}, {}),
        ({"sample": 0, "sorted_vocab": 0, "ns_exponent": -0.5}, {"keep_raw_vocab": True}),
        ({"sample": 7, "null_word": 1}, {"min_count": 2}),
        ({"max_final_vocab": 20}, {"sample": 0.01}),
        ({"max_final_vocab": 2_000, "min_count": 0}, {"trim_rule": only_odd}),
    ],
)
def test_the_vocabulary_is_gensims_also_after_an_update(settings, options):
    pair = [kind(vector_size=4, **settings) for kind in (Word2Vec, models.Word2Vec)]
    for update in (False, True):
        reports = []
        for model in pair:
            model.scan_vocab(sentences(int(update)))
            reports.append(model.prepare_vocab(update=update, **options))
            model.prepare_weights(update=update)
        assert reports[0] == reports[1]
        assert_same_vocabulary(*pair)


def test_the_tree_is_as_short_as_gensims():
    costs = []
    for kind in (Word2Vec, models.Word2Vec):
        model = kind(hs=1, min_count=1, vector_size=4)
        model.build_vocab(sentences(0))
        costs.append(model.wv.expandos["count"] @ list(map(len, model.wv.expandos["code"])))
    assert costs[0] == costs[1]


@pytest.mark.parametrize(
    "rows",
    [
        [[5, 2**63 - 1], [-(2**63), 5]],
        np.array([[5, 1], [0, 5]], np.int8),
        np.array([[5, 2**64 - 1], [0, 5]], np.uint64),
        [[5, 2**70], ["a", (1, 2), 5.0, 0.5, None, float("inf")], {5, 6}],
        [["a", 5], [5, "5", "a"]],
        [[(1, 2), 5], [5, (1, 2)]],
    ],
    ids=range(6),
)
def test_tokens_of_any_kind_are_counted_as_gensim_counts_them(rows):
    ours, theirs = Word2Vec(), models.Word2Vec()
    theirs.scan_vocab(rows)
    ours.scan_vocab(iter(rows) if isinstance(rows, list) else rows)
    assert list(ours.raw_vocab.items()) == list(theirs.raw_vocab.items())


def test_integer_words_are_never_taken_for_rows():
    model = Word2Vec([[2, 2, 2, 2, 0, 0, 1]], min_count=1, ns_exponent=1, hs=1)
    assert np.round(np.diff(model.cum_table, prepend=0) / 2**31 * 7).tolist() == [4, 2, 1]
    assert len(model.wv.get_vecattr(2, "code")) == 1
    model = Word2Vec([[7, 8]], min_count=1)
    model.build_vocab([[0, 7]], update=True)
    assert model.wv.index_to_key[2:] == [0]
