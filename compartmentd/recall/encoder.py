"""Turns a text into tokens and tokens into a vector."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from compartmentd.recall.arrays import Int8s
from compartmentd.recall.network import Network

# XLM-R numbers its special tokens first, and every piece one higher than SentencePiece does.
START, END, UNKNOWN = 0, 2, 3
MAX_TOKENS = 510


class Encoder:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        with ThreadPoolExecutor(1) as pool:
            vocabulary = pool.submit(SentencePieceProcessor, model_file=str(folder / "sentencepiece.bpe.model"))
            self._network = Network(folder)
            self._pieces = vocabulary.result()
        self.width = self._network.words.width

    def tokens(self, text: str) -> list[int]:
        return [piece + 1 if piece else UNKNOWN for piece in self._pieces.encode(text)[:MAX_TOKENS]]

    def embed(self, tokens: Sequence[int]) -> Int8s:
        vector = self._network.run([START, *tokens, END])
        scaled: Int8s = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8)
        return scaled
