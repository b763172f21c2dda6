import gzip
import os
from pathlib import Path

import pytest

import fastw2v
from fastw2v.cli import main
from fastw2v.cli.training import METHODS
from fastw2v.text.options import TEXT_OPTIONS

CHINESE = "我们今天去北京看长城。\n他们明天去上海看外滩。\n" * 20


@pytest.fixture
def untrainable(monkeypatch):
    monkeypatch.setattr(fastw2v.Corpus, "read", lambda *_: pytest.fail("The text was read."))


@pytest.mark.parametrize(
    ("method", "function"), [("word2vec", "train"), ("glove", "train_glove"), ("lsa", "train_lsa")]
)
@pytest.mark.parametrize("name", ["v.bin", "v.vec"])
def test_the_file_is_the_one_that_python_writes(shell, method, function, name):
    options = "--vector-size 3 --window=2 --seed 7 --threads 1 --no-progress"
    said = shell.out(f"train corpus.txt -o {name} --method {method} {options}")
    assert said == f"Saved 5 words of 3 dimensions to {name} (tokenizer: whitespace)\n"
    trainer = getattr(fastw2v, function)
    trainer("corpus.txt", vector_size=3, window=2, seed=7, threads=1).save(f"python-{name}")
    assert Path(name).read_bytes() == Path(f"python-{name}").read_bytes()


def test_every_option_of_the_tables_is_a_flag(shell):
    listed = shell.out("train --help")
    for table in (*METHODS.values(), TEXT_OPTIONS):
        for name in set(table) - {"on_epoch", "on_vocabulary", "corpus_file"}:
            assert f"  --{name.replace('_', '-')} " in listed


@pytest.mark.parametrize("name", main.commands)
def test_each_help_has_an_example(shell, name):
    assert f"    fastw2v {name}" in shell.out(f"{name} -h")


@pytest.mark.parametrize(
    ("flags", "name", "value"),
    [
        ("--sg 0", "sg", False),
        ("--sg=0", "sg", False),
        ("--no-sg", "sg", False),
        ("--sg False", "sg", False),
        ("--hs", "hs", True),
        ("--hs 1", "hs", True),
        ("--softmax", "softmax", True),
        ("--cbow_mean 0", "cbow_mean", False),
        ("--vector_size 7", "vector_size", 7),
        ("--ns-exponent -0.5", "ns_exponent", -0.5),
        ("--sample 1e-1", "sample", 0.1),
        ("--threads -1 --epochs 2", "epochs", 2),
        ("--lemmatize", "lemmatize", True),
        ("--lemmatize de", "lemmatize", "de"),
        ("--phrases", "phrases", 1),
        ("--phrases 2", "phrases", 2),
        ("--no-phrases", "phrases", 0),
    ],
)
@pytest.mark.parametrize("line", ["train {} corpus.txt -o m.fw2v", "train corpus.txt -om.fw2v {}"])
def test_flags_read_as_one_would_guess(shell, line, flags, name, value):
    Path("corpus.txt").write_text("the red fox runs far from a blue owl\n" * 20)
    shell.out(line.format(flags))
    model = fastw2v.load("m.fw2v")
    assert {**model.settings, **model.pipeline.to_json()}[name] == value


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--size 8", "--vector-size"),
        ("--iter 2", "--epochs"),
        ("--workers 2", "--threads"),
        ("-output w.bin", "--output"),
        ("--windw 3", "--window"),
        ("--epochs 0", "'--epochs': '0'. It must be a whole number of 1 or more"),
        ("--epochs many", "'many'"),
        ("--epochs", "requires an argument"),
        ("--initial", "requires an argument"),
        ("--threads 0", "-1 for all cores"),
        ("--hs 2", "1 or 0"),
        ("--alpha nan", "above 0"),
        ("--hs 0 --negative 0", "--hs 0 and --negative 0 leave nothing to train"),
        ("--tokenizer chinese", "'jieba', 'rjieba'"),
        ("--method lsa --epochs 3", "--method lsa does not take --epochs"),
        ("--method glove --alpha 0.1", "--learning-rate"),
        ("--stopwords none.txt", "--stopwords 'none.txt' is not a file"),
        ("--continue v.txt", "use --initial"),
        ("missing.txt", "'missing.txt'. Check the path."),
        ("- -", "only once"),
    ],
)
def test_a_bad_option_is_refused_before_reading(shell, untrainable, flags, said):
    assert said in shell.error(f"train corpus.txt -o v.bin {flags}")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("corpus.txt -o corpus.txt", "also an input"),
        ("corpus.txt -o ./texts/../corpus.txt", "also an input"),
        ("corpus.txt texts -o texts/a.txt", "also an input"),
        ("*.txt -o corpus.txt", "also an input"),
        ("corpus.txt -o texts/a.txt --names texts/a.txt", "also an input"),
        ("corpus.txt -o v.txt --initial v.txt", "also an input"),
        ("corpus.txt -o v.txt --continue v.txt", "no word2vec model"),
        ("corpus.txt -o linked.txt", "also an input"),
        ("corpus.txt -o texts", "folder"),
        ("corpus.txt -o missing/v.bin", "is missing"),
        ("corpus.txt -o v.zip", "archives"),
        ("corpus.txt -o - --json", "both"),
        ("corpus.txt", "--output"),
    ],
)
def test_a_bad_output_is_refused_before_reading(shell, untrainable, line, said):
    os.mkdir("texts")
    Path("texts/a.txt").write_text("owl hoots\n")
    os.link("corpus.txt", "linked.txt")
    assert said in shell.error(f"train {line}")


@pytest.mark.parametrize(
    ("content", "flags", "said"),
    [
        (b"", "", "has no words"),
        (b"a b a", "--min-count 5", "--min-count 5 removed"),
        (b"red\nfox\n" * 9, "", "each sentence on one line"),
        (b"red fox runs\nblue fox sits\n" * 20, "--alpha 1000", "--alpha 1000"),
        (b"id,text\n" + b"1,the red fox runs\n" * 9, "--column body", "with --column ("),
    ],
    ids=["empty", "rare", "one word a line", "diverging", "column"],
)
def test_a_bad_text_gets_its_remedy_as_a_flag(shell, content, flags, said):
    Path("bad.txt").write_bytes(content)
    assert said in shell.error(f"train bad.txt -o v.txt {flags}")


def test_subwords_reach_queries_and_fasttexts_format(shell):
    shell.out("train --subwords corpus.txt -o m.fw2v --min-n 2 --bucket 1000")
    shell.out("convert m.fw2v m.bin --fasttext")
    shell.out("train corpus.txt -o more.bin --continue m.bin --fasttext")
    for name in ("m.fw2v", "m.bin", "m.bin --mmap", "more.bin"):
        assert len(shell.json(f"similar {name} foxes")) == 5
    assert "Pass --subwords" in shell.error("train corpus.txt -o m.fw2v --min-n 2")
    assert "not standard output" in shell.error("convert m.fw2v - --fasttext")


def test_every_source_gives_the_same_vectors(shell):
    text = Path("corpus.txt").read_bytes()
    os.mkdir("语料")
    Path("语料/données").write_bytes(text[: len(text) // 2])
    Path("语料/rest").write_bytes(gzip.compress(text[len(text) // 2 :]))
    shell.out("tokenize corpus.txt -o saved.fw2v")
    expected = shell.out("train corpus.txt -o - --threads 1")
    assert expected.startswith("5 100\nfox ")
    for source in ("语料", "语料/*", "语料/données 语料/rest", "saved.fw2v", "-"):
        assert shell.out(f"train {source} -o - --threads 1", gzip.compress(text)) == expected


@pytest.mark.parametrize("output", ["d/vec.txt", "d/vec.bin", "d/vec.fw2v", "d/vec.vec.gz"])
def test_an_output_inside_the_corpus_folder_is_never_read_as_text(shell, output):
    os.mkdir("d")
    os.rename("corpus.txt", "d/corpus.txt")
    for _ in range(2):
        assert shell.run(f"train d -o {output} --json").stdout.count('"words": 5,') == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("output", ["v.bin", "v.vec.gz", "-"])
def test_a_word_that_the_format_cannot_hold_stops_before_training(
    shell, monkeypatch, method, output
):
    fastw2v.Corpus([["new york", "is", "big"]] * 20 + [["old york"]]).save("c.fw2v")
    monkeypatch.setattr("fastw2v.cli.files.save_vectors", lambda *_: pytest.fail("It trained."))
    assert "'new york'" in shell.error(f"train c.fw2v -o {output} --method {method}")


def test_a_word_that_is_too_rare_to_be_saved_stops_nothing(shell):
    fastw2v.Corpus([["it", "is", "big"]] * 20 + [["old york"]]).save("c.fw2v")
    assert shell.json("train c.fw2v -o v.bin --min-count 2")["words"] == 3


def test_glove_keeps_a_checkpoint(shell):
    shell.out("train corpus.txt -o v.bin --method glove --epochs 2 --checkpoint run.fw2v")
    assert len(fastw2v.load("run.fw2v").history) == 2


def test_the_summary_names_the_tokenizer_that_was_chosen(shell):
    Path("zh.txt").write_text(CHINESE, encoding="utf-8")
    assert shell.out("train zh.txt -o v.bin").endswith("(tokenizer: jieba)\n")
    assert shell.json("train corpus.txt -o v.bin")["tokenizer"] == "whitespace"


def test_json_reports_the_run(shell):
    report = shell.json("train corpus.txt -o v.bin --epochs 3")
    assert (report["words"], report["settings"]["epochs"]) == (5, 3)
    assert [epoch["tokens"] for epoch in report["history"]] == [120] * 3


def test_a_model_is_continued_in_place(shell):
    shell.out("train corpus.txt -o m.fw2v --vector-size 4 --tokenizer english")
    shell.out("train - -o m.fw2v --continue m.fw2v", "Owl, fox!\n" * 50)
    model = fastw2v.load("m.fw2v")
    assert (model.words[:2], model.counts[:2].tolist()) == (["fox", "owl"], [90, 50])
    assert model.vector_size == 4


def test_tokenize(shell):
    assert shell.out("""tokenize --text "It's here!" --tokenizer english""") == "it is here\n"
    assert (
        shell.out("tokenize --json", "北京 上海\nb\n".encode("gbk")) == '["北京", "上海"]\n["b"]\n'
    )
    Path("t.csv").write_text("id,text\n1,red fox\n2,\n3,owl\n")
    assert shell.out("tokenize t.csv --column text") == "red fox\n\nowl\n"
    assert shell.out("tokenize t.csv --column text -o cut.txt") == ""
    assert Path("cut.txt").read_text() == "red fox\n\nowl\n"
    assert "use --text" in shell.error("tokenize 'some words'")
    assert "also an input" in shell.error("tokenize corpus.txt -o corpus.txt")


def test_tokenize_as_a_model_does(shell):
    Path("names.txt").write_text("red fox\tvixen\n")
    shell.out("train corpus.txt -o m.fw2v --names names.txt")
    assert shell.out("tokenize --text 'a vixen' --model m.fw2v") == "a red_fox\n"
    assert "no text options" in shell.error("tokenize --text a --model v.txt")


def test_the_demo_learns_and_spares_another_file(shell):
    Path("vectors.bin").write_bytes(b"mine")
    assert "to vectors-2.bin" in shell.out("demo")
    assert Path("vectors.bin").read_bytes() == b"mine"
    assert "two" in dict(fastw2v.load("vectors-2.bin").most_similar("three"))


def test_the_demo_knows_its_own_file(shell, monkeypatch):
    monkeypatch.setattr("fastw2v.cli.demo.library_prose", lambda: ["open the file"] * 30)
    assert "to vectors.bin" in shell.out("demo")
    assert "to vectors.bin" in shell.out("demo")
    assert not Path("vectors-2.bin").exists()
