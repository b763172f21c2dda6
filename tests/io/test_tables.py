import csv
import gzip
import io
import json
from functools import partial

import pytest

import fastw2v
from fastw2v.io import xlsx

Corpus = partial(fastw2v.Corpus, tokenizer="whitespace")
REVIEWS = ['the "red" fox, at last', "null nan\nNA None", "", "好 看; 不 贵", "666"]
ROWS = [["id", "Review ", "label"], *([str(n), text, "good"] for n, text in enumerate(REVIEWS))]
EXPECTED = [text.split() for text in REVIEWS]
TITLES = [[], [["Reviews of May"]], [["review", "", ""], []], [["Exported:", "2 May", "noon"]]]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def as_workbook(*sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([int(cell) if cell.isdigit() else cell or None for cell in row])
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_column_is_found(save, separator, title, encoding):
    path = save("a.csv", as_csv(title + ROWS, separator).encode(encoding))
    assert list(Corpus(path, column="REVIEW")) == EXPECTED


@pytest.mark.parametrize("title", TITLES)
def test_every_sheet_with_the_column_is_read(save, title):
    path = save("a.xlsx", as_workbook([["notes"], ["none"]], title + ROWS, ROWS))
    assert list(Corpus(path, column="review")) == EXPECTED * 2


def test_json_lines_dicts_and_pandas(save):
    records = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    records[2]["Review "], records[4]["Review "] = None, 666
    path = save("a.gz", gzip.compress("\n\n".join(map(json.dumps, records)).encode()))
    frame = pytest.importorskip("pandas").DataFrame(records)
    for source in (path, records, frame):
        assert list(Corpus(source, column="review")) == EXPECTED
        with pytest.raises(ValueError, match=r"no column 'text'.*'id', 'Review', 'label'"):
            Corpus(source, column="text")
    assert list(Corpus(frame["Review "].astype("string"))) == EXPECTED
    with pytest.raises(ValueError, match=r"is a table.*column="):
        Corpus(frame)


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.xlsx"])
@pytest.mark.parametrize("column", [None, "text", "good"])
@pytest.mark.parametrize("title", TITLES[:2])
def test_a_table_is_never_read_as_prose(save, name, column, title):
    rows = title + ROWS
    path = save(name, as_workbook(rows) if name.endswith("xlsx") else as_csv(rows))
    with pytest.raises(ValueError, match=r"columns are: 'id', 'Review', 'label'\. .*column="):
        Corpus(path, column=column)


@pytest.mark.parametrize(
    "content",
    [
        "label,text\n" + "good,a fine and funny film\nbad,far too long for me\n" * 3,
        "1\ta fine and funny film\n0\tfar too long for me\n" * 3,
        "good\ta fine and funny film, all told\nbad\tfar too long for me to sit through\n" * 9,
        '{"text": "a fine film"}\n',
    ],
)
def test_tables_are_known_by_their_content(save, content):
    with pytest.raises(ValueError, match="is a table"):
        Corpus(save("a.txt", content))


@pytest.mark.parametrize(
    "content",
    [
        "well, the red fox runs\nyes, the blue fox sits\n" * 9,
        "Dear Ann, hello\n" + "we came home late, and the house was dark\n" * 9,
        "Yes, sir\n" + "we came home late, and the house was dark\nit rained, and we left\n" * 9,
        "red\tfox\truns\nblue\tfox\tsits\n" * 9,
        "1\t2\t3\n2\t3\t1\n3\t1\t2\n" * 9,
        "\tindented prose goes here\n" * 9,
        "it cost 1,000 pounds\nwe paid 2,000\nthey paid 3,000\n",
        "床前 明月 光 , 疑是 地上 霜\n举头 望 明月 , 低头 思 故乡\n" * 9,
        '"so, it begins; he said\nand never closed the quote\n',
    ],
)
def test_prose_with_separators_is_prose(save, content):
    assert list(Corpus(save("a.txt", content))) == [line.split() for line in content.splitlines()]


def test_a_table_without_a_header(save):
    path = save("a.tsv", '1\t"great" film\n0\t"so dull\n1\tfine film\n')
    assert list(Corpus(path, column=1)) == [['"great"', "film"], ['"so', "dull"], ["fine", "film"]]


def test_one_column_with_unquoted_commas(save):
    path = save("a.csv", 'review\ngood, cheap; fast\n"slow, dear"\n')
    assert list(Corpus(path, column="review")) == [["good,", "cheap;", "fast"], ["slow,", "dear"]]


@pytest.mark.parametrize("row", ["3,good, but slow,x", '3,"never closed,x'])
def test_a_broken_row_names_its_line(save, row):
    path = save("a.csv", f"id,review,label\n1,a b,x\n2,c d,x\n{row}\n4,e f,x\n")
    with pytest.raises(ValueError, match=r"a\.csv, line 4,.*double quotes"):
        Corpus(path, column="review")


def test_a_long_cell(save):
    path = save("a.csv", as_csv([["id", "text"], ["1", "a, b " * 60_000]]))
    assert Corpus(path, column="text").counts.tolist() == [60_000, 60_000]


def test_an_earlier_column_applies_only_to_tables(save):
    table = save("a.csv", as_csv(ROWS))
    pipeline = Corpus(table, column="review").pipeline
    assert list(fastw2v.Corpus.read(table, pipeline)) == EXPECTED
    for source in (save("b.txt", "red fox"), ["red fox"]):
        assert fastw2v.Corpus.read(source, pipeline).words == ["red", "fox"]
    with pytest.raises(TypeError, match="column= needs a table"):
        Corpus(["red fox"], column="review")


def test_damaged_and_swollen_workbooks(save, monkeypatch):
    content = as_workbook([["text"], *[["a " * 16_000]] * 300])
    with pytest.raises(ValueError, match=r"cut\.xlsx is cut short"):
        Corpus(save("cut.xlsx", content[:-30]), column="text")
    monkeypatch.setattr(xlsx, "FREE_WORKBOOK_BYTES", 0)
    with pytest.raises(ValueError, match="expands to over 100 times"):
        Corpus(save("a.xlsx", content), column="text")


def test_the_process_keeps_its_own_cell_limit(save):
    before = csv.field_size_limit()
    Corpus(save("a.csv", as_csv([["text"], ["a " * before]])), column="text")
    assert csv.field_size_limit() == before == 131_072


def test_a_book_that_opens_with_its_contents(save):
    content = "".join(f"第一章 起点\t{page}\n" for page in range(80)) + "我们 去 北京 看 长城\n" * 9
    assert list(Corpus(save("a.txt", content))) == [line.split() for line in content.splitlines()]


@pytest.mark.parametrize("label", ["", "\tgood"])
@pytest.mark.parametrize("before", [0, 3000])
def test_stray_quotes_are_text(save, label, before):
    texts = ["a film"] * before + ['"Best film', "second row", 'screen is 12"', '"Jaws" is a film']
    rows = "".join(f"{number}\t{text}{label}\n" for number, text in enumerate(texts))
    path = save("a.tsv", f"id\ttext{label}\n{rows}")
    assert list(Corpus(path, column="text")) == [text.split() for text in texts]


@pytest.mark.parametrize("show", [str, json.dumps, lambda row: str(tuple(row))])
def test_a_column_of_saved_lists(save, show):
    lists = [["red", "new york", "it's", '"', "好"], [144, 7], []]
    path = save("a.csv", as_csv([["id", "text"], *([1, show(row)] for row in lists)]))
    frame = pytest.importorskip("pandas").read_csv(path)
    expected = [list(map(str, row)) for row in lists]
    assert list(Corpus(path, column="text")) == list(Corpus(frame, column="text")) == expected
    assert list(Corpus(frame["text"])) == expected


def test_one_cell_in_brackets_makes_no_column_of_lists(save):
    path = save("a.csv", "text\n[1]\n[deleted] fine\n")
    assert Corpus(path, column="text", tokenizer="whitespace").words == ["[1]", "[deleted]", "fine"]


def test_a_cell_that_starts_like_a_formula(save):
    path = save("a.xlsx", as_workbook([["text"], ["fine"], ["=) loved it"], ["dull"]]))
    assert list(Corpus(path, column="text")) == [["fine"], ["=)", "loved", "it"], ["dull"]]


def test_a_numbered_list_is_prose(save):
    text = "".join(f"{number})\tHave you ever been to the sea?\n" for number in range(9))
    assert list(Corpus(save("a.txt", text))) == [line.split() for line in text.splitlines()]


def test_tabs_win_over_a_comma_in_every_text(save):
    path = save("a.tsv", "1\tgood, cheap\n2\tslow, cold\n3\tfine, warm\n")
    assert next(iter(Corpus(path, column=1))) == ["good,", "cheap"]


def test_a_header_of_two_rows(save):
    path = save("a.csv", "Details,,Values\nid,review,stars\n1,good soup,5\n")
    assert list(Corpus(path, column="review")) == [["good", "soup"]]


def test_lists_as_python_2_printed_them(save):
    path = save("a.csv", "cast\n\"[u'Tom Lee', u'Ren\\xe9e']\"\n")
    assert list(Corpus(path, column="cast")) == [["Tom Lee", "Renée"]]
