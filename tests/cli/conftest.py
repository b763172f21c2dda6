import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import fastw2v
from fastw2v.cli import main


class Shell:
    """Runs command lines in this process."""

    def run(self, line, stdin=None):
        return CliRunner().invoke(main, shlex.split(line), stdin, catch_exceptions=False)

    def out(self, line, stdin=None):
        """The output of a command that succeeds quietly."""
        result = self.run(line, stdin)
        assert (result.exit_code, result.stderr) == (0, "")
        return result.stdout

    def json(self, line, stdin=None):
        return json.loads(self.out(f"{line} --json", stdin))

    def error(self, line, stdin=None):
        """The error line of a command that fails and changes no file."""
        before = self._files()
        result = self.run(line, stdin)
        assert result.exit_code in (1, 2)
        assert result.stdout == ""
        *usage, message = result.stderr.splitlines()
        assert message.startswith("Error: ")
        assert not usage or result.exit_code == 2
        assert self._files() == before
        return message

    def _files(self):
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """A working folder with corpus.txt and v.txt."""
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("red fox runs\nblue fox sits\n" * 20)
    words = ["man", "woman", "king", "queen", "cat", "dog"]
    rows = [[4, 0, 0, 0], [4, 3, 0, 0], [4, 0, 3, 0], [4, 3, 3, 0], [0, 0, 0, 1], [0, 1, 0, 9]]
    fastw2v.Vectors(words, rows).save("v.txt")
    return Shell()
