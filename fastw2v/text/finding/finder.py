"""The names in a text of any script, with their counts."""

import re
from collections import Counter
from collections.abc import Collection

from fastw2v.text.characters import HAN, KANA, plain
from fastw2v.text.finding.capitals import capitalised_names
from fastw2v.text.finding.chinese import chinese_names, without_spaces
from fastw2v.text.matching import any_of

_SAMPLE = 1 << 16


def count_names(text: str, fewest: int, source: str) -> dict[str, int]:
    """Each name with `fewest` mentions outside longer names, and their number, commonest first."""
    text = plain(text)
    sample = text[:: len(text) // _SAMPLE + 1]
    han, kana = (len(re.findall(f"[{script}]", sample)) for script in (HAN, KANA))
    # A Chinese character says as much as several letters.
    if 3 * han > sum(map(str.islower, sample)) and han > 10 * kana:
        text = without_spaces(text)
        names, letter = chinese_names(text), "[0-9A-Za-z]"
    elif text != text.lower() and text != text.upper() and kana <= sum(map(str.islower, sample)):
        text = re.sub(r"[^\S\n]+", " ", text).replace("_", "")  # Underscores stand for italics.
        names, letter = capitalised_names(text, fewest), r"\w"
    else:
        raise ValueError(
            f"{source} is neither Chinese nor written with capitals and small letters, so its "
            "names cannot be found. Give the text as it was written, or list the names yourself."
        )
    counts = Counter(_find(names, letter, text))
    rare = Counter({name: count for name, count in counts.items() if count < fewest})
    counts -= rare
    # A name that goes leaves its mentions to the shorter ones inside it.
    counts.update(_find(counts, letter, "\n".join(rare.elements())))
    return dict(counts.most_common())


def _find(names: Collection[str], letter: str, text: str) -> list[str]:
    return re.findall(any_of(names, letter), text) if names else []
