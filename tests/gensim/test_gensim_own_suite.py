"""gensim's own tests of Word2Vec, from the installed package, run on our class."""

import pytest

pytest.importorskip("testfixtures")
suite = pytest.importorskip("gensim.test.test_word2vec")

from fastw2v.gensim import word2vec  # noqa: E402
from tests.support.simulation import taking_turns  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore")

TestWord2VecModel = suite.TestWord2VecModel
TestWMD = suite.TestWMD
TestWord2VecScripts = suite.TestWord2VecScripts
TestWord2VecSentenceIterators = suite.TestWord2VecSentenceIterators


@pytest.fixture(autouse=True)
def our_class(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # One test writes into the working folder.
    monkeypatch.setattr(suite, "word2vec", word2vec)
    # Its bounds on ranks fail by chance now and then, unless the workers' order is fixed.
    with taking_turns():
        yield
