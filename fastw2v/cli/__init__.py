"""The command line. Commands import their workers when they run, so that --help is quick."""

import click

from fastw2v import __version__
from fastw2v.cli import analysis, demo, findings, inspection, queries, training
from fastw2v.cli.program import Program


@click.group(
    "fastw2v",
    cls=Program,
    commands=[
        training.train,
        queries.similar,
        queries.analogy,
        findings.names,
        analysis.cluster,
        analysis.plot,
        findings.compare,
        analysis.evaluate,
        inspection.convert,
        training.tokenize,
        inspection.info,
        demo.demo,
    ],
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "token_normalize_func": lambda name: name.replace("_", "-"),
    },
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
)
@click.version_option(__version__, message="fastw2v %(version)s")
@click.pass_context
def main(context: click.Context) -> None:
    """Train word vectors, and ask them questions.

    \b
    Example:
      fastw2v train corpus.txt -o vectors.bin
      fastw2v similar vectors.bin king

    Each command has a --help of its own.
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())
