"""The text options, resolved: all that is needed to cut new text as the corpus was cut."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from fastw2v._util.options import check_options, check_value
from fastw2v.corpus.counting import Encoded
from fastw2v.corpus.rewriting import Joins, file_joins, rewrite
from fastw2v.text import chinese, english
from fastw2v.text.names import read_names
from fastw2v.text.options import TEXT_OPTIONS
from fastw2v.text.wordlists import read_stopwords, read_user_dict

# Stands for a user's function in a saved file, which holds no code.
CALLABLE = "callable"
# Starts a token that came in a token list, so that cleaning leaves it alone. No piece of a string
# can start so, since strings are split at whitespace.
AS_GIVEN = " "
FILE_OPTIONS = frozenset({"column", "encoding"})

_READERS: dict[str, Callable[[Any], Any]] = {
    "names": read_names,
    "user_dict": read_user_dict,
    "stopwords": read_stopwords,
}


@dataclass(frozen=True, repr=False)
class Pipeline:
    """Text options with their files read, and the phrases that were learned."""

    tokenizer: str | Callable[[str], Iterable[str]] = "whitespace"
    names: dict[str, list[str]] = field(default_factory=dict)
    user_dict: tuple[tuple[str, int | None], ...] = ()
    stopwords: frozenset[str] = frozenset()
    lemmatize: bool = False
    phrases: int = 0
    column: str | int | None = None
    encoding: str | None = None
    # The pairs that each pass joins. Passes still missing are learned from the next text read.
    learned: tuple[tuple[tuple[str, str], ...], ...] = ()
    # File options given for an earlier text, which apply only to files that need them.
    inherited: frozenset[str] = field(default=frozenset(), compare=False)

    @classmethod
    def from_options(cls, **text_options: Any) -> "Pipeline":
        """Check the options and read the files that they name."""
        return cls().updated(**text_options)

    def updated(self, **text_options: Any) -> "Pipeline":
        """This pipeline with the given options replaced."""
        changes = {
            name: _READERS.get(name, lambda value: value)(value)
            for name, value in check_options(text_options, TEXT_OPTIONS).items()
            if text_options.get(name) is not None
        }
        if not changes:
            return self
        if "column" in changes and not isinstance(changes["column"], str):
            changes["column"] = int(changes["column"])
        learned = self.learned[: changes.get("phrases", self.phrases)]
        new = replace(self, **changes, learned=learned, inherited=self.inherited - set(changes))
        if new.user_dict and not new.is_chinese:
            raise ValueError(
                "user_dict= is for Chinese segmenters. Pass tokenizer='jieba' or 'rjieba', or keep "
                "words whole with names=."
            )
        new._spellings  # noqa: B018 (refuses an ambiguous alias before any text is read)
        return new

    def __repr__(self) -> str:
        return (
            f"<Pipeline: tokenizer={self.tokenizer!r}, {len(self.names):,} names, "
            f"{len(self.stopwords):,} stop words, {sum(map(len, self.learned)):,} phrases>"
        )

    @property
    def is_chinese(self) -> bool:
        return self.tokenizer in ("jieba", "rjieba")

    def name_token(self, name: str) -> str:
        """The word that stands for a main name."""
        return "_".join((english.normalize(name) if self.tokenizer == "english" else name).split())

    @cached_property
    def protected(self) -> frozenset[str]:
        """The words that `min_count` must not drop."""
        return frozenset(map(self.name_token, self.names))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each way to write a name, with its token. A main name is never another's alias."""
        fold = english.normalize if self.tokenizer == "english" else str
        mains = {fold(name): self.name_token(name) for name in self.names}
        spellings = {token: token for token in mains.values()} | mains
        for name, aliases in self.names.items():
            token = self.name_token(name)
            for alias in map(fold, aliases):
                if alias not in mains and spellings.setdefault(alias, token) != token:
                    raise ValueError(
                        f"In names=, {alias!r} is an alias of both {spellings[alias]!r} and "
                        f"{token!r}. Keep it for one of them, or remove it. (In a file, names "
                        "that contain spaces need tabs between them, or a tab after them.)"
                    )
        return spellings

    @cached_property
    def recipe(self) -> chinese.Recipe:
        return chinese.Recipe(str(self.tokenizer), self.user_dict, tuple(self._spellings.items()))

    @cached_property
    def cleaner(self) -> Callable[[str], Sequence[str]] | None:
        """What turns a piece between spaces into words, if the pieces are not words already."""
        if self.tokenizer == "english":
            return english.Cleaner(self._spellings, self._dropped)
        return chinese.drop_punctuation if self.is_chinese else None

    @cached_property
    def _dropped(self) -> frozenset[str]:
        if self.tokenizer == "english":
            return self.stopwords | frozenset(map(english.normalize, self.stopwords))
        return self.stopwords

    @cached_property
    def _name_joins(self) -> Joins:
        joined: dict[tuple[str, ...], str] = {}
        possessives = {}
        clean = self.cleaner if self.tokenizer == "english" else None
        for spelling, token in self._spellings.items():
            joined[spelling,] = token
            words = spelling.split()
            if clean and (words := [word for piece in words for word in clean(piece)]):
                possessives[*words[:-1], words[-1] + "'s"] = token
            if len(words) > 1 or (words and words[0] not in self._spellings):
                joined[tuple(words)] = token
        return file_joins(possessives | joined)

    @cached_property
    def _phrase_joins(self) -> list[Joins]:
        return [_join_pairs(pairs) for pairs in self.learned]

    def _reduce(self, word: str) -> tuple[str, ...]:
        if word in self._dropped or (word.istitle() and word.lower() in self._dropped):
            return ()
        if self.lemmatize and (word := english.lemma(word)) in self._dropped:
            return ()
        return (word,)

    def finish(self, text: Encoded, threads: int) -> tuple[Encoded, "Pipeline"]:
        """Turn the pieces between spaces into the final words, learning phrases if asked to."""
        if clean := self.cleaner:
            text = rewrite(text, threads, lambda p: (p[1:],) if p[0] == AS_GIVEN else clean(p))
        if self.names or self.stopwords or self.lemmatize:
            text = rewrite(text, threads, self._reduce, self._name_joins)
        for joins in self._phrase_joins:
            text = rewrite(text, threads, joins=joins)
        learned = self.learned
        while len(learned) < self.phrases:
            from fastw2v.corpus.phrases import find_phrases

            learned += (tuple(find_phrases(text, self.protected, threads)),)
            text = rewrite(text, threads, joins=_join_pairs(learned[-1]))
        if learned is self.learned and self.inherited == FILE_OPTIONS:
            return text, self
        return text, replace(self, learned=learned, inherited=FILE_OPTIONS)

    def tokenize(self, text: str) -> list[str]:
        """The tokens that training would see for `text`."""
        from fastw2v.corpus.reading import read
        from fastw2v.corpus.sources import Items

        if not isinstance(text, str):
            raise TypeError(
                f"tokenize takes one string, not {type(text).__name__}. For files and lists of "
                "texts, iterate over fastw2v.Corpus(source)."
            )
        if self.column is not None and "column" not in self.inherited:
            return replace(self, column=None).tokenize(text)
        encoded, _ = read(Items([text], "the text"), self, threads=1, check=False)
        return [encoded.words[index] for index in encoded.ids.tolist()]

    def to_json(self) -> dict[str, Any]:
        """Plain data for a saved file. A function is recorded only as having been used."""
        return {
            "tokenizer": CALLABLE if callable(self.tokenizer) else self.tokenizer,
            "names": {name: list(aliases) for name, aliases in self.names.items()},
            "user_dict": [list(entry) for entry in self.user_dict],
            "stopwords": sorted(self.stopwords),
            "lemmatize": self.lemmatize,
            "phrases": self.phrases,
            "column": self.column,
            "encoding": self.encoding,
            "learned": [[list(pair) for pair in pairs] for pairs in self.learned],
        }

    @classmethod
    def from_json(cls, data: Any) -> "Pipeline":
        """The inverse of `to_json`. Anything else is a ValueError, and no file is opened."""
        if not isinstance(data, dict) or not set(data) <= {*TEXT_OPTIONS, "learned"}:
            raise ValueError("The saved text options are malformed.")
        data = cls().to_json() | data
        for name in ("tokenizer", "lemmatize", "phrases", "column", "encoding"):
            is_unset = name in FILE_OPTIONS and data[name] is None
            if not is_unset and (name, data[name]) != ("tokenizer", CALLABLE):
                data[name] = check_value(name, data[name], TEXT_OPTIONS[name].values)
        for name, is_valid in _SAVED_LISTS.items():
            if not is_valid(data[name]):
                raise ValueError(f"The saved text option {name!r} is malformed.")
        if len(data["learned"]) > data["phrases"]:
            raise ValueError("The saved text options have more phrase lists than passes.")
        data["names"] = read_names(data["names"])
        data["user_dict"] = tuple(map(tuple, data["user_dict"]))
        data["stopwords"] = frozenset(data["stopwords"])
        data["learned"] = tuple(tuple(map(tuple, pairs)) for pairs in data["learned"])
        return cls(**data, inherited=FILE_OPTIONS)


def _join_pairs(pairs: Iterable[tuple[str, str]]) -> Joins:
    return file_joins({pair: "_".join(pair) for pair in pairs})


def _is_list(value: Any, is_item: Callable[[Any], bool] = lambda v: isinstance(v, str)) -> bool:
    return isinstance(value, list) and all(map(is_item, value))


def _is_user_word(entry: Any) -> bool:
    match entry:
        case [str(word), None | int() as count]:
            return word == " ".join(word.split()) != "" and 0 <= (count or 0) < 2**53
    return False


_SAVED_LISTS: dict[str, Callable[[Any], bool]] = {
    "names": lambda v: isinstance(v, dict) and _is_list(list(v.values()), _is_list),
    "user_dict": lambda v: _is_list(v, _is_user_word),
    "stopwords": _is_list,
    "learned": lambda v: _is_list(
        v, lambda pairs: _is_list(pairs, lambda pair: _is_list(pair) and len(pair) == 2)
    ),
}


def tokenize(text: str, **text_options: Any) -> list[str]:
    """Show the tokens that training would see.

    Parameters
    ----------
    text : str
        One text. It is never taken for a path.
    **text_options
        As for `Corpus`. With `phrases`, they are learned from this text alone; `Model.tokenize`
        applies those that a model learned.

    Returns
    -------
    list of str

    Examples
    --------
    >>> tokenize("It's a cat-like café!", tokenizer="english")
    ['it', 'is', 'a', 'cat-like', 'café']
    """
    return Pipeline.from_options(**text_options).tokenize(text)
