"""The text options, resolved: all that is needed to cut new text as the corpus was cut."""

from dataclasses import dataclass, replace
from typing import Any

from fastw2v.options import check_options
from fastw2v.text.options import TEXT_OPTIONS


@dataclass(frozen=True)
class Pipeline:
    """Resolved text options."""

    encoding: str | None = None

    @classmethod
    def from_options(cls, **text_options: Any) -> "Pipeline":
        return cls().updated(**text_options)

    def updated(self, **text_options: Any) -> "Pipeline":
        options = check_options(text_options, TEXT_OPTIONS)
        return replace(self, encoding=options["encoding"] or self.encoding)

    @property
    def protected(self) -> frozenset[str]:
        return frozenset()

    def tokenize(self, text: str) -> list[str]:
        return text.split()

    def to_json(self) -> dict[str, Any]:
        return {"encoding": self.encoding}

    @classmethod
    def from_json(cls, data: Any) -> "Pipeline":
        return cls.from_options(**data)


def tokenize(text: str, **text_options: Any) -> list[str]:
    """The tokens that training would see for `text`."""
    return Pipeline.from_options(**text_options).tokenize(text)
