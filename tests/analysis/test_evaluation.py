import math

import numpy as np
import pytest

from fastw2v import Vectors, evaluate

WORDS = ["man", "woman", "king", "queen", "北京"]
VECTORS = Vectors(WORDS, [[1, 0, 0], [1, 1, 0], [0.1, 0, 1], [0, 1, 1], [-1, 0, 0]])
PAIRS = "man\twoman\t9.5\nMAN\tking\t4\nman\tqueen\t5\nman\t北京\t0.5\nman\tmoon\t1\n"
ANALOGIES = ": royal\nman woman king queen\nman woman king 北京\n: other\nman woman sun moon\n"


def score(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "set").write_bytes(text.encode(encoding))
    return evaluate(VECTORS, tmp_path / "set", **options)


def test_word_pairs(tmp_path):
    result = score(tmp_path, PAIRS)
    assert (result.kind, result.score, result.coverage) == ("word pairs", pytest.approx(0.8), 0.8)
    assert "Spearman 0.800 on 4 of 5" in str(result)
    assert score(tmp_path, PAIRS, case_insensitive=False).scored == 3
    assert score(tmp_path, PAIRS, restrict_vocab=3).scored == 2


def test_analogies(tmp_path):
    result = score(tmp_path, ANALOGIES)
    assert (result.kind, result.score, result.scored, result.total) == ("analogies", 0.5, 2, 3)
    assert result.sections["royal"].coverage == 1
    assert math.isnan(result.sections["other"].score)
    assert score(tmp_path, "man woman king queen").score == 1


@pytest.mark.parametrize("text", [PAIRS, ANALOGIES], ids=["pairs", "analogies"])
@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (str, "utf-8-sig"),
        (str, "utf-16"),
        (str.rstrip, "utf-8"),
        (lambda text: text.replace("\n", "\r\n"), "utf-8"),
        (lambda text: text.replace("\n", "\r"), "utf-8"),
        (lambda text: text.replace("\n", "  \n\n"), "utf-8"),
        (lambda text: "A title of mine\n\n# a comment\n" + text, "utf-8"),
        (lambda text: text.replace("\t", ",").replace(" ", ","), "utf-8"),
        (lambda text: text.replace("\t", ";").replace(".", ","), "utf-8"),
        (lambda text: text.replace("\t", " "), "utf-8"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, change, encoding):
    assert str(score(tmp_path, change(text), encoding)) == str(score(tmp_path, text))


def test_header_and_extra_columns(tmp_path):
    rows = [line.split("\t") for line in PAIRS.splitlines()]
    tagged = "".join(f"{a}\t{b}\tN\t{rating}\t3\n" for a, b, rating in rows)
    numbered = "".join(f"{n},{a},{b},{rating}\n" for n, (a, b, rating) in enumerate(rows))
    spaced = "Word 1, Word 2, Human\n" + PAIRS.replace("\t", ", ")
    for text in ("word1\tword2\tPOS\tmean\tSD\n" + tagged, ",a,b,mean\n" + numbered, spaced):
        assert score(tmp_path, text) == score(tmp_path, PAIRS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAIRS + "man\tking\n", "line 6"),
        (PAIRS + "man\tking\tnan\n", "line 6"),
        (PAIRS.replace("\t", ",") + "man,king,4,5\n", "line 6"),
        (ANALOGIES + "man woman king\n", "line 6"),
        ("a\tb\tmean\nman\tking\tn/a\n" + PAIRS, "line 2"),
        pytest.param("word " * 30_000, "line 1.*at most", id="long"),
        ("", "not an evaluation set"),
    ],
)
def test_odd_lines_are_errors(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        score(tmp_path, text)


def test_agrees_with_gensim_when_words_differ_in_case(tmp_path):
    pytest.importorskip("gensim")
    rng = np.random.default_rng(0)
    names = [f"{letter}{n}" for n in range(20) for letter in "wW"]
    vectors = Vectors(rng.permutation(names), rng.standard_normal((40, 4)))
    lines = [" ".join(rng.choice(names, 4)) for _ in range(1500)]
    (tmp_path / "a").write_text("\n".join([": one", *lines]))
    pairs = [f"{rng.choice(names[:20])}\t{name}\t{rng.integers(9)}\n" for name in names[20::2]]
    (tmp_path / "p").write_text("".join(pairs))
    keyed = vectors.to_gensim()
    for size in (40, 25):
        expected = keyed.evaluate_word_analogies(str(tmp_path / "a"), restrict_vocab=size)[0]
        assert evaluate(vectors, tmp_path / "a", size).score == expected > 0
    pearson, spearman, _ = keyed.evaluate_word_pairs(str(tmp_path / "p"))
    result = evaluate(vectors, tmp_path / "p")
    assert (result.pearson, result.score) == pytest.approx((pearson[0], spearman[0]), abs=1e-5)
