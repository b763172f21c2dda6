import csv

import pytest

from fastw2v.io.table_writing import write_sheet

WORDS = ["a;=1+1", "a,@x", "a\t=1", 'a";"=1', " =1", "a; -1", "a\n=1"]


def read(path, separator):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whichever_separator_is_expected(tmp_path, name, separator):
    write_sheet(tmp_path / name, [(word, 1, word) for word in WORDS])
    rows = read(tmp_path / name, separator)
    assert len(rows) == len(WORDS)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


def test_a_word_in_the_first_column_keeps_its_spelling(tmp_path):
    write_sheet(tmp_path / "t.csv", [("a;=1+1", -0.5)])
    assert read(tmp_path / "t.csv", ",") == [["a;=1+1", "-0.5"]]
