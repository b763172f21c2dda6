import pytest

from fastw2v.formats.evaluation_sets import read_evaluation_set

PAIRS = ([["cat", "dog"], ["#tag", "new york"]], [7.5, 2.0])


def read(tmp_path, text):
    (tmp_path / "set").write_text(text, encoding="utf-8")
    return read_evaluation_set(tmp_path / "set", None)


@pytest.mark.parametrize(
    "text",
    [
        "# a comment\n#another\ncat\tdog\t7.5\n#tag\tnew york\t2\n",
        ",word1,word2,similarity\n0,cat,dog,7.5\n1,#tag,new york,2\n2,,,\n",
        ",similarity,word1,word2,relation\n0,7.5,cat,dog,kin\n1,2,#tag,new york,none\n",
        "type,left,right,sd,score\nkin,cat,dog,1,7.5\nnone,#tag,new york,1,2\n",
        ",0,1,2\n0,cat,dog,7.5\n1,#tag,new york,2\n",
        "word2,score,word1\ndog,7.5,cat\nnew york,2,#tag\n",
        "cat,dog,7.5,7,8\n#tag,new york,2,1,3\n",
        "word1,word2,SimLex999,SimAssoc333,SD(SimLex)\ncat,dog,7.5,1,2\n#tag,new york,2,0,1\n",
        "7.5;cat;dog\n2;#tag;new york\n",
        '{"w1": "cat", "w2": "dog", "sim": 7.5}\n{"w1": "#tag", "w2": "new york", "sim": 2}\n',
    ],
)
def test_rated_pairs(tmp_path, text):
    assert read(tmp_path, text) == PAIRS


def test_a_stray_nul_is_dropped(tmp_path):
    with pytest.warns(UserWarning, match="1 stray byte"):
        assert read(tmp_path, "cat,dog\0,7.5\n#tag,new york,2\n") == PAIRS


def test_a_workbook(tmp_path):
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("openpyxl")
    frame = pandas.DataFrame(PAIRS[0], columns=["word1", "word2"]).assign(score=PAIRS[1])
    frame.to_excel(tmp_path / "set.xlsx")
    assert read_evaluation_set(tmp_path / "set.xlsx", None) == PAIRS


def test_analogies_in_a_table(tmp_path):
    text = ",type,word1,word2,word3,target\n0,royal,man,woman,king,queen\n1,size,a,b,c,d\n2,,,,,\n"
    words = [["man", "woman", "king", "queen"], ["a", "b", "c", "d"]]
    assert read(tmp_path, text) == (words, {"royal": [0], "size": [1]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat\tdog\t7.5\ncat\t\t2\nfox\tdog\t3\n", "line 2"),
        ("cat\tdog\tNaN\ncat\tfox\t2\nfox\tdog\t3\n", "line 1"),
        ("cat\tdog\tabout 7.5\ncat\tfox\t2\nfox\tdog\t3\n", "line 1"),
        ("\tdog\t7.5\ncat\tfox\t2\n", "line 1"),
        ("word1,word2,x,y\ncat,dog,1,2\nfox,dog,3,4\n", "cannot be told apart"),
        ("cat dog 7 1 2\nfox dog 3 4 2\n", "cannot be told apart"),
        ("word1,word2,relation,type\ncat,dog,kin,n\nfox,dog,kin,n\n", "cannot be told apart"),
        ("x,y,z,score\ncat,dog,fox,1\nfox,dog,cat,2\n", "cannot be told apart"),
    ],
)
def test_what_cannot_be_scored_is_an_error(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text)
