import random
import re

import pytest

from fastw2v import Corpus, tokenize
from fastw2v.text.markup import strip_markup, without_markup
from fastw2v.text.matching import any_of

CLEANING = ["words", "english", "jieba", "rjieba"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t—l’homme, «Straße»!", "don't l'homme straße"),
        ("¿Qué? İstanbul'da ΟΔΟΣ.", "qué istanbul'da οδος"),
        ("ＧＤＰ ２０１２ ﬁne Brand™ 𝐁𝐨𝐥𝐝", "gdp 2012 fine brand bold"),
        ("Кто-то сказал: «Ёж».", "кто-то сказал ёж"),
        ("ինչո՞ւ։", "ինչու"),
    ],
)
def test_words(text, words):
    assert tokenize(text, tokenizer="words") == words.split()


@pytest.mark.parametrize("tokenizer", CLEANING)
def test_no_word_of_another_script_is_cut_or_lost(tokenizer):
    words = ["हिन्दी", "தமிழ்", "বাংলা", "مُحَمَّد", "می\u200cخواهم", "שָׁלוֹם", 'צה"ל', "한국어", "привет"]
    words += ["café", "tiếng", "col·lecció", "o'clock", "น้ำ", "カタカナ", "ελλάδα", "中国"]
    assert tokenize(", ".join(words) + "!", tokenizer=tokenizer) == words


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [("de", "Die Häuser", "der haus"), ("ru", "книгами", "книга"), ("fr", "chevaux", "cheval")],
)
def test_lemmas_of_other_languages(language, text, words):
    corpus = Corpus([f"{text} {text}"], tokenizer="words", lemmatize=language)
    assert corpus.pipeline.from_json(corpus.pipeline.to_json()).tokenize(text) == words.split()


def test_an_unknown_language_is_refused():
    with pytest.raises(ValueError, match=r"lemmatize='german'.*such as 'de'"):
        tokenize("a", lemmatize="german")


@pytest.mark.parametrize("tokenizer", CLEANING)
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fine soup.<br /><br />bread &amp; jam", "fine soup bread jam"),
        (
            '<doc id="7" url="?curid=7" title="the "sea" otters">\notters swim\n</doc>',
            "otters swim",
        ),
        ("<P><a href=x.html class='b c'>caf&eacute;</a>&nbsp;caf&#233; &amp;quot;", "café café"),
        ("<style>p {top: 0}</style>a <script>if (b<c) d()</script>e", "a e"),
        ("\x1b[1;32mfine\x1b[0m soup", "fine soup"),
        ("a &lt;br&gt; b <!-- c -->", "a b"),
        ("a < b and c > d, e<b or f>g, <alice> h", "a b and c d e b or f g alice h"),
    ],
)
def test_markup_is_no_word(tmp_path, tokenizer, text, words):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert tokenize(text, tokenizer=tokenizer) == words.split()
    for source in ([text], tmp_path / "a.txt"):
        corpus = Corpus(source, tokenizer=tokenizer)
        assert [word for sentence in corpus for word in sentence] == words.split()


def test_a_chunk_may_end_inside_markup():
    text = 'a <a href="b">c &amp; d</a> < \x1b[32me'
    for at in range(len(text)):
        assert "".join(without_markup([text[:at], text[at:]])) == strip_markup(text)


def test_names_with_spaces_are_joined_and_their_parts_are_not():
    text = "Harry Potter's friend Mr. Potter left New\nYork, for York."
    cut = tokenize(text, names=["Harry Potter", "New York"])
    assert " ".join(cut) == "harry_potter friend mr potter left new_york for york"


@pytest.mark.parametrize("tokenizer", ["words", "rjieba"])
def test_many_names_with_symbols(tokenizer):
    names = [f"@user{n}" for n in range(3000)]
    cut = tokenize("(@user12), @user123! @user99999", tokenizer=tokenizer, names=names)
    assert cut == ["@user12", "@user123", "user99999"]


def test_any_of_finds_the_longest_whole_string():
    rng = random.Random(0)
    for _ in range(100):
        strings = ["".join(rng.choices("ab+", k=rng.randint(1, 4))) for _ in range(8)]
        slow = "|".join(
            "(?<![ab])" * (s[0] != "+") + re.escape(s) + "(?![ab])" * (s[-1] != "+")
            for s in sorted(strings, key=len, reverse=True)
        )
        text = "".join(rng.choices("ab+ ", k=80))
        assert re.findall(any_of(strings, "[ab]"), text) == re.findall(slow, text)


def test_any_of_with_hundreds_of_first_characters():
    firsts = [*"-[\\]^", *map(chr, range(0x4E00, 0x5000, 2))]
    names = [f"{first}某" for first in firsts]
    assert re.findall(any_of(names, "[a-z]"), "丁某".join(names)) == names


@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "english", "rjieba", str.split])
def test_one_text_is_cut_as_the_corpus_was(tokenizer):
    rng = random.Random(0)
    pieces = ["New York", "new", "york's", "The", "mice,", "don't", "<br>", "C++", "a b c", "孔明"]
    pieces += ["ＡＢ", "\ufeff", "b", "&amp;", "…", "é", "salt lake"]
    texts = [" ".join(rng.choices(pieces, k=rng.randint(0, 12))) for _ in range(200)]
    names = {"New York": ["a b"], "C++": ["a b c"], "诸葛亮": ["孔明"]}
    corpus = Corpus(
        texts, tokenizer=tokenizer, names=names, stopwords=["the"], lemmatize=True, phrases=2
    )
    assert "salt_lake" in corpus.words
    assert list(map(corpus.pipeline.tokenize, texts)) == list(corpus)
