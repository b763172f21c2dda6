import random

import pytest

from fastw2v import Corpus, tokenize
from fastw2v._util import parallel
from fastw2v.io import streams
from fastw2v.text import chinese, segmenting

both = pytest.mark.parametrize("tokenizer", ["jieba", "rjieba"])
LINES = ["我们今天去北京看长城。", "他们明天去上海看外滩。"]
NAMES = {"诸葛亮": ["孔明", "诸葛孔明"], "夏侯惇": []}


def paragraphs(count):
    rng = random.Random(1)
    clauses = ["孔明曰天下大势分久必合", "夏侯惇引兵来到城下", "众人商议了三天", "诸葛孔明坐在车上"]
    return ["，".join(rng.choices(clauses, k=rng.randint(20, 40))) + "。" for _ in range(count)]


@pytest.mark.parametrize("tokenizer", ["whitespace", "english"])
@pytest.mark.parametrize(
    "lines", [LINES, [" ".join(LINES)], ["我们今天去北京看长城 他们明天去上海看外滩"]]
)
def test_unsegmented_text_is_refused(tmp_path, tokenizer, lines):
    (tmp_path / "a.txt").write_bytes("\n".join(lines * 20).encode())
    for source in (tmp_path / "a.txt", lines * 500):
        with pytest.raises(ValueError, match=r"looks unsegmented.*tokenizer='jieba'"):
            Corpus(source, tokenizer=tokenizer)


def test_segmented_text_and_long_words_pass():
    assert len(Corpus(["我们 今天 去 中华人民共和国 ， 看 长城。"]).words) == 7
    assert "中" * 60 in Corpus(["中" * 60 + " ok"]).words
    assert Corpus([LINES]).words == LINES


def test_the_words_are_those_of_plain_jieba(tmp_path):
    plain = chinese.import_jieba().Tokenizer()
    plain.tmp_dir = str(tmp_path)
    rng = random.Random(2)
    text = "".join(rng.choices("中国人民大学生活动物理发展开会上海外交通天下雨惇AT&c3.，", k=8000))
    expected = [word for word in plain.cut(text) if any(map(str.isalnum, word))]
    assert tokenize(text, tokenizer="jieba") == expected


@both
def test_punctuation_goes_and_rows_stay(tokenizer):
    corpus = Corpus(["我去北京！", float("nan"), None, "……", ["新 词", "。"]], tokenizer=tokenizer)
    assert list(corpus) == [["我", "去", "北京"], [], [], [], ["新 词", "。"]]


@both
def test_names_and_user_words_stay_whole_and_do_not_leak(tokenizer):
    text, names = "沙瑞金和易学习开会", ["沙瑞金", "易学习"]
    before = tokenize(text, tokenizer=tokenizer)
    assert tokenize(text, tokenizer=tokenizer, names=names) == ["沙瑞金", "和", "易学习", "开会"]
    words = ["云南 1", "沙瑞金 nr", "卡尔·马克思", "Deep Learning 5 n", "开会 0"]
    cut = tokenize("沙瑞金去云南读卡尔·马克思和Deep Learning", tokenizer=tokenizer, user_dict=words)
    assert {"云南", "沙瑞金", "卡尔·马克思", "Deep_Learning"} <= set(cut)
    assert tokenize(text, tokenizer=tokenizer) == before
    jieba = chinese.import_jieba()
    assert not jieba.dt.initialized or "沙瑞金" not in jieba.dt.FREQ
    assert not jieba.finalseg.Force_Split_Words


@both
def test_aliases_become_the_main_name(tokenizer):
    names = NAMES | {"Al": []}
    cut = tokenize(
        "孔明曰：诸葛孔明的Al和Also", tokenizer=tokenizer, names=names, stopwords="chinese"
    )
    assert cut == ["诸葛亮", "曰", "诸葛亮", "Al", "Also"]


@both
def test_many_workers_cut_as_one_does(tmp_path, monkeypatch, tokenizer):
    lines = paragraphs(12)
    expected = list(Corpus(lines, tokenizer=tokenizer, names=NAMES, threads=1))
    monkeypatch.setattr(segmenting, "_BATCH_CHARACTERS", 100)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)
    (tmp_path / "a.txt").write_bytes("\n".join(lines).encode())
    assert list(Corpus(tmp_path / "a.txt", tokenizer=tokenizer, names=NAMES, threads=2)) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n"])
def test_a_hard_wrapped_novel_is_rejoined(tmp_path, line_end):
    whole = ["　　" + paragraph for paragraph in paragraphs(30)]
    lines = [text[at : at + 36] for text in whole for at in range(0, len(text), 36)]
    (tmp_path / "a.txt").write_bytes(line_end.join(lines).encode("gbk"))
    options = {"tokenizer": "rjieba", "names": NAMES}
    assert list(Corpus(tmp_path / "a.txt", **options)) == list(Corpus(whole, **options))
    assert len(Corpus(lines, **options)) == len(lines)
    assert len(Corpus(tmp_path / "a.txt", tokenizer=list)) == len(lines)


@pytest.mark.parametrize(
    "lines",
    [
        [text[:7] for text in paragraphs(40)],
        [text[:35] + "。" for text in paragraphs(40)],
        [text[: 30 + number] for number, text in enumerate(paragraphs(40))],
    ],
    ids=["verse", "closed", "reviews"],
)
def test_other_lines_are_never_joined(tmp_path, lines):
    (tmp_path / "a.txt").write_bytes("\n".join(lines).encode())
    assert len(Corpus(tmp_path / "a.txt", tokenizer="rjieba")) == len(lines)


def test_user_dict_needs_a_segmenter():
    with pytest.raises(ValueError, match="tokenizer='jieba'"):
        tokenize("云南", tokenizer="words", user_dict=["云南"])


@pytest.mark.parametrize("space", ["\t", "\u3000", "\x85", "  "])
def test_a_user_word_may_hold_any_space(space):
    options = {"tokenizer": "rjieba", "user_dict": [f"Edu{space}认证 20"]}
    assert tokenize(f"通过Edu{space}认证", **options) == ["通过", "Edu_认证"]


@both
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\u2f24学\u2f63在\u2f2d上喝\u2f54", "大学生 在 山上 喝水"),
        ("\u2ed3城", "长城"),
        ("２０１２年ＧＤＰ增长３．５", "2012 年 GDP 增长 3.5"),
        ("我在café学Русский语", "我 在 café 学 Русский 语"),
        ("我們從臺灣來到這裡。", "我們 從 臺灣 來到 這裡"),
    ],
)
def test_other_forms_of_characters(tokenizer, text, words):
    assert tokenize(text, tokenizer=tokenizer) == words.split()


@both
def test_a_user_word_is_not_swallowed_by_a_false_name(tokenizer):
    options = {"tokenizer": tokenizer, "user_dict": ["宋江", "孔明", "大学", "諸葛", "開會 0"]}
    cut = tokenize("宋江道：好。孔明笑，闻孔明，大学生，诸葛亮", **options)
    assert " ".join(cut) == "宋江 道 好 孔明 笑 闻 孔明 大学生 诸葛亮"


@both
def test_a_name_does_not_cut_a_word_of_another_script(tokenizer):
    assert tokenize("Анна和Ан", tokenizer=tokenizer, names=["Ан"]) == ["Анна", "和", "Ан"]
