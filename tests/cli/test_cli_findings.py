import random
from pathlib import Path

import pytest

import fastw2v

CREW, COURT = ["Flint", "Hawkins", "Morgan"], ["Isolde", "Perceval", "Tristan"]


@pytest.fixture
def book(shell):
    draw = random.Random(1)
    scenes = [(CREW, "hoisted sails and rowed"), (COURT, "danced near a throne")] * 150
    lines = (
        "Then {} and {} {}, said {}.".format(*draw.sample(who, 2), deed, draw.choice(who))
        for who, deed in scenes
    )
    Path("book.txt").write_text("\n".join(lines))


def test_names_are_printed_saved_and_passed_back(shell, book):
    counts = {name: Path("book.txt").read_text().count(name) for name in CREW + COURT}
    assert {row["name"]: row["count"] for row in shell.json("names book.txt")} == counts
    Path("piped.txt").write_text(shell.out("names -", Path("book.txt").read_text()))
    assert shell.out("names book.txt -o cast.txt") == "Saved 6 names to cast.txt\n"
    for names in ("piped.txt", "cast.txt", "auto"):
        shell.out(f"train - -o m.fw2v --epochs 1 --names {names}", Path("book.txt").read_text())
        assert fastw2v.load("m.fw2v").pipeline.names == {name: [] for name in counts}
    assert len(shell.json("cluster m.fw2v --names auto")["labels"]) == 6
    assert "also an input" in shell.error("names book.txt -o book.txt")
    assert "--names 'auto'" in shell.error("cluster v.txt --names auto")


def test_a_raw_text_becomes_clusters_and_a_picture(shell, book):
    pytest.importorskip("matplotlib")
    groups = shell.json("cluster book.txt -k 2 -o cast.png")["groups"]
    assert sorted(map(sorted, groups)) == [list(map(str.lower, who)) for who in (CREW, COURT)]
    assert Path("cast.png").read_bytes().startswith(b"\x89PNG")
    Path("sides.txt").write_text("king royal\nqueen royal\ncat pet\n")
    shell.out("plot v.txt --kind tree --groups sides.txt -o tree.svg")
    assert "royal" in Path("tree.svg").read_text("utf-8")


def test_damaged_vectors_are_not_taken_for_a_text(shell):
    Path("bad.txt").write_text("King 0.5 0.25\nQueen 0.5 oops\n")
    assert "line 2" in shell.error("cluster bad.txt")


def test_compare(shell, book):
    rows = shell.json("compare v.txt v.txt -n 2")
    assert [(row["change"], row["count_a"], len(row["neighbors_b"])) for row in rows] == [
        (0, None, 5)
    ] * 2
    assert shell.out("compare v.txt v.txt").count("\n") == 6
    assert shell.out("compare v.txt v.txt -o c.csv") == "Saved 6 words to c.csv\n"
    assert ".csv" in shell.error("compare v.txt v.txt -o c.png")
    assert "4 and 100 dimensions" in shell.error("compare v.txt book.txt")
