"""Real Ray processes, on loopback only."""

import os
import runpy
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import fastw2v
from fastw2v.training.ray import actors

pytestmark = pytest.mark.skipif(
    not find_spec("ray") or sys.platform != "linux", reason="needs Ray, on Linux"
)

RUN = {"ray_workers": 2, "threads": 1, "vector_size": 16, "epochs": 3, "sample": 0}
DRAWS = np.random.default_rng(0).integers(15, size=(2000, 20))
LINES = [" ".join(f"{i % 10}_{word}" for word in row) for i, row in enumerate(DRAWS)]


@pytest.fixture(scope="module", autouse=True)
def ray():
    helper = runpy.run_path(str(Path(__file__).parents[2] / "support" / "loopback.py"))
    with helper["loopback_cluster"](cpus=3) as ray:
        yield ray


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "语料.txt"
    path.write_text("\n".join(LINES))
    return path


@pytest.fixture(scope="module")
def undisturbed(ray, path):
    return fastw2v.train(path, **RUN)


def assert_is_whole(model):
    corpus = fastw2v.Corpus(LINES)
    assert dict(zip(model.words, model.counts, strict=True)) == dict(
        zip(corpus.words, corpus.counts, strict=True)
    )
    assert [epoch.tokens for epoch in model.history] == [40_000] * 3
    assert all(model.most_similar(word)[0][0][0] == word[0] for word in model.words)


def test_one_file_is_shared_out(undisturbed):
    assert type(undisturbed) is fastw2v.Model
    assert_is_whole(undisturbed)


def test_subwords_are_merged_too(path):
    model = fastw2v.train(path, subwords=True, **RUN)
    assert_is_whole(model)
    assert model.most_similar("7_100")[0][0].startswith("7_")


def test_killed_workers_change_nothing(ray, path, undisturbed, monkeypatch, caplog):
    wait, waits, kills = actors.Actors.wait, [], {1: [0], 12: [1], 24: [0, 1]}

    def kill_then_wait(team, *results, **options):
        waits.append(1)
        # One while starting, one in a round, and later both at once.
        for number in kills.pop(len(waits), []):
            ray.kill(team.workers[number])
        wait(team, *results, **options)

    monkeypatch.setattr(actors.Actors, "wait", kill_then_wait)
    model = fastw2v.train(path, **RUN)
    assert_is_whole(model)
    assert np.array_equal(model.vectors, undisturbed.vectors)
    assert not kills
    assert caplog.text.count("done again") >= 3


def test_a_workers_own_error_is_shown(path, monkeypatch):
    class Unfit(actors.Worker):
        def __init__(self, threads):
            raise ImportError("No module named 'otter'")

    monkeypatch.setattr(actors, "Worker", Unfit)
    with pytest.raises(OSError, match=r"(?s)could not start.*No module named 'otter'"):
        fastw2v.train(path, **RUN)


def test_only_a_lack_of_cpus_is_blamed_on_other_jobs(ray, path, monkeypatch):
    class Slow(actors.Worker):
        def __init__(self, threads):
            time.sleep(3)
            super().__init__(threads)

    def wait_for_free(cpus):
        while ray.available_resources().get("CPU", 0) != cpus:
            time.sleep(0.05)

    monkeypatch.setattr(actors, "FREE_CPU_SECONDS", 0)
    monkeypatch.setattr(actors, "Worker", Slow)
    wait_for_free(3)
    assert_is_whole(fastw2v.train(path, **RUN))
    wait_for_free(3)
    other_job = ray.remote(num_cpus=2)(Slow).remote(1)
    wait_for_free(1)
    with pytest.raises(TimeoutError, match="need 2 CPUs, but other jobs have left only 1"):
        fastw2v.train(path, **RUN)
    ray.kill(other_job)


def test_a_checkpoint_resumes(path, undisturbed, tmp_path):
    def interrupt(model, epoch):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fastw2v.train(path, **RUN, checkpoint=tmp_path / "run", on_epoch=interrupt)
    seen = []
    model = fastw2v.train(
        path, **RUN, checkpoint=tmp_path / "run", on_epoch=lambda *a: seen.append(a)
    )
    assert len(seen) == 2
    assert np.array_equal(model.vectors, undisturbed.vectors)


def test_a_dataset(ray):
    pytest.importorskip("ray.data", exc_type=ImportError)  # It needs a recent pyarrow.
    dataset = ray.data.from_items([{"id": 1, "text": line} for line in [*LINES, None]])
    with pytest.raises(ValueError, match="column="):
        fastw2v.train(dataset, **RUN)
    assert_is_whole(fastw2v.train(dataset, column="text", **RUN))
    saved_lists = ray.data.from_items([str(line.split()) for line in LINES])
    assert_is_whole(fastw2v.train(saved_lists, **RUN))


@pytest.mark.parametrize("kind", ["file", "generator"])
def test_all_workers_use_the_tokenizer_that_one_machine_would(tmp_path, kind):
    # Alone, the second share would be taken as already cut.
    lines = ["The fox, the owl. A fox and an owl!"] * 100 + ["The fox saw the Owl"] * 200
    (path := tmp_path / "text.txt").write_text("\n".join(lines))
    model = fastw2v.train(path if kind == "file" else iter(lines), **RUN)
    assert model.pipeline.tokenizer == "words"
    assert set(model.words) == set(fastw2v.Corpus(lines).words)


def test_a_file_that_the_workers_read_is_not_saved_over(path):
    with pytest.raises(ValueError, match="also an input"):
        fastw2v.train(path.parent, **RUN).save(path)


def test_a_saved_corpus(tmp_path):
    fastw2v.Corpus(LINES).save(tmp_path / "corpus")
    assert_is_whole(fastw2v.train(tmp_path / "corpus", **RUN))


def test_training_on_with_an_empty_share(undisturbed):
    model = fastw2v.train(["Red fox runs"] * 20, tokenizer="english", threads=1, epochs=2)
    model.train(["Owl and FOX. " * 20], ray_workers=2)
    assert model.counts[model.words.index("fox")] == 40
    assert model.history[-1].tokens == 60


def test_the_address_variable_is_followed(ray, path, tmp_path, undisturbed):
    address = ray.get_runtime_context().gcs_address
    assert address.startswith("127.0.0.1:")
    script = f"import fastw2v, sys; fastw2v.train(sys.argv[1], **{RUN}).save(sys.argv[2])"
    command = [sys.executable, "-c", script, path, tmp_path / "model"]
    subprocess.run(command, env=os.environ | {"RAY_ADDRESS": address}, check=True)
    assert np.array_equal(fastw2v.load(tmp_path / "model").vectors, undisturbed.vectors)


def test_a_path_that_only_the_driver_sees(path):
    with path.open() as file:
        private = os.dup2(file.fileno(), 987, inheritable=False)
    try:
        with pytest.raises(FileNotFoundError, match="worker cannot see"):
            fastw2v.train(f"/proc/self/fd/{private}", **RUN)
    finally:
        os.close(private)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LINES, {"ray_workers": 4}, "room for 3 such workers"),
        (LINES, {"phrases": True}, "Learn them first"),
        (LINES, {"alpha": 1000}, "too high"),
        (["red", "fox"] * 9, {}, r"\[words\]"),
    ],
)
def test_bad_input(text, options, message):
    with pytest.raises(ValueError, match=message):
        fastw2v.train(text, **RUN | options)


@pytest.mark.parametrize("kind", ["parquet", "dataset"])
def test_integer_tokens(ray, tmp_path, kind):
    parquet = pytest.importorskip("pyarrow.parquet")
    pyarrow = pytest.importorskip("pyarrow")
    if kind == "dataset":
        pytest.importorskip("ray.data", exc_type=ImportError)
    sessions = DRAWS + np.arange(2000)[:, None] % 10 * 2**40
    table = pyarrow.table({"s": sessions.tolist()})
    parquet.write_table(table, tmp_path / "s.parquet")
    model = fastw2v.train(tmp_path if kind == "parquet" else ray.data.from_arrow(table), **RUN)
    assert model.counts.sum() == sessions.size
    assert all(model.most_similar(item)[0][0] >> 40 == item >> 40 for item in model)


def test_runs_are_averaged_and_names_must_be_found_first(path):
    model = fastw2v.train(path, runs=2, **RUN)
    assert_is_whole(model)
    assert 0.5 < model.stability("3_7") <= 1
    with pytest.raises(ValueError, match="find_names"):
        fastw2v.train(path, names="auto", **RUN)
