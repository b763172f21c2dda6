"""From a source, through a pipeline, to word ids."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

from fastw2v._util.words import are_integers, from_digits
from fastw2v.corpus import checks, sampling, sources
from fastw2v.corpus.blocks import Block, item_blocks, line_blocks
from fastw2v.corpus.counting import Encoded, encode
from fastw2v.corpus.items import checked_item, has_integers
from fastw2v.corpus.names import with_found_names
from fastw2v.corpus.parts import Prose, open_parts, paragraphs
from fastw2v.corpus.phrases import find_phrases
from fastw2v.corpus.rewriting import rewrite
from fastw2v.corpus.sources import File, Items, name_of
from fastw2v.io.integer_lists import IntegerLists
from fastw2v.text.markup import strip_markup
from fastw2v.text.pipeline import CALLABLE, FILE_OPTIONS, Pipeline
from fastw2v.text.rules import Rules, join_pairs
from fastw2v.text.segmenting import segment, whole_clauses

# Starts a token that came in a token list, so that cleaning leaves it alone. No piece of a string
# can start so, since strings are split at whitespace.
_AS_GIVEN = " "

_Parts = Iterable[Prose | Items]


def find(source: Any, pipeline: Pipeline) -> list[File] | Items:
    """What `source` stands for. A word list that lies among the texts is not one of them."""
    found = sources.resolve(source, pipeline.column, "column" in pipeline.inherited)
    if isinstance(found, Items) or not pipeline._inputs.files:
        return found
    return [file for file in found if not pipeline._inputs.includes(file.content)] or found


def settled(source: Any, pipeline: Pipeline) -> Pipeline:
    """`pipeline` with the tokenizer that `read` would choose. An iterator loses its start."""
    found = find(source, pipeline)
    with closing(open_parts(found, pipeline)) as parts:
        return _settle(found, parts, pipeline)[1]


def read(
    found: list[File] | Items, pipeline: Pipeline, threads: int, check: bool
) -> tuple[Encoded, Pipeline]:
    """The words, and the pipeline with the tokenizer, names and phrases that they decided."""
    if pipeline.finds_names:
        found, pipeline = with_found_names(found, pipeline)
    is_cut = False
    if isinstance(found, Items):
        items = iter(found.items)
        first = list(islice(items, 1))
        is_cut = bool(first) and isinstance(first[0], list | tuple)
        found = Items(chain(first, items), found.name)
    with closing(open_parts(found, pipeline)) as opened:
        parts, pipeline = _settle(found, opened, pipeline)
        cut = _segmented_blocks if pipeline.is_chinese else _blocks
        with closing(cut(parts, pipeline, threads)) as blocks:
            text = encode(blocks, threads)
    if check and not (is_cut or pipeline.is_chinese or pipeline.tokenizer_name == CALLABLE):
        checks.check_segmented(text, name_of(found))
    pieces = len(text.ids)
    if are_integers(text.words):
        text, learned = _with_lists(text, pipeline, threads), pipeline.learned
    else:
        text, learned = _cleaned(text, pipeline, threads)
    if check:
        checks.check_trainable(text, name_of(found), pieces)
    if learned is not pipeline.learned or pipeline.inherited != FILE_OPTIONS:
        pipeline = replace(pipeline, learned=learned, inherited=FILE_OPTIONS)
    return text, pipeline


def _cleaned(text: Encoded, pipeline: Pipeline, threads: int) -> tuple[Encoded, Any]:
    """The text after all the pipeline's passes, and the phrases of each."""
    for number, rules in enumerate(pipeline.rules):
        spares = number == 0 and pipeline.built_in.cleaner and _AS_GIVEN in "".join(text.words)
        text = rewrite(text, threads, _sparing_given(rules) if spares else rules)
    learned = pipeline.learned
    while len(learned) < pipeline.phrases:
        learned += (tuple(find_phrases(text, pipeline.protected, threads)),)
        text = rewrite(text, threads, join_pairs(learned[-1]))
    return text, learned


def _with_lists(text: Encoded, pipeline: Pipeline, threads: int) -> Encoded:
    """Integer tokens after stop words and aliases, which apply to their digits."""
    if pipeline.phrases or any(isinstance(from_digits(name), str) for name in pipeline.names):
        raise ValueError(
            "The tokens are integers, so phrases= and names= cannot join them into strings. "
            "Leave the option out, or convert the tokens with str()."
        )
    if not pipeline.names and not pipeline.stopwords:
        return text
    digits = text._replace(words=list(map(str, text.words)))
    lists = Pipeline("whitespace", pipeline.names, stopwords=pipeline.stopwords)
    digits = _cleaned(digits, lists, threads)[0]
    return digits._replace(words=list(map(int, digits.words)))


def _settle(
    found: list[File] | Items, parts: Iterator[Prose | Items], pipeline: Pipeline
) -> tuple[_Parts, Pipeline]:
    """All of `parts`, and the pipeline with its tokenizer chosen."""
    if pipeline.tokenizer is not None:
        return parts, pipeline
    files = [] if isinstance(found, Items) else found
    if len(files) > 1 and (sample := sampling.sample_files(files, pipeline)):
        return parts, pipeline.settled(sample, name_of(found))
    sample, first = sampling.peek(next(parts, Items([])))
    return chain([first], parts), pipeline.settled(sample, name_of(found))


def _sparing_given(cleaning: Rules) -> Rules:
    clean = cleaning.each_word
    return Rules(lambda piece: [piece[1:]] if piece[0] == _AS_GIVEN else clean(piece))


def _blocks(parts: _Parts, pipeline: Pipeline, _threads: int) -> Generator[Block, None, None]:
    for part in parts:
        if pipeline.tokenizer_name == CALLABLE:
            texts = _checked(part) if isinstance(part, Items) else _written_lines(part)
            items = (pipeline.call(text) if isinstance(text, str) else text for text in texts)
            yield from item_blocks(items, part.name)
        elif isinstance(part, Items):
            is_prose = pipeline.built_in.cleaner
            yield from item_blocks(_prose_items(part) if is_prose else part.items, part.name)
        elif pipeline.built_in.cleaner:
            yield from line_blocks(map(str.encode, paragraphs(part)), part.name)
        else:
            yield from line_blocks(part.utf8(), part.name)


def _checked(part: Items) -> Iterator[str | list[Any]]:
    for position, item in enumerate(part.items):
        is_sound = type(item) is str and item.isascii()
        item = item if is_sound else checked_item(item, position, part.name)
        if isinstance(item, IntegerLists):
            yield from item
        else:
            yield item


def _prose_items(part: Items) -> Iterator[str | list[str]]:
    for item in _checked(part):
        if isinstance(item, str):
            yield strip_markup(item)
        else:
            yield item if has_integers(item) else [_AS_GIVEN + word for word in item]


def _written_lines(part: Prose) -> Iterator[str]:
    return (line for line in part.lines() if line.strip())


def _segmented_blocks(
    parts: _Parts, pipeline: Pipeline, threads: int
) -> Generator[Block, None, None]:
    """All the parts go through the segmenter as one stream, so that small files keep it busy."""

    def tagged() -> Iterator[tuple[Any, str | list[str]]]:
        for number, part in enumerate(parts):
            tag = number, part.name, isinstance(part, Items)
            if isinstance(part, Items):
                yield from ((tag, item) for item in _prose_items(part))
            else:
                yield from ((tag, text) for text in whole_clauses(paragraphs(part)))

    assert pipeline.recipe
    segmented = segment(tagged(), pipeline.recipe, threads, pipeline.built_in.holds_gil)
    with closing(segmented):
        for (_, name, are_items), group in groupby(segmented, itemgetter(0)):
            texts = map(itemgetter(1), group)
            if are_items:
                yield from item_blocks(texts, name)
            else:
                yield from line_blocks((f"{text} ".encode() for text in texts), name)
