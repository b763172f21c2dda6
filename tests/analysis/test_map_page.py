"""The HTML map, in a real browser that can reach no host."""

import html
import json
import re
import shutil
import subprocess
from itertools import combinations

import pytest

from fastw2v import Vectors, plot

pytest.importorskip("plotly")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Needs Chromium.")

OFFLINE = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
QUIET = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
WATCHING = "<script>const errors = []; onerror = (message) => errors.push(message)</script>"
VISIT = """<script>
const pause = () => new Promise((done) => setTimeout(done, 500));
const all = (selector) => [...document.querySelectorAll(selector)];
const look = () => ({
  labels: Object.fromEntries(
    all(".textpoint text").map((text) => [text.textContent, text.getBoundingClientRect()])
  ),
  answer: all("output")[0].textContent,
  rings: all(".scatterlayer .trace").at(-2).querySelectorAll(".point").length,
});
async function search(text, key) {
  const [box] = all("input[type=search]");
  box.value = text;
  box.dispatchEvent(new Event("input"));
  box.dispatchEvent(new KeyboardEvent("keydown", { key }));
  await pause();
  return look();
}
onload = async () => {
  await pause();
  const seen = { start: look(), rare: await search("C329"), none: await search("zebra") };
  seen.zoomed = await search("c329", "Enter");
  all("[data-title^=Reset]")[0].click();
  seen.reset = await search("");
  document.body.textContent = JSON.stringify({ ...seen, errors });
};
</script>"""
MARKUP = "<img src=x onerror=errors.push(1)>$a$"


def overlaps(labels):
    edges = [("left", "right"), ("top", "bottom")]
    return [
        (first, second)
        for (first, a), (second, b) in combinations(labels.items(), 2)
        if all(max(a[low], b[low]) < min(a[high], b[high]) for low, high in edges)
    ]


def test_labels_stay_apart_and_any_word_can_be_found(planted, tmp_path):
    vectors = planted((30, 30, 330), noise=0.15)
    words = [MARKUP, *vectors.words[1:]]
    plot(Vectors(words, vectors.vectors), words, page := tmp_path / "map.html", k=3, method="pca")
    text = page.read_text("utf-8").replace("<head>", f"<head>{WATCHING}", 1)
    page.write_text(text + VISIT, "utf-8")
    command = ["chromium", *QUIET, *OFFLINE, f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--window-size=1200,900", "--virtual-time-budget=20000", "--dump-dom"]
    shown = subprocess.run([*command, page.as_uri()], capture_output=True, check=True, timeout=120)
    seen = json.loads(
        html.unescape(re.findall(r"<body[^>]*>(\{.*\})</", shown.stdout.decode())[-1])
    )

    assert seen.pop("errors") == []
    assert [overlaps(view["labels"]) for view in seen.values()] == [[]] * 5
    assert set(words[:100]) <= set(seen["start"]["labels"]) <= set(words[:300])
    assert "c329" in seen["rare"]["labels"]
    assert (seen["rare"]["answer"], seen["rare"]["rings"]) == ("1 found", 1)
    assert seen["none"]["answer"] == "0 found"
    assert {word[0] for word in seen["zoomed"]["labels"]} == {"c"}
    assert set(seen["reset"]["labels"]) == set(seen["start"]["labels"])
