import _thread
import errno
import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import tracemalloc
from itertools import repeat
from pathlib import Path

import psutil
import pytest

import fastw2v
from fastw2v import Corpus
from fastw2v._util import limits, parallel
from fastw2v.corpus import spool
from fastw2v.io import streams
from fastw2v.text import segmenting

LINE = "我们 今天 去 北京 看 长城"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


@pytest.fixture(autouse=True)
def _nothing_is_left(tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("spill")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(streams, "BLOCK_BYTES", 4096)
    monkeypatch.setattr(spool, "SPILL_BYTES", 4096)
    monkeypatch.setattr(segmenting, "_BATCH_CHARACTERS", 500)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    threads, children = set(threading.enumerate()), set(psutil.Process().children())
    yield
    for thread in set(threading.enumerate()) - threads:
        if thread.name == "QueueFeederThread":  # A broken pool of joblib's does not wait for it.
            thread.join(10)
    assert set(threading.enumerate()) <= threads
    # Python's and joblib's trackers of semaphores last as long as the process.
    for child in set(psutil.Process().children()) - children:
        assert "resource_tracker" in " ".join(child.cmdline())
    assert os.name != "posix" or not list(scratch.iterdir())


def run_script(tmp_path, code):
    (tmp_path / "script.py").write_text(code, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(Path(fastw2v.__file__).parent.parent)}
    command = [sys.executable, str(tmp_path / "script.py")]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.mark.parametrize("tokenizer", ["whitespace", "jieba", "rjieba", str.split])
def test_an_error_in_the_iterator_reaches_the_caller(tokenizer):
    def failing():
        yield from repeat(LINE, 1000)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        Corpus(failing(), tokenizer=tokenizer, threads=2)


def test_an_error_in_the_tokenizer_reaches_the_caller():
    with pytest.raises(KeyError, match="last"):
        Corpus([LINE] * 2000 + ["last"], tokenizer={LINE: LINE.split()}.__getitem__, threads=2)


@pytest.mark.parametrize("tokenizer", ["whitespace", "jieba"])
def test_ctrl_c_stops_an_endless_source(tokenizer):
    timer = threading.Timer(0.1, _thread.interrupt_main)

    def endless():
        timer.start()
        yield from repeat(LINE)

    with pytest.raises(KeyboardInterrupt):
        Corpus(endless(), tokenizer=tokenizer, threads=2)
    timer.join()


def test_a_jieba_process_that_dies_is_reported():
    others = set(psutil.Process().children())

    def workers():
        children = set(psutil.Process().children()) - others
        return [child for child in children if "popen_loky" in " ".join(child.cmdline())]

    def texts():
        while not (started := workers()):
            yield LINE
        started.pop().kill()
        yield from repeat(LINE, 1000)

    with pytest.raises(OSError, match="running jieba stopped"):
        Corpus(texts(), tokenizer="jieba", threads=2)


def test_a_file_cut_short_while_it_is_read(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(b"red fox\n" * 50_000)

    def cut_file(text):
        os.truncate(path, 40_000)
        return text.split()

    with pytest.raises(OSError, match=r"a\.txt was cut short while"):
        Corpus(path, tokenizer=cut_file)


@posix_only
def test_a_full_disk(tmp_path):
    code = """
import resource, fastw2v
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
try:
    fastw2v.Corpus(["a b " * 1000] * 2500)
except OSError as error:
    print(error.errno, "TMPDIR" in str(error))
"""
    assert run_script(tmp_path, code) == f"{errno.EFBIG} True"


@posix_only
def test_spilled_ids_are_private_and_nameless():
    with spool.Spool("int32") as values:
        values.append(range(2000))
        status = os.fstat(values._file.fileno())
    assert (status.st_mode & 0o077, status.st_nlink) == (0, 0)


def test_memory_does_not_grow_with_the_text(monkeypatch):
    monkeypatch.setattr(spool, "STEP", 4096)
    peaks = []
    for lines in (20, 200, 2000):
        tracemalloc.start()
        assert len(Corpus(repeat("a b " * 200, lines), threads=1).ids) == 400 * lines
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 500_000


def test_the_vocabulary_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "MAX_VOCABULARY", 1000)
    with pytest.raises(ValueError, match="over 1,000 different words"):
        Corpus(f"a {number}" for number in range(10**12))


def test_a_script_needs_no_main_guard(tmp_path):
    code = f"""
import multiprocessing, fastw2v
multiprocessing.set_start_method("spawn")
print(len(fastw2v.Corpus([{LINE!r}] * 5000, tokenizer="jieba", threads=2).ids))
"""
    assert run_script(tmp_path, code) == "30000"


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_reading_in_a_pool_process(tmp_path, method):
    code = f"""
import multiprocessing, fastw2v
def read(_):
    return fastw2v.Corpus(["red fox runs"] * 300_000, threads=2)
if __name__ == "__main__":
    expected = read(0).fingerprint()
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        print(pool.map(read, [0])[0].fingerprint() == expected)
"""
    assert run_script(tmp_path, code) == "True"
