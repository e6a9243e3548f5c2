"""Memories and questions to time with, made from the English recall sets."""

import json
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

SETS = ("locomo-facts", "xquad-en")


def _items(data: Path, key: str) -> list[Any]:
    return [item for name in SETS for item in json.loads((data / f"{name}.json").read_text())[key]]


def sentences(data: Path, seed: int) -> Iterator[str]:
    """Endless distinct one-line memories, with the word frequencies of real ones."""
    rng, follows, seen = random.Random(seed), defaultdict(list), set()
    for memory in _items(data, "memories"):
        for word, after in pairwise(["", *(w for w in memory["text"].split() if w.isalnum()), ""]):
            follows[word].append(after)
    while True:
        words = [rng.choice(follows[""])]
        while words[-1] and len(words) < 20:
            words.append(rng.choice(follows[words[-1]]))
        text = " ".join(words).strip() + "."
        if len(words) > 9 and len(text) < 160 and text not in seen:
            seen.add(text)
            yield text


def questions(data: Path, seed: int) -> Iterator[str]:
    queries = [question["query"] for question in _items(data, "questions")]
    random.Random(seed).shuffle(queries)
    return cycle(queries)


def timed(action: Callable[..., object], *arguments: object, **options: object) -> float:
    """In milliseconds."""
    start = time.perf_counter()
    action(*arguments, **options)
    return (time.perf_counter() - start) * 1000
