"""The blob that is sealed beside a record, so that unlocking neither embeds nor stems.

A text is cut into passages, and most are a single one. For each, the blob holds a count of terms and one of
tokens (uint16), the vector (int8), the terms and the model's distinct tokens (uint32), little-endian.
"""

import struct
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from compartmentd.errors import InvalidInput
from compartmentd.recall.arrays import Int8s, Ints
from compartmentd.recall.model.encoder import Encoder
from compartmentd.recall.model.runtime import BUNDLED, CORES, in_parallel, read_manifest
from compartmentd.recall.text.folding import without_excess_marks
from compartmentd.recall.text.terms import analyse, term_of

ANALYSER = 4
COUNTS = struct.Struct("<HH")
PASSAGE_CHARS, PASSAGE_STEP = 480, 400
MOST_IN_CHUNK = 16


def label_of(model: Path | None) -> str:
    """Names the model and the analyser. Features are comparable only under one label."""
    return f"{read_manifest(model or BUNDLED / 'encoder').digest[:8]}.{ANALYSER}"


def passage(text: str, number: int) -> str:
    return text[number * PASSAGE_STEP : number * PASSAGE_STEP + PASSAGE_CHARS]


def passages_of(text_of: Callable[[int], str], rows: Ints, numbers: Ints) -> list[str]:
    return [passage(text_of(row), number) for row, number in zip(rows.tolist(), numbers.tolist(), strict=True)]


class Passages(NamedTuple):
    """The features of several texts, as columns."""

    per_text: Ints
    vectors: Int8s
    term_counts: Ints
    terms: Ints
    token_counts: Ints
    tokens: Ints


class Featurizer:
    """Safe to share between threads."""

    def __init__(self, model: Path | None = None) -> None:
        folder = model or BUNDLED / "encoder"
        self.label = label_of(folder)
        self.model_name = read_manifest(folder).name
        self.encoder = Encoder(folder)

    def describe(self, text: str) -> bytes:
        return self.describe_many([text])[0]

    def describe_many(self, texts: Sequence[str]) -> list[bytes]:
        cut = [_passages(text) for text in texts]
        waiting = list(chain.from_iterable(cut))
        size = min(len(waiting) // (4 * CORES) + 1, MOST_IN_CHUNK)
        chunks = [waiting[start : start + size] for start in range(0, len(waiting), size)]
        described = chain.from_iterable(in_parallel(self._describe_passages, chunks))
        return [b"".join(next(described) for _ in passages) for passages in cut]

    def unpack(self, blobs: Iterable[bytes]) -> Passages:
        width = self.encoder.width
        per_text: list[int] = []
        vectors: list[bytes] = []
        terms: list[bytes] = []
        tokens: list[bytes] = []
        for blob in blobs:
            before, end = len(vectors), 0
            while end + COUNTS.size < len(blob):
                term_count, token_count = COUNTS.unpack_from(blob, end)
                start = end + COUNTS.size + width
                middle = start + 4 * term_count
                end = middle + 4 * token_count
                vectors.append(blob[start - width : start])
                terms.append(blob[start:middle])
                tokens.append(blob[middle:end])
            if not blob or end != len(blob):
                raise self._foreign()
            per_text.append(len(vectors) - before)
        matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, width)
        passages = Passages(np.array(per_text, np.int64), matrix, *_joined(terms), *_joined(tokens))
        # A pack brings its own features, and a search must be able to read each token's row.
        if not all(tokens) or passages.tokens.max(initial=0) >= self.encoder.vocabulary_size:
            raise self._foreign()
        return passages

    def _foreign(self) -> ValueError:
        return ValueError(f"these features were not made by {self.model_name}")

    def _describe_passages(self, texts: list[str]) -> list[bytes]:
        """Step by step for all of them, since each run of the model empties the processor's caches."""
        terms = [[*map(term_of, words), *map(term_of, dict.fromkeys(forms))] for words, forms in map(analyse, texts)]
        # A final full stop says nothing, and each token costs the same.
        tokens = [self.encoder.tokens(without_excess_marks(text).removesuffix(".")) for text in texts]
        distinct = map(self.encoder.distinct, tokens)
        return list(map(_packed, self.encoder.embed_many(tokens), terms, distinct, strict=True))


def _packed(vector: Int8s, terms: list[int], tokens: list[int]) -> bytes:
    lists = struct.pack(f"<{len(terms) + len(tokens)}I", *terms, *tokens)
    return COUNTS.pack(len(terms), len(tokens)) + vector.tobytes() + lists


def _joined(lists: list[bytes]) -> tuple[Ints, Ints]:
    return np.fromiter(map(len, lists), np.int64) // 4, np.frombuffer(b"".join(lists), "<u4")


def _passages(text: str) -> list[str]:
    overlap = PASSAGE_CHARS - PASSAGE_STEP
    return [passage(text, number) for number, _ in enumerate(range(0, max(len(text) - overlap, 1), PASSAGE_STEP))]


def load_model(folder: str | None) -> Featurizer:
    """The model in a folder, or the bundled one, which is loaded only once."""
    if folder is None:
        with _loading:
            return _bundled()
    try:
        featurizer = Featurizer(Path(folder))
        featurizer.unpack([featurizer.describe("A model must embed this before a vault depends on it")])
    except Exception as error:  # noqa: BLE001 (onnxruntime's errors have no base of their own)
        raise InvalidInput(f"model: it cannot be used: {error}") from None
    return featurizer


_loading = threading.Lock()
_bundled = cache(Featurizer)
