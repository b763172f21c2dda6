"""Keyword options, each declared once.

A declaration is a field of a TypedDict, such as ``seed: Annotated[int | None, Option(...)]``. Type
checkers and editors read the type. The checks, the command line and the manual read the `Option`.
"""

import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_args

# gensim's and word2vec.c's spellings.
_RENAMED = {
    "workers": "threads",
    "sentences": "corpus",
    "size": "vector_size",
    "iter": "epochs",
    "callbacks": "on_epoch",
    "max_vocab_size": "max_final_vocab",
}


class Values(NamedTuple):
    """What an option accepts. `kind` parses a command-line value; None means Python only."""

    kind: type | None
    allowed: str
    accepts: Callable[[Any], bool]


class Option(NamedTuple):
    """One keyword. Passing None is the same as leaving it out."""

    default: Any
    values: Values
    help: str
    before: Any = ...
    """For a setting added after 0.1.0: the value that older models were in effect trained with."""


Table = Mapping[str, Option]


def table_of(declared: type) -> Table:
    """The options of a TypedDict, inherited ones included."""
    return {name: hint.__metadata__[0] for name, hint in declared.__annotations__.items()}


def spell_out_options[Function: Callable[..., Any]](function: Function) -> Function:
    """List each of ``**options: Unpack[...]`` in the signature, for `help` and for notebooks."""
    signature = inspect.signature(function)
    *named, options = signature.parameters.values()
    (declared,) = get_args(options.annotation)
    named += [
        inspect.Parameter(name, options.KEYWORD_ONLY, default=None, annotation=get_args(hint)[0])
        for name, hint in declared.__annotations__.items()
    ]
    vars(function)["__signature__"] = signature.replace(parameters=named)
    return function


def is_whole(value: Any) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def whole(low: int, high: int | None = None) -> Values:
    span = f"of {low} or more" if high is None else f"from {low} to {high:,}"
    top = 2**63 - 1 if high is None else high
    return Values(int, f"a whole number {span}", lambda v: is_whole(v) and low <= v <= top)


def real(allowed: str, accepts: Callable[[float], bool]) -> Values:
    def is_valid(value: Any) -> bool:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        return is_number and math.isfinite(value) and accepts(value)

    return Values(float, allowed, is_valid)


def choice(*names: str) -> Values:
    allowed = "one of " + ", ".join(map(repr, names))
    return Values(str, allowed, lambda v: isinstance(v, str) and v in names)


FLAG = Values(bool, "True or False (1 or 0)", lambda v: not hasattr(v, "__len__") and v in (0, 1))
CALLABLE = Values(None, "a function", callable)


def check_value(name: str, value: Any, values: Values) -> Any:
    """Return `value`, numbers as plain Python ones, or raise a ValueError that names `name`."""
    if not values.accepts(value):
        raise ValueError(f"{name}={value!r:.80} is not valid: {name} must be {values.allowed}.")
    return values.kind(value) if values.kind in (int, float, bool) else value


def check_options(given: Mapping[str, Any], table: Table) -> dict[str, Any]:
    """Every option of `table` with its checked value or its default. Unknown names are errors."""
    if unknown := [name for name in given if name not in table]:
        raise TypeError(" ".join(_explain_unknown(name, table) for name in unknown))
    return {
        name: option.default
        if given.get(name) is None
        else check_value(name, given[name], option.values)
        for name, option in table.items()
    }


def _explain_unknown(name: str, table: Table) -> str:
    from difflib import get_close_matches

    if _RENAMED.get(name) in {*table, "corpus", "threads"}:
        return f"{name}= is called {_RENAMED[name]}= in fastw2v."
    if near := get_close_matches(name, list(table), n=1):
        return f"There is no option {name}=; did you mean {near[0]}=?"
    return f"There is no option {name}= here. The options are: {', '.join(table)}."
