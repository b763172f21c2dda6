import io
import random
import re

import pytest
from opencc import OpenCC

import fastw2v
from fastw2v import Corpus, find_names

PEOPLE = ["沈砚秋", "顾长川", "陆青禾", "韩小满", "欧阳澈", "欧阳瑾", "苏婉", "裴元朗", "慧澄"]
PLACES = ["青石镇", "杭州", "白云山", "书房"]
SCENES = [
    "{a}笑道：“{b}，你怎么才来？”",
    "{a}说：“我在{place}见过{b}。”",
    "那天{a}和{b}一起到了{place}，天色已经黑了。",
    "{a}见{b}不说话，便问：“你想回{place}吗？”",
    "众人都看着{a}，{b}却转身走了。",
    "{a}对{b}道：“师父还在{place}里等我们。”",
    "过了三天，{a}又去找{b}商量这件事。",
    "{a}心想，{b}一定不会答应。",
    "忽然门外有人叫{a}的名字，原来是{b}。",
    "只见穿云燕裴元朗从{place}赶来。有个穿云燕，人人都怕。",
    "这人绰号穿云燕，便叫穿云燕裴元朗去请{a}。",
]
CUTTERS = {"novel": "rjieba", "english": None}
ENGLISH = [
    "“Come in,” said {a}. But {b} stayed in {place} until Monday.",
    "The letter from {place} told {a} that {b}'s horse was lame.",
    "Then {a} walked with {b} to the Abbey, and I'm sure they spoke of it.",
    "“Well!” cried {a}. Perhaps {b} would rather live at {place}.",
]


def story(scenes, people, places, lines=300):
    draw = random.Random(1)

    def sentence():
        a, b = draw.sample(people, 2)
        return draw.choice(scenes).format(a=a, b=b, place=draw.choice(places))

    return [" ".join(sentence() for _ in range(2)) for _ in range(lines)]


@pytest.fixture(scope="module")
def novel():
    return [line.replace(" ", "") for line in story(SCENES, PEOPLE, PLACES)]


@pytest.fixture(scope="module")
def english():
    people = ["Marian", "Mr. Thorne", "Thorne", "Mrs. Thorne", "Mrs. Oakes", "Émile de Brissac"]
    return story(ENGLISH, people, ["London", "Harwick"])


def test_chinese_people_and_nicknames_are_found_commonest_first(novel):
    names = find_names(novel)
    assert set(names) == {*PEOPLE, "穿云燕"}
    assert names.counts == {name: "".join(novel).count(name) for name in names}
    assert list(names.counts.values()) == sorted(names.counts.values(), reverse=True)
    assert names[:2] == [names[0], names[1]]
    assert f"{names[0]} ({names.counts[names[0]]})" in repr(names)


def test_traditional_names_keep_their_spelling(novel):
    convert = OpenCC("s2t").convert
    assert set(find_names(list(map(convert, novel)))) == set(map(convert, [*PEOPLE, "穿云燕"]))


def test_copies_and_wrapped_gbk_give_the_same_names(novel, tmp_path):
    counts = find_names(novel).counts
    assert find_names(novel * 3).counts == {name: 3 * count for name, count in counts.items()}
    paragraphs = ("".join(novel[at : at + 4]) for at in range(0, len(novel), 4))
    text = "\r\n\r\n".join("\r\n".join(re.findall(".{1,40}", part)) for part in paragraphs)
    (path := tmp_path / "novel.txt").write_bytes(text.encode("gbk"))
    assert find_names(path).counts == counts


def test_capitals_give_people_and_titles_only_where_they_tell_people_apart(english):
    names, text = find_names(english), " ".join(english)
    assert set(names) == {"Marian", "Thorne", "Mrs. Thorne", "Oakes", "Émile de Brissac"}
    assert names.counts["Thorne"] == text.count("Thorne") - text.count("Mrs. Thorne")
    assert list(find_names(english, min_count=names.counts["Thorne"])) == ["Thorne"]


@pytest.mark.parametrize(
    ("scene", "people"),
    [
        ("— Да, — сказал {a}. Потом {b} уехал в {place}.", ["Иван", "Пётр", "Фёдор"]),
        ("Dann gab {a} dem Hund das alte Brot, weil {b} in {place} war.", ["Jürgen", "Effi"]),
    ],
)
def test_other_languages_with_capitals(scene, people):
    assert set(find_names(story([scene], people, ["Berlin"], 20))) == set(people)


@pytest.mark.parametrize("text", ["novel", "english"])
def test_auto_equals_the_saved_list_from_any_source(text, request, tmp_path):
    lines = request.getfixturevalue(text)
    (path := tmp_path / "book.txt").write_text("\n".join(lines), "utf-8")
    find_names(path).save(tmp_path / "names.txt")
    expected = Corpus(path, names=tmp_path / "names.txt", tokenizer=CUTTERS[text])
    assert set(expected.words) >= expected.pipeline.protected
    for source in (path, iter(lines), io.BytesIO(path.read_bytes())):
        corpus = Corpus(source, names="auto", tokenizer=CUTTERS[text])
        assert (corpus.fingerprint(), corpus.pipeline) == (
            expected.fingerprint(),
            expected.pipeline,
        )
    with pytest.raises(ValueError, match="also an input"):
        find_names(path).save(path)


def test_a_model_keeps_its_names_and_adds_those_of_new_text(english, tmp_path):
    model = fastw2v.train(english, names={"Marian": ["Oakes"]}, epochs=1, vector_size=8)
    model.train(story(ENGLISH, ["Oakes", "Tom Reed"], ["London"]), names="auto").save(
        tmp_path / "m"
    )
    loaded = fastw2v.load(tmp_path / "m")
    assert loaded.tokenize("Oakes met Tom Reed.") == ["marian", "met", "tom_reed"]
    assert "mrs._thorne" in fastw2v.tokenize(" ".join(english), names="auto")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (["all in lower case, said tom."], "neither Chinese nor"),
        (["これはペンです。田中さんが言いました。"], "neither Chinese nor"),
        ([[1, 2, 3]], "neither Chinese nor|must be strings"),
        ([" "], "no text"),
    ],
)
def test_text_that_cannot_show_names_is_refused(source, message):
    with pytest.raises((ValueError, TypeError), match=message):
        find_names(source)


@pytest.mark.parametrize("text", ["It rained. Then it stopped.", "下雨了。", "哈" * 5_000])
def test_a_text_without_names_gets_a_warning(text):
    with pytest.warns(UserWarning, match="no name"):
        assert not find_names([text])


def test_a_corpus_and_too_long_a_text_are_refused(english, monkeypatch):
    with pytest.raises(TypeError, match="raw text"):
        find_names(Corpus(english))
    monkeypatch.setattr("fastw2v.corpus.names.MAX_NAME_SEARCH", 1_000)
    with pytest.raises(ValueError, match="1,000 characters at most"):
        find_names(english)


def test_monks_count_but_families_and_forms_of_address_do_not():
    people = [*PEOPLE, "不嗔和尚", "顾氏兄弟", "陆家父子", "贤弟"]
    lines = [line.replace(" ", "") for line in story(SCENES[:-2], people, PLACES)]
    assert set(find_names(lines)) == {*PEOPLE, "不嗔和尚"}


def test_dates_are_people_if_they_speak_or_have_a_title():
    lines = story(ENGLISH, ["Friday", "Mrs. March", "St. John", "Marian"], ["London"])
    assert set(find_names(lines)) == {"Friday", "March", "St. John", "Marian"}


def test_nouns_with_capitals_show_by_their_company():
    nouns = ["Hund", "Wagen", "Brief", "Garten", "Tisch", "Mantel"]
    scenes = [
        "Dann sah {a} den {place} nicht, weil {b} schlief.",
        "Sie gab {a} viel Mühe damit, aber {b} lachte.",
        *(f"Dort war viel {noun} damit, wo der {noun} lag." for noun in nouns),
    ]
    assert set(find_names(story(scenes, ["Jürgen", "Effi"], nouns))) == {"Jürgen", "Effi"}
