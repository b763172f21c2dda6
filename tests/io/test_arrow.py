import gzip
import io
import sys

import pytest

from fastw2v import Corpus, Pipeline
from fastw2v.corpus import dividing
from fastw2v.io import arrow

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")

pytestmark = pytest.mark.filterwarnings("error:.*LazyFrame")

IDS = [[3, 2**62, 3], None, [], [-1, 3], [7, 8], [8, 9, 3], [1, 2]]
WORDS = [row and [f"w{token}" for token in row] for row in IDS]
COLUMNS = {"ids": IDS, "words": WORDS, "text": [(row and " ".join(row)) or None for row in WORDS]}
EXPECTED = {"ids": IDS, "words": WORDS, "text": WORDS}


def rows(lists):
    return [row or [] for row in lists]


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(arrow, "_BATCH_ROWS", 2)


def parquet(table, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(table, path, row_group_size=3)
    return path


def spark_folder(table, folder):
    parquet(table[:4], folder / "day=1" / "part-0.parquet")
    parquet(table[4:], folder / "day=2" / "part-0.parquet")
    for note in ("_SUCCESS", "README.md", ".part-0.parquet.crc", "day=1/_committed_1"):
        (folder / note).write_text("{}")
    return folder


def feather(table, folder):
    with pa.ipc.new_file(folder / "a.arrow", table.schema) as writer:
        writer.write_table(table, 3)
    return folder / "a.arrow"


def packed(table, folder):
    return io.BytesIO(gzip.compress(parquet(table, folder / "a").read_bytes()))


def saved_dataset(table, folder):
    """With the file that a `map` of the loaded dataset leaves there."""
    hugging_face(table).save_to_disk(folder)
    sys.modules["datasets"].load_from_disk(str(folder)).map(dict)
    return folder


def hugging_face(table):
    return pytest.importorskip("datasets").Dataset(table)


SOURCES = {
    "file": lambda table, folder: parquet(table, folder / "no-suffix"),
    "folder": spark_folder,
    "feather": feather,
    "stream": packed,
    "table": lambda table, _: pa.concat_tables([table[:3], table[3:]]),
    "batch": lambda table, _: table.to_batches()[0],
    "reader": lambda table, _: table.to_reader(3),
    "opened": lambda table, folder: pq.ParquetFile(parquet(table, folder / "a")),
    "batches": lambda table, _: iter(table.to_batches(3)),
    "frames": lambda table, _: [table[:3].to_pandas(), table[3:].to_pandas()],
    "saved": saved_dataset,
    "dataset": lambda table, _: pytest.importorskip("pyarrow.dataset").dataset(table),
    "polars": lambda table, _: pytest.importorskip("polars").from_arrow(table),
    "lazy": lambda table, _: pytest.importorskip("polars").from_arrow(table).lazy(),
    "pandas": lambda table, _: table.to_pandas(),
    "hugging face": lambda table, _: hugging_face(table),
    "streamed": lambda table, _: hugging_face(table).to_iterable_dataset(),
}


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("kind", SOURCES)
def test_each_source_gives_its_column(kind, column, tmp_path):
    source = SOURCES[kind](pa.table(COLUMNS), tmp_path)
    assert list(Corpus(source, column=column.upper())) == rows(EXPECTED[column])


@pytest.mark.parametrize("column", [None, "other"])
@pytest.mark.parametrize("kind", SOURCES)
def test_a_missing_column_lists_the_others(kind, column, tmp_path):
    with pytest.raises(ValueError, match="columns are: 'ids', 'words', 'text'"):
        Corpus(SOURCES[kind](pa.table(COLUMNS), tmp_path), column=column)


@pytest.mark.parametrize("kind", ["file", "folder", "feather", "saved", "table", "polars"])
@pytest.mark.parametrize("column", ["ids", "text"])
def test_shares_hold_each_row_once(kind, column, tmp_path):
    pipeline = Pipeline.from_options(column=column)
    shares = dividing.shares(SOURCES[kind](pa.table(COLUMNS), tmp_path), 3, pipeline)
    parts = [list(Corpus.read(share, pipeline, check=False)) for share in shares]
    assert sorted(row for part in parts for row in part) == sorted(rows(EXPECTED[column]))
    assert all(parts)


@pytest.mark.parametrize(
    ("kind", "lists"),
    [
        (pa.large_list(pa.uint8()), [[1, 2], None, [2, 255]]),
        (pa.list_(pa.int32(), 2), [[1, 2], None, [2, 3]]),
        (pa.list_view(pa.int64()), [[1, 2], None, [2, 3]]),
        (pa.list_(pa.dictionary(pa.int8(), pa.int64())), [[10, 20], None, [20, 30]]),
        (pa.list_(pa.dictionary(pa.int8(), pa.string())), [["a b", "c"], None, ["c"]]),
        (pa.list_(pa.large_string()), [["a b", "c"], None, ["c"]]),
    ],
    ids=str,
)
def test_each_kind_of_list_after_a_slice(kind, lists):
    array = pa.array([lists[-1], *lists], kind)[1:]
    for source in (
        array,
        pa.chunked_array([array[:1], array[1:]]),
        pa.table({"only": array}),
        iter(array),
    ):
        assert list(Corpus(source)) == rows(lists)


def test_polars_columns():
    pl = pytest.importorskip("polars")
    assert list(Corpus(pl.concat([pl.Series(WORDS[:3]), pl.Series(WORDS[3:])]))) == rows(WORDS)
    assert list(Corpus(pl.Series(IDS))) == rows(IDS)
    assert list(Corpus(pl.Series(WORDS, dtype=pl.List(pl.Categorical)))) == rows(WORDS)
    assert list(Corpus(pl.Series(["a b", "b c"], dtype=pl.Categorical))) == [["a", "b"], ["b", "c"]]


def test_a_hugging_face_dataset_keeps_its_selection():
    dataset = hugging_face(pa.table(COLUMNS)).select([6, 0])
    assert list(Corpus(dataset, column="ids")) == list(Corpus(dataset["ids"])) == [IDS[6], IDS[0]]
    shouted = dataset.with_transform(lambda rows: {"text": list(map(str.upper, rows["text"]))})
    assert next(iter(Corpus(shouted, column="text"))) == ["W1", "W2"]
    assert next(iter(Corpus(shouted["text"]))) == ["W1", "W2"]
    with pytest.raises(TypeError, match="splits 'train'"):
        Corpus(sys.modules["datasets"].DatasetDict(train=dataset), column="ids")


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (pa.array([[1, 2], [3], [4, None]]), ValueError, "null inside the list of row 2"),
        (pa.array([[1, 2**63]], pa.list_(pa.uint64())), ValueError, "int64"),
        (pa.array([[1.5, 2.0]]), TypeError, "float"),
        (pa.array([1, 2]), TypeError, "Group the rows"),
    ],
)
def test_a_column_that_is_no_sequence_is_explained(array, error, message, tmp_path):
    with pytest.raises(error, match=message):
        Corpus(parquet(pa.table({"s": array}), tmp_path / "a.parquet"))


def test_files_that_disagree_or_are_cut_short_are_named(tmp_path):
    first = parquet(pa.table({"s": IDS}), tmp_path / "a.parquet")
    parquet(pa.table({"s": WORDS}), tmp_path / "b.parquet")
    with pytest.raises(TypeError, match=r"b\.parquet, the corpus mixes"):
        Corpus(tmp_path)
    first.write_bytes(first.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"a\.parquet is cut short"):
        Corpus(first)


def test_a_text_may_start_as_parquet_does(tmp_path):
    (tmp_path / "a.txt").write_text("PAR1 is a receptor\n")
    assert Corpus(tmp_path / "a.txt").words[0] == "PAR1"


def test_without_pyarrow_the_extra_is_named(tmp_path, monkeypatch):
    path = parquet(pa.table({"s": IDS}), tmp_path / "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ImportError, match=r"fastw2v\[tables\]"):
        Corpus(path)


def test_a_pyarrow_that_refuses_numpy_gets_a_remedy(tmp_path, monkeypatch):
    path = parquet(pa.table({"s": IDS}), tmp_path / "a.parquet")
    (tmp_path / "pyarrow.py").write_text("raise ImportError('pyarrow requires NumPy 2.0 or newer')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "pyarrow")
    with pytest.raises(ImportError, match="pyarrow<26"):
        Corpus(path)
