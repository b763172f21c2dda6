import pickle
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import fastw2v


def test_similar(shell):
    assert shell.out("similar v.txt king -n 2") == "queen\t0.8575\nman\t0.8000\n"
    both = "king\tqueen\t0.8575\ncat\tdog\t0.9939\n"
    assert shell.out("similar v.txt king cat --topn 1") == both
    assert shell.out("similar v.txt - -n 1", b"\xef\xbb\xbfking \r\n\r\ncat") == both
    assert "no words" in shell.error("similar v.txt -", "\n")
    assert shell.out("similar - king -n 1", Path("v.txt").read_bytes()) == "queen\t0.8575\n"
    assert shell.json("similar v.txt king --restrict-vocab 1") == [
        {"query": "king", "word": "man", "score": pytest.approx(0.8)}
    ]


@pytest.mark.parametrize("flags", ["", "--cosmul"])
def test_analogy(shell, flags):
    assert shell.out(f"analogy v.txt man king woman {flags}").startswith("queen\t")


def test_odd_words_stay_on_their_line(shell):
    fastw2v.Vectors(["--hs", "a\n\x1b[2J", "北京"], [[1, 0], [1, 0], [0, 1]]).save("odd.fw2v")
    assert shell.out("similar odd.fw2v -- --hs") == "a\\n\\x1b[2J\t1.0000\n北京\t0.0000\n"
    assert shell.json("similar odd.fw2v 北京 --mmap")[1]["word"] in ("--hs", "a\n\x1b[2J")


def test_an_unknown_word_is_explained(shell):
    assert shell.error("similar v.txt King") == (
        "Error: 'King' is not in the vocabulary. Did you mean 'king'?"
    )
    shell.out("train corpus.txt -o m.fw2v --min-count 20")
    assert "fewer than --min-count 20 times" in shell.error("similar m.fw2v elk")


def test_what_the_user_wrote_is_not_respelt(shell):
    assert "'min_count=3' is not" in shell.error("similar v.txt min_count=3")
    assert shell.error("info window=5.bin").startswith("Error: window=5.bin: No such file")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"3 2\na 1 2\nb 3 4\n", "--limit 2"),
        (b"2 3\ncat 1 2 3\ndog 0.4", "cut short"),
        (b"2 2\na nan 1\nb 1 1\n", "'a'"),
        (pickle.dumps({"a": 1}), "a Python pickle"),
    ],
    ids=["empty", "rows missing", "cut", "nan", "pickle"],
)
@pytest.mark.parametrize("line", ["similar bad a", "info bad", "convert bad v.txt"])
def test_a_bad_file_gets_one_line(shell, line, content, said):
    Path("bad").write_bytes(content)
    assert said in shell.error(line)


def test_an_archive_member_is_chosen_by_flag(shell):
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.write("v.txt")
        archive.writestr("w.txt", "a 1 2\nb 3 4\n")
    assert "with --member." in shell.error("info all.zip")
    assert shell.json("info all.zip --member w.txt")["first_words"] == ["a", "b"]


def test_convert(shell):
    shell.out("convert v.txt v.bin.gz")
    shell.out("convert v.bin.gz -o v.fw2v")
    assert shell.out("convert v.fw2v -") == Path("v.txt").read_text()
    assert shell.json("convert v.txt two.bin --limit 2")["words"] == 2
    assert np.array_equal(fastw2v.load("two.bin", binary=True).vectors[1], [4, 3, 0, 0])
    assert "also an input" in shell.error("convert v.txt v.txt --limit 2")
    fastw2v.Vectors(["new york"], [[1]]).save("spaced.fw2v")
    assert ".fw2v" in shell.error("convert spaced.fw2v v.txt")


def test_info(shell):
    assert f"version: {fastw2v.__version__}\nkernel: {fastw2v.kernel()}\n" in shell.out("info")
    assert shell.json("info")["cores"] >= 1
    assert "words: 6\nvector_size: 4\n" in shell.out("info v.txt")
    shell.out("train corpus.txt -o m.fw2v --window 2 --tokenizer english")
    model = shell.json("info m.fw2v")
    assert (model["kind"], model["tokens"], model["settings"]["window"]) == ("model", 120, 2)
    assert model["text"] == {"tokenizer": "english"}
    shell.out("tokenize corpus.txt -o c.fw2v")
    assert "kind: corpus\nwords: 5\nsentences: 40\ntokens: 120\n" in shell.out("info c.fw2v")
    assert "a saved corpus" in shell.error("similar c.fw2v fox")


@pytest.mark.parametrize("words", ["king queen man cat dog", "--names n.txt", "n.txt", "-"])
def test_cluster(shell, words):
    Path("n.txt").write_text("king\nqueen\nman\ncat\ndog\n")
    groups = shell.json(f"cluster v.txt {words} -k 2", Path("n.txt").read_text())["groups"]
    assert list(map(sorted, groups)) == [["king", "man", "queen"], ["cat", "dog"]]


def test_cluster_names_what_is_missing_and_saves_a_table(shell):
    result = shell.run("cluster v.txt king cat dog elk --k 2 -o groups.csv")
    assert result.stdout == "Saved 3 words in 2 clusters to groups.csv\n"
    assert result.stderr.startswith("Warning: Some words were left out. Missing: 'elk'.")
    assert "king,1," in Path("groups.csv").read_text("utf-8-sig")
    assert "also an input" in shell.error("cluster v.txt -o v.txt")
    assert ".csv" in shell.error("cluster v.txt -o groups.doc")
    assert "'none.txt'. Check the path" in shell.error("cluster v.txt --names none.txt")


def test_plot(shell):
    pytest.importorskip("matplotlib")
    assert shell.out("plot v.txt king queen cat -k 1 -o map.png") == "Saved map.png\n"
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")
    assert ".png" in shell.error("plot v.txt -o map.doc")
    assert "no history" in shell.error("plot v.txt --loss -o loss.png")


def test_a_missing_extra_is_named(shell, monkeypatch):
    monkeypatch.setitem(sys.modules, "plotly", None)
    assert 'pip install "fastw2v[plot]"' in shell.error("plot v.txt -o map.html")


def test_evaluate(shell):
    Path("q.txt").write_text(": people\nMan King Woman Queen\nman king elk queen\n")
    assert shell.out("evaluate v.txt q.txt").startswith("q.txt: accuracy 1.000 on 1 of 2")
    pairs = "king queen 9\nking man 7\nking cat 1\n"
    analogies, rated = shell.json("evaluate v.txt q.txt -", pairs)
    assert (analogies["coverage"], analogies["sections"]["people"]["score"]) == (0.5, 1)
    assert rated["score"] == pytest.approx(1)
    unscored = shell.run("evaluate v.txt q.txt --case-sensitive --json")
    assert '"score": null' in unscored.stdout
    assert "Too few words" in unscored.stderr


def test_no_section_name_or_message_steers_the_terminal(shell):
    Path("q.txt").write_text(": a\x1b[2J\nman king woman queen\n")
    assert "a\\x1b[2J: 1.000" in shell.out("evaluate v.txt q.txt")
    assert "\\x1b[2J" in shell.error("info '\x1b[2J.bin'")


def test_integer_items_from_parquet_to_answers(shell):
    pytest.importorskip("pyarrow")
    pandas = pytest.importorskip("pandas")
    pandas.DataFrame({"id": 0, "s": [[1, 2, -3], [7, 9], [8, 9]] * 200}).to_parquet("s.parquet")
    assert shell.out("tokenize s.parquet --column s").startswith("1 2 -3\n7 9\n")
    shell.out("train s.parquet --column s -o m.fw2v --sample 0 --vector-size 16")
    Path("stock.txt").write_text("2\n8\n9\n404\n")
    found = shell.json("similar m.fw2v 7 --among stock.txt --exclude -", "9\n")
    assert [(row["query"], row["word"]) for row in found] == [(7, 8), (7, 2)]
    assert shell.out("analogy m.fw2v 1 2 8 --among stock.txt").startswith("9\t")
    assert sorted(shell.json("cluster m.fw2v 1 2 7 -k 1")["groups"][0]) == [1, 2, 7]
    assert sorted(shell.json("info m.fw2v")["first_words"]) == [-3, 1, 2, 7, 8, 9]
    assert "404 is not in" in shell.error("similar m.fw2v 404")
