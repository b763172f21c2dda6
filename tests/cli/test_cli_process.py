"""What only a real process shows: signals, pipes, terminals and encodings."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

import fastw2v

posix_only = pytest.mark.skipif(os.name != "posix", reason="Needs POSIX signals and devices.")
pytestmark = pytest.mark.usefixtures("shell")


@contextmanager
def started(line, env=None, **streams):
    env = {**os.environ, "PYTHONPATH": str(Path(fastw2v.__file__).parents[1]), **(env or {})}
    command = [sys.executable, "-m", "fastw2v", *line.split()]
    streams = {"stdout": PIPE, "stderr": PIPE, **streams}
    with subprocess.Popen(command, env=env, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def run(line, env=None, **streams):
    with started(line, env, **streams) as process:
        out, err = process.communicate(timeout=120)
    return process.returncode, out, err


def test_one_thread_repeats_across_processes_and_says_nothing_else():
    line = "train corpus.txt -o - --threads 1"
    first, second = (run(line, {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second
    assert (first[0], first[1][:6], first[2]) == (0, b"5 100\n", b"")


@posix_only
def test_vectors_sent_to_the_output_device_come_alone():
    fastw2v.load("v.txt").save("v.fw2v")
    assert run("convert v.txt /dev/stdout") == (0, Path("v.fw2v").read_bytes(), b"")


def test_a_redirected_corpus_is_not_overwritten():
    with open("corpus.txt") as corpus:
        status, _, err = run("train - -o corpus.txt", stdin=corpus)
    assert (status, b"also an input" in err) == (1, True)
    assert Path("corpus.txt").read_text().startswith("red fox")


def test_a_pipe_gets_utf8_whatever_the_locale():
    Path("zh.txt").write_text("北京 上海\n", encoding="utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert run("tokenize zh.txt", ascii_only)[1].strip() == "北京 上海".encode()


@posix_only
def test_a_reader_that_leaves_early_causes_no_message():
    Path("long.txt").write_text("red fox runs\n" * 100_000)
    with started("tokenize long.txt") as process:
        assert process.stdout.readline() == b"red fox runs\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="Needs /dev/full.")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "w") as full:
        status, _, err = run("similar v.txt king", stdout=full)
    assert (status, err) == (1, b"Error: No space left on device.\n")


@posix_only
def test_a_terminal_shows_progress_and_ctrl_c_leaves_nothing():
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    before = sorted(os.listdir())
    with started(
        "train corpus.txt -o new.bin --epochs 100000000",
        stderr=terminal,
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"loss" not in shown:
            more = os.read(screen, 4096)
            assert more, shown
            shown += more
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    os.close(screen)
    assert b"epoch" in shown
    assert sorted(os.listdir()) == before


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("line", ["convert v.txt new.bin", "train corpus.txt -o new.fw2v"])
def test_a_signal_during_a_save_leaves_nothing(tmp_path_factory, line, name):
    hooks = tmp_path_factory.mktemp("hooks")
    (hooks / "sitecustomize.py").write_text(
        f"import os, signal\nsignal.signal(signal.{name}, signal.SIG_DFL)\n"
        f"os.fsync = lambda _: signal.raise_signal(signal.{name})"
    )
    before = sorted(os.listdir())
    status, _, err = run(line, {"PYTHONPATH": f"{hooks}:{Path(fastw2v.__file__).parents[1]}"})
    assert (status, err) == (128 + getattr(signal, name), b"")
    assert sorted(os.listdir()) == before


@posix_only
@pytest.mark.parametrize("line", ["tokenize {}", "tokenize {} --json", "train {} -o -"])
def test_no_word_steers_a_terminal(line):
    Path("odd.txt").write_text("red \x1b[2Jfox \x9b1m\n" * 3, encoding="utf-8")
    line = line.format("odd.txt --tokenizer whitespace") + " --vector-size 2" * ("train" in line)
    screen, terminal = os.openpty()
    assert run(line, {"PYTHONIOENCODING": "utf-8"}, stdout=terminal)[0] == 0
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert "[2Jfox" in shown
    assert not {"\x1b", "\x9b"} & set(shown)
    assert b"[2Jfox" in run(line)[1]
