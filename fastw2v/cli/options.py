"""Flags made from the option tables."""

from collections.abc import Callable, Mapping
from itertools import groupby, pairwise
from typing import Any

import click

from fastw2v._util.options import _RENAMED, Option, Table, Values

_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_METAVARS = {bool: "0|1", int: "N", float: "X"}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class _Value(click.ParamType):
    name = "value"

    def __init__(self, values: Values) -> None:
        self.values = values
        # A switch may stand alone: --hs, and --phrases for --phrases 1. An option that accepts
        # anything is checked later, and is no switch.
        self.is_switch = values.accepts(True) and not values.accepts(object())

    def parse(self, text: str) -> Any:
        """The value that `text` stands for, or None if the option does not take it."""
        value: Any
        try:
            if self.is_switch:
                value = int(text) if text.isdecimal() else _TRUTHS.get(text.lower(), text)
                value = bool(value) if value in (0, 1) else value
            else:
                value = (self.values.kind or str)(text)
        except ValueError:
            return None
        return value if self.values.accepts(value) else None

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if (parsed := self.parse(value)) is None:
            self.fail(f"{value!r:.80}. It must be {self.values.allowed}.", param, ctx)
        return parsed


class TableOption(click.Option):
    """A flag whose value is None unless it is given, so that the table's default applies."""

    def __init__(
        self, name: str, option: Option, *aliases: str, section: str = "Options", note: str = ""
    ) -> None:
        value = _Value(option.values)
        metavar = _METAVARS.get(option.values.kind or str, name.upper())
        metavar = f"[{metavar}]" if value.is_switch else metavar
        if not note and option.default is not None:
            note = f"default: {_shown(option.default)}"
        text = f"{option.help}  [{note}]" if note else option.help
        super().__init__([*aliases, flag(name), name], type=value, metavar=metavar, help=text)
        self.section = section


def _shown(default: Any) -> str:
    if default is None:
        return "by size"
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
        """Give each lone switch its value: click would take the corpus in `--hs corpus.txt`."""
        switches = {
            param.opts[-1]: param.type
            for param in self.params
            if isinstance(param.type, _Value) and param.type.is_switch
        }
        end = args.index("--") if "--" in args else len(args)
        for place, (arg, following) in enumerate(pairwise([*args[:end], ""])):
            self._refuse_foreign(ctx, arg)
            name = arg.replace("_", "-")
            if name in switches:
                if not following.isdecimal() and switches[name].parse(following) is None:
                    args[place] = f"{name}=1"
            elif (positive := name.replace("--no-", "--", 1)) in switches:
                args[place] = f"{positive}=0"
        return super().parse_args(ctx, args)

    def _refuse_foreign(self, ctx: click.Context, arg: str) -> None:
        """Answer gensim's --iter, and word2vec.c's -output, which click would read as -o utput."""
        name = arg.lstrip("-").replace("-", "_")
        ours = flag(_RENAMED.get(name, name))
        is_foreign = len(name) > 1 and arg.startswith("-") and arg.replace("_", "-") != ours
        if is_foreign and any(ours in param.opts for param in self.params):
            raise click.UsageError(f"No such option {arg!r}. Did you mean {ours!r}?", ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        def section(param: click.Parameter) -> str:
            return getattr(param, "section", "Options")

        params = sorted(self.get_params(ctx), key=lambda param: section(param) != "Options")
        for title, members in groupby(params, section):
            options = [member for member in members if isinstance(member, click.Option)]
            with formatter.section(title):
                formatter.write_dl([row for o in options if (row := o.get_help_record(ctx))])
