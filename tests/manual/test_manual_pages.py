"""The manual's examples run, its links lead somewhere, and the API reference is current.

A page's ```python blocks run from top to bottom in one namespace. Mark a block that cannot run
among the samples as ```py.
"""

import doctest
import re
import runpy
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner

import fastw2v
from fastw2v.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
NEEDS_RAY = re.compile(r"\bray_workers\b|\b(import|from) ray\b")


def blocks(page, languages):
    """Each fenced block, after enough blank lines that a traceback gives the page's own line."""
    text = page.read_text(encoding="utf-8")
    fenced = re.finditer(rf"^```(?:{languages})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return ["\n" * text.count("\n", 0, match.start(1)) + match[1] for match in fenced]


def over_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@over_pages([page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, scratch):
    if page.name == "README.zh.md":
        shutil.copy("novels/first.txt", "my_book.txt")
    namespace = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        if NEEDS_RAY.search(block):
            pytest.skip("The rest of the page needs a Ray cluster.")
        try:
            exec(compile(block, str(page), "exec"), namespace)
        except ImportError as error:
            if "gensim" in str(error) and not find_spec("gensim"):
                pytest.skip("The rest of the page needs gensim.")
            raise
        except ValueError as error:
            if "fonts-noto-cjk" in str(error):
                pytest.skip("The rest of the page needs a Chinese font.")
            raise


def test_command_line_examples_run(scratch):
    lines = "".join(blocks(ROOT / "docs" / "cli.md", "sh|console")).splitlines()
    commands = [shlex.split(line.removeprefix("$ "), comments=True) for line in lines]
    commands = [words[1:] for words in commands if words[:1] == ["fastw2v"]]
    assert {words[0] for words in commands} >= set(main.commands) - {"demo"}
    for words in commands:
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert (result.exit_code, result.stderr) == (0, ""), words


def test_docstring_examples_run(scratch):
    examples = "\n".join(blocks(ROOT / "docs" / "api.md", "pycon"))
    names = {name: getattr(fastw2v, name) for name in fastw2v.__all__}
    names |= {"fastw2v": fastw2v, "Word2VecVectorizer": fastw2v.sklearn.Word2VecVectorizer}
    test = doctest.DocTestParser().get_doctest(examples, names, "api.md", None, 0)
    result = doctest.DocTestRunner(verbose=False).run(test)
    assert result.attempted
    assert not result.failed


def test_api_reference_is_current():
    maker = runpy.run_path(str(ROOT / "docs" / "make_api.py"))
    is_current = maker["PAGE"].read_text(encoding="utf-8") == maker["render"]()
    assert is_current, "Run: python -m docs.make_api"


@pytest.mark.skipif(not (ROOT / "setup.py").exists(), reason="Needs the whole project.")
@over_pages(PAGES)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\(([\w./-]+\.(?:md|png|svg))(?:#[^)]*)?\)", prose)
    assert [name for name in targets if not (page.parent / name).exists()] == []
