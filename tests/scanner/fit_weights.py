"""Fits compartmentd/scanner/weights.tsv to the marked texts of this folder, by logistic regression.

PYTHONPATH=tests:. python -m scanner.fit_weights           # after any change to the scanner's rules or tables
PYTHONPATH=tests:. python -m scanner.fit_weights --judge   # scores each set of written/ by a fit that leaves it out
"""

import random
import re
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from compartmentd.scanner import (
    clues,
    judging,
    may_hold_credential,
    places,
    scan,
    sentences,
    values,
    vocabulary,
    weighing,
)
from invented import draw
from packs import starter
from scanner.marked_texts import lines, marked, scrubbed, unmarked

STARTER = "the starter facts"
PROMISED = ("given.txt", "none.txt", "doubtful.txt", STARTER)  # the tests ask that each of their lines comes out right
WRITTEN = sorted(f"written/{file.name}" for file in Path(__file__).with_name("written").glob("*.txt"))
STEPS, PENALTY, LEAST_TEXTS, LEAST_WEIGHT = 250, 0.8, 2, 0.03
VARIANT_CARE = 0.15
HARMLESS_CARE = 1.3  # A value that is missed narrowly is still held back by the second tier.
SELDOM_WRITTEN = ("{d8}", "{d10}", "{l8}", "{a8}", "{a6}", "Blue_Moon", "red.fox.den", "ROSA{d4}", "{a4}({d2}){a3}")
HEADING = "# What each clue of clues.py counts for. Made by tests/scanner/fit_weights.py from model-written texts.\n"


class Example(NamedTuple):
    source: str
    line: str
    views: list[list[str]]  # the clues as seen from each label; the heaviest counts
    is_value: bool
    care: float = 1.0


def examples_in(source):
    if source == STARTER:
        for fact in starter.facts():
            yield from _examples(source, fact.text, scan.without_sentences(fact.text), [])
        return
    for line in lines(source):
        text, spans = marked(line)
        yield from _examples(source, line, scan.without_sentences(text), spans)
        if spans:  # What is left once the values are taken is read again.
            yield from _examples(source, line, scan.without_sentences(text, also=spans), spans)
        for text, spans in _with_other_values(line):
            examples = _examples(source, line, scan.without_sentences(text), spans)
            yield from (each._replace(care=VARIANT_CARE) for each in examples if each.is_value)


@cache
def _values():
    by_sort = defaultdict(list)
    for source in ("given.txt", "more.txt"):
        for value in (value for line in lines(source) for value in unmarked(line)[1]):
            by_sort[_sort(value)].append(value)
    by_sort["mixed"] += [draw(template, seed) for template in SELDOM_WRITTEN for seed in range(12)]
    return by_sort


def _sort(value):
    if value.count(" ") > 1 and value.replace(" ", "").isalpha() and value < "\u0370":
        return "phrase"
    if " " in value or not value.isascii() or not re.fullmatch(r"[\w!@#$%^&*.+-]+", value):
        return None
    if len(value) > 19 and judging.looks_random(value):
        return "random"
    is_mixed = values.shape_of(value) > values.Shape.NUMBER or values.is_joined_words(value)
    return "mixed" if is_mixed else "word" if value.isalpha() else None


def _with_other_values(line):
    """A sentence that gives one password could give any, so each teaches its wording apart from its value."""
    text, spans = marked(line)
    if len(spans) != 1 or not (sort := _sort(text[slice(*spans[0])])):
        return
    (start, end), chance = spans[0], random.Random(line)
    for other in {"word": ("word", "mixed", "mixed"), "mixed": ("mixed", "mixed", "word")}.get(sort, [sort] * 3):
        value = chance.choice(_values()[other])
        yield text[:start] + value + text[end:], [(start, start + len(value))]


def _examples(source, line, reading, spans):
    def seen(sentence):
        return [(place, clues.about(sentence, place)) for place in places.around(sentence)]

    views = defaultdict(list)
    for offset, found in sentences.read(reading.text, vocabulary.SURE, seen):
        for place, about in found:
            views[reading.origin(offset + place.start, offset + place.end)].append(about)
    for (start, end), each in views.items():
        if source not in PROMISED and (start, end - 1) in spans:  # with a question mark, which may be part of it
            end -= 1
        # A part of a value does no harm, since the longest finding wins.
        is_part = any(first <= start and end <= last for first, last in spans)
        # Nor do a few words too many around a phrase, whose edges are a matter of meaning.
        is_around = any(start <= first and last <= end < start + last - first + 12 for first, last in spans)
        is_around = is_around and source not in PROMISED and " " in marked(line)[0][slice(*spans[0])]
        if (start, end) in spans or not (is_part or is_around):
            yield Example(source, line, each, (start, end) in spans)


def _without_grammar(example):
    """The grammar rules were written for these very texts, so a fit that always saw their verdict would trust it."""
    return example._replace(
        care=example.care / 2, views=[[c for c in view if "grammar " not in c] for view in example.views]
    )


def fit(examples):
    texts = Counter(clue for _, clue in {(e.line, clue) for e in examples for view in e.views for clue in view})
    names = sorted(clue for clue, count in texts.items() if count >= LEAST_TEXTS and clue.isprintable())
    index = {clue: position for position, clue in enumerate(names)}
    examples = [*examples, *map(_without_grammar, examples)]
    views = [[index[clue] for clue in view if clue in index] for each in examples for view in each.views]
    columns, sizes = np.concatenate(views), np.array([len(view) for view in views])
    owners = np.repeat(np.arange(len(examples)), [len(each.views) for each in examples])
    view_starts, example_starts = np.cumsum(sizes) - sizes, np.flatnonzero(np.diff(owners, prepend=-1))
    signs = np.array([1.0 if each.is_value else -1.0 for each in examples])
    promised = np.array([each.source in PROMISED and each.care == 1 for each in examples])
    care = np.array([each.care * (1 if each.is_value else HARMLESS_CARE) for each in examples])
    weights, mean, square = (np.zeros(len(names)) for _ in range(3))
    for step in range(1, STEPS + 1):
        totals = np.add.reduceat(weights[columns], view_starts)
        best = np.maximum.reduceat(totals, example_starts)
        if step > STEPS // 4 and step % 5 == 0:
            care[promised & (signs * best < 0.5)] *= 1.4
        errors = -signs * care / (1 + np.exp(np.clip(signs * best, -30, 30)))
        slope = np.bincount(columns, np.repeat(errors[owners] * (totals == best[owners]), sizes), len(names))
        slope += PENALTY * weights
        mean, square = 0.9 * mean + 0.1 * slope, 0.98 * square + 0.02 * slope**2
        weights -= 0.1 * (1.02 - step / STEPS) * mean / (np.sqrt(square / (1 - 0.98**step)) + 1e-3)
    return {
        clue: round(each, 2) for clue, each in zip(names, weights.tolist(), strict=True) if abs(each) >= LEAST_WEIGHT
    }


def mistakes(source):
    """The lines that keep part of a value, and the harmless lines that change."""
    kept, changed = [], []
    for line in lines(source):
        text, spans = marked(line)
        taken = {at for start, end, _ in scan.find(text) for at in range(start, end)}
        if any(at not in taken and not text[at].isspace() for span in spans for at in range(*span)):
            kept.append(line)
        elif taken and not spans:
            changed.append(line)
    return kept, changed


def all_examples():
    return [each for source in (*PROMISED, "more.txt", "technical.txt", *WRITTEN) for each in examples_in(source)]


def main():
    examples = all_examples()
    if "--judge" not in sys.argv:
        rows = "".join(f"{weight}\t{clue}\n" for clue, weight in fit(examples).items())
        weighing.WEIGHTS.write_text(HEADING + rows, "utf-8")
        return
    for source in WRITTEN:
        weighing.weights().clear()
        weighing.weights().update(fit([each for each in examples if each.source != source]))
        kept, changed = mistakes(source)
        held = sum(may_hold_credential(scrubbed(marked(line)[0])) for line in kept)
        harmless = sum(may_hold_credential(marked(line)[0]) for line in lines(source) if "⟦" not in line)
        print(f"{source}: {len(kept)} keep a value ({held} doubted), {len(changed)} change ({harmless} doubted)")
        print(*(f"    {line}" for line in (*kept, *changed)), sep="\n")


if __name__ == "__main__":
    main()
