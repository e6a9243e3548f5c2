"""The blob that is sealed beside a record, so that unlocking neither embeds nor stems.

A text is cut into passages, and most are a single one. For each, the blob holds `COUNTS` of its terms and senses,
`DETAILS`, the vector (int8), the terms (uint32) and the senses (a bit for each sign), little-endian.
"""

import re
import struct
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compartmentd.errors import InvalidInput
from compartmentd.recall.arrays import Int8s, Ints, sigmoid
from compartmentd.recall.model.encoder import SENSE_BITS, Encoded, Encoder, kept_count
from compartmentd.recall.model.runtime import BUNDLED, CORES, in_parallel, read_manifest
from compartmentd.recall.model.traits import CERTAIN, TRAITS, Says
from compartmentd.recall.text.days import Form, Mention, mentions
from compartmentd.recall.text.folding import without_excess_marks
from compartmentd.recall.text.languages import meanings_in
from compartmentd.recall.text.people import name_among, name_term, plain_owner, role_forms
from compartmentd.recall.text.terms import analyse, term_of

ANALYSER = 5
COUNTS = struct.Struct("<HH")
MOST_MENTIONS = 2
DETAILS = np.dtype(
    [("traits", "u1", TRAITS), ("name", "<u4"), ("forms", "u1", MOST_MENTIONS), ("numbers", "<i4", MOST_MENTIONS)]
)
_DETAILS = struct.Struct(f"<{TRAITS}BI{MOST_MENTIONS}B{MOST_MENTIONS}i")
NO_MENTION = Mention(0, 0)
FAINT_NAME = -2  # a logit
DIGIT, CLOCK, QUESTION_MARK = re.compile(r"\d"), re.compile(r"\d:\d\d"), re.compile("[?？؟]")
PASSAGE_CHARS, PASSAGE_STEP = 480, 400
MOST_IN_CHUNK = 16


def label_of(model: Path | None) -> str:
    """Names the model and the analyser. Features are comparable only under one label."""
    return f"{read_manifest(model or BUNDLED / 'encoder').digest[:8]}.{ANALYSER}"


def passage(text: str, number: int) -> str:
    return text[number * PASSAGE_STEP : number * PASSAGE_STEP + PASSAGE_CHARS]


class Passages(NamedTuple):
    """The features of several texts, as columns."""

    per_text: Ints
    details: NDArray[np.void]
    vectors: Int8s
    term_counts: Ints
    terms: Ints
    sense_lengths: Ints  # in uint32
    senses: Ints


class Featurizer:
    """Safe to share between threads."""

    def __init__(self, model: Path | None = None) -> None:
        folder = model or BUNDLED / "encoder"
        self.label = label_of(folder)
        self.model_name = read_manifest(folder).name
        self.encoder = Encoder(folder)
        self._bundled = self.encoder if model is None else load_model(None).encoder

    def encode(self, texts: Sequence[str]) -> list[tuple[Encoded, str]]:
        """What the models make of each text, and the word in it that may be the owner's name."""
        tokens = [self._bundled.tokens(text) for text in texts]
        encoded = self._bundled.encode(tokens)
        if self.encoder is not self._bundled:
            others = self.encoder.encode([self.encoder.tokens(text) for text in texts])
            encoded = [ours._replace(vector=theirs.vector) for ours, theirs in zip(encoded, others, strict=True)]
        return list(zip(encoded, map(self._name, tokens, encoded, strict=True), strict=True))

    def owner_in(self, text: str) -> str:
        return self.encode([_as_embedded(text)])[0][1]

    def _name(self, tokens: list[int], encoded: Encoded) -> str:
        logits = encoded.names_owner.tolist()
        return name_among(self._bundled.spelled(tokens), logits) if tokens and max(logits) > FAINT_NAME else ""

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
        width = DETAILS.itemsize + self.encoder.width
        per_text: list[int] = []
        vectors: list[bytes] = []
        terms: list[bytes] = []
        senses: list[bytes] = []
        for blob in blobs:
            before, end = len(vectors), 0
            while end + COUNTS.size < len(blob):
                term_count, sense_count = COUNTS.unpack_from(blob, end)
                start = end + COUNTS.size + width
                middle = start + 4 * term_count
                end = middle + SENSE_BITS // 8 * sense_count
                vectors.append(blob[start - width : start])
                terms.append(blob[start:middle])
                senses.append(blob[middle:end])
            if not blob or end != len(blob):
                raise self._foreign()
            per_text.append(len(vectors) - before)
        matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, width)
        details, matrix = matrix[:, : DETAILS.itemsize].copy().view(DETAILS)[:, 0], matrix[:, DETAILS.itemsize :]
        passages = Passages(np.array(per_text, np.int64), details, matrix, *_joined(terms), *_joined(senses))
        # A pack brings its own features.
        if not all(senses) or details["forms"].max(initial=0) > max(Form):
            raise self._foreign()
        return passages

    def _foreign(self) -> ValueError:
        return ValueError(f"these features were not made by {self.model_name}")

    def _describe_passages(self, texts: list[str]) -> list[bytes]:
        """Step by step for all of them, since each run of the model empties the processor's caches."""
        encoded = self.encode([*map(_as_embedded, texts)])
        return [_packed(text, *each) for text, each in zip(texts, encoded, strict=True)]


def _packed(text: str, encoded: Encoded, name: str) -> bytes:
    (words, forms), meanings = analyse(text), meanings_in(text)
    terms = [*map(term_of, words), *map(term_of, dict.fromkeys(forms + role_forms(meanings)))]
    telling = encoded.weights.argsort(kind="stable")[-kept_count(len(encoded.weights)) :]
    lists = struct.pack(f"<{len(terms)}I", *terms) + np.packbits(encoded.senses[telling] > 0).tobytes()
    return (
        COUNTS.pack(len(terms), len(telling))
        + _details(text, meanings, encoded, name)
        + encoded.vector.tobytes()
        + lists
    )


def _as_embedded(text: str) -> str:
    """A final full stop says nothing, and each token costs the same."""
    return without_excess_marks(text).removesuffix(".")


def _details(text: str, meanings: list[str], encoded: Encoded, name: str) -> bytes:
    days = mentions(text, meanings)
    guessed = name, float(sigmoid(encoded.names_owner).max()) if name else 0
    name, vote = max(guessed, plain_owner(text, meanings), key=lambda each: each[1])
    likely = [*sigmoid(encoded.traits[: len(Says)]).tolist(), vote]
    likely[Says.GENERAL] *= "this_project" not in meanings
    holds = (
        "user" in meanings,
        "amount" in meanings or DIGIT.search(text),
        days or not {"time", "coming", "lately"}.isdisjoint(meanings) or CLOCK.search(text),
        QUESTION_MARK.search(text),
    )
    traits = [round(CERTAIN * each) for each in (*likely, *map(bool, holds))]
    forms, numbers = zip(*(days + [NO_MENTION] * MOST_MENTIONS)[:MOST_MENTIONS], strict=True)
    return _DETAILS.pack(*traits, name_term(name), *forms, *numbers)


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
