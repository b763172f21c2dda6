"""Writes api.md from the docstrings and option tables: `python -m docs.make_api`."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fastw2v
from fastw2v._util.options import Table
from fastw2v.sklearn import Word2VecVectorizer
from fastw2v.text.options import TEXT_OPTIONS
from fastw2v.training.options import RUN_OPTIONS
from fastw2v.vectors.count_settings import COOCCURRENCE_SETTINGS, GLOVE_SETTINGS, LSA_SETTINGS
from fastw2v.vectors.settings import SETTINGS

PAGE = Path(__file__).with_name("api.md")

_INTRODUCTION = """# API reference

Made from the docstrings by `python -m docs.make_api`; edit those, not this page. Every name is
under `fastw2v`. `fastw2v.gensim.Word2Vec` has gensim's interface and [its own page](gensim.md).
"""
_TABLES: dict[str, Table] = {
    "Settings of `train`": SETTINGS,
    "Run options of `train`, some also of `train_glove` and `train_lsa`": RUN_OPTIONS,
    "Settings of `train_glove`": GLOVE_SETTINGS,
    "Settings of `train_lsa`": LSA_SETTINGS,
    "Settings of `cooccurrence`": COOCCURRENCE_SETTINGS,
    "Text options": TEXT_OPTIONS,
}
_FIRST = ("train", "train_glove", "train_lsa", "load", "Corpus", "Vectors", "Model")
# Users only receive the other classes.
_CONSTRUCTED = ("Corpus", "Vectors", "sklearn.Word2VecVectorizer")
_WIDTH = 100


def render() -> str:
    public = {name: getattr(fastw2v, name) for name in (*_FIRST, *sorted(fastw2v.__all__))}
    public |= {"sklearn.Word2VecVectorizer": Word2VecVectorizer}
    links = (f"[`{name}`](#{name.lower().replace('.', '')})" for name in public)
    parts = [_INTRODUCTION, ",\n".join([*links, "[options](#options)."])]
    for name, item in public.items():
        is_called = name in _CONSTRUCTED or not inspect.isclass(item)
        parts += [f"## `{name}`", *_entry(name, item, is_called)]
        if inspect.isclass(item) and item is not fastw2v.Pipeline:  # Its methods are for readers.
            parts += _members(name, item, public)
    parts += ["## Options", "Passing `None` is the same as leaving an option out."]
    for title, table in _TABLES.items():
        parts += [f"### {title}", "\n".join(_rows(table))]
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def _members(name: str, owner: type, public: dict[str, Any]) -> Iterator[str]:
    """Its own, and those inherited from our classes that have no entry."""
    for base in owner.__mro__:
        if base is not owner and (base in public.values() or "fastw2v" not in base.__module__):
            break
        for member, raw in vars(base).items():
            item = getattr(owner, member, None)
            is_code = isinstance(raw, property | classmethod) or inspect.isfunction(raw)
            if is_code and not member.startswith("_") and (item.__doc__ or "").strip():
                yield f"### `{name}.{member}`"
                yield from _entry(member, item, is_called=not isinstance(raw, property))


def _entry(name: str, item: Any, is_called: bool) -> Iterator[str]:
    if is_called:
        signature = inspect.signature(item)
        kept = [p for p in signature.parameters.values() if p.name != "self"]
        bare = inspect.Signature([p.replace(annotation=p.empty) for p in kept])
        yield "```py\n" + textwrap.fill(f"{name}{bare}", _WIDTH, subsequent_indent="    ") + "\n```"
    summary, *sections = re.split(r"\n\n(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(item.__doc__))
    yield _markdown(summary)
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        yield f"**{title}**"
        if title == "Examples":
            yield f"```pycon\n{body}\n```"
        elif title in ("Parameters", "Attributes", "Returns", "Raises"):
            yield "\n".join(map(_field, re.split(r"\n+(?=\S)", body)))
        else:
            yield _markdown(body)


def _field(text: str) -> str:
    head, _, description = text.partition("\n")
    name, _, kind = head.partition(" : ")
    line = f"- `{name}`" + f" ({kind})" * bool(kind) + ": " * bool(description)
    line += " ".join(description.split())
    return textwrap.fill(_markdown(line), _WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def _markdown(text: str) -> str:
    return text.replace("``", "`")


def _rows(table: Table) -> Iterator[str]:
    yield "| Name | Default | Values | Meaning |\n| --- | --- | --- | --- |"
    for name, option in table.items():
        default = "" if option.default is None else f"`{option.default!r}`"
        allowed = option.values.allowed.partition(". ")[0]
        yield f"| `{name}` | {default} | {allowed} | {option.help} |"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
