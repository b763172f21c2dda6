import json
import math
import pickle
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from fastw2v import Corpus, _core, tokenize
from fastw2v.corpus import phrases, rewriting, spool
from fastw2v.text.pipeline import Pipeline


def planted():
    rng = random.Random(0)
    words = [f"w{n}" for n in range(150)] + ["new york", "new york times", "new", "times"] * 2
    return [" ".join(rng.choices(words, k=12)) for _ in range(600)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The cat-like CAFÉ, naïve—really!", "the cat-like café naïve really"),
        ("cafe\u0301 ﬁne co\xadoperate", "café fine cooperate"),
        ("Don’t; won't, can't, shouldn't've", "do not will not can not should not have"),
        ("It's John's. I'm sure we'd, they'll", "it is john's i am sure we would they will"),
        ("shell well were lov'd o'clock", "shell well were lov'd o'clock"),
        ("'Quoted' (U.S.) end.Start a--b _it_", "quoted u.s. end start a b it"),
        ("$1,000.50 or 3.14, ... ?", "1,000.50 or 3.14"),
    ],
)
def test_english(text, words):
    assert tokenize(text, tokenizer="english") == words.split()


def test_lemmas_and_stop_words():
    text = "The mice weren't running to Paris"
    cut = tokenize(text, tokenizer="english", stopwords="english", lemmatize=True)
    assert cut == ["mouse", "not", "run", "paris"]
    assert tokenize("I don't, not I", tokenizer="english", stopwords=["I", "Don’t"]) == ["not"]
    assert tokenize("The US and us", stopwords="english") == ["US"]


def test_names_outlast_cleaning_lemmas_and_stop_words():
    names = {"New York": ["NYC"], "The Who": [], "C++": [], "United States": ["U.S."]}
    options = {"tokenizer": "english", "names": names, "stopwords": "english", "lemmatize": True}
    cut = tokenize("The Who saw New York's C++ (or C), NYC and the U.S.", **options)
    assert cut == ["the_who", "see", "new_york", "c++", "c", "new_york", "united_states"]
    assert Pipeline.from_options(**options).protected == set(cut) - {"see", "c"}


def test_the_longest_name_wins_within_a_sentence():
    texts = ["a b c d", "a b c", "x a", "b x", ["a b", "a", "b"]]
    corpus = Corpus(texts, names=["a b", "a b c d", "b c"])
    assert list(corpus) == [["a_b_c_d"], ["a_b", "c"], ["x", "a"], ["b", "x"], ["a_b", "a_b"]]


def test_an_alias_of_two_names_is_refused():
    with pytest.raises(ValueError, match="'公明' is an alias of both '徐晃' and '管辂'"):
        tokenize("a", names={"徐晃": ["公明"], "管辂": ["公明"]})


def test_cleaned_text_is_counted_as_if_it_had_been_clean(monkeypatch):
    monkeypatch.setattr(spool, "SPILL_BYTES", 256)
    monkeypatch.setattr(rewriting, "STEP", 7)
    monkeypatch.setattr(rewriting, "MAX_WORD_BYTES", 0)
    lines = [line.title().replace(" W1", ", -- the/W1") for line in planted()[:80]] + ["the", "?"]
    corpus = Corpus(lines, tokenizer="english", stopwords=["the"])
    clean = Corpus([*planted()[:80], "", ""])
    assert corpus.fingerprint() == clean.fingerprint()
    assert corpus.counts.tolist() == clean.counts.tolist()
    assert corpus.first_seen().tolist() == clean.first_seen().tolist()


def test_phrases():
    once, twice = (Corpus(planted(), phrases=passes) for passes in (True, 2))
    assert [word for word in once.words if "_" in word] == ["new_york"]
    assert twice.pipeline.tokenize("w1 new york times new") == ["w1", "new_york_times", "new"]
    assert Corpus.read(["w1 w2 new york"] * 9, once.pipeline).words == ["w1", "w2", "new_york"]
    assert "new_york" not in Corpus(planted(), phrases=True, names=["york"]).words


def test_phrase_scores_match_their_definition(monkeypatch):
    monkeypatch.setattr(phrases, "_RUN_TOKENS", 500)
    monkeypatch.setattr(phrases, "MIN_PHRASE_SCORE", 0.2)
    monkeypatch.setattr(phrases, "MIN_PHRASE_COUNT", 3)
    sentences = [line.split() for line in planted()]
    counts = Counter(word for sentence in sentences for word in sentence)
    pairs = Counter(pair for sentence in sentences for pair in pairwise(sentence))
    total = counts.total()
    expected = {
        (a, b)
        for (a, b), n in pairs.items()
        if n >= 3 and math.log(n * total / counts[a] / counts[b]) / math.log(total / n) >= 0.2
    }
    assert len(expected) > 10
    assert set(Corpus(sentences, phrases=True).pipeline.learned[0]) == expected


def test_a_pipeline_survives_json_and_pickle():
    options = {"names": {"w1 w2": ["w3"]}, "stopwords": ["w4"], "user_dict": ["云南 1", "长城"]}
    pipeline = Corpus(planted(), tokenizer="rjieba", phrases=2, **options).pipeline
    text = "w3 w4 new york 云南"
    restored = Pipeline.from_json(json.loads(json.dumps(pipeline.to_json())))
    assert restored.tokenize(text) == pipeline.tokenize(text) == ["w1_w2", "new_york", "云南"]
    assert restored == pickle.loads(pickle.dumps(pipeline)) == pipeline


@pytest.mark.parametrize(
    "data",
    [
        [],
        {"other": 1},
        {"tokenizer": None},
        {"stopwords": "stop.txt"},
        {"names": {"a": [1]}},
        {"user_dict": [["", 1]]},
        {"phrases": 1, "learned": [[["a"]]]},
        {"learned": [[]]},
        {"encoding": "zip"},
    ],
)
def test_malformed_saved_options(data):
    with pytest.raises(ValueError, match=r"saved text option|is not valid"):
        Pipeline.from_json(data)


def test_a_function_cuts_text_and_must_be_passed_again():
    corpus = Corpus(["a-b c- ", None], tokenizer=lambda text: iter(text.split("-")))
    assert list(corpus) == [["a", "b c"], []]
    restored = Pipeline.from_json(corpus.pipeline.to_json())
    with pytest.raises(ValueError, match="Pass it again as tokenizer="):
        restored.tokenize("a-b")
    assert restored.updated(tokenizer=list).tokenize("a b") == ["a", "b"]
    with pytest.raises(TypeError, match="tokenizer returned str"):
        tokenize("a b", tokenizer=str.lower)


@pytest.mark.parametrize("option", ["tokenizer", "encoding", "phrases", "stopwords", "names"])
def test_a_bad_option_is_refused_before_reading(option):
    with pytest.raises((ValueError, FileNotFoundError), match="nonsense"):
        Corpus("missing.txt", **{option: "nonsense"})


@pytest.mark.parametrize(
    ("ids", "offsets", "output"),
    [([1], [0, 1], 0), ([-1], [0, 1], 0), ([0], [0, 2], 0), ([0], [0, 1], 1)],
)
def test_the_rewriter_checks_its_arrays(ids, offsets, output):
    text = np.array(ids, np.int32), np.array(offsets, np.int64)
    edges = np.zeros(2, np.int64), np.zeros(0, np.int32)
    outputs = np.array([0, 1], np.int64), np.array([output], np.int32)
    room = np.empty(4, np.int32), np.empty(4, np.int64)
    with pytest.raises(ValueError, match=r"out of range|outside"):
        _core.Rewriter(*text, 1, *edges, *outputs, *np.zeros((2, 1), np.int64)).step(*room)
