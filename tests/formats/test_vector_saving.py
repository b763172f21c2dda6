import errno
import gzip
import os
import stat
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from fastw2v import Vectors, load
from fastw2v.formats.saving import check_words_fit
from fastw2v.io import atomic, container
from fastw2v.io.atomic import atomic_open, check_writable

SMALL = Vectors(["a", "b", "c"], [[1, 2], [3, 4], [5, 6]], [9, 8, 7])
NAMES = ["v.fw2v", "v.bin", "v.txt", "v.bin.gz", "v.fw2v.gz"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


def assert_same(loaded, saved):
    assert loaded.words == saved.words
    assert loaded.vectors.tobytes() == saved.vectors.tobytes()


@st.composite
def any_vectors(draw, words):
    names = draw(st.lists(words, max_size=6, unique=True))
    size = draw(st.integers(1, 5))
    bits = st.integers(0, 2**32 - 1).map(lambda n: np.uint32(n).view(np.float32))
    number = st.floats(width=32) | bits
    count = len(names) * size
    numbers = draw(st.lists(number.filter(np.isfinite), min_size=count, max_size=count))
    return Vectors(names, np.array(numbers, np.float32).reshape(-1, size))


WRITABLE = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\v\f\r"), min_size=1)


@settings(derandomize=True, deadline=None, database=None)
@given(any_vectors(WRITABLE))
@example(Vectors(["a"], [[7.038531e-26, -0.0, 1e-45, 3.4028235e38]]))
@example(Vectors(["a"], np.array([[0x15AE43FD, 0x95AE43FD]], np.uint32).view(np.float32)))
@example(Vectors(["\ufeff", "\xa0", "a\u3000b", "x\u2028y", "\0", "中" * 60], np.eye(6)))
def test_word2vec_formats_give_everything_back(tmp_path_factory, vectors):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    for binary in (True, False):
        vectors.save_word2vec_format(path, binary)
        assert_same(load(path), vectors)


@settings(derandomize=True, deadline=None, database=None)
@given(any_vectors(st.text()))
@example(Vectors(["", "new york", "a\nb", "\0", "\ud800", "\xff"], np.eye(6)))
def test_native_format_gives_everything_back(tmp_path_factory, vectors):
    vectors.save(path := tmp_path_factory.getbasetemp() / "round-trip.fw2v")
    assert_same(load(path), vectors)
    assert load(path, limit=2).words == vectors.words[:2]


@pytest.mark.parametrize("name", ["v.bin", "v.txt", "v.vec", "V.BIN", "v.bin.gz", "v.txt.bz2"])
def test_gensim_reads_what_the_name_promises(tmp_path, name):
    keyed_vectors = pytest.importorskip("gensim.models").KeyedVectors
    SMALL.save(tmp_path / name)
    keyed = keyed_vectors.load_word2vec_format(str(tmp_path / name), binary="bin" in name.lower())
    assert_same(Vectors(keyed.index_to_key, keyed.vectors), SMALL)


@pytest.mark.parametrize("name", [*NAMES, "v.txt.xz", "v.bin.zst", "v.model"])
@pytest.mark.parametrize("kind", [str, Path])
def test_any_path_and_compression(tmp_path, name, kind):
    (folder := tmp_path / "语料").mkdir()
    SMALL.save(path := kind(folder / f"données-{name}"))
    assert_same(load(path), SMALL)
    assert len(list(folder.iterdir())) == 1
    assert Path(path).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


@pytest.mark.parametrize("name", ["v.bin", "v.txt"])
@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (Vectors(["new york", "cat"], np.eye(2)), "'new york'.*'new_york'.*native"),
        (Vectors(["", "cat"], np.eye(2)), "''"),
        (Vectors(["a\nb"], [[1]]), "a_b"),
        (Vectors(["x" * 70_000], [[1]]), "limit"),
        (Vectors(["a"], [[np.nan]]), "'a'.*NaN"),
    ],
)
def test_what_would_not_load_is_not_saved(tmp_path, name, vectors, message):
    with pytest.raises(ValueError, match=message):
        vectors.save_word2vec_format(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_words_can_be_checked_before_there_are_vectors():
    check_words_fit(["new york"], "v.fw2v")
    for name in ("v.bin", "v.vec.gz"):
        check_words_fit(["new_york"], name)
        with pytest.raises(ValueError, match="'new york'"):
            check_words_fit(["new york"], name)


def test_version_1_still_loads():
    loaded = load(Path(__file__).parent / "data" / "vectors-v1.fw2v")
    assert_same(loaded, Vectors(["the", "北京", "new york"], [[0.5, -1.25], [2, 3], [0.1, 1e-8]]))
    assert loaded.counts.tolist() == [3 * 2**31, 7, 1]


def test_a_newer_version_says_to_upgrade(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "VERSION", 7)
        SMALL.save(tmp_path / "v")
    with pytest.raises(ValueError, match=r"version 7.*version 1.*Upgrade"):
        load(tmp_path / "v")


def test_a_large_model_is_one_movable_safetensors_file(tmp_path):
    matrix = np.arange(1100 * 10_000, dtype=np.float32).reshape(1100, -1)
    Vectors(map(str, range(1100)), matrix).save(tmp_path / "v")
    (saved,) = tmp_path.iterdir()
    saved.rename(tmp_path / "moved")
    assert np.array_equal(load(tmp_path / "moved").vectors, matrix)
    assert np.array_equal(load_file(tmp_path / "moved")["vectors"], matrix)


def test_mapping_and_limits(tmp_path):
    SMALL.save(path := tmp_path / "v")
    mapped = load(path, mmap=True)
    assert isinstance(mapped.vectors, np.memmap)
    assert not mapped.vectors.flags.writeable
    assert mapped.most_similar("a") == SMALL.most_similar("a")
    assert load(path, limit=2).counts.tolist() == [9, 8]
    assert load(path, limit=2).vectors.flags.writeable
    assert_same(load(path, limit=3), SMALL)
    with zipfile.ZipFile(tmp_path / "z", "w") as archive:
        archive.writestr("v.gz", gzip.compress(path.read_bytes()))
    assert_same(load(tmp_path / "z"), SMALL)


def test_saving_is_repeatable_and_copes_with_strides(tmp_path):
    tensors = {"t": np.arange(6).reshape(2, 3).T, "none": np.zeros((0, 3), np.float32)}
    for name in "ab":
        container.write(tmp_path / name, "test", tensors, {"big": 2**70, "text": "\ud800"})
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    kind, read, meta = container.read(tmp_path / "a", "test")
    assert (kind, meta) == ("test", {"big": 2**70, "text": "\ud800"})
    assert read["t"].tolist() == tensors["t"].tolist()
    with pytest.raises(ValueError, match="test file, not a corpus file"):
        container.read(tmp_path / "a", "corpus")


def test_every_cut_and_changed_byte_of_a_native_file_is_caught(tmp_path):
    SMALL.save(path := tmp_path / "saved.fw2v")
    data = path.read_bytes()
    cut = [data[:at] for at in range(len(data))]
    changed = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in range(len(data))]
    for damaged in cut + changed:
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match=r"saved\.fw2v"):
            load(path)


@pytest.mark.parametrize(
    ("kind", "change", "message"),
    [
        ("vectors", {"vectors": np.ones((2, 2), np.float32)}, "damaged.*3 words but 2 rows"),
        ("vectors", {"rows.x": np.ones(1)}, "damaged.*rows.x"),
        ("vectors", {"vectors": np.ones(3)}, "damaged.*shape"),
        ("vectors", {"vectors": np.full((3, 2), np.nan, np.float32)}, "damaged.*NaN"),
        ("vectors", {"counts": np.full(3, np.nan)}, "damaged.*counts"),
        ("vectors", container.pack_words(["a", "a", "b"]), "damaged.*distinct"),
        ("corpus", {}, "Corpus.load"),
        ("future", {}, "Upgrade"),
    ],
)
def test_a_container_that_makes_no_sense(tmp_path, kind, change, message):
    tensors = {"vectors": SMALL.vectors, **container.pack_words(SMALL.words), **change}
    container.write(tmp_path / "v", kind, tensors, {})
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "v")


def test_a_foreign_safetensors_file(tmp_path):
    save_file({"weight": np.ones(3)}, tmp_path / "v")
    with pytest.raises(ValueError, match="another program"):
        load(tmp_path / "v")


SAVE_PAST_FILE_LIMIT = """
import resource, signal, sys
import numpy as np
from fastw2v import Vectors
import fastw2v.formats.saving, xopen
vectors = Vectors(map(str, range(2000)), np.random.default_rng(0).random((2000, 50)))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
try:
    vectors.save(sys.argv[1])
except OSError as error:
    sys.exit(error.errno)
"""


@posix_only
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("is_killed", [False, True], ids=["error", "killed"])
def test_a_save_that_fails_half_way_keeps_the_old_file(tmp_path, name, is_killed):
    (folder := tmp_path / "out").mkdir()
    SMALL.save(path := folder / name)
    command = [sys.executable, "-c", SAVE_PAST_FILE_LIMIT, path, ("SIG_IGN", "SIG_DFL")[is_killed]]
    code = subprocess.run(command, env={**os.environ, "TMPDIR": str(tmp_path)}).returncode
    assert code < 0 if is_killed else code == errno.EFBIG
    assert_same(load(path), SMALL)
    assert len(list(folder.iterdir())) <= 1 + is_killed


@pytest.mark.parametrize("name", NAMES)
def test_a_rename_that_fails_is_tried_again_and_loses_nothing(tmp_path, monkeypatch, name):
    replace, refusals = os.replace, iter([True, True, False])

    def replace_unless_open(draft, target):
        if Path(target).name == name and next(refusals, True):
            raise PermissionError(errno.EACCES, "Access is denied", str(draft))
        replace(draft, target)

    monkeypatch.setattr(os, "replace", replace_unless_open)
    monkeypatch.setattr(atomic, "_RENAME_PAUSES", (0, 0, 0))
    SMALL.save(path := tmp_path / name)
    newer = Vectors(["new"], [[1, 2]])
    with pytest.raises(PermissionError) as caught:
        newer.save(path)
    (kept,) = set(tmp_path.iterdir()) - {path}
    assert str(kept) in str(caught.value)
    assert_same(load(kept), newer)
    assert_same(load(path), SMALL)


def test_an_interrupted_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), atomic_open(tmp_path / "v"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


@posix_only
@pytest.mark.parametrize("name", NAMES[:2])
def test_links_modes_and_mapped_files(tmp_path, name):
    (tmp_path / "usual").touch()
    SMALL.save(real := tmp_path / "real.fw2v")
    assert real.stat().st_mode == (tmp_path / "usual").stat().st_mode
    real.chmod(0o640)
    (link := tmp_path / name).symlink_to(real)
    mapped = load(real, mmap=True)
    Vectors(mapped.words, mapped.vectors).save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert_same(load(real), SMALL)


@posix_only
@pytest.mark.parametrize("name", NAMES[:2])
def test_a_pipe_is_written_to_and_not_replaced(tmp_path, name):
    os.mkfifo(pipe := tmp_path / name)
    writer = threading.Thread(target=SMALL.save, args=[pipe])
    writer.start()
    assert_same(load(pipe), SMALL)
    writer.join()
    assert pipe.is_fifo()


def test_unwritable_places_are_refused_early(tmp_path):
    with pytest.raises(FileNotFoundError, match="folder"):
        check_writable(tmp_path / "missing" / "v")
    with pytest.raises(IsADirectoryError):
        check_writable(tmp_path)
    with pytest.raises(ValueError, match="archives"):
        SMALL.save(tmp_path / "v.zip")
