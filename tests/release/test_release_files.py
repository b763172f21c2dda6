import subprocess
import sys
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import fastw2v

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def test_both_copies_of_the_workflow_are_equal():
    assert (ROOT / "wheels.yml").read_bytes() == (
        ROOT / ".github/workflows/wheels.yml"
    ).read_bytes()


def test_what_the_wheels_tests_copy_exists():
    sources = PROJECT["tool"]["cibuildwheel"]["test-sources"]
    assert [name for name in sources if not (ROOT / name).exists()] == []


def test_the_all_extra_brings_every_extra_for_users():
    extras = PROJECT["project"]["optional-dependencies"]
    for_users = [name for name in extras if name not in ("all", "test", "dev")]
    brought = [name for line in extras["all"] for name in Requirement(line).extras]
    assert sorted(brought) == sorted(for_users)


@pytest.mark.parametrize("name", ["py.typed", "_core.pyi", "text/stopwords_chinese.txt"])
def test_the_package_has_its_data(name):
    assert files("fastw2v").joinpath(name).is_file()


def libraries_loaded_by(code, *args):
    """The packages outside the standard library that `code` imports in a new process."""
    script = (
        "import sys; before = set(sys.modules)\n"
        f"try:\n    {code}\nexcept SystemExit as stop:\n    assert not stop.code\n"
        "new = {name.partition('.')[0] for name in set(sys.modules) - before}\n"
        "print(*new - sys.stdlib_module_names, file=sys.stderr)"
    )
    folder = Path(fastw2v.__file__).parents[1]
    command = [sys.executable, "-c", script, *map(str, args)]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return set(done.stderr.decode().split()) - {"fastw2v", "colorama"}


def test_importing_loads_no_library():
    assert libraries_loaded_by("import fastw2v") == set()


@pytest.mark.parametrize("args", [["--help"], ["train", "--help"]])
def test_help_loads_only_click(args):
    assert libraries_loaded_by("from fastw2v.cli import main; main()", *args) == {"click"}


def test_the_main_job_loads_no_heavy_library(tmp_path):
    (tmp_path / "corpus.txt").write_text("red fox runs\n" * 20)
    heavy = {"scipy", "sklearn", "pandas", "matplotlib", "gensim", "jieba", "ray"}
    for args in (
        ["train", tmp_path / "corpus.txt", "-o", tmp_path / "v.bin"],
        ["similar", tmp_path / "v.bin", "fox"],
    ):
        loaded = libraries_loaded_by("from fastw2v.cli import main; main()", *args)
        assert "numpy" in loaded
        assert not loaded & heavy
