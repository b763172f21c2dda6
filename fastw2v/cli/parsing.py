"""Flags made from the option tables."""

from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from itertools import groupby
from typing import Any

import click

from fastw2v._util.options import _RENAMED, Option, Table, Values

_TRUTHS = {"true": 1, "yes": 1, "on": 1, "false": 0, "no": 0, "off": 0}
# gensim's and word2vec.c's spellings.
_OTHER_NAMES = {**_RENAMED, "cbow": "sg", "skipgram": "sg", "dim": "vector_size", "out": "output"}
_METAVARS = {bool: "[0|1]", int: "N", float: "X"}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class _Value(click.ParamType):
    name = "value"

    def __init__(self, values: Values) -> None:
        self.values = values
        # Those that take True may stand alone: --lemmatize, and --phrases for --phrases 1.
        self.is_switch = values.accepts(True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        kind = self.values.kind or str
        try:
            parsed = _switch_value(value) if self.is_switch else kind(value)
        except ValueError:
            parsed = None
        if parsed is None or not self.values.accepts(parsed):
            self.fail(f"{value!r:.80}. It must be {self.values.allowed}.", param, ctx)
        return kind(parsed)


def _switch_value(text: str) -> int | None:
    return int(text) if text.removeprefix("-").isdecimal() else _TRUTHS.get(text.lower())


class TableOption(click.Option):
    """A flag whose value is None unless it is given, so that the table's default applies."""

    def __init__(
        self, name: str, option: Option, *aliases: str, section: str = "Options", note: str = ""
    ) -> None:
        value = _Value(option.values)
        metavar = _METAVARS.get(option.values.kind or str, name.upper())
        if value.is_switch and option.values.kind is not bool:
            metavar = f"[{metavar}]"
        if not note and option.default is not None:
            note = f"default: {_shown(option.default)}"
        text = f"{option.help}  [{note}]" if note else option.help
        super().__init__([*aliases, flag(name), name], type=value, metavar=metavar, help=text)
        self.section, self.is_switch = section, value.is_switch


def _shown(default: Any) -> str:
    return str(int(default) if isinstance(default, bool) else default)


def table_options(table: Table, section: str = "Options") -> list[click.Parameter]:
    return [
        TableOption(name, option, section=section)
        for name, option in table.items()
        if option.values.kind is not None
    ]


def method_options(tables: Mapping[str, Table]) -> list[click.Parameter]:
    """One flag for each option of any method, in sections by the methods that take it."""
    sections: dict[str, list[click.Parameter]] = {}
    for name in dict.fromkeys(name for table in tables.values() for name in table):
        takers = {method: table[name] for method, table in tables.items() if name in table}
        first = next(iter(takers.values()))
        if first.values.kind is None:
            continue
        note = ""
        if len({option.default for option in takers.values()} - {None}) > 1:
            note = "default: " + ", ".join(f"{m} {_shown(o.default)}" for m, o in takers.items())
        section = "Settings" if len(takers) == len(tables) else f"For {' and '.join(takers)}"
        option = TableOption(name, first, section=section, note=note)
        sections.setdefault(section, []).append(option)
    return [option for options in sections.values() for option in options]


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def command(*shared: click.Parameter) -> Callable[[Callable[..., Any]], click.Command]:
    """Like `click.command`; the function takes the `shared` options as keywords."""

    def make(function: Callable[..., Any]) -> click.Command:
        made = click.command(cls=_Command)(function)
        made.params += shared
        return made

    return make


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(self._spell_out(ctx, args)))

    def _spell_out(self, ctx: click.Context, args: list[str]) -> Iterator[str]:
        """Give each switch its value. click's optional values would swallow the next argument."""
        options = {
            name: param
            for param in self.get_params(ctx)
            if isinstance(param, click.Option)
            for name in param.opts
        }
        switches = {name for name, option in options.items() if getattr(option, "is_switch", False)}
        rest = args[::-1]
        while rest and rest[-1] != "--":
            arg = rest.pop()
            typed, equals, value = arg.partition("=")
            name = typed.replace("_", "-")
            if name in options:
                if equals or options[name].is_flag:
                    yield from (
                        [name, value] if equals and name[1] != "-" else [name + equals + value]
                    )
                elif name not in switches or (rest and _switch_value(rest[-1]) is not None):
                    yield from [name, rest.pop()] if rest else [name]
                else:
                    yield f"{name}=1"
            elif not equals and (positive := name.replace("--no-", "--", 1)) in switches:
                yield f"{positive}=0"
            else:
                if not ctx.resilient_parsing:
                    _refuse_unknown(typed, options)
                yield arg
        yield from rest[::-1]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        def section(param: click.Parameter) -> str:
            return getattr(param, "section", "Options")

        params = sorted(self.get_params(ctx), key=lambda param: section(param) != "Options")
        for title, members in groupby(params, section):
            options = [member for member in members if isinstance(member, click.Option)]
            with formatter.section(title):
                formatter.write_dl([row for o in options if (row := o.get_help_record(ctx))])


def _refuse_unknown(typed: str, options: Mapping[str, click.Option]) -> None:
    """Also catches word2vec.c's -output, which would otherwise mean -o utput."""
    if not typed.startswith("-") or typed == "-":
        return
    name = typed.lstrip("-").replace("-", "_")
    ours = flag(_OTHER_NAMES.get(name, name))
    if ours not in options and typed[:2] in options:
        return
    near = [ours] if ours in options else get_close_matches(ours, list(options), 1, 0.75)
    hint = f"Did you mean {near[0]}?" if near else "See --help; put -- before a word with a dash."
    if name == "cbow" and near:
        hint = "For CBOW, pass --sg 0."
    raise click.UsageError(f"There is no option {typed}. {hint}")
