"""Names in scripts with capitals: words that keep theirs in mid-sentence, and are not things."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from fastw2v.text.characters import word_pattern
from fastw2v.text.finding.people import Run, people_among, word_set

# Prose uses these and the bare surname for the same man, so they never make a name of their own.
_PLAIN_TITLES = word_set("Mr M Monsieur Herr Herrn Señor Sr Signor Senhor Don Dom Pan Господин")
_TITLES = _PLAIN_TITLES | word_set(
    "Mrs Miss Ms Dr Sir Lady Lord Master Captain Colonel Major General Professor Aunt Uncle "
    "Mme Mlle Madame Mademoiselle Frau Fräulein Señora Señorita Sra Doña Dona Signora Signorina"
)
_SHORTENED = word_set("Mr Mrs Ms Dr M Mme Mlle Sr Sra")
_NOBODY = word_set(
    "God Heaven Madam Ma'am Ma’am Majesty Ladyship Lordship Messrs Dieu Gott Dios Dio Бог Господи "
    "Sire Monseigneur Votre Sa Majesté Altesse Sie Ihnen Du Dir Dich Dein Deine Euch"
)
_JOINTS = (" ", " de ", " von ", " van ")
_IN_MID_SENTENCE = re.compile(r"\w[,;]? $")
_ELIDED = re.compile(r"^[dl]['’]")
_NEARBY = 40


def capitalised_names(text: str, fewest: int) -> set[str]:
    letters = word_pattern(r"[^\W\d_]")
    found = list(re.finditer(rf"(?:St\. )?{letters}(?:-{letters})*", text))
    uses = Counter(match[0] for match in found)
    runs = list(_runs(text, [match for match in found if _is_capitalised(match[0], uses)]))
    proper = _proper_words(runs, uses) - _NOBODY
    mentions: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        words = run.words
        if not (run.title or words[0] in proper or _IN_MID_SENTENCE.search(run.before)):
            run = Run("", words[1:], f"{words[0]} ", run.after)  # As in "But Jane".
        if run.title or proper.intersection(run.words):
            mentions[" ".join(run.words)].append(run)
    names = set()
    for name in people_among(mentions, uses, fewest):
        if len(mentions[name]) >= fewest:
            is_plain_word = proper.isdisjoint(mentions[name][0].words)
            names |= _forms(name, mentions[name], fewest, is_plain_word)
    return names


def _is_capitalised(word: str, uses: Counter[str]) -> bool:
    if word.islower():
        return False
    # d'Artagnan is a name, but d'Emma is "of Emma".
    rest = _ELIDED.sub("", word)
    is_own = rest == word or uses[rest] < uses[word]
    is_word = not rest.isupper() and rest[:2] not in ("I'", "I’")
    return word in _TITLES or (rest[0].isupper() and is_own and is_word)


def _runs(text: str, matches: list[re.Match[str]]) -> Iterator[Run]:
    run, end = Run("", (), ""), -1
    for match in matches:
        word, gap = re.sub("['’]s$", "", match[0]), text[max(end, 0) : match.start()]
        end = match.start() + len(word)
        is_joined = gap == " " or (gap == ". " and run.title in _SHORTENED)
        follows_title = run.title and not run.words and is_joined
        if word in _TITLES or not (follows_title or (run.words and gap in _JOINTS)):
            if run.words:
                yield run
            run = Run("", (), text[max(0, match.start() - _NEARBY) : match.start()])
        if word in _TITLES:
            run = run._replace(title=word)
        else:
            joint = gap.split() if run.words else []
            title = run.title + gap if follows_title else run.title
            run = Run(title, (*run.words, *joint, word), run.before, text[end : end + _NEARBY])
    if run.words:
        yield run


def _proper_words(runs: list[Run], uses: Counter[str]) -> set[str]:
    """Those whose capital is not owed to the start of a sentence."""
    inside: Counter[str] = Counter()
    for run in runs:
        is_inside = run.title or _IN_MID_SENTENCE.search(run.before)
        inside.update(run.words if is_inside else run.words[1:])
    return {word for word, n in inside.items() if n > max(uses[word.lower()] / 2, uses[word] / 10)}


def _forms(name: str, runs: list[Run], fewest: int, is_plain_word: bool) -> set[str]:
    """The name, and with a title where that tells people apart, or a person from a plain word."""
    titles = Counter(run.title for run in runs if run.title)
    if is_plain_word:
        return {title + name for title in titles}
    return {name} | {
        title + name
        for title, count in titles.items()
        if title.rstrip(". ") not in _PLAIN_TITLES and len(runs) - count >= max(fewest, count / 5)
    }
