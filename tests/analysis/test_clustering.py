import csv
import pickle

import numpy as np
import pytest

import fastw2v
from fastw2v import Vectors, cluster

AWKWARD = ["</script>", "$x$", "=1+1", "a\tb", "-1", "北京"]


def initials(clusters):
    return ["".join(sorted({word[0] for word in group})) for group in clusters.groups]


def test_finds_planted_groups_and_numbers_them_by_size(planted):
    vectors = planted((8, 12, 10))
    before = vectors.vectors.copy()
    clusters = cluster(vectors, k=3)
    assert initials(clusters) == ["b", "c", "a"]
    assert list(clusters.labels) == vectors.words
    assert all(clusters.labels[w] == n for n, group in enumerate(clusters.groups) for w in group)
    assert clusters.missing == {}
    assert np.array_equal(vectors.vectors, before)


@pytest.mark.parametrize("k", [2, 3, 5, 8])
def test_chooses_k(planted, k):
    assert sorted(initials(cluster(planted((9,) * k)))) == list("abcdefgh"[:k])


def test_the_most_typical_word_is_first(planted):
    vectors = planted()
    centres = [row / np.linalg.norm(row) for row in vectors[["a1", "b1"]]]
    vectors.vectors[0] = 0.65 * centres[0] + 0.35 * centres[1]
    clusters = cluster(vectors, k=3)
    assert clusters.groups[0][-1] == "a0"
    scores = [clusters.typicality[word] for word in clusters.groups[0]]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("count", [60, 4000])
def test_repeats_under_a_seed_with_any_threads(count):
    vectors = Vectors(map(str, range(count)), np.random.default_rng(0).normal(size=(count, 16)))
    first = cluster(vectors, k=20, seed=5, threads=1)
    assert first.labels == cluster(vectors, k=20, seed=5, threads=4).labels
    assert first.k == 20


def test_a_vocabulary_larger_than_the_sample(planted):
    assert initials(cluster(planted((2000, 1500, 900, 100)), k=4)) == list("abcd")


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_very_few_words(planted, count):
    words = ["a0", "b0", "c0", "a1"][:count]
    assert list(cluster(planted(), words).labels) == words
    assert cluster(planted(), words, count).groups == [[word] for word in words]
    assert cluster(planted(), words, 1).k == 1


@pytest.mark.parametrize("sizes", [(10, 9, 1), (60, 5, 3), (30, 2)])
def test_small_groups_beside_large_ones(planted, sizes):
    assert initials(cluster(planted(sizes), k=len(sizes))) == list("abc"[: len(sizes)])


def test_what_all_common_words_vary_in_does_not_split_a_list():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(3000, 30))
    matrix[:, 0] *= 8
    matrix[:40] *= 0.3
    matrix[:40, 0] = [4, -4] * 20
    matrix[:40, 1] = [3] * 20 + [-3] * 20
    matrix[-1] = np.nan
    vectors = Vectors(map(str, range(3000)), matrix)
    assert list(cluster(vectors, vectors.words[:40], 2).labels.values()) == [0] * 20 + [1] * 20


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_scale_of_the_vectors_does_not_matter(planted, scale):
    vectors = planted()
    scaled = Vectors(vectors.words, vectors.vectors * scale)
    assert cluster(scaled, k=3).labels == cluster(vectors, k=3).labels


def test_identical_vectors():
    vectors = Vectors(list("abcd"), np.ones((4, 5)))
    assert cluster(vectors).k == 1
    with pytest.raises(ValueError, match="Lower k"):
        cluster(vectors, k=2)


def test_missing_words_have_reasons(planted):
    clusters = cluster(planted(), ["a0", "A1", "b0", "a0", "zebra"], 2)
    assert list(clusters.labels) == ["a0", "b0"]
    assert list(clusters.missing) == ["A1", "zebra"]
    assert "Did you mean 'a1'" in clusters.missing["A1"]
    assert "missing (2): A1, zebra" in str(clusters)


@pytest.mark.parametrize(
    ("words", "k", "error", "message"),
    [
        (["yak", "zebra"], None, ValueError, "No word has a vector.*'yak', 'zebra'"),
        (["a0", "b0", "zebra"], 3, ValueError, "k=3.*found, 2.*'zebra'"),
        ([], None, ValueError, "empty"),
        (None, 0, ValueError, "k=0"),
        (None, 2.5, ValueError, "k=2.5"),
        (3, None, TypeError, "as k="),
        ([1.5, 2], None, TypeError, "str or int"),
        ("a0 b0", None, FileNotFoundError, "in a list"),
    ],
)
def test_bad_calls(planted, words, k, error, message):
    with pytest.raises(error, match=message):
        cluster(planted(), words, k)


def test_a_nan_is_named(planted):
    vectors = planted()
    vectors.vectors[3, 0] = np.nan
    with pytest.raises(ValueError, match="'a3'"):
        cluster(vectors, k=2)


def test_names_and_aliases(tmp_path, topical_lines):
    names = tmp_path / "names.txt"
    names.write_text("Mr Darcy\tDarcy\r\nElizabeth\tLizzy\r\nAhab\r\nNobody\r\n", "utf-8-sig")
    topics = [["Darcy", "Lizzy", "ball", "tea"], ["Ahab", "whale", "sea"]]
    model = fastw2v.train(topical_lines(topics, 200), tokenizer="english", names=names, threads=1)
    clusters = cluster(model, names, 2)
    assert clusters.labels == {"mr_darcy": 0, "elizabeth": 0, "ahab": 1}
    assert "never occurs" in clusters.missing["Nobody"]
    by_alias = pickle.loads(pickle.dumps(cluster(model, ["Darcy", "Lizzy", "Ahab", "ahab"], 2)))
    assert by_alias.labels == clusters.labels
    assert by_alias.labels["Lizzy"] == 0
    with pytest.raises(KeyError):
        by_alias.labels["whale"]


def test_an_alias_lends_its_vector_to_a_name_without_one(planted):
    clusters = cluster(planted(), {"Ann": ["Annie", "a0"], "a1": [], "b0": []}, 2)
    assert clusters.labels == {"Ann": 0, "a1": 0, "b0": 1}


def test_a_names_file_is_read_in_the_encoding_of_the_models_text(tmp_path):
    (tmp_path / "text").write_text("Ян и Яна\n" * 20, "cp1251")
    (tmp_path / "names").write_text("Ян\nЯна\n", "cp1251")
    model = fastw2v.train(tmp_path / "text", encoding="cp1251", epochs=1)
    assert list(cluster(model, tmp_path / "names").labels) == ["Ян", "Яна"]


def test_a_main_name_is_nobodys_alias(planted):
    assert cluster(planted(), {"a0": ["b0"], "b0": []}, 2).labels == {"a0": 0, "b0": 1}


@pytest.fixture
def awkward(planted):
    return cluster(Vectors(AWKWARD, planted((3, 3)).vectors), k=2)


def test_tables(awkward):
    assert "&lt;/script&gt;" in awkward._repr_html_()
    assert "</script>" not in awkward._repr_html_()
    pytest.importorskip("pandas")
    frame = awkward.to_frame()
    assert list(frame.columns) == ["word", "cluster", "typicality"]
    assert dict(zip(frame.word, frame.cluster, strict=True)) == awkward.labels


def test_no_word_is_saved_as_a_formula(awkward, tmp_path):
    awkward.save(tmp_path / "c.csv")
    with open(tmp_path / "c.csv", encoding="utf-8-sig", newline="") as file:
        saved = {row["word"] for row in csv.DictReader(file)}
    assert saved == {"</script>", "$x$", "'=1+1", "a\\tb", "'-1", "北京"}
    with pytest.raises(ValueError, match=r"\.csv"):
        awkward.save(tmp_path / "c.doc")
    openpyxl = pytest.importorskip("openpyxl")
    awkward.save(tmp_path / "c.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "c.xlsx").active["A"]
    assert {cell.data_type for cell in cells} == {"s"}
    assert "=1+1" in {cell.value for cell in cells}


def test_projector_files(planted, tmp_path):
    vectors = Vectors(["a\nb", " ", "北京", "c"], planted((2, 2)).vectors)
    fastw2v.export_projector(vectors, tmp_path / "logs")
    metadata = tmp_path / "logs" / "metadata.tsv"
    assert metadata.read_text("utf-8").splitlines() == ["a\\nb", "' '", "北京", "c"]
    assert np.array_equal(np.loadtxt(tmp_path / "logs" / "vectors.tsv", "f4"), vectors.vectors)
    assert "vectors.tsv" in (tmp_path / "logs" / "projector_config.pbtxt").read_text()
    with pytest.warns(UserWarning, match="'zebra'"):
        fastw2v.export_projector(vectors, metadata.parent, cluster(vectors, ["c", "zebra"], 1))
    assert metadata.read_text("utf-8") == "word\tcluster\nc\t0\n"
