"""The folder in which the manual's examples run, with small texts made up on the spot."""

import csv
import random
import shutil

import pytest

import fastw2v

TOPICS = {
    "court": "king queen prince princess crown throne castle palace knight duke royal kingdom",
    "family": "man woman boy girl father mother son daughter brother sister husband wife",
    "nature": "cat dog fox horse bird fish river forest mountain tree rain snow",
    "travel": "paris france london england rome italy city country train ship road harbour",
    "time": "january february march april monday friday morning evening week year summer winter",
    "work": "computer program number market price bank money company school book music science",
}
LINKS = ["the", "of", "and", "in", "a", "to", "was", "is", "with", "by", "saw", "found"]
FACTIONS = [
    (["刘备", "关羽", "张飞", "诸葛亮", "赵云"], ["荆州", "成都", "桃园"]),
    (["曹操", "夏侯惇", "张辽", "许褚", "郭嘉"], ["许昌", "洛阳", "官渡"]),
    (["孙权", "周瑜", "鲁肃", "吕蒙", "黄盖"], ["江东", "建业", "赤壁"]),
]
ALIASES = {"刘备": "玄德", "关羽": "云长", "诸葛亮": "孔明", "曹操": "孟德"}
DEEDS = ["商议军情", "带领人马出发", "设宴饮酒", "整顿兵器", "等待消息"]
OPINIONS = [["糟糕", "失望", "难吃", "太慢"], ["满意", "喜欢", "好吃", "推荐"]]
SUBJECTS = ["味道", "服务", "价格", "房间", "环境", "质量"]


def english_sentence(draw, topic):
    pairs = ((draw.choice(LINKS), draw.choice(TOPICS[topic].split())) for _ in range(6))
    return " ".join(word for pair in pairs for word in pair)


def chinese_sentence(draw):
    names, places = draw.choice(FACTIONS)
    first, second, third = (draw.choice([n, ALIASES.get(n, n)]) for n in draw.sample(names, 3))
    return f"{first}和{second}在{draw.choice(places)}{draw.choice(DEEDS)}，{third}也来了。"


def review(draw, label):
    clauses = (f"{subject}很{draw.choice(OPINIONS[label])}" for subject in draw.sample(SUBJECTS, 3))
    return "，".join(clauses) + "。"


def write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    openpyxl = pytest.importorskip("openpyxl")
    folder, draw = tmp_path_factory.mktemp("samples"), random.Random(1)
    write_lines(folder / "corpus.txt", (english_sentence(draw, t) for t in list(TOPICS) * 100))
    write_lines(
        folder / "questions.txt", [": people", "man king woman queen", "boy girl man woman"]
    )
    sentences = (english_sentence(draw, topic).capitalize() for topic in list(TOPICS) * 100)
    write_lines(folder / "my_book.txt", (f"“{text},” she said. {text}!" for text in sentences))
    (folder / "novels").mkdir()
    for name in ("first.txt", "second.txt"):
        write_lines(folder / "novels" / name, (chinese_sentence(draw) for _ in range(200)))
    people = [name for names, _ in FACTIONS for name in names]
    write_lines(folder / "characters.txt", (f"{n} {ALIASES.get(n, '')}".strip() for n in people))
    write_lines(folder / "stop.txt", ["的", "了", "很", "也", "the", "of"])
    with open(folder / "reviews.csv", "w", encoding="utf-8", newline="") as file:
        rows = [(review(draw, label), label) for label in [0, 1] * 100]
        csv.writer(file).writerows([("review", "label"), *rows])
    book = openpyxl.Workbook()
    book.active.append(["Short", "Topic"])
    for topic in list(TOPICS) * 30:
        book.active.append([english_sentence(draw, topic).capitalize() + ".", topic])
    book.save(folder / "news.xlsx")
    fastw2v.train(folder / "corpus.txt", threads=1).save(folder / "vectors.bin")
    return folder


@pytest.fixture
def scratch(samples, tmp_path, monkeypatch):
    """A fresh copy of the samples, as the working folder."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    fastw2v.use_kernel(None)
