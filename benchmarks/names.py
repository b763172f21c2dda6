"""How well `find_names` finds a novel's cast, and how long it takes.

python -m benchmarks.names NOVEL.txt... [--timed]

Beside each novel, NOVEL.cast is a names file of its characters, with their aliases. NOVEL.people,
if there is one, lists further strings that mean a person.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import fastw2v
from benchmarks.harness import print_table
from fastw2v.corpus.names import whole_text
from fastw2v.corpus.sources import File
from fastw2v.text.matching import any_of
from fastw2v.text.names import read_names

FEWEST_MENTIONS = 20
TIMED_SIZES = (1_000_000, 10_000_000)


def text_of(path: Path) -> str:
    return whole_text([File(str(path), path.name)], fastw2v.Pipeline())


def share_kept_whole(path: Path, mentions: dict[str, int], names: list[str] | None) -> str:
    """A mention counts only if it is exactly one token."""
    corpus = fastw2v.Corpus(path, names=names)
    if not corpus.pipeline.is_chinese:
        return ""
    tokens = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
    whole = sum(min(count, tokens.get(name, 0)) for name, count in mentions.items())
    return f"{whole / sum(mentions.values()):.1%}"


def row(path: Path) -> list[object]:
    names, text = fastw2v.find_names(path), text_of(path)
    cast = [{name, *aliases} for name, aliases in read_names(path.with_suffix(".cast")).items()]
    people = set().union(*cast)
    counts = Counter(re.findall(any_of(people, "[A-Za-z]"), text))
    main = [one for one in cast if sum(counts[name] for name in one) >= FEWEST_MENTIONS]
    mentions = {name: counts[name] for one in main for name in one}
    if (more := path.with_suffix(".people")).exists():
        people |= set(read_names(more))
    # A list may have only "Mrs. Long" for one who is found as "Long".
    people |= {name.partition(" ")[2] for name in people}
    first = set(names[:500])
    found = sum(any(first & {name, name.partition(" ")[2]} for name in one) for one in main)
    return [
        path.stem,
        f"{found} of {len(main)} ({found / len(main):.0%})",
        f"{sum(name in people for name in names[:100])} of {len(names[:100])}",
        share_kept_whole(path, mentions, list(names)),
        share_kept_whole(path, mentions, None),
    ]


def timings(paths: list[Path]) -> Iterator[list[object]]:
    """Of the novels joined. The first call also loads the dictionary, as a user's does."""
    text = "".join(map(text_of, paths))
    for size in TIMED_SIZES:
        lines = text[:size].splitlines()
        start = time.perf_counter()
        names = fastw2v.find_names(lines)
        yield [f"{len(text[:size]):,}", f"{time.perf_counter() - start:.1f}", f"{len(names):,}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("novels", nargs="+", type=Path)
    parser.add_argument("--timed", action="store_true", help="time it instead; needs no casts")
    args = parser.parse_args()
    if args.timed:
        print_table(["Characters of text", "Seconds", "Names"], timings(args.novels))
    else:
        header = ["Novel", "Cast among the first 500", "People among the first 100"]
        print_table([*header, "Mentions kept whole", "With jieba alone"], map(row, args.novels))


if __name__ == "__main__":
    main()
