"""gensim's own tests of FastText, from the installed package, run on our class.

Left out are the cases of Word2Vec that it imports, which run in test_gensim_own_suite.py. Four
skip themselves unless Facebook's `fasttext` program is installed.
"""

import pytest

pytest.importorskip("testfixtures")
suite = pytest.importorskip("gensim.test.test_fasttext")

from fastw2v.gensim import fasttext  # noqa: E402
from tests.support.simulation import taking_turns  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore")

globals().update(
    (name, case)
    for name, case in vars(suite).items()
    if "test" in name.lower() and getattr(case, "__module__", "") == suite.__name__
)


@pytest.fixture(autouse=True)
def our_class(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # Two tests write into the working folder.
    monkeypatch.setattr(suite, "FT_gensim", fasttext.FastText)
    # So that the models that it loads from Facebook's files are ours too.
    monkeypatch.setattr(
        suite.gensim.models.fasttext, "load_facebook_model", fasttext.load_facebook_model
    )
    with taking_turns():
        yield
