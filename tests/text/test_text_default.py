"""With no options: prose is cleaned, Chinese is segmented, and tokens are left alone."""

import io
import random

import pytest

import fastw2v
from fastw2v import Corpus, tokenize
from fastw2v.corpus import reading, sampling
from fastw2v.text.pipeline import Pipeline

PROSE = ["“Come here, Darcy!” she said, and Darcy came.", "When, she asked, did he come?"]
CHINESE = ["我们今天去北京看长城。", "他们明天去上海看外滩。"]


def many(pattern):
    """Lines with a large vocabulary."""
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefgh", k=5)) for _ in range(600)]
    return [pattern.format(*rng.choices(words, k=6)) for _ in range(400)]


def sources(tmp_path, lines):
    (tmp_path / "a.txt").write_bytes(content := "\n".join(lines).encode())
    return [tmp_path / "a.txt", io.BytesIO(content), lines, iter(lines)]


@pytest.mark.parametrize(
    ("lines", "tokenizer"),
    [
        (PROSE, "words"),
        (["The cat sat.", "A dog ran."], "words"),
        (many("{} {} {} {} {} {}."), "words"),
        (["Он пришёл, увидел и ушёл."], "words"),
        (["वह घर गया। मैं भी गया।"], "words"),
        (CHINESE, "jieba"),
        (["很好吃送餐快", "味道一般般", "太慢了差评"], "jieba"),
        (["宋江道：好。"], "jieba"),
        (["The Project licence, in English."] * 3 + CHINESE * 3, "jieba"),
    ],
)
def test_raw_text_gets_its_tokenizer(tmp_path, lines, tokenizer):
    expected = list(Corpus(lines, tokenizer=tokenizer))
    for source in sources(tmp_path, lines):
        corpus = Corpus(source)
        assert (corpus.pipeline.tokenizer, list(corpus)) == (tokenizer, expected)


@pytest.mark.parametrize(
    "lines",
    [
        ["item_1.5 Item_2 SKU-9/b user:7", "item_1 item_1.5 3.14 <pad>"],
        ["Mr. Smith , of the U.S. , said no .", "No. 5 is n't here ."],
        ["mr. smith went to the u.s. in <unk>"],
        ["我们 今天 去 中华人民共和国 ， 看 长城 。", "ＧＤＰ 增长 了 ！"],
        ["New_York C++ C# .NET AT&amp;T <br>"],
        many("{} {} Inc. {} {} {} {}"),
    ],
)
def test_tokens_are_not_touched(tmp_path, lines):
    for source in sources(tmp_path, lines):
        corpus = Corpus(source)
        assert corpus.pipeline.tokenizer == "whitespace"
        assert list(corpus) == [line.split() for line in lines]


def test_token_lists_and_the_whitespace_tokenizer_change_nothing():
    lists = [line.split() for line in PROSE]
    assert list(Corpus(lists)) == list(Corpus(PROSE, tokenizer="whitespace")) == lists
    assert list(Corpus([*PROSE, *lists]))[2:] == lists


def test_the_sample_is_read_too(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_CHARACTERS", 200)
    for source in sources(tmp_path, PROSE * 50):
        assert list(Corpus(source)) == list(Corpus(PROSE * 50, tokenizer="words"))


@pytest.mark.parametrize(("lines", "tokenizer"), [(["a_1 B_2"], "whitespace"), (CHINESE, "jieba")])
def test_a_readme_does_not_decide_for_a_folder(tmp_path, lines, tokenizer):
    (tmp_path / "README.txt").write_bytes(b"Read this, please.")
    (tmp_path / "text.txt").write_bytes("\n".join([*lines, *many("{} {}")[:60]] * 9).encode())
    (tmp_path / "text2.txt").write_bytes("\n".join(lines * 500).encode())
    assert reading.settled(tmp_path, Pipeline()).tokenizer == tokenizer
    assert Corpus(tmp_path).pipeline.tokenizer == tokenizer


@pytest.mark.parametrize("tokenizer", [None, "whitespace", "words"])
@pytest.mark.parametrize(
    "line", ["私は昨日、東京の図書館へ行きました。", "วันนี้อากาศดีมากเราจึงไปเดินเล่นที่สวน กับเพื่อน"]
)
def test_other_unspaced_scripts_are_told_to_pass_a_function(tokenizer, line):
    with pytest.raises(ValueError, match="pass a tokenizer function") as error:
        Corpus([line] * 20, tokenizer=tokenizer)
    assert "jieba" not in str(error.value)


def test_a_user_dictionary_asks_for_a_segmenter():
    assert tokenize("沙瑞金开会", user_dict=["沙瑞金"]) == ["沙瑞金", "开会"]


@pytest.mark.parametrize(("first", "word"), [(PROSE, "hello"), (["a b c"], "Hello,")])
def test_a_model_keeps_its_tokenizer(tmp_path, first, word):
    quick = {"min_count": 1, "sample": 0, "epochs": 1, "vector_size": 8}
    fastw2v.train(first * 9, **quick).save(tmp_path / "a.fw2v")
    model = fastw2v.load(tmp_path / "a.fw2v")
    assert model.tokenize("Hello,") == [word]
    assert word in model.train(["Hello, you there."] * 9).words


@pytest.mark.parametrize(
    ("options", "typed", "token"),
    [
        ({"tokenizer": "words"}, "“Darcy,”", "darcy"),
        ({"tokenizer": "words"}, "New  York", "new_york"),
        (
            {"tokenizer": "words", "names": {"Elizabeth Bennet": ["Lizzy"]}},
            "LIZZY!",
            "elizabeth_bennet",
        ),
        ({"tokenizer": "words", "stopwords": ["not"]}, "not good", "not_good"),
        ({"tokenizer": "english", "lemmatize": True}, "Mice", "mouse"),
        ({"tokenizer": "jieba", "names": {"诸葛亮": ["孔明"]}}, "“孔明”", "诸葛亮"),
        ({"tokenizer": "jieba"}, "ＧＤＰ", "GDP"),
        ({"tokenizer": "whitespace"}, "Darcy,", "Darcy,"),
        ({"tokenizer": lambda text: text.upper().split()}, "Darcy", "DARCY"),
        ({"tokenizer": "words"}, "?", ""),
    ],
)
def test_a_word_as_it_is_typed(options, typed, token):
    assert Pipeline.from_options(**options).token_for(typed) == token


def test_a_wikipedia_extract_is_prose_however_short():
    text = '<doc id="7" url="?curid=7" title="otters">\notters swim\n</doc>'
    assert fastw2v.tokenize(text) == ["otters", "swim"]
