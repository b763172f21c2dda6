"""A column of Arrow data in batches: from Parquet, Feather, pyarrow, polars or Hugging Face."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from fastw2v._util.extras import require
from fastw2v.io import columns, streams
from fastw2v.io.columns import Column
from fastw2v.io.decoding import TextFile
from fastw2v.io.integer_lists import IntegerLists

NAME = "The source"

Part = tuple[int, int]
"""A part's number, and the number of parts."""

# Enough to make a call's cost small beside short rows, and few enough to hold long ones.
_BATCH_ROWS = 2048
# Its first page or its footer follows the name, so a text that starts with the name differs.
_PARQUET = b"PAR1\x15"
_FEATHER = b"ARROW1\0\0"
_STREAM = b"\xff\xff\xff\xff"


def matches(file: TextFile) -> bool:
    head = file.content.peek(8)
    is_named = file.name.lower().endswith(".parquet")
    return head.startswith((_PARQUET, _FEATHER, _STREAM)) or (is_named and head.startswith(b"PAR1"))


def read_column(file: TextFile, column: Column | None, part: Part = (0, 1)) -> Iterator[Any]:
    """The cells of a file, or of one `part` of its rows."""
    pa, head = _pyarrow(), file.content.peek(8)
    with streams.seekable(file.content) as stream:
        stream.seek(0)
        try:
            if head.startswith((_FEATHER, _STREAM)):
                arrays = _ipc_arrays(stream, head == _FEATHER, column, file.name, part)
            else:
                # Left to its defaults, pyarrow would hold a whole row group.
                options = {"buffer_size": streams.BLOCK_BYTES, "pre_buffer": False}
                opened = _pyarrow(".parquet").ParquetFile(stream, **options)
                chosen = choose(opened.schema_arrow.names, column, file.name, False)
                arrays = _parquet_arrays(opened, chosen, part)
            yield from cells(arrays, file.name)
        except (pa.ArrowException, OSError) as error:
            raise ValueError(
                f"{file.name} is cut short or damaged ({error!s:.200}). Fetch or save it again."
            ) from error


def _pyarrow(submodule: str = "") -> Any:
    try:
        return require(f"pyarrow{submodule}", "tables")
    except ImportError as error:
        if "requires NumPy" not in str(error):  # pyarrow does not tell pip that it does.
            raise
        raise ImportError(f'{error}. To keep this NumPy, pip install "pyarrow<26".') from error


def _parquet_arrays(file: Any, chosen: str, part: Part = (0, 1)) -> Iterator[Any]:
    number, parts = part
    # The wanted rows, counted from the row that comes next.
    start, stop = (file.metadata.num_rows * at // parts for at in (number, number + 1))
    for group in range(file.num_row_groups):
        rows = file.metadata.row_group(group).num_rows
        if start < rows and stop > 0:
            passed = 0
            for batch in file.iter_batches(_BATCH_ROWS, [group], [chosen], use_threads=False):
                yield batch.column(chosen)[max(0, start - passed) : stop - passed]
                if (passed := passed + len(batch)) >= stop:
                    break
        start, stop = start - rows, stop - rows


def _ipc_arrays(
    stream: Any, is_feather: bool, column: Column | None, name: str, part: Part
) -> Iterator[Any]:
    ipc = _pyarrow(".ipc")
    file = ipc.open_file(stream) if is_feather else ipc.open_stream(stream)
    chosen = choose(file.schema.names, column, name, False)
    number, parts = part
    for batch in map(file.get_batch, range(file.num_record_batches)) if is_feather else file:
        start, stop = (len(batch) * at // parts for at in (number, number + 1))
        yield batch.column(chosen)[start:stop]


def arrays_of(source: Any, column: Column | None, is_optional: bool) -> Iterable[Any] | None:
    """The pyarrow arrays that make up a table's column. None if `source` is no Arrow data."""
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if "datasets" in libraries and hasattr(source, "with_format"):
        return _dataset_arrays(source, column, is_optional)
    if "datasets" in libraries and hasattr(getattr(source, "source", None), "with_format"):
        return _dataset_arrays(source.source, source.column_name, False)  # One of its columns.
    if "polars" in libraries and hasattr(source, "collect_schema"):
        return _polars_arrays(source, column, is_optional)
    if "pandas" in libraries or not ("pyarrow" in libraries or _gives_stream(source)):
        return None
    if hasattr(source, "type") or hasattr(source, "dtype"):
        return _lone_column(source, None if is_optional else column)
    if hasattr(source, "schema_arrow"):
        return _parquet_arrays(source, choose(source.schema_arrow.names, column, NAME, is_optional))
    if hasattr(source, "scanner"):  # A pyarrow dataset, which can skip the other columns.
        chosen = choose(source.schema.names, column, NAME, is_optional)
        batches = source.to_batches(columns=[chosen], batch_size=_BATCH_ROWS)
    elif _gives_stream(source):
        batches = _pyarrow().RecordBatchReader.from_stream(source)
        chosen = choose(batches.schema.names, column, NAME, is_optional)
    else:
        raise TypeError(
            f"The source is a {type(source).__name__}. Pass its path, a table, or its batches."
        )
    return (batch.column(chosen) for batch in batches)


def _gives_stream(source: Any) -> bool:
    return hasattr(source, "__arrow_c_stream__")


def _polars_arrays(source: Any, column: Column | None, is_optional: bool) -> Iterator[Any]:
    pa = _pyarrow()
    chosen = choose(source.collect_schema().names(), column, NAME, is_optional)
    query, is_lazy = source.lazy().select(chosen), hasattr(source, "collect_batches")
    frames = query.collect_batches() if is_lazy else [query.collect()]
    return (pa.chunked_array(frame.get_column(chosen)) for frame in frames)


def _lone_column(source: Any, column: Column | None) -> Iterable[Any] | None:
    if column is not None:
        raise TypeError("column= needs a table, but this is one column. Leave column= out.")
    try:
        pa = _pyarrow()
    except ImportError:
        return None  # It is then read as any other iterable is.
    return [pa.chunked_array(source) if _gives_stream(source) else source]


def _dataset_arrays(source: Any, column: Column | None, is_optional: bool) -> Iterable[Any] | None:
    """Through the dataset's own methods, which know of its shuffles and filters."""
    if isinstance(source, dict):
        raise TypeError(
            f"The dataset has the splits {', '.join(map(repr, source))}. Pass one of them."
        )
    if not source.column_names or getattr(source, "format", {}).get("type") == "custom":
        return None  # Records that are unknown or transformed are read one by one.
    chosen = choose(source.column_names, column, "The dataset", is_optional)
    tables = source.select_columns([chosen]).with_format("arrow").iter(_BATCH_ROWS)
    return (table.column(chosen) for table in tables)


def choose(names: Sequence[str], column: Column | None, table: str, is_optional: bool) -> str:
    """The name that `column` stands for. A table's only column need not be named."""
    position = None if column is None else columns.match_column(names, column, table)
    if position is None and str(column).isdecimal() and int(str(column)) < len(names):
        position = int(str(column))
    if position is None and (len(names) != 1 or not (column is None or is_optional)):
        raise columns.missing_column(table, names, column)
    return names[position or 0]


def cells(arrays: Iterable[Any], name: str) -> Iterator[Any]:
    """A text or a token list for each row. Lists of integers come many at once."""
    rows = 0
    for array in arrays:
        for start in range(0, len(array), _BATCH_ROWS):
            batch = array[start : start + _BATCH_ROWS]
            if hasattr(batch, "chunks"):  # A shuffled dataset has one for each row.
                batch = batch.combine_chunks() if batch.num_chunks > 1 else batch.chunk(0)
            yield from _cells(batch, name, rows + start)
        rows += len(array)


def _cells(array: Any, name: str, first_row: int) -> Iterable[Any]:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_integer(array.type):
        raise TypeError(
            f"{name} has one integer in each row of this column, but each row must be a whole "
            "sequence. Group the rows into lists first, one for each session."
        )
    if not pa.types.is_nested(array.type) or not hasattr(array.type, "value_type"):
        return map(columns.cell_text, array.to_pylist())
    lengths = pc.list_value_length(array).fill_null(0).to_numpy()
    tokens = pc.list_flatten(array)
    if pa.types.is_dictionary(tokens.type) and pa.types.is_integer(tokens.type.value_type):
        tokens = tokens.dictionary_decode()
    if tokens.null_count:
        row = np.searchsorted(lengths.cumsum(), pc.index(tokens.is_null(), True).as_py(), "right")
        raise ValueError(
            f"{name} has a null inside the list of row {first_row + row:,}, counted from 0. Drop "
            "the nulls from the lists."
        )
    if pa.types.is_integer(tokens.type):
        return [IntegerLists.of(tokens.to_numpy(), lengths, name)]
    words = tokens.to_pylist()
    return (words[start:stop] for start, stop in pairwise([0, *lengths.cumsum().tolist()]))
