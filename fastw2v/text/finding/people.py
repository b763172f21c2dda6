"""Which capitalised names are people's, by the words around them."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple


class Run(NamedTuple):
    """Capitalised words in a row, and the text on either side."""

    title: str
    words: tuple[str, ...]
    before: str
    after: str = ""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ARTICLES = word_set(
    "the an der die das den dem des ein eine einen einem einer eines im am vom zum zur ins "
    "sein seine seinen seinem seiner ihre ihren ihrem ihrer mein meine meinen meinem meiner "
    "le la les du au aux un une el los las del al una il nel nella het een"
)
_BEFORE_PLACES = word_set("in into at on near from nach aus en dans em na w v в во на из")
_BEFORE_BOTH = word_set("to à")
_DATES_AND_TONGUES = word_set(
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday Christmas Easter "
    "January February March June July September October November December "
    "English French German Spanish Italian Russian Greek Latin American"
)
_MOST_LIKE_THINGS = 0.25
_LEAST_SPEAKING = 0.05
_SMOOTHING = 0.3
_SAY_OF_THE_ODDS = 0.2
# As in: "Yes," said the Hatter. Or, with dashes: Да, — сказал Иван.
_AFTER_SPEECH = re.compile(r"([,?!…] ?[\"'”’“»«]|[\"”’“»«],|[,?!…] ?[—–-]) ?(\w+ ){1,2}$")
_PREVIOUS = re.compile(r"(?:(\w+) )?(\w+) $")
_TOKEN = re.compile(r"\w+|\S")


def people_among(mentions: Mapping[str, list[Run]], uses: Counter[str], fewest: int) -> set[str]:
    """Whoever speaks is a person. `uses` counts every word of the text, as it is written."""
    repeated = {name: runs for name, runs in mentions.items() if len(runs) >= min(2, fewest)}
    sure, likely = set(), set()
    for name, runs in repeated.items():
        has_title = any(run.title for run in runs)
        is_word = name in _DATES_AND_TONGUES or 2 * uses[name.lower()] > len(runs)
        if _speaks(runs) or (has_title and not _is_thing(runs)):
            sure.add(name)
        elif not (is_word or _is_thing(runs)):
            likely.add(name)
    return sure | (likely & _keep_company(sure | likely, repeated))


def _previous(run: Run) -> tuple[str, ...]:
    """The two words before a mention that has no title."""
    found = _PREVIOUS.search(run.before.lower())
    return found.groups() if found and not run.title else ("", "")


def _speaks(runs: list[Run]) -> bool:
    after_speech = (run for run in runs if _AFTER_SPEECH.search(run.before))
    times = sum(_previous(run)[1] not in _BEFORE_PLACES for run in after_speech)
    return times > max(1, _LEAST_SPEAKING * len(runs))


def _is_thing(runs: list[Run]) -> bool:
    signs = sum(
        (last in _BEFORE_PLACES or not _ARTICLES.isdisjoint([earlier, last]))
        + (last in _BEFORE_BOTH) / 2
        for earlier, last in map(_previous, runs)
    )
    return signs >= _MOST_LIKE_THINGS * len(runs)


def _keep_company(people: set[str], mentions: Mapping[str, list[Run]]) -> set[str]:
    """Those of `people` whose neighbours are more like the other people's than like things'.

    This needs no list of words. The more things have capitals, as in German, the more it asks.
    """
    company = {name: _company(runs) for name, runs in mentions.items()}
    of_people, of_things = Counter[str](), Counter[str]()
    for name, neighbours in company.items():
        (of_people if name in people else of_things).update(neighbours)
    odds = (of_people.total() + 1) / (of_things.total() + 1)

    def log_odds(word: str, own: float) -> float:
        with_people = (of_people[word] - own) / math.sqrt(odds) + _SMOOTHING
        return math.log(with_people / (of_things[word] * math.sqrt(odds) + _SMOOTHING))

    def likeness(own: Counter[str]) -> float:
        return sum(n * log_odds(word, n) for word, n in own.items()) / own.total()

    return {name for name in people if likeness(company[name]) > -_SAY_OF_THE_ODDS * math.log(odds)}


def _company(runs: list[Run]) -> Counter[str]:
    """What stands on either side, weighted so that the hero counts little more than others."""
    found = Counter(f"{_TOKEN.findall(run.before.lower())[-1:]} _" for run in runs)
    found.update(f"_ {_TOKEN.findall(run.after.lower())[:1]}" for run in runs)
    return Counter({word: n / (len(runs) + 10) for word, n in found.items()})
