import random
import textwrap

import pytest

from fastw2v import Corpus
from fastw2v.text import unwrapping

ENGLISH = "the a walked Harry Potter, garden. quietly well-known remembered; of into Yes!"
RUSSIAN = "он сказал, что дорога. была длинной и совершенно пустой"
KOREAN = "나는 오늘 학교에 갔다. 그리고 친구를, 만났다"


def paragraphs(words, count=40):
    rng = random.Random(0)
    return [" ".join(rng.choices(words.split(), k=rng.randint(3, 90))) + "." for _ in range(count)]


def read(tmp_path, text, **options):
    (tmp_path / "a.txt").write_bytes(text.encode())
    return list(Corpus(tmp_path / "a.txt", **options))


@pytest.mark.parametrize("words", [ENGLISH, RUSSIAN, KOREAN], ids=["en", "ru", "ko"])
@pytest.mark.parametrize("width", [40, 70, 100])
@pytest.mark.parametrize(
    ("indent", "line_end", "gap"),
    [("", "\n", "\n\n"), ("   ", "\r\n", "\r\n"), ("", "\n\n", "\n\n\n\n"), ("", " \n", "\n \n")],
    ids=["blank", "indent", "double", "trailing"],
)
def test_wrapped_prose_is_read_by_paragraph(tmp_path, words, width, indent, line_end, gap):
    whole = paragraphs(words)
    text = gap.join(line_end.join(textwrap.wrap(p, width, initial_indent=indent)) for p in whole)
    options = {"names": ["Harry Potter"]}
    assert read(tmp_path, text, **options) == list(Corpus(whole, **options))


def test_the_whitespace_tokenizer_keeps_lines(tmp_path):
    text = "\n\n".join(textwrap.fill(paragraph) for paragraph in paragraphs(ENGLISH))
    lines = [line.split() for line in text.split("\n") if line]
    assert read(tmp_path, text, tokenizer="whitespace") == lines


@pytest.mark.parametrize("size", [7, 100, 5000])
def test_chunks_may_end_anywhere(monkeypatch, size):
    monkeypatch.setattr(unwrapping, "_SAMPLE_CHARACTERS", 2000)
    whole = [*paragraphs(ENGLISH), "endless " * 900 + "line.", "The end."]
    text = "\n\n".join(p if "endless" in p else textwrap.fill(p) for p in whole)
    joined = "".join(unwrapping.unwrap(text[at : at + size] for at in range(0, len(text), size)))
    assert [line.split() for line in joined.split("\n")] == [p.split() for p in whole]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_separate_texts_of_one_length_stay_apart(tmp_path, gap):
    rng = random.Random(0)
    texts = ["".join(rng.choices("我们今天去北京看长城", k=32)) for _ in range(1000)]
    assert len(read(tmp_path, gap.join(["评论", *texts]), tokenizer="rjieba")) == 1001
    assert len(Corpus(texts, tokenizer="rjieba")) == 1000


def test_texts_cut_to_one_length_stay_apart(tmp_path):
    assert (
        len(read(tmp_path, "\n".join(p.capitalize()[:60] for p in paragraphs(ENGLISH, 300)))) == 300
    )


def test_a_short_line_alone_may_end_a_paragraph(tmp_path):
    whole = ["我们今天去北京看长城，" * 18 + "再见" * n + "。" for n in range(1, 15)]
    text = "\n".join(p[at : at + 40] for p in whole for at in range(0, len(p), 40))
    assert read(tmp_path, text, tokenizer="rjieba") == list(Corpus(whole, tokenizer="rjieba"))


@pytest.mark.parametrize("ending", [".", ""])
def test_one_text_a_line_stays_so(tmp_path, ending):
    rng = random.Random(0)
    lines = [" ".join(rng.choices(ENGLISH.split(), k=rng.randint(5, 12))) for _ in range(300)]
    assert len(read(tmp_path, f"{ending}\n".join(lines))) == 300
