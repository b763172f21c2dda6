"""jieba in other processes, since it holds the GIL.

They are plain child processes on pipes: unlike a multiprocessing pool, these never import the
user's script, work under a daemonic parent, and leave no helper process behind.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from typing import IO, cast

from fastw2v.text.chinese import Recipe, Segmenter, import_jieba

# Ctrl-C is the parent's to handle, and the parent's import path replaces the child's.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    "from fastw2v.text.jieba_workers import serve; serve()"
)


class Workers:
    """A segmenter that gives each calling thread a process of its own."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._killed = False

    def __call__(self, texts: list[str]) -> list[str]:
        with self._lock:
            if self._killed:
                return texts
            is_new = threading.get_ident() not in self._processes
            if is_new:
                self._processes[threading.get_ident()] = _start()
        process = self._processes[threading.get_ident()]
        requests, replies = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        try:
            for message in [self._recipe, texts] if is_new else [texts]:
                pickle.dump(message, requests)
            requests.flush()
            return pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise OSError(
                "A process that was running jieba stopped, perhaps for lack of memory. "
                "Pass fewer threads, or tokenizer='rjieba', which needs no processes."
            ) from error

    def close(self) -> None:
        """End the processes, and with them any call that is waiting for one."""
        with self._lock:
            self._killed = True
        for process in self._processes.values():
            process.kill()
        for process in self._processes.values():
            with suppress(OSError), process:  # Closes its pipes and waits.
                pass


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, *map(os.fspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def serve() -> None:
    """Answer batches of texts until the parent closes the pipe."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.disable()
    # jieba guesses at the same short runs of unknown characters again and again. No one else uses
    # jieba in this process, so the guesses can be remembered.
    guesser = import_jieba().finalseg
    guess = guesser.cut
    guesser.cut = lru_cache(1 << 17)(lambda run: tuple(guess(run)))
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        segmenter = Segmenter(pickle.load(requests))
        while True:
            pickle.dump(segmenter(pickle.load(requests)), replies)
            replies.flush()
