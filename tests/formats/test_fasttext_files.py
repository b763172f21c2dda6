"""fastText's `.bin` files, against a plain reference and against gensim's reader."""

import gzip
import pickle
import struct
import warnings
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastw2v
from fastw2v.vectors.subwords import Cutting
from tests.support.fasttext_files import FastTextFile, buckets_of

UNSEEN = ["caat", "cafés", "文", "😀😀", "a", "", "two words", "Cat", "a\u3000b"]
WORDS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=9)
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fasttext")


@pytest.fixture
def write(tmp_path):
    def write(content, name="model.bin"):
        (tmp_path / name).write_bytes(bytes(content))
        return tmp_path / name

    return write


def assert_agrees(vectors, file, words):
    np.testing.assert_allclose(vectors[words], [file.vector(word) for word in words], atol=1e-6)


@pytest.mark.parametrize(
    ("word", "length", "place", "bucket"),
    [("the", 3, 0, 1151151), ("ing", 4, 1, 590751), ("é", 3, 0, 806231), ("😀", 1, 0, 31496)],
)
def test_buckets_are_fasttexts(word, length, place, bucket):
    assert Cutting(length, length, 2_000_000).cut([word])[1][place] == bucket


@SEEDED
@given(st.lists(st.text(st.characters(codec="utf-8"))), st.integers(1, 4), st.integers(0, 4))
def test_any_word_is_cut_as_the_reference_cuts_it(words, min_n, more):
    cutting = Cutting(min_n, min_n + more, 1_000_003)
    starts, buckets = cutting.cut(words)
    found = [part.tolist() for part in np.split(buckets, starts[1:])[:-1]]
    assert found == [buckets_of(word, *cutting) for word in words]


@pytest.mark.parametrize("mmap", [False, True])
@pytest.mark.parametrize("version", [None, 11, 12])
def test_seen_and_unseen_words_get_fasttexts_vectors(write, version, mmap):
    file = FastTextFile(version=version)
    model = fastw2v.load(write(file, "any.name"), mmap=mmap)
    assert model.words == file.words
    assert model.counts.tolist() == [6, 5, 4, 3, 2, 1]
    assert_agrees(model, file, file.words + UNSEEN)
    assert (model.settings.window, model.settings.negative, model.settings.max_n) == (4, 6, 4)
    np.testing.assert_array_equal(model.output_vectors, file.outputs)


@pytest.mark.parametrize("packing", ["plain", "mapped", "gz", "zip"])
@pytest.mark.parametrize("limit", [None, 2, 99])
def test_a_limit_keeps_the_ngrams(write, tmp_path, packing, limit):
    file = FastTextFile(bucket=70_000, width=16)  # Over the size up to which a stream is peeked at.
    path = write(gzip.compress(bytes(file), 0) if packing == "gz" else file)
    if packing == "zip":
        with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
            archive.writestr("README", "Notes.")
            archive.writestr("model.bin", bytes(file))
    vectors = fastw2v.load(path, limit=limit, mmap=packing == "mapped")
    assert vectors.words == file.words[:limit]
    assert isinstance(vectors, fastw2v.Model) == (limit != 2)
    assert_agrees(vectors, file, vectors.words + UNSEEN)


def test_a_mapped_model_composes_only_what_is_asked_for(write):
    file = FastTextFile([f"word{number}" for number in range(5000)])
    mapped, whole = fastw2v.load(write(file), mmap=True), fastw2v.load(write(file, "copy"))
    assert mapped.similarity("word7", "wort") == whole.similarity("word7", "wort")
    assert len(mapped._matrix._first) == 0
    assert mapped.most_similar("wort", restrict_vocab=9) == whole.most_similar(
        "wort", restrict_vocab=9
    )
    assert len(mapped._matrix._first) == 9
    np.testing.assert_array_equal(mapped.vectors, whole.vectors)
    assert not mapped.vectors.flags.writeable
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(mapped))[UNSEEN], whole[UNSEEN])


def test_a_large_mapped_model_finds_its_words_without_a_dict(write, monkeypatch):
    monkeypatch.setattr("fastw2v.vectors.lookup._INDEXED_AT_ONCE", 0)
    mapped = fastw2v.load(write(file := FastTextFile()), mmap=True)
    assert not isinstance(mapped.index, dict)
    for vectors in (mapped, pickle.loads(pickle.dumps(mapped))):
        assert vectors.index == {word: row for row, word in enumerate(file.words)}
        assert "caat" not in vectors
        assert_agrees(vectors, file, file.words + UNSEEN)
    assert len(mapped.most_similar("caat", exclude=["cat"])) == len(file.words) - 1
    with pytest.raises(ValueError, match="damaged: 'a' is listed 2 times"):
        fastw2v.load(write(FastTextFile(["a", "b", "a"]), "twice"), mmap=True)


def test_only_a_plain_file_is_mapped(write):
    with pytest.raises(ValueError, match="mmap=True needs a plain"):
        fastw2v.load(write(gzip.compress(bytes(FastTextFile()))), mmap=True)


def test_a_classifier_gives_its_word_vectors(write):
    file = FastTextFile(labels=("__label__a", "__label__b"), loss=3)
    vectors = fastw2v.load(write(file))
    assert type(vectors) is fastw2v.Vectors
    assert vectors.words == file.words
    assert_agrees(vectors, file, file.words + UNSEEN)


@pytest.mark.parametrize("given", [{"max_n": 0, "min_n": 0}, {"version": 11}, {"bucket": 0}])
def test_without_character_ngrams_an_unseen_word_has_no_vector(write, given):
    file = FastTextFile(labels=("__label__a",), **given)
    vectors = fastw2v.load(write(file))
    np.testing.assert_array_equal(vectors.vectors, file.inputs[: len(file.words)])
    with pytest.raises(KeyError):
        vectors["caat"]


@pytest.mark.parametrize("given", [{"pruned": 0}, {"pruned": 7}, {"is_quantised": True}])
def test_a_quantised_file_is_refused_by_name(write, given):
    with pytest.raises(ValueError, match=r"quantised .*\.ftz.* Load the \.bin"):
        fastw2v.load(write(bytes(FastTextFile(labels=("__label__a",), **given))[:400]))


def test_a_word_that_is_not_utf8_is_cut_by_its_bytes(write):
    file = FastTextFile(["cat", "dog", "caf\udce9"], min_n=6, max_n=6, bucket=1)
    with pytest.warns(UserWarning, match="unreadable bytes"):
        vectors = fastw2v.load(write(file))
    np.testing.assert_allclose(vectors["caf\ufffd"], file.inputs[2:].mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"mmap": True}, {"pack": gzip.compress}])
def test_a_file_cut_anywhere_is_an_error(write, options):
    data, pack = bytes(FastTextFile(bucket=3, width=2)), options.get("pack", bytes)
    for length in range(4, len(data)):
        with pytest.raises(ValueError, match="cut short"):
            fastw2v.load(write(pack(data[:length])), mmap="mmap" in options)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ({4: 13}, "version 13"),
        ({8: 0}, "do not fit"),
        ({8: 60_000}, "has the shape"),
        ({8: 2**31 - 1}, "limit is 65,536"),
        ({40: -1}, "do not fit"),
        ({40: 900_000_000}, "has the shape"),
        ({48: 2**31 - 1}, "limit is 100"),
        ({64: 400_000_000, 68: 400_000_000}, "promises at least"),
        ({68: 5, 72: 1}, "dictionary does not match"),
        ({-4: 0x7FC00000}, "NaN"),
    ],
)
def test_a_header_is_not_believed(write, pack, edit, complaint):
    data = bytearray(bytes(FastTextFile()))
    for place, value in edit.items():
        struct.pack_into("<i", data, place, value)
    with pytest.raises(ValueError, match=complaint):
        fastw2v.load(write(pack(data)))


def test_repeated_words_and_further_bytes_are_damage(write):
    with pytest.raises(ValueError, match="damaged: 'a' is listed 2 times"):
        fastw2v.load(write(FastTextFile(["a", "b", "a"])))
    with pytest.raises(ValueError, match="goes on after its end"):
        fastw2v.load(write(bytes(FastTextFile()) + b"\0"))


@settings(SEEDED, max_examples=400)
@given(
    st.lists(st.tuples(st.integers(0, 260), st.integers(0, 8), st.binary(max_size=8)), max_size=4),
    st.sampled_from([{}, {"mmap": True}, {"limit": 2}]),
    st.sampled_from([None, 12]),
)
def test_a_garbled_file_loads_or_is_a_value_error(folder, edits, options, version):
    data = bytearray(bytes(FastTextFile(bucket=3, width=2, version=version)))
    for place, removed, added in edits:
        data[place : place + (len(added) if removed else 1)] = added
    (path := folder / f"{hash(bytes(data))}.bin").write_bytes(data)
    with warnings.catch_warnings(action="ignore"):
        try:
            vectors = fastw2v.load(path, **options)
        except ValueError as error:
            if path.name not in str(error):
                raise
            return
    assert vectors[vectors.words].shape == vectors.vectors.shape


@SEEDED
@given(st.lists(WORDS, min_size=1, unique=True), WORDS, st.integers(1, 6), st.sampled_from([1, 2]))
def test_any_model_is_read_and_written_back(folder, words, unseen, max_n, loss):
    file = FastTextFile(words, min_n=1, max_n=max_n, loss=loss)
    (folder / "in.bin").write_bytes(bytes(file))
    model = fastw2v.load(folder / "in.bin")
    assert_agrees(model, file, [*words, *([] if model.find(unseen) else [unseen])])
    model.save_fasttext(folder / "out.bin")
    assert (folder / "out.bin").read_bytes()[84:] == bytes(file)[84:]


@pytest.mark.parametrize("name", ["out.bin", "out.bin.gz", "out.fw2v"])
@pytest.mark.parametrize("options", [{}, {"limit": 3}, {"mmap": True}])
def test_edited_vectors_are_saved_as_they_are(write, tmp_path, name, options):
    vectors = fastw2v.load(write(FastTextFile()), **options)
    vectors.vectors = vectors.vectors * 2
    vectors.words = [word.upper() for word in vectors.words]
    (vectors.save if "fw2v" in name else vectors.save_fasttext)(tmp_path / name)
    words = vectors.words + UNSEEN
    np.testing.assert_allclose(fastw2v.load(tmp_path / name)[words], vectors[words], atol=1e-5)


def test_plain_vectors_are_written_without_ngrams(tmp_path):
    fastw2v.Vectors([3, 7], [[1, 2], [3, 4]]).save_fasttext(tmp_path / "v.bin")
    assert fastw2v.load(tmp_path / "v.bin")["7"].tolist() == [3, 4]
    with pytest.raises(ValueError, match="without NUL"):
        fastw2v.Vectors(["a\0"], [[1]]).save_fasttext(tmp_path / "v.bin")


@pytest.mark.parametrize("name", ["crime-and-punishment", "lee_fasttext_new", "non_ascii_fasttext"])
def test_gensim_reads_real_files_and_our_copies_alike(tmp_path, name):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    path = pytest.importorskip("gensim.test.utils").datapath(f"{name}.bin")
    model = fastw2v.load(path)
    model.save_fasttext(tmp_path / "copy.bin")
    words = [word for word in model.words if word != "</s>"] + ["хозяйкам", "příliš", "nights"]
    for theirs in map(fasttext.load_facebook_vectors, (path, str(tmp_path / "copy.bin"))):
        np.testing.assert_allclose(model[words], theirs[words], atol=1e-5)
