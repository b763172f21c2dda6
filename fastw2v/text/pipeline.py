"""The text options, resolved: all that is needed to cut new text as the corpus was cut."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from fastw2v._util.options import check_options, check_value
from fastw2v.io.inputs import Inputs
from fastw2v.text import chinese, words
from fastw2v.text.choosing import choose_tokenizer
from fastw2v.text.markup import strip_markup
from fastw2v.text.names import is_auto, read_names
from fastw2v.text.options import TEXT_OPTIONS, TokenizerFunction
from fastw2v.text.rules import Rules, file_joins, join_pairs
from fastw2v.text.tokenizers import TOKENIZERS, Tokenizer
from fastw2v.text.wordlists import read_stopwords, read_user_dict

# Stands for a user's function in a saved file, which holds no code.
CALLABLE = "callable"
FILE_OPTIONS = frozenset({"column", "encoding"})

_READERS: dict[str, Callable[..., Any]] = {
    "names": read_names,
    "user_dict": read_user_dict,
    "stopwords": read_stopwords,
}


@dataclass(frozen=True, repr=False)
class Pipeline:
    """Text options with their files read, and the phrases that were learned."""

    tokenizer: str | TokenizerFunction | None = None  # None until a text has decided it.
    names: dict[str, list[str]] = field(default_factory=dict)
    user_dict: tuple[tuple[str, int | None], ...] = ()
    stopwords: frozenset[str] = frozenset()
    lemmatize: bool | str = False
    phrases: int = 0
    column: str | int | None = None
    encoding: str | None = None
    # The pairs that each pass joins. Passes still missing are learned from the next text read.
    learned: tuple[tuple[tuple[str, str], ...], ...] = ()
    finds_names: bool = False  # Those of the next text read are added to `names`.
    # File options given for an earlier text, which apply only to files that need them.
    inherited: frozenset[str] = field(default=frozenset(), compare=False)
    _inputs: Inputs = field(default_factory=Inputs, compare=False)  # The files of the lists.

    @classmethod
    def from_options(cls, **text_options: Any) -> "Pipeline":
        """Check the options and read the files that they name."""
        return cls().updated(**text_options)

    def updated(self, **text_options: Any) -> "Pipeline":
        """This pipeline with the given options replaced."""
        checked = check_options(text_options, TEXT_OPTIONS)
        changes = {name: checked[name] for name in checked if text_options.get(name) is not None}
        if not changes:
            return self
        if "names" in changes:
            changes["finds_names"] = is_auto(changes["names"])
            if changes["finds_names"]:
                del changes["names"]
        lists = [name for name in _READERS if name in changes]
        changes["_inputs"] = Inputs.of(self, *(changes[name] for name in lists))
        for name in lists:
            changes[name] = _READERS[name](changes[name], changes.get("encoding", self.encoding))
        for name, kind in (("column", int), ("lemmatize", bool)):  # NumPy's are not JSON.
            if not isinstance(changes.get(name, ""), str):
                changes[name] = kind(changes[name])
        learned = self.learned[: changes.get("phrases", self.phrases)]
        new = replace(self, **changes, learned=learned, inherited=self.inherited - set(changes))
        if new.user_dict and new.tokenizer is not None and not new.is_chinese:
            raise ValueError(
                "user_dict= is for Chinese segmenters. Pass tokenizer='jieba' or 'rjieba', or keep "
                "words whole with names=."
            )
        new._spellings  # noqa: B018 (refuses an ambiguous alias before any text is read)
        return new

    def settled(self, sample: str, name: str) -> "Pipeline":
        """This pipeline, with the tokenizer that `sample` calls for if it has none yet."""
        if self.tokenizer is not None:
            return self
        is_meant = self.user_dict and not sample.isascii()
        return self.updated(tokenizer="jieba" if is_meant else choose_tokenizer(sample, name))

    def __getstate__(self) -> dict[str, Any]:
        """Without the cached rules, which hold functions."""
        return {name: vars(self)[name] for name in self.__dataclass_fields__}

    def __repr__(self) -> str:
        return (
            f"<Pipeline: tokenizer={self.tokenizer_name!r}, {len(self.names):,} names, "
            f"{len(self.stopwords):,} stop words, {sum(map(len, self.learned)):,} phrases>"
        )

    @property
    def tokenizer_name(self) -> str | None:
        return CALLABLE if callable(self.tokenizer) else self.tokenizer

    @property
    def built_in(self) -> Tokenizer:
        """The table's entry. A function's tokens, like those between spaces, need nothing more."""
        return TOKENIZERS.get(self.tokenizer_name or "", Tokenizer())

    @property
    def is_chinese(self) -> bool:
        return self.built_in.segmenter is not None

    def name_token(self, name: str) -> str:
        """The word that stands for a main name."""
        return "_".join(self.built_in.fold(name).split())

    @cached_property
    def protected(self) -> frozenset[str]:
        """The words that `min_count` must not drop."""
        return frozenset(map(self.name_token, self.names))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Each way to write a name, with its token. A main name is never another's alias."""
        fold = self.built_in.fold
        mains = {fold(name): self.name_token(name) for name in self.names}
        spellings = {token: token for token in mains.values()} | mains
        for name, aliases in self.names.items():
            token = self.name_token(name)
            for alias in map(fold, aliases):
                if alias not in mains and spellings.setdefault(alias, token) != token:
                    raise ValueError(
                        f"In names=, {alias!r} is an alias of both {spellings[alias]!r} and "
                        f"{token!r}. Keep it for one of them, or remove it."
                    )
        return {spelling: token for spelling, token in spellings.items() if spelling.strip()}

    @cached_property
    def recipe(self) -> chinese.Recipe | None:
        """What the segmenter is built from, if there is one."""
        load = self.built_in.segmenter
        return (
            chinese.Recipe(load, self.user_dict, tuple(self._spellings.items())) if load else None
        )

    @cached_property
    def _dropped(self) -> frozenset[str]:
        return self.stopwords | frozenset(map(self.built_in.fold, self.stopwords))

    @cached_property
    def rules(self) -> list[Rules]:
        """The passes that turn the pieces between spaces into the final words."""
        passes = []
        clean = None
        if cleaner := self.built_in.cleaner:
            clean = cleaner(self._spellings, self._dropped)
            passes.append(Rules(clean))
        if self.names or self.stopwords or self.lemmatize:
            names = self._name_sequences(None if self.is_chinese else clean)
            passes.append(Rules(self._reduce, file_joins(names)))
        return passes + [join_pairs(pairs) for pairs in self.learned]

    def _name_sequences(self, clean: words.Clean | None) -> dict[tuple[str, ...], str]:
        """The tokens that each spelling of a name is cut into, and the name that they make."""
        joined: dict[tuple[str, ...], str] = {}
        possessives = {}
        for spelling, token in self._spellings.items():
            joined[spelling,] = token
            parts = spelling.split()
            if clean and (parts := [word for piece in parts for word in clean(piece)]):
                possessives[*parts[:-1], parts[-1] + "'s"] = token
            if len(parts) > 1 or (parts and parts[0] not in self._spellings):
                joined[tuple(parts)] = token
        return possessives | joined

    def _reduce(self, word: str) -> list[str]:
        if word in self._dropped or (word.istitle() and word.lower() in self._dropped):
            return []
        if self.lemmatize:
            word = words.lemma(word, self.lemmatize if isinstance(self.lemmatize, str) else "en")
        return [] if word in self._dropped else [word]

    def call(self, text: str) -> list[str]:
        """The tokens that the user's function makes of `text`."""
        if not callable(self.tokenizer):
            raise ValueError(
                "The text was first cut by a function of yours, which a saved file cannot hold. "
                "Pass it again as tokenizer=, or pass token lists."
            )
        tokens = self.tokenizer(text) if text.strip() else []
        if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
            raise TypeError(
                f"The tokenizer returned {type(tokens).__name__} ({tokens!r:.60}). It must return "
                "a list of strings."
            )
        # Segmenters return the spaces between words as tokens.
        return [token for token in tokens if not isinstance(token, str) or token.strip()]

    def tokenize(self, text: str) -> list[str]:
        """The tokens that training would see for `text`."""
        if not isinstance(text, str):
            raise TypeError(
                f"tokenize takes one string, not {type(text).__name__}. For files and lists of "
                "texts, iterate over fastw2v.Corpus(source)."
            )
        if self.tokenizer is None:
            return self.settled(text, "The text").tokenize(text)
        if self.tokenizer_name == CALLABLE:
            return self._rewrite(self.call(text))
        if self.built_in.cleaner:
            text = strip_markup(text)
        if self.recipe:
            text = chinese.segmenter(self.recipe)(text)
        return self._rewrite(text.replace("\ufeff", " ").split())

    def token_for(self, typed: str) -> str:
        """The token for one word or name as a user types it. No segmenter is loaded."""
        typed = " ".join(self.built_in.fold(typed).split())
        if self.is_chinese:
            typed = typed if typed in self._spellings else chinese.trim(typed)
        if typed in self._spellings:
            return self._spellings[typed]
        pieces = self.call(typed) if callable(self.tokenizer) else typed.split()
        return "_".join(self._unstopped._rewrite(pieces))

    @cached_property
    def _unstopped(self) -> "Pipeline":
        """So that "not good" does not find "good"."""
        return replace(self, stopwords=frozenset())

    def _rewrite(self, tokens: list[str]) -> list[str]:
        for rules in self.rules:
            tokens = rules.apply(tokens)
        return tokens

    def to_json(self) -> dict[str, Any]:
        """Plain data for a saved file. A function is recorded only as having been used."""
        return {
            "tokenizer": self.tokenizer_name,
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
        data = cls("whitespace").to_json() | data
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
