import csv

import numpy as np
import pytest

import fastw2v
from fastw2v import Vectors, align, compare, similarities

CHANGED = [5, 40, 90, 150, 260]


@pytest.fixture
def pair():
    """Two trainings: rarer words are noisier, `b` is turned and reordered, and five words moved."""
    rng = np.random.default_rng(0)
    counts = 30_000 // np.arange(1, 1_001)
    truth = rng.standard_normal((1_000, 20))
    a, b = truth + rng.standard_normal((2, 1_000, 20)) * (7 / np.sqrt(counts))[:, None]
    b[CHANGED] = rng.standard_normal((5, 20))
    turn = np.linalg.qr(rng.standard_normal((20, 20)))[0]
    words = [f"w{n}" for n in range(1_000)]
    return Vectors(words, a, counts), Vectors(
        ["new", *words[:0:-1]], b[[0, *range(999, 0, -1)]] @ turn, [9, *counts[:0:-1]]
    )


def test_align_undoes_a_rotation_for_every_word(pair):
    a = pair[0]
    turn = np.linalg.qr(np.random.default_rng(1).standard_normal((20, 20)))[0]
    turned = Vectors(a.words, a.vectors @ turn, a.counts)
    aligned = align(turned, Vectors(a.words[:100][::-1], 3 * a.vectors[:100][::-1]))
    assert (aligned.words, list(aligned.counts)) == (a.words, list(a.counts))
    assert np.allclose(aligned.vectors, a.vectors, atol=1e-4)
    assert np.allclose(turned.vectors, a.vectors @ turn, atol=1e-5)


def test_moved_words_come_before_noisy_ones(pair):
    changes = compare(*pair)
    assert set(changes.words[:5]) == {f"w{n}" for n in CHANGED}
    assert len(changes.words) == 999
    assert list(changes.change.values()) == sorted(changes.change.values(), reverse=True)
    assert set(sorted(changes.words, key=changes.distance.get)[-5:]) != set(changes.words[:5])
    assert max(compare(pair[0], pair[0]).change.values()) < 0.01


def test_without_counts_the_order_of_the_words_serves(pair):
    a, b = (Vectors(pair[0].words[1:], side[pair[0].words[1:]]) for side in pair)
    changes = compare(a, b)
    assert set(changes.words[:5]) == {f"w{n}" for n in CHANGED}
    assert changes.words[0] in repr(changes)


def test_the_table_has_counts_and_neighbours(pair, tmp_path):
    pytest.importorskip("pandas")
    a, b = pair
    a.save(tmp_path / "a.txt")
    changes = compare(a, b)
    frame, word = changes.to_frame(), changes.words[0]
    assert list(frame["word"]) == changes.words
    assert frame["count_a"][0] == frame["count_b"][0] == a.counts[a.index[word]]
    assert frame["neighbors_b"][0] == [near for near, _ in b.most_similar(word, topn=5)]
    changes.save(tmp_path / "c.csv", topn=2)
    rows = list(csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines()))
    assert [row["neighbors_a"].split() for row in rows] == list(frame["neighbors_a"][:2])
    with pytest.raises(ValueError, match="also an input"):
        compare(tmp_path / "a.txt", b).save(tmp_path / "a.txt")


@pytest.mark.parametrize("function", [align, compare])
def test_vectors_that_cannot_be_aligned(pair, function):
    a, b = pair
    with pytest.raises(ValueError, match="20 and 10 dimensions"):
        function(a, Vectors(b.words, b.vectors[:, :10]))
    with pytest.raises(ValueError, match="too few shared words: 19,"):
        function(a, Vectors(a.words[:19], a.vectors[:19]))
    with pytest.raises(ValueError, match="integers"):
        function(a, Vectors(range(1_000), a.vectors))
    b.vectors[3] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        function(a, b)


def test_similarities_are_the_cosines_in_the_order_given(planted):
    pytest.importorskip("pandas")
    vectors = planted()
    with pytest.warns(UserWarning, match="'yak'"):
        table = similarities(vectors, ["b1", "yak", "a0", "a3"])
    assert list(table.index) == list(table.columns) == ["b1", "a0", "a3"]
    assert np.allclose(table, [[vectors.similarity(a, b) for a in table] for b in table])
    frame = vectors.to_frame()
    assert np.array_equal(frame.loc["b1"], vectors["b1"])
    assert not np.shares_memory(frame.to_numpy(), vectors.vectors)


def test_integer_words_stay_integers(pair, tmp_path):
    pytest.importorskip("pandas")
    a, b = (
        Vectors([int(w[1:]) for w in pair[0].words[1:]], side[pair[0].words[1:]]) for side in pair
    )
    changes = compare(a, b)
    assert set(changes.words[:5]) == set(CHANGED)
    assert changes.to_frame(1)["neighbors_a"][0][0] == a.most_similar(changes.words[0])[0][0]
    assert align(a, b).words == list(a.to_frame().index) == a.words
    assert list(similarities(a, [7, 3]).columns) == [7, 3]
    pytest.importorskip("matplotlib")
    figure = fastw2v.plot(a, [7, 3, 9], tmp_path / "t.png", kind="tree", groups={7: 0, 3: 1, 9: 0})
    colours = {text.get_text(): text.get_color() for text in figure.axes[0].get_yticklabels()}
    assert colours["7"] == colours["9"] != colours["3"]
