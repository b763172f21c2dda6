"""Running a command: a mistake or a warning becomes one line, and a signal a clean exit."""

import atexit
import gc
import io
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import click

from fastw2v.cli.options import flag
from fastw2v.cli.results import one_line

_MISTAKES = (ValueError, TypeError, OSError, KeyError, MemoryError, ImportError)
_SIGNALLED = 128  # Shells report a signal as this plus its number.
# Something in quotes, which is the user's own, or a keyword such as min_count=5.
_QUOTED_OR_KEYWORD = r"""(?<!\w)(?:'[^']*'|"[^"]*")|(?<![^\s(])(\w+)=(True|(?=[\w'"-]))?"""


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *args: Any, **options: Any) -> Any:
        _prepare_output()
        _collect_less_garbage()
        # NumPy's idle threads would else spin for a tenth of a second, beside those that work.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
        # Expanded on Windows, a word such as * would turn into the folder's files.
        return super().main(*args, **{**options, "windows_expand_args": False})

    def invoke(self, ctx: click.Context) -> Any:
        typed = list(ctx.args)

        def explain(message: object) -> str:
            return one_line(self._with_flags(str(message), typed))

        def warn(message: object, *_: object, **__: object) -> None:
            click.echo(f"Warning: {explain(message)}", err=True)

        with warnings.catch_warnings(), _exiting_on_signals():
            warnings.showwarning = warn
            warnings.simplefilter("ignore", DeprecationWarning)  # Libraries' notes to programmers.
            try:
                return super().invoke(ctx)
            except KeyboardInterrupt:
                ctx.exit(_SIGNALLED + signal.SIGINT)
            except _MISTAKES as error:
                if isinstance(error, BrokenPipeError) or os.environ.get("FASTW2V_TRACEBACK"):
                    raise
                _drop_unwritable_output()
                raise click.ClickException(explain(_describe(error))) from error

    def _with_flags(self, message: str, typed: list[str]) -> str:
        """Turn the remedy `min_count=2` into `--min-count 2`, which can be typed here."""
        names = {param.name for command in self.commands.values() for param in command.params}

        def as_flag(match: re.Match[str]) -> str:
            name, value = match.groups()
            if name not in names or any(arg.startswith(match[0]) for arg in typed):
                return match[0]
            return flag(name) + " " * (value == "")

        return re.sub(_QUOTED_OR_KEYWORD, as_flag, message)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Unwind when told to stop, so that half-written files are removed as after Ctrl-C."""
    with ExitStack() as stack:
        for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
            number = getattr(signal, name, None)
            is_ours = number and signal.getsignal(number) == signal.SIG_DFL  # nohup ignores one.
            if number and is_ours and threading.current_thread() is threading.main_thread():
                signal.signal(number, lambda caught, _: sys.exit(_SIGNALLED + caught))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        place = "" if error.filename is None else f"{error.filename or 'An empty path'}: "
        return f"{place}{error.strerror}."
    if isinstance(error, MemoryError) and not str(error):
        return "Out of memory. Use fewer words or dimensions."
    return str(error.args[0] if isinstance(error, KeyError) and error.args else error)


def _collect_less_garbage() -> None:
    """Searching the imported libraries for cycles, at the start and at exit, costs 10 ms."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def _prepare_output() -> None:
    """Files and pipes get UTF-8 on every system; a terminal keeps its own encoding."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        is_chosen = sys.stdout.isatty() or os.environ.get("PYTHONIOENCODING")
        encoding = sys.stdout.encoding if is_chosen else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def _drop_unwritable_output() -> None:
    """After a full disk, Python would try again at exit and report it a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()
