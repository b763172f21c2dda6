"""Interruptions, full disks, forks and other trouble during training."""

import _thread
import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastw2v

EXACT = {"min_count": 1, "sample": 0, "vector_size": 12, "epochs": 3}
SCRIPT = """
import sys, time, fastw2v
text = [[f"t{i % 6}w{i * j % 23}" for j in range(10)] for i in range(3000)]
def report(model, record):
    print(record.epoch)
    if record.epoch == int(sys.argv[3]):
        time.sleep(600)  # However late the kill comes, the run has not ended.
model = fastw2v.train(text, epochs=60, threads=1, checkpoint=sys.argv[1], on_epoch=report)
model.save(sys.argv[2])
"""


def test_ctrl_c_ends_an_endless_epoch_and_its_threads(tmp_path):
    before = set(threading.enumerate())

    def interrupt():
        while not any(thread.name.startswith("fastw2v") for thread in threading.enumerate()):
            time.sleep(0.01)
        time.sleep(0.2)
        _thread.interrupt_main()

    text = fastw2v.Corpus([list(map(str, range(1_000))) * 1_000])
    options = {"window": 500, "negative": 500, "sample": 0, "checkpoint": tmp_path / "run.fw2v"}
    interrupter = threading.Thread(target=interrupt)
    interrupter.start()
    with pytest.raises(KeyboardInterrupt):
        fastw2v.train(text, threads=3, progress=True, **options)
    interrupter.join()
    assert set(threading.enumerate()) <= before
    assert not list(tmp_path.iterdir())


def test_a_callbacks_error_reaches_the_caller_and_leaves_no_thread(topics):
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        fastw2v.train(topics, threads=4, on_epoch=lambda *_: 1 / 0, **EXACT)
    assert set(threading.enumerate()) <= before


def vectors_for(seed):
    text = [[f"w{i * j % 23}" for j in range(10)] for i in range(3_000)]
    return fastw2v.train(text, threads=1, seed=seed, **EXACT).vectors


def test_trainings_at_once_do_not_disturb_each_other():
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(vectors_for, range(3)))
    np.testing.assert_array_equal(together, [vectors_for(seed) for seed in range(3)])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_training_works_after_fork():
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("no fork")
    expected = vectors_for(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply(vectors_for, (1,)), expected)


def test_training_works_under_spawn(topics, purity):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert purity(pool.apply(fastw2v.train, (topics,), EXACT)) > 0.97


def test_a_killed_run_resumes_to_the_same_vectors(tmp_path):
    def command(name, last_epoch="0"):
        paths = tmp_path / f"{name}.fw2v", tmp_path / f"{name}.bin"
        return [sys.executable, "-c", SCRIPT, *paths, last_epoch]

    with subprocess.Popen(command("killed", "30")) as process:
        while not (tmp_path / "killed.fw2v").exists() and process.poll() is None:
            time.sleep(0.005)
        assert process.poll() is None
        process.kill()
    done = len(fastw2v.load(tmp_path / "killed.fw2v").history)
    assert 1 <= done <= 30
    for name, first in (("killed", done + 1), ("unbroken", 1)):
        epochs = subprocess.check_output(command(name)).split()
        assert list(map(int, epochs)) == list(range(first, 61))
    assert (tmp_path / "killed.bin").read_bytes() == (tmp_path / "unbroken.bin").read_bytes()


def test_a_full_disk_leaves_the_last_checkpoint_whole(topics, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_disk(model, epoch):
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_096, limits[1]))

    try:
        with pytest.raises(OSError, match=r"run\.fw2v"):
            fastw2v.train(topics, checkpoint=tmp_path / "run.fw2v", on_epoch=fill_disk, **EXACT)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.name for path in tmp_path.iterdir()] == ["run.fw2v"]
    assert len(fastw2v.load(tmp_path / "run.fw2v").history) == 1
