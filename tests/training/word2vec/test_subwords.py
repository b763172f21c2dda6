"""Training with subwords: fastText's arithmetic, and all that a plain model can do."""

import numpy as np
import pytest

import fastw2v
from fastw2v import _core
from fastw2v._util.options import check_options
from fastw2v.io import container
from fastw2v.training.parts import Parts
from fastw2v.training.pool import Pool
from fastw2v.training.vocabulary import select_vocabulary
from fastw2v.training.weights import Weights
from fastw2v.training.word2vec.ngram_rows import lay_out
from fastw2v.training.word2vec.short_weights import ShortWeights
from fastw2v.training.word2vec.trainer import Trainer
from fastw2v.vectors.settings import SETTINGS, resolve
from fastw2v.vectors.subwords import Cutting
from tests.support.fasttext_files import buckets_of
from tests.support.simulation import train_interleaved

STEMS = [["walk", "jump", "climb", "sprint"], ["bak", "roast", "grill", "simmer"]]
ENDINGS = ["", "s", "ed", "er", "ers"]
UNSEEN = ["walking", "roasting", "jmup", "中文"]
QUICK = {"subwords": True, "vector_size": 24, "epochs": 3, "threads": 1}
MODES = [{}, {"sg": 0}, {"hs": 1, "negative": 0}, {"sg": 0, "hs": 1, "negative": 0}]


@pytest.fixture(scope="module")
def verbs():
    """Sentences that each keep to moving or to cooking, with no verb in -ing."""
    random = np.random.default_rng(0)
    forms = [[stem + ending for stem in stems for ending in ENDINGS] for stems in STEMS]
    return fastw2v.Corpus([random.choice(forms[n % 2], 8).tolist() for n in range(600)])


@pytest.fixture
def model(verbs):
    return fastw2v.train(verbs, **QUICK)


def assert_knows_the_topics(model):
    for word, topic in (("walking", 0), ("climbing", 0), ("roasting", 1), ("grilling", 1)):
        assert word not in model
        assert all(near.startswith(tuple(STEMS[topic])) for near, _ in model.most_similar(word))


def fasttext_pass(sentence, lists, inputs, outputs, sg, rate):
    """One row for each word and each bucket. Every negative is word 0, and windows are whole."""
    for at, centre in enumerate(sentence):
        context = sentence[max(0, at - 2) : at] + sentence[at + 1 : at + 3]
        bags = [lists[word] for word in context]
        for bag in bags if sg else [np.concatenate(bags)]:
            hidden, targets = inputs[bag].mean(axis=0), [centre, 0] if centre else [0]
            steps = rate * ([1, 0][: len(targets)] - 1 / (1 + np.exp(-outputs[targets] @ hidden)))
            np.add.at(inputs, bag, steps @ outputs[targets])
            outputs[targets] += np.outer(steps, hidden)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize(
    ("width", "in_place"), [(7, True), (100, True), (100, False), (300, False)]
)
def test_tied_rows_step_as_fasttexts_do(kernel, sg, width, in_place):
    text = ["the", "cat", "banana", "cats", "a", "bananas", "the", "dog", "catalogue", "a", "cat"]
    corpus, cutting, rate = fastw2v.Corpus([text]), Cutting(2, 4, 300), 1e-4 if in_place else 0.01
    given = {"window": 2, "shrink_windows": False, "sample": 0, "ns_exponent": 10, "negative": 1}
    given |= {"sg": sg, "vector_size": width, "alpha": rate, **cutting._asdict()}
    settings, words = resolve(check_options(given, SETTINGS), 1), corpus.words
    ngrams = lay_out(select_vocabulary(corpus, 1, None), settings, None, [])
    random = np.random.default_rng(0)
    start = {
        name: random.normal(0, 0.7 / width**0.4, (rows, width)).astype(np.float32)
        for name, rows in (("inputs", ngrams.parts.row_count), ("outputs", len(words)))
    }
    rows = np.r_[np.arange(len(words)), ngrams.subwords(start["inputs"]).rows_of(np.arange(300))]
    assert ngrams.parts.row_count < np.count_nonzero(rows >= 0) / 3

    before = start["inputs"][rows].astype(float)
    expected, outputs = before.copy(), start["outputs"].astype(float)
    lists = [np.r_[n, len(words) + np.array(buckets_of(w, *cutting))] for n, w in enumerate(words)]
    fasttext_pass(corpus.ids.tolist(), lists, expected, outputs, sg, rate)

    counts, numbers = np.r_[10**9, corpus.counts[1:]], np.arange(len(words), dtype=np.int32)
    weights = Weights(start, width, ngrams.parts)
    trainer = Trainer(corpus, numbers, counts, weights, settings, 1, in_place=in_place)
    with Pool(1) as pool:
        trainer.train_chunks(pool, np.arange(1), 1, rate, rate)
    ours, theirs = ((m - before)[rows >= 0] for m in (trainer.weights()["inputs"][rows], expected))
    assert np.linalg.norm(ours - theirs) < (0.01 if in_place else 0.3) * np.linalg.norm(theirs)


@pytest.mark.parametrize("mode", [*MODES, {"softmax": True}, {"sg": 0, "cbow_mean": 0}], ids=str)
def test_unseen_forms_lie_near_their_stems(verbs, kernel, mode):
    assert_knows_the_topics(fastw2v.train(verbs, **QUICK | mode | {"epochs": 10}))


@pytest.mark.parametrize("mode", MODES, ids=str)
@pytest.mark.parametrize("workers", [1, 16])
def test_words_that_share_most_ngrams_do_not_diverge(topics, purity, mode, workers, monkeypatch):
    monkeypatch.setattr("fastw2v.training.word2vec.trainer.count_workers", lambda *_: workers)
    text = [[f"{word}_catalogue_item" for word in sentence] for sentence in topics]
    model = train_interleaved(text, workers, subwords=True, epochs=4, sample=0, **mode)
    assert purity(model) > 0.95


def test_ngrams_that_swell_for_a_while_stay_in_16_bits():
    if not _core.has_short_rows(fastw2v.kernel()):
        pytest.skip("This kernel trains only floats.")
    parts = Parts(np.array([0, 2]), np.arange(2, dtype=np.int32), np.ones(2, np.int32), 2)
    weights = ShortWeights(
        Weights({"inputs": np.full((2, 16), 30, "f4")}, 16, parts), fastw2v.kernel(), 1
    )
    assert weights.scale == 1024
    assert 2**15 <= weights.crowded_at < 2**16


@pytest.mark.parametrize("bucket", [1, 20])
def test_few_buckets_do_not_diverge(topics, bucket):
    model = fastw2v.train(topics, **QUICK, bucket=bucket, sample=0)
    assert model.history[-1].loss < model.history[0].loss


def test_the_lengths_follow_the_script_unless_they_are_given(foxes):
    def lengths(text, **given):
        settings = fastw2v.train(text, **QUICK, **given).settings
        return settings.min_n, settings.max_n

    chinese = [["诸葛亮", "借", "东风"], ["曹操", "败走", "华容道"]] * 20
    assert (lengths(foxes), lengths(chinese)) == ((3, 6), (1, 2))
    assert (lengths(foxes, max_n=2), lengths(chinese, min_n=3)) == ((2, 2), (3, 3))


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"min_n": 2}, "Pass subwords=True"),
        ({"subwords": True, "min_n": 5, "max_n": 4}, "above max_n"),
        ({"subwords": True, "bucket": 0}, "bucket must be"),
    ],
)
def test_bad_settings_name_their_remedy(foxes, given, complaint):
    with pytest.raises(ValueError, match=complaint):
        fastw2v.train(foxes, **given)


def test_integers_have_no_subwords():
    with pytest.raises(ValueError, match="Integer tokens have no characters"):
        fastw2v.train([[1, 2, 3]] * 9, subwords=True)


def test_an_unseen_word_is_cleaned_as_the_text_was(verbs):
    model = fastw2v.train(list(map(" ".join, verbs)), tokenizer="words", **QUICK)
    np.testing.assert_array_equal(model["Walking!"], model["walking"])


@pytest.mark.parametrize("options", [{}, {"mmap": True}, {"limit": 5}])
def test_a_native_file_keeps_the_ngrams(model, tmp_path, options):
    model.save(tmp_path / "model.fw2v")
    loaded = fastw2v.load(tmp_path / "model.fw2v", **options)
    words = loaded.words + UNSEEN
    np.testing.assert_array_equal(loaded[words], model[words])


def test_only_a_model_with_subwords_stores_their_settings(foxes, model, tmp_path):
    for trained, is_stored in ((fastw2v.train(foxes), False), (model, True)):
        trained.save(tmp_path / "model.fw2v")
        assert ("subwords" in container.read(tmp_path / "model.fw2v")[2]["settings"]) == is_stored


def test_a_table_that_leads_outside_the_matrix_is_damage(model, tmp_path):
    model._subwords.table[1, 0] = len(model._subwords.matrix)
    model.save(tmp_path / "model.fw2v")
    with pytest.raises(ValueError, match="damaged: its n-grams"):
        fastw2v.load(tmp_path / "model.fw2v")


@pytest.mark.parametrize("mode", MODES[1:3], ids=str)
def test_a_fasttext_file_is_the_same_model_and_trains_on(verbs, tmp_path, mode):
    model = fastw2v.train(verbs, **QUICK | mode, bucket=5000)
    model.save_fasttext(tmp_path / "model.bin")
    loaded, words = fastw2v.load(tmp_path / "model.bin"), model.words + UNSEEN
    np.testing.assert_allclose(loaded[words], model[words], atol=1e-6)
    losses = [
        m.train(verbs, epochs=1, threads=1, alpha=1e-3).history[-1].loss for m in (model, loaded)
    ]
    assert losses[1] == pytest.approx(losses[0], rel=0.05)


def test_several_runs_average_their_ngrams(verbs):
    model = fastw2v.train(verbs, **QUICK, runs=3)
    composed = model._subwords.compose(model.words, model._subwords.matrix)
    np.testing.assert_allclose(composed, model.vectors, atol=1e-5)
    assert_knows_the_topics(model)


def test_a_run_resumes_exactly(verbs, model, tmp_path):
    def interrupt(snapshot, epoch):
        assert snapshot["walking"].any()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fastw2v.train(verbs, **QUICK, checkpoint=tmp_path / "run.fw2v", on_epoch=interrupt)
    with pytest.raises(ValueError, match="max_n=6, not 5"):
        fastw2v.train(verbs, **QUICK, checkpoint=tmp_path / "run.fw2v", max_n=5)
    resumed = fastw2v.train(verbs, **QUICK, checkpoint=tmp_path / "run.fw2v")
    np.testing.assert_array_equal(resumed[model.words + UNSEEN], model[model.words + UNSEEN])


def test_training_on_keeps_what_it_does_not_touch_and_adds_new_ngrams(model):
    words = [*model.words, "walking", "roasting"]
    before = model[words]
    assert not model["жука"].any()
    model.train([["жук", "муха", "оса"]] * 50, threads=1)
    np.testing.assert_allclose(model[words], before, atol=1e-5)
    assert model.most_similar("жука")[0][0] == "жук"


def test_a_new_word_starts_from_the_ngrams_that_it_shares(model):
    unseen = model["walking"]
    model.train([["walking", "жук"]] * 5, threads=1, epochs=1, alpha=1e-6)
    assert "walking" in model
    assert model.most_similar(unseen)[0][0] == "walking"


@pytest.mark.parametrize("how", ["plain", "edited", "other lengths"])
def test_training_starts_from_the_vectors_as_they_are(verbs, model, how):
    if how == "plain":
        model = fastw2v.train(verbs, **QUICK | {"subwords": False})
    elif how == "edited":
        model.vectors[:] *= 2
    words, before = model.words, model.vectors.copy()
    model.train(verbs, subwords=True, max_n=4 if how == "other lengths" else None, alpha=1e-9)
    np.testing.assert_allclose(model[words], before, atol=1e-4)
    assert_knows_the_topics(model)


def test_training_on_can_drop_the_subwords(verbs):
    model = fastw2v.train(verbs, **QUICK, max_n=4)
    assert model.train(verbs).settings.max_n == 4
    with pytest.raises(KeyError):
        model.train(verbs, subwords=False)["walking"]
