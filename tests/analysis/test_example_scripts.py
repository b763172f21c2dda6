import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
TOPICS = [["goal", "team", "match", "coach"], ["bank", "loan", "rate", "stock"]]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_script(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run_script


def test_novel_characters(run, topical_lines):
    pytest.importorskip("plotly")
    camps = [["玄德", "关羽", "张飞", "结义", "桃园"], ["孙权", "周瑜", "水军", "江东"]]
    Path("novel.txt").write_text("。\n".join(topical_lines(camps, 200, "，")), "utf-8")
    Path("names.txt").write_text("刘备 玄德\n关羽\n张飞\n孙权\n周瑜\n", "utf-8")
    printed = run("novel_characters.py", "novel.txt", "names.txt", "-k", "2", "-o", "map.html")
    groups = [set(line.split(": ")[1].split(", ")) for line in printed.splitlines()[1:]]
    assert groups == [{"刘备", "关羽", "张飞"}, {"孙权", "周瑜"}]
    assert "Plotly.newPlot" in Path("map.html").read_text("utf-8")


def test_classify_spreadsheet(run, topical_lines):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("openpyxl")
    table = pandas.DataFrame({"Short": topical_lines(TOPICS, 80), "Topic": ["sport", "money"] * 40})
    table.to_excel("news.xlsx", index=False)
    printed = run("classify_spreadsheet.py", "news.xlsx", "--text", "Short", "--label", "Topic")
    assert "Accuracy: 1.000" in printed


def test_embedding_layer(run):
    Path("corpus.txt").write_text("The red fox runs.\nA fox!\n" * 20)
    run("embedding_layer.py", "corpus.txt", "--length", "3")
    with np.load("embedding.npz") as saved:
        words, weights, ids = saved["words"], saved["weights"], saved["ids"]
    assert words[ids[:2]].tolist() == [["the", "red", "fox"], ["a", "fox", "<pad>"]]
    assert weights[ids[1]].any(axis=1).tolist() == [True, True, False]
