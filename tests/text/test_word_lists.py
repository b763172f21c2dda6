import pytest

from fastw2v import tokenize
from fastw2v.text.names import read_names
from fastw2v.text.wordlists import read_stopwords, read_user_dict


@pytest.fixture
def saved(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "list.txt").write_bytes(text.encode(encoding))
        return tmp_path / "list.txt"

    return write


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_lists_as_people_save_them(saved, encoding):
    names = '刘备 玄德　皇叔 \r\n\r\nnew york\tbig apple\r\n"关羽",云长,\r\n刘备 先主、刘豫州'
    assert read_names(saved(names, encoding)) == {
        "刘备": ["玄德", "皇叔", "先主", "刘豫州"],
        "new york": ["big apple"],
        "关羽": ["云长"],
    }
    with pytest.raises(ValueError, match="has no names"):
        read_names(saved("\r\n", encoding))
    assert read_stopwords(saved("我们 \r他们,所以\r\r,", encoding)) == {"我们", "他们", "所以", ","}
    entries = "云南 1\r\n\r\n北京大学\t5\tnt \r\n长城 ns\r\n外滩,3,ns\r\n上海"
    expected = {"云南": 1, "北京大学": 5, "长城": None, "外滩": 3, "上海": None}
    assert dict(read_user_dict(saved(entries, encoding))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Harry Potter\nNew York\nApollo 13\n",
            {"Harry Potter": [], "New York": [], "Apollo 13": []},
        ),
        ("哈利 Harry Potter\n해리 포터\n", {"哈利": ["Harry Potter"], "해리 포터": []}),
        ('"Smith, John",JS\nNew Zealand;nz\n', {"Smith, John": ["JS"], "New Zealand": ["nz"]}),
        ("# main characters of the book\nC# # a language\n#tag\n", {"C#": [], "#tag": []}),
        (
            "刘备 100 nr\n关羽 nr\n张飞\t7\nTom Lee 3 nr\n",
            {"刘备": [], "关羽": [], "张飞": [], "Tom Lee": []},
        ),
        ("- Ron\n2. Tom Lee\n3、刘备：玄德\n", {"Ron": [], "Tom Lee": [], "刘备": ["玄德"]}),
        ("Name\nHarry\n", {"Harry": []}),
        ("姓名 别名\n刘备 玄德\n", {"刘备": ["玄德"]}),
        ("My cast\n\nname,aliases\nHarry,H P;Potter,Boy\n", {"Harry": ["H P", "Potter", "Boy"]}),
        ("name\tside\tuses\taliases\n刘备\t蜀\t9\t玄德 皇叔\n", {"刘备": ["玄德", "皇叔"]}),
        (",name,house\n0,Harry,Red\n1,Ron,Red\n", {"Harry": [], "Ron": []}),
        ('{"Smith, John": ["JS"], "Ann": []}', {"Smith, John": ["JS"], "Ann": []}),
    ],
)
def test_names_files(saved, text, expected):
    assert read_names(saved(text)) == expected


def test_a_column_of_unknown_meaning_is_an_error(saved):
    with pytest.raises(ValueError, match=r"column 'called'.*'aliases'"):
        read_names(saved("name,called\nHarry,Boy\nRon,Won\n"))


def test_many_rows_of_one_name():
    aliases = [f"alias{number}" for number in range(50_000)]
    assert read_names([["name", alias] for alias in aliases]) == {"name": aliases}


@pytest.mark.parametrize(
    "text",
    [
        " | Small words\nthe | article\nof   |\nand\n",
        "# Small words\n#more small words\nthe # article\nof and\n",
        '["the","of","and"]',
        '```json\n["the", "of", "and"]\n```\n',
        '# mine\nSTOP = ["the", "of", "and"]',
        "the\t900\nof\t80\nand\t7\n",
        "['the',\n 'of', 'and']\n",
        "'the', 'of', 'and'\n",
        "word,lexicon\nthe,mine\nof,mine\nand,yours\n",
        ",0\n0,the\n1,of\n2,and\n",
    ],
)
def test_stop_lists(saved, text):
    assert read_stopwords(saved(text)) == {"the", "of", "and"}


def test_marks_alone_are_stop_words(saved):
    assert read_stopwords(saved('[\n"\n#\n|\n//\n]\n')) == {"[", '"', "#", "|", "//", "]"}


def test_a_first_line_of_words_is_no_header(saved):
    assert read_stopwords(saved("word,work\na,b\n")) == {"word", "work", "a", "b"}


def test_broken_json_is_an_error(saved):
    with pytest.raises(ValueError, match="not one whole list"):
        read_stopwords(saved('["the", "of", "an'))


def test_the_built_in_list_keeps_negations():
    assert tokenize("no it is not good", stopwords="english") == ["no", "not", "good"]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_lists_follow_the_encoding_unless_they_are_utf8(saved, encoding):
    assert tokenize("я дома", stopwords=saved("я\n", encoding), encoding="cp1251") == ["дома"]


def test_a_dictionary_with_a_comment_and_a_header(saved):
    text = "# my own words\nword,freq,tag\n云南,3,ns\nC#,5,nz\n"
    assert read_user_dict(saved(text)) == (("云南", 3), ("C#", 5))


def test_a_stop_list_printed_as_a_set(saved):
    assert read_stopwords(saved("{'the', 'of'}\n")) == {"the", "of"}
