import sys
from itertools import combinations, groupby
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import fastw2v
from fastw2v import Vectors, cluster, plot, plot_loss
from fastw2v.analysis.plot.default_words import default_words

matplotlib = pytest.importorskip("matplotlib")
font_manager = pytest.importorskip("matplotlib.font_manager")
pytest.importorskip("plotly")

# matplotlib warns when it draws a box for a glyph.
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture(autouse=True)
def pyplot():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")


CITIES = Vectors(["北京", "上海"], [[1, 0], [0, 1]])


def dots(figure):
    return np.asarray(figure.axes[0].collections[-1].get_offsets())


@pytest.mark.parametrize(("name", "start"), [("m.PNG", b"\x89PNG"), ("m.svg", b"<?xml")])
def test_labels_are_coloured_by_cluster(planted, tmp_path, name, start):
    vectors = planted()
    texts = plot(vectors, None, tmp_path / name).axes[0].texts
    assert (tmp_path / name).read_bytes().startswith(start)
    assert [text.get_text() for text in texts] == vectors.words
    assert len({(text.get_text()[0], text.get_color()) for text in texts}) == 3
    assert len({text.get_color() for text in texts}) == 3


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_maps_keep_groups_together_and_repeat(planted, method):
    vectors = planted()
    places = dots(plot(vectors, k=3, method=method))
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    assert [vectors.words[row][0] for row in nearest] == [word[0] for word in vectors.words]
    assert np.array_equal(places, dots(plot(vectors, k=3, method=method)))


def test_two_dimensions_are_drawn_as_they_are(planted):
    vectors = planted(dimensions=2)
    assert np.array_equal(dots(plot(vectors, k=1)), vectors.vectors)


def test_crowded_labels_do_not_overlap(planted):
    axes = plot(planted((40, 30), noise=0.01), k=2, method="pca").axes[0]
    boxes = [text.get_window_extent() for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(axes.bbox.padded(3).contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize("dimensions", [1, 5])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_very_few_words(planted, count, dimensions):
    figure = plot(planted((count,), dimensions), method="tsne")
    assert np.isfinite(dots(figure)).sum() == 2 * count


def test_words_stay_text(planted, tmp_path):
    words = ["</script><b>", "$\\bad{$", "--><a", "a\x00b", "x" * 500]
    vectors = Vectors(words, planted((3, 2)).vectors)
    with matplotlib.rc_context({"text.usetex": True}):
        figure = plot(vectors, words, tmp_path / "m.svg", title="$\\bad{$")
        assert matplotlib.rcParams["text.usetex"]
    shown = [text.get_text() for text in figure.axes[0].texts]
    assert shown == [*words[:3], "a\\x00b", "x" * 39 + "…"]
    assert ElementTree.parse(tmp_path / "m.svg").getroot().tag.endswith("svg")
    assert figure._repr_png_().startswith(b"\x89PNG")

    figure = plot(vectors, words, tmp_path / "m.html", title="</title><i>")
    page = (tmp_path / "m.html").read_text("utf-8")
    assert "</script><b>" not in page
    assert "</title><i>" not in page
    assert "<script src" not in page
    shown = {text for trace in figure.data for text in trace.text}
    assert {"&lt;/script&gt;&lt;b&gt;", "&#36;\\bad{&#36;"} < shown


@pytest.fixture
def installed(monkeypatch):
    """The list of the system's font files, at first empty. matplotlib's own fonts remain."""
    manager, files = font_manager.fontManager, []
    own = [f for f in manager.ttflist if Path(matplotlib.get_data_path()) in Path(f.fname).parents]
    monkeypatch.setattr(manager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: files)
    yield files
    manager._findfont_cached.cache_clear()


@pytest.fixture
def city_font(tmp_path):
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    pen.lineTo((500, 800))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "peak"], pen.glyph())
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, "北京上海"), "peak"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 100)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Peaks", "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "peaks.ttf")
    return str(tmp_path / "peaks.ttf")


def test_without_a_font_nothing_is_drawn(installed, tmp_path):
    with pytest.raises(ValueError, match=r"北京.*Noto Sans CJK.*font="):
        plot(CITIES, None, tmp_path / "m.png")
    assert not list(tmp_path.iterdir())
    assert set(plot(CITIES, None, tmp_path / "m.html").data[0].text) == {"北京", "上海"}


def test_a_newly_installed_font_is_found(installed, city_font, tmp_path):
    installed.append(city_font)
    figure = plot(CITIES, None, tmp_path / "m.png")
    assert "Peaks" in figure.axes[0].texts[0].get_fontfamily()


def test_a_font_can_be_passed(installed, city_font, tmp_path):
    for font in (Path(city_font), "peaks"):
        figure = plot(CITIES, None, tmp_path / "m.png", font=font)
        assert figure.axes[0].texts[0].get_fontfamily()[0] == "Peaks"
    with pytest.raises(ValueError, match="not a usable font"):
        plot(CITIES, font=__file__)


def test_missing_words_are_reported(planted):
    with pytest.warns(UserWarning, match="'zebra'"):
        assert len(dots(plot(planted(), cluster(planted(), ["a0", "b0", "zebra"])))) == 2


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"words": ["yak"]}, ValueError, "No word.*'yak'"),
        ({"words": ["a0", "yak"], "k": 2}, ValueError, "k=2.*'yak'"),
        ({"path": "map.doc"}, ValueError, r"\.png"),
        ({"path": "nowhere/map.png"}, OSError, "missing"),
        ({"method": "umap"}, ValueError, "tsne"),
        ({"kind": "pie"}, ValueError, "heatmap"),
        ({"kind": "tree", "method": "pca"}, ValueError, "lays out a map"),
        ({"kind": "tree", "words": ["a0"]}, ValueError, "two words"),
        ({"groups": {"a0": 1}, "k": 2}, ValueError, "either"),
        ({"groups": {"yak": 1}, "words": ["a0"]}, ValueError, "none of the words"),
        ({"groups": [1], "words": ["a0", "a1"]}, ValueError, "one group for each"),
        ({"ax": "left"}, ValueError, "Axes"),
        ({"words": "auto"}, ValueError, "names='auto'"),
        ({"font": "No Such Font"}, ValueError, "No Such Font"),
    ],
)
def test_bad_calls(planted, options, error, message):
    with pytest.raises(error, match=message):
        plot(planted(), **options)


def test_too_many_words_for_a_picture(planted, tmp_path):
    vectors = planted((600, 600))
    with pytest.raises(ValueError, match=r"1,200 words.*html"):
        plot(vectors, vectors.words)
    figure = plot(vectors, vectors.words, tmp_path / "m.html", k=2, method="pca")
    assert [len(trace.x) for trace in figure.data] == [600, 600]


@pytest.mark.parametrize(("library", "name"), [("matplotlib", "m.png"), ("plotly", "m.html")])
def test_a_missing_extra_names_its_install_command(monkeypatch, tmp_path, library, name):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=r"fastw2v\[plot\]"):
        plot(CITIES, None, tmp_path / name)


def leaves(axes):
    return [text.get_text() for text in axes.get_yticklabels()]


def test_tree_and_heat_map_share_an_order_that_keeps_groups_together(planted, tmp_path):
    vectors = planted()
    words = sorted(vectors.words, key=lambda word: word[1:])
    tree = plot(vectors, words, kind="tree", k=3).axes[0]
    order = leaves(tree)
    assert sorted(order) == sorted(words)
    assert len(list(groupby(word[0] for word in order))) == 3
    assert len({(text.get_text()[0], text.get_color()) for text in tree.get_yticklabels()}) == 3
    assert len(tree.collections[0].get_segments()) == len(words) - 1

    heat = plot(vectors, words, kind="heatmap").axes[0]
    expected = [[vectors.similarity(a, b) for a in order] for b in order]
    assert leaves(heat) == [text.get_text() for text in heat.get_xticklabels()] == order
    assert np.allclose(heat.images[0].get_array(), expected, atol=1e-5)
    page = plot(vectors, words, tmp_path / "m.html", kind="heatmap")
    assert np.allclose(page.data[0].z, expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["tree", "heatmap"])
def test_listed_words_stay_text_in_their_font(installed, city_font, tmp_path, kind):
    installed.append(city_font)
    vectors = Vectors(["北京", "$\\bad{$", "<b>"], np.ones((3, 3)))
    figure = plot(vectors, vectors.words, kind=kind, groups={"<b>": "上海"})
    figure.savefig(tmp_path / "m.png")  # Outside our style, as plt.show() draws.
    assert sorted(leaves(figure.axes[0])) == sorted(vectors.words)
    page = plot(vectors, vectors.words, tmp_path / "m.html", kind=kind)
    assert any("&lt;b&gt;" in text for text in page.layout.yaxis.ticktext)


def test_groups_in_every_form(planted, tmp_path):
    pandas = pytest.importorskip("pandas")
    words, teams = ["a0", "a1", "b0", "b1"], ["x y", "z", "x y", "z"]
    by_word = dict(zip(words, teams, strict=True))
    (tmp_path / "g.csv").write_text("\ufeffname,team\r\na0,x y\r\na1,z\r\nb0,x y\r\nb1,z", "utf-8")
    by_team = {"x y": ["a0", "b0"], "z": {"a1", "b1"}}
    columns = pandas.Series(teams), pandas.Series(by_word)
    for groups in (teams, by_word, by_team, *columns, tmp_path / "g.csv"):
        axes = plot(planted(), words, groups=groups).axes[0]
        colours = [text.get_color() for text in axes.texts]
        assert colours[0] == colours[2] != colours[1] == colours[3]
        assert [text.get_text() for text in axes.get_legend().texts] == ["x y", "z"]
    assert [text.get_text() for text in plot(planted(), groups=by_word).axes[0].texts] == words
    axes = plot(planted(), [*words, "c0"], groups=by_word).axes[0]
    assert axes.texts[-1].get_color() not in colours


def test_drawing_into_given_axes(planted, pyplot, tmp_path):
    figure, row = pyplot.subplots(1, 3, figsize=(12, 4), dpi=72)
    for ax, kind in zip(row, ("map", "tree", "heatmap"), strict=True):
        assert plot(planted(), kind=kind, k=3, ax=ax) is figure
    boxes = [text.get_window_extent() for text in row[0].texts]
    assert len(boxes) == len(leaves(row[1])) == len(row[2].images[0].get_array()) == 30
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert (list(figure.get_size_inches()), pyplot.get_fignums()) == ([12, 4], [figure.number])
    with pytest.raises(ValueError, match="for a picture"):
        plot(planted(), None, tmp_path / "m.html", ax=row[0])


def test_pyplot_gets_the_figures_that_are_not_saved(pyplot, tmp_path):
    vectors = Vectors(["east", "north"], [[1, 0], [0, 1]])
    shown = [plot(vectors), plot(vectors, kind="tree")]
    plot(vectors, None, tmp_path / "m.png")
    assert [pyplot.figure(number) for number in pyplot.get_fignums()] == shown


@pytest.mark.parametrize(
    ("words", "drawn"),
    [
        (["The", ",", "king", "of", "don't", "not", "queen", "1815"], ["king", "queen"]),
        (["的", "這個", "曹操", "道", "他们", "荆州"], ["曹操", "荆州"]),
        (["der", "und", "könig", *(f"wort{n}" for n in range(1_000))], ["könig", "wort0"]),
        ([7, 3, 5], [7, 3]),
        (["a", "b", "c"], ["a", "b"]),
    ],
)
def test_the_default_words_are_no_function_words(words, drawn):
    assert default_words(Vectors(words, np.ones((len(words), 2))), 2) == drawn


def test_loss_curve(tmp_path):
    model = fastw2v.train(["red fox runs", "blue fox sits"] * 20, epochs=3, threads=1)
    losses = [record.loss for record in model.history]
    line = plot_loss(model, tmp_path / "loss.png").axes[0].lines[0]
    assert (list(line.get_xdata()), list(line.get_ydata())) == ([1, 2, 3], losses)
    assert list(plot_loss(model.history, tmp_path / "loss.html").data[0].y) == losses
    with pytest.raises(ValueError, match="no history"):
        plot_loss(CITIES)


@pytest.mark.parametrize("kind", ["map", "tree", "heatmap"])
def test_a_legend_of_long_words_leaves_the_axes_their_room(planted, tmp_path, kind):
    vectors = planted((3,) * 12)
    long = Vectors([f"{word}_of_the_manor" for word in vectors], vectors.vectors)
    figure = plot(long, long.words, tmp_path / "a.png", kind=kind, k=12)
    assert figure.axes[0].bbox.width > figure.bbox.width / 2
    assert figure.axes[0].get_legend().get_window_extent().width < figure.bbox.width
