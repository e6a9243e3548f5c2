"""Turns a text into tokens and tokens into a vector."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

import numkong
import numpy as np

from compartmentd.recall.arrays import Floats, Int8s
from compartmentd.recall.model.runtime import Model, read_manifest

# XLM-R numbers its special tokens first, and every piece one higher than SentencePiece does.
START, END, UNKNOWN = 0, 2, 3
WORD_START = "▁"
MAX_TOKENS = 510
MOST_ADDED_TOKENS = 1000  # special ones, which have a vector and no piece


class Encoder:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self.distance_scale = read_manifest(folder).distance_scale
        # The tokeniser is the slowest part to load, and an unlock can fill the index meanwhile.
        pool = ThreadPoolExecutor(1)
        vocabulary = (folder / "sentencepiece.bpe.model").read_bytes()
        self._loading = pool.submit(SentencePieceProcessor, model_proto=vocabulary)
        pool.shutdown(wait=False)
        self._model = Model(folder)
        self.vocabulary_size, self.width = self._model.words.size, self._model.words.width

    @cached_property
    def _pieces(self) -> Any:
        pieces = self._loading.result()
        if pieces.get_piece_size() < self.vocabulary_size - MOST_ADDED_TOKENS:  # a file that was cut can still load
            raise ValueError("its sentencepiece.bpe.model has fewer pieces than the model has words")
        return pieces

    @cached_property
    def _gap(self) -> int:
        return int(self._pieces.piece_to_id(WORD_START)) + 1

    def tokens(self, text: str) -> list[int]:
        return [piece + 1 if piece else UNKNOWN for piece in self._pieces.encode(text)[:MAX_TOKENS]]

    def distinct(self, tokens: Sequence[int]) -> list[int]:
        """Those that mean something, once each, and at least one."""
        return sorted(set(tokens) - {self._gap}) or [UNKNOWN]

    def embed(self, tokens: Sequence[int]) -> Int8s:
        vector: Int8s = self.embed_many([tokens])[0]
        return vector

    def embed_many(self, texts: Sequence[Sequence[int]]) -> Int8s:
        inputs = [self._model.look_up([START, *tokens, END]) for tokens in texts]
        vectors = np.array([self._model.run(embedded) for embedded in inputs])
        scaled: Int8s = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
        return scaled

    def pieces(self, text: str) -> list[str]:
        """The nearest thing to words in a script without spaces."""
        return [piece.removeprefix(WORD_START) for piece in self._pieces.encode(text, out_type=str)]

    def likelihood(self, tokens: Sequence[int]) -> float:
        """How often these tokens occur together in the text of every language that the vocabulary was made from."""
        return math.exp(sum(self._pieces.get_score(token - 1) for token in tokens if token != self._gap))

    def closest(self, words: Sequence[Sequence[int]], texts: Sequence[Sequence[int]]) -> Floats:
        """For each word and text, the mean cosine of the word's tokens to the nearest of the text's distinct ones."""
        if not words:
            return np.zeros((0, len(texts)))
        asked, asked_starts = self._rows([self.distinct(word) for word in words])
        held, held_starts = self._rows(texts)
        distances = np.asarray(numkong.angulars_packed(held, numkong.dots_pack(asked, dtype="int8")))
        nearest = 1 - np.minimum.reduceat(distances, held_starts[:-1]).T
        means: Floats = np.add.reduceat(nearest, asked_starts[:-1]) / np.diff(asked_starts)[:, None]
        return means

    def _rows(self, groups: Sequence[Sequence[int]]) -> tuple[Int8s, list[int]]:
        return self._model.words.read(list(chain.from_iterable(groups))), [0, *accumulate(map(len, groups))]
