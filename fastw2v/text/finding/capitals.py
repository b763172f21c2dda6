"""Names in scripts with capitals: words that keep theirs in mid-sentence, and are not things."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fastw2v.text.characters import word_pattern


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Prose uses these and the bare surname for the same man, so they never make a name of their own.
_PLAIN_TITLES = _words("Mr M Monsieur Herr Herrn Señor Sr Signor Senhor Don Dom Pan Господин")
_TITLES = _PLAIN_TITLES | _words(
    "Mrs Miss Ms Dr Sir Lady Lord Master Captain Colonel Major General Professor Aunt Uncle St "
    "Mme Mlle Madame Mademoiselle Frau Fräulein Señora Señorita Sra Doña Dona Signora Signorina"
)
_NOBODY = _words(
    "God Heaven Madam Ma'am Ma’am Majesty Ladyship Lordship Messrs Dieu Gott Dios Dio Бог Господи "
    "Monday Tuesday Wednesday Thursday Friday Saturday Sunday Christmas"
)
_JOINTS = (" ", " de ", " von ", " van ")
_ARTICLES = _words(
    "the an der die das den dem des ein eine einen einem einer eines im am vom zum zur ins "
    "sein seine seinen seinem seiner ihre ihren ihrem ihrer mein meine meinen meinem meiner "
    "le la les du au aux un une el los las del al una il nel nella het een"
)
_BEFORE_PLACES = _words("in into at on near from nach aus en dans em na w v в во на из")
_MOST_LIKE_THINGS = 0.25
_LEAST_SPEAKING = 0.05
# As in: "Yes," said the Hatter. Or, with dashes: Да, — сказал Иван.
_AFTER_SPEECH = re.compile(r"([,?!…] ?[\"'”’“»«]|[\"”’“»«],|[,?!…] ?[—–-]) ?(\w+ ){1,2}$")
_IN_MID_SENTENCE = re.compile(r"\w[,;]? $")
_PREVIOUS = re.compile(r"(?:(\w+) )?(\w+) $")
_ELIDED = re.compile(r"^[dl]['’]")
_NEARBY = 40


class _Run(NamedTuple):
    """Capitalised words in a row."""

    title: str
    words: tuple[str, ...]
    before: str


def capitalised_names(text: str, fewest: int) -> set[str]:
    letters = word_pattern(r"[^\W\d_]")
    found = list(re.finditer(rf"{letters}(?:-{letters})*", text))
    uses = Counter(match[0] for match in found)
    runs = list(_runs(text, [match for match in found if _is_capitalised(match[0], uses)]))
    proper = _proper_words(runs, uses)
    mentions: dict[str, list[_Run]] = defaultdict(list)
    for run in runs:
        words = run.words
        if not (run.title or words[0] in proper or _IN_MID_SENTENCE.search(run.before)):
            run, words = _Run("", words[1:], f"{words[0]} "), words[1:]  # As in "But Jane".
        if run.title or proper.intersection(words):
            mentions[" ".join(words)].append(run)
    names = set()
    for name, found_runs in mentions.items():
        if len(found_runs) >= fewest and _is_person(found_runs):
            names |= _forms(name, found_runs, fewest, is_plain_word=not proper & {*name.split()})
    return names - _NOBODY


def _is_capitalised(word: str, uses: Counter[str]) -> bool:
    if word.islower():
        return False
    # d'Artagnan is a name, but d'Emma is "of Emma".
    rest = _ELIDED.sub("", word)
    is_own = rest == word or uses[rest] < uses[word]
    is_word = not rest.isupper() and rest[:2] not in ("I'", "I’")
    return word in _TITLES or (rest[0].isupper() and is_own and is_word)


def _runs(text: str, matches: list[re.Match[str]]) -> Iterator[_Run]:
    run, end = _Run("", (), ""), -1
    for match in matches:
        word, gap = re.sub("['’]s$", "", match[0]), text[max(end, 0) : match.start()]
        follows_title = run.title and not run.words and gap in (" ", ". ")
        if word in _TITLES or not (follows_title or (run.words and gap in _JOINTS)):
            if run.words:
                yield run
            run = _Run("", (), text[max(0, match.start() - _NEARBY) : match.start()])
        if word in _TITLES:
            run = run._replace(title=word)
        else:
            joint = gap.split() if run.words else []
            title = run.title + gap if follows_title else run.title
            run = _Run(title, (*run.words, *joint, word), run.before)
        end = match.start() + len(word)
    if run.words:
        yield run


def _proper_words(runs: list[_Run], uses: Counter[str]) -> set[str]:
    """Those whose capital is not owed to the start of a sentence."""
    inside: Counter[str] = Counter()
    for run in runs:
        is_inside = run.title or _IN_MID_SENTENCE.search(run.before)
        inside.update(run.words if is_inside else run.words[1:])
    return {word for word, n in inside.items() if n > max(uses[word.lower()] / 2, uses[word] / 10)}


def _is_person(runs: list[_Run]) -> bool:
    things = speakers = 0
    for run in runs:
        if previous := _PREVIOUS.search(run.before.lower()):
            is_thing = previous[2] in _BEFORE_PLACES or not _ARTICLES.isdisjoint(previous.groups())
            things += is_thing and not run.title
        speakers += bool(_AFTER_SPEECH.search(run.before)) and not (
            previous and previous[2] in _BEFORE_PLACES
        )
    return things < _MOST_LIKE_THINGS * len(runs) or speakers > max(1, _LEAST_SPEAKING * len(runs))


def _forms(name: str, runs: list[_Run], fewest: int, is_plain_word: bool) -> set[str]:
    """The name, and with a title where that tells people apart, or a person from a plain word."""
    titles = Counter(run.title for run in runs if run.title)
    if is_plain_word:
        return {title + name for title in titles}
    return {name} | {
        title + name
        for title, count in titles.items()
        if title.rstrip(". ") not in _PLAIN_TITLES and len(runs) - count >= max(fewest, count / 5)
    }
