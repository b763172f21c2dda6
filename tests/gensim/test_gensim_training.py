import copy
import subprocess
import sys

import numpy as np
import pytest

models = pytest.importorskip("gensim.models")

from gensim.models.callbacks import CallbackAny2Vec  # noqa: E402

from fastw2v.gensim import Word2Vec, engine, word2vec  # noqa: E402
from tests.support.simulation import taking_turns  # noqa: E402

S = [["red", "fox", "runs"], ["blue", "fox", "sits"]] * 20
SMALL = {"min_count": 1, "sample": 0, "workers": 1, "vector_size": 8}
BOTH_SIZES = pytest.mark.parametrize("text", [S, S * 200], ids=["small", "large"])


def train(model, text=S, **options):
    return model.train(text, total_examples=len(text), epochs=1, **options)


def topics(sentences=1200, length=20):
    random = np.random.default_rng(0)
    return [[f"{i % 10}_{w}" for w in random.integers(15, size=length)] for i in range(sentences)]


def assert_finds_topics(model):
    for word in model.wv.index_to_key:
        assert {near[0] for near, _ in model.wv.most_similar(word, topn=3)} == {word[0]}


def test_other_names_pass_through():
    from fastw2v.gensim import KeyedVectors
    from fastw2v.gensim.word2vec import Text8Corpus

    assert (KeyedVectors, Text8Corpus) == (models.KeyedVectors, models.word2vec.Text8Corpus)
    assert word2vec.Word2Vec is Word2Vec


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_a_typical_script_on_a_file(tmp_path):
    (tmp_path / "text8").write_text(" ".join(map(" ".join, topics(300, 200))))
    corpus = word2vec.Text8Corpus(tmp_path / "text8")
    model = Word2Vec(corpus, workers=16, vector_size=300, min_count=10, window=10, sg=1)
    model.init_sims(replace=True)
    model.save(tmp_path / "model")
    assert_finds_topics(Word2Vec.load(tmp_path / "model"))


def test_a_typical_script_on_lists():
    options = {"sg": 1, "hs": 1, "negative": 3, "ns_exponent": 1, "shrink_windows": False}
    model = Word2Vec(topics(), **options, min_count=1, vector_size=128, workers=1)
    assert_finds_topics(model)
    assert model.predict_output_word(["3_1", "3_2"])[0][0].startswith("3")
    # gensim's own code walks the tree that our kernel trained.
    likely, unlikely = model.score([["3_1", "3_2", "3_3"], ["3_1", "4_2", "5_3"]], 2)
    assert likely > unlikely + 5


def test_many_small_calls_learn_and_share_one_trainer(monkeypatch):
    made, trainer = [], engine.Trainer
    monkeypatch.setattr(engine, "Trainer", lambda *a, **k: made.append(1) or trainer(*a, **k))
    text, model = topics(), Word2Vec(**SMALL | {"sg": 1, "vector_size": 20})
    model.build_vocab(text)
    for size in (70, 3, 27):
        for start in range(0, len(text) - size, size):
            batch = [*text[start : start + size], ["unknown"]]
            assert train(model, batch) == (20 * size, 20 * size + 1)
    assert_finds_topics(model)
    assert len(made) == 1


def test_training_in_place_learns_as_training_on_copies_does(monkeypatch):
    options = SMALL | {"hs": 1, "epochs": 3, "compute_loss": True}
    copied = Word2Vec(topics(), **options)
    monkeypatch.setattr(engine, "free_memory", lambda: 0)
    in_place = Word2Vec(topics(), **options)
    assert_finds_topics(copied)
    assert_finds_topics(in_place)
    assert copied.running_training_loss == pytest.approx(in_place.running_training_loss, rel=0.01)
    assert np.linalg.norm(copied.syn1) == pytest.approx(np.linalg.norm(in_place.syn1), rel=0.02)


def test_a_small_text_keeps_its_sentences_apart():
    model = Word2Vec(S, **SMALL)
    before = model.wv.vectors.copy()
    train(model, [["red"], [], ["blue"], ["fox", "sits"], ["runs"]])
    moved = np.array(model.wv.index_to_key)[(model.wv.vectors != before).any(axis=1)]
    assert set(moved) == {"fox", "sits"}


def test_plain_gensim_loads_and_trains_a_saved_model(tmp_path):
    model = Word2Vec(iter(S), hs=1, **SMALL)
    model.save(tmp_path / "model", sep_limit=1)
    script = (
        "import sys; sys.modules['fastw2v'] = None\n"
        "from gensim.models import Word2Vec\n"
        "model = Word2Vec.load('model')\n"
        "assert model.train([['red', 'fox']], total_examples=1, epochs=1) == (2, 2)\n"
        "model.save('again')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    again = Word2Vec.load(tmp_path / "again")
    assert type(again) is type(model) is type(copy.deepcopy(model)) is Word2Vec
    assert np.array_equal(again.wv["blue"], model.wv["blue"])
    assert train(again) == train(model) == (120, 120)


def test_arrays_that_the_kernel_cannot_write_are_copied(tmp_path):
    model = Word2Vec(S, **SMALL)
    model.wv.vectors = np.asfortranarray(model.wv.vectors, float)
    model.save(tmp_path / "model", sep_limit=1)
    mapped = Word2Vec.load(tmp_path / "model", mmap="r")
    train(model), train(mapped)
    assert np.array_equal(mapped.wv.vectors, model.wv.vectors)


@BOTH_SIZES
def test_locks_follow_edits_between_calls(text):
    model = Word2Vec(S, **SMALL)
    for locks in (np.ones(5, np.float32), np.ones(2, np.float32), np.ones(5)):
        model.wv.vectors_lockf = locks
        train(model, text)
        locks[1] = 0
        before = model.wv.vectors.copy()
        train(model, text)
        assert (model.wv.vectors != before).any(axis=1).tolist() == (
            np.resize(locks, 5) > 0
        ).tolist()


def test_callbacks_see_the_loss_and_the_rate():
    class Record(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append((model.get_latest_training_loss(), model.min_alpha_yet_reached))

    seen = []
    options = {"epochs": 3, "alpha": 0.04, "min_alpha": 0.01, "compute_loss": True}
    Word2Vec(S * 20, callbacks=[Record()], **options, **SMALL)
    losses, rates = zip(*seen, strict=True)
    assert rates == pytest.approx([0.03, 0.02, 0.01])
    assert 0 < losses[2] - losses[1] < losses[0]


def test_an_update_keeps_only_the_nodes_that_mean_the_same():
    model = Word2Vec([["a"] * 40 + ["b"] * 12 + ["c"] * 4 + ["d"] * 3], hs=1, negative=0, **SMALL)
    old = model.syn1[model.wv.get_vecattr("d", "point")]
    model.build_vocab([["c"] * 9 + ["d"] * 5 + ["owl"]], update=True)
    new = model.syn1[model.wv.get_vecattr("d", "point")]
    assert np.array_equal(new[0], old[0])
    assert old.all()
    assert not new[1:].any()
    before = model.wv["owl"].copy()
    train(model, [["owl", "a"]])
    assert not np.array_equal(model.wv["owl"], before)


@pytest.mark.parametrize(
    ("name", "value"),
    [("point", [4]), ("point", [2**31]), ("code", [2]), ("code", [0, 0]), ("code", None)],
)
def test_a_damaged_tree_is_refused(name, value):
    model = Word2Vec(hs=1, **SMALL)
    model.build_vocab(S)
    model.wv.expandos["code"][0], model.wv.expandos["point"][0] = [0], [3]
    model.wv.expandos[name][0] = value
    with pytest.raises(ValueError, match="create_binary_tree"):
        train(model)


def test_a_matrix_of_another_shape_is_refused():
    model = Word2Vec(S, **SMALL)
    model.syn1neg = model.syn1neg[:-1]
    with pytest.raises(ValueError, match="syn1neg"):
        train(model)


@pytest.mark.parametrize("name", ["workers", "window", "epochs", "negative", "alpha"])
def test_bad_settings_are_refused_before_reading(name):
    source = iter(S)
    with pytest.raises(ValueError, match=f"{name}=0"):
        Word2Vec(source, **{name: 0})
    assert list(source) == S


def test_old_names_and_all_cores():
    with pytest.raises(TypeError, match=r"vector_size.*epochs"):
        Word2Vec(S, size=8, iter=2)
    model = Word2Vec(S, **SMALL | {"workers": -1})
    assert np.array_equal(model.wv.vectors, Word2Vec(S, **SMALL).wv.vectors)


@BOTH_SIZES
def test_rates_that_ruin_a_model_are_errors(text):
    with pytest.raises(ValueError, match="too high"):
        Word2Vec(text, alpha=1000, **SMALL)
    model = Word2Vec(S, **SMALL)
    with pytest.raises(ValueError, match="epochs=40"):
        train(model, start_alpha=-0.001)
    assert model.alpha == 0.025


@pytest.mark.parametrize("workers", [2, 6])
@pytest.mark.parametrize(
    "mode",
    [
        {"sg": 1, "window": 4, "hs": 1, "negative": 0},
        {"sg": 0, "alpha": 0.05, "negative": 15, "sample": 0},
    ],
    ids=["skip-gram", "cbow"],
)
def test_threads_cost_a_small_corpus_no_quality(mode, workers):
    from gensim.test.utils import lee_corpus_list

    def ranks():
        for seed in range(8):
            model = Word2Vec(lee_corpus_list, epochs=10, workers=workers, seed=seed, **mode)
            yield model.wv.rank("attacks", "bombings")

    with taking_turns():
        # Skip-gram's mean is about 10 on one worker and 11 on two. Spoilt vectors give over 24.
        assert np.mean(list(ranks())) < 16


def test_a_callbacks_edit_of_the_list_counts_from_the_next_epoch():
    from gensim.models.callbacks import CallbackAny2Vec

    class Shorten(CallbackAny2Vec):
        def on_epoch_end(self, model):
            text[0].pop()

    text = [["red", "fox"] * 5]
    model = Word2Vec(text, min_count=1, sample=0)
    assert model.train(text, total_examples=1, epochs=3, callbacks=[Shorten()])[1] == 10 + 9 + 8
