from fastw2v._bindings.counts import *  # noqa: F403
from fastw2v._bindings.engine import *  # noqa: F403
from fastw2v._bindings.ngrams import *  # noqa: F403
from fastw2v._bindings.reader import *  # noqa: F403
from fastw2v._bindings.search import *  # noqa: F403
from fastw2v._bindings.word2vec import *  # noqa: F403
