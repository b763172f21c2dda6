"""Running a command: each mistake or warning becomes one line, in the command line's terms."""

import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

_INTERRUPTED = 130
_MISTAKES = (ValueError, TypeError, OSError, KeyError, MemoryError, ImportError)

# Remedies that only Python code can follow, with what to say instead.
_REWORDED = {
    "; to read a string as text, put it in a list: [text]": "",
    "; to give the words themselves, put them in a list": "",
    "If it is one flat list of words, pass [words]; in a file, put": "Put",
    " If these are the words you want, pass token lists.": "",
    ", or a function from text to tokens": "",
    "a path or a list": "a path",
    "Call ray.init(address=...) first, or set": "Set",
    "save('vectors.fw2v')": "end the name with .fw2v",
    "fastw2v.load(path).save('vectors.fw2v')": "fastw2v convert",
    "Open it with fastw2v.Corpus.load, and pass that to fastw2v.train": "Give it to fastw2v train",
}


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        typed = sys.argv[1:] if args is None else list(args)

        def report(label: str, message: object) -> None:
            line = " ".join(self._respell(str(message), typed).splitlines())
            click.echo(f"{label}: {line}", err=True)

        _prepare_output()
        # Expanded on Windows, a word such as * would turn into the folder's files.
        options |= {"standalone_mode": False, "windows_expand_args": False}
        status = 1
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: report("Warning", message)
            try:
                status = super().main(args, *more, **options) or 0
            except click.Abort:
                status = _INTERRUPTED
            except click.ClickException as error:
                report("Error", error.format_message())
                status = error.exit_code
            except _MISTAKES as error:
                if os.environ.get("FASTW2V_TRACEBACK"):
                    raise
                report("Error", _describe(error))
                _drop_unwritable_output()
        sys.exit(status)

    def _respell(self, message: str, typed: list[str]) -> str:
        """Turn `min_count=2` into `--min-count 2`, but leave what is quoted or was typed."""
        for phrase in sorted(_REWORDED, key=len, reverse=True):
            message = message.replace(phrase, _REWORDED[phrase])
        params = [param for command in self.commands.values() for param in command.params]
        names = "|".join({str(p.name) for p in params if isinstance(p, click.Option)})
        kept = [re.escape(arg) for arg in typed if re.search("[=_]", arg) and arg in message]
        pattern = "|".join([*kept, r"""(?<!\w)(?:'[^']*'|"[^"]*")"""])
        pattern += rf"|(?<![^\s(])(?P<name>{names})"
        pattern += r"(?:(?P<equals>=)(?P<value>'[^']*'|-?\w+)?|(?=[.,;:]?(?:\s|$)))"

        def as_flag(match: re.Match[str]) -> str:
            name, value = match["name"], match["value"]
            if name is None or not (match["equals"] or "_" in name):
                return match[0]
            flag = "--" + name.replace("_", "-")
            return flag if value in (None, "True") else f"{flag} {value}"

        return re.sub(pattern, as_flag, message)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        place = "" if error.filename is None else f"{error.filename or 'An empty path'}: "
        return f"{place}{error.strerror}."
    if isinstance(error, MemoryError) and not str(error):
        return "Out of memory. Use fewer words or dimensions."
    return str(error.args[0] if isinstance(error, KeyError) and error.args else error)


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
