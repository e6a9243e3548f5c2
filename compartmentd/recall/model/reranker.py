"""The cross-encoder of a thorough search. It reads the query and a text together, and knows only English."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from compartmentd.recall.arrays import Floats
from compartmentd.recall.model.runtime import BUNDLED, Model, in_parallel
from compartmentd.recall.text.folding import unaccented
from compartmentd.recall.text.languages import ENGLISH_FILLERS, FILLERS

WORD_OR_SIGN = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+|\S")
LETTERS = re.compile(r"[^\W\d_]+")
MAX_QUERY_TOKENS, MAX_TEXT_TOKENS, MAX_WORD_CHARS = 64, 160, 100
# The time of a run is linear in its tokens, so this bounds a thorough search.
TOKEN_BUDGET = 1100
WEIGHT = 0.25  # of its logit, beside the ranking's own
# Below this the model says only that a text does not answer, and its order among such texts is noise.
LOWEST_LOGIT = -6
MIN_ENGLISH = 0.75


class Reranker:
    def __init__(self) -> None:
        self._model = Model(BUNDLED / "reranker")
        pieces = (BUNDLED / "reranker/vocab.txt").read_text(encoding="utf-8").split("\n")
        self._tokens = {piece: token for token, piece in enumerate(pieces)}

    def reads(self, query: str, ranked: Sequence[str]) -> bool:
        """Whether the query and the best texts are all English."""
        return all(map(self._is_english, [query, *ranked[:3]]))

    def adjustments(self, query: str, texts: Sequence[str], scores: Floats) -> Floats:
        """What to add to each score."""
        order = np.argsort(-scores, kind="stable").tolist()
        changes = np.zeros(len(texts))
        pairs = [self.pair(query, texts[at]) for at in order]
        affordable = np.cumsum([len(tokens) for tokens, _ in pairs]).searchsorted(TOKEN_BUDGET, side="right")
        logits = np.maximum(in_parallel(self.logit, pairs[:affordable]), LOWEST_LOGIT)
        read = order[: len(logits)]
        english = np.array([self._is_english(texts[at]) for at in read])
        if not english.any():
            return changes
        # Texts that went unread are taken for poor ones, and those in another language for middling ones.
        changes[:] = np.quantile(logits[english], 0.25)
        changes[read] = np.where(english, logits, np.median(logits[english]))
        adjusted: Floats = WEIGHT * (changes - changes.max())
        return adjusted

    def pair(self, query: str, text: str) -> tuple[list[int], int]:
        """The tokens of both, and where the text's begin."""
        start, end = self._tokens["[CLS]"], self._tokens["[SEP]"]
        first = [start, *list(self._tokenise(query))[:MAX_QUERY_TOKENS], end]
        return [*first, *list(self._tokenise(text))[:MAX_TEXT_TOKENS], end], len(first)

    def logit(self, pair: tuple[list[int], int]) -> float:
        return float(self._model.run(self._model.look_up(*pair))[0][0, 0, 0])

    def _tokenise(self, text: str) -> Iterator[int]:
        """WordPiece: the longest known start of a word, then of its rest, and so on."""
        for word in WORD_OR_SIGN.findall(unaccented(text)):
            tokens, rest, prefix = [], word if len(word) <= MAX_WORD_CHARS else "", ""
            while cut := next((cut for cut in range(len(rest), 0, -1) if prefix + rest[:cut] in self._tokens), 0):
                tokens.append(self._tokens[prefix + rest[:cut]])
                rest, prefix = rest[cut:], "##"
            yield from tokens if tokens and not rest else [self._tokens["[UNK]"]]

    def _is_english(self, text: str) -> bool:
        words = LETTERS.findall(text)
        if sum(map(str.isascii, words)) <= MIN_ENGLISH * len(words):
            return False
        lower = [word.lower() for word in words]
        lead = sum(1 if word in ENGLISH_FILLERS else -1 for word in lower if word in FILLERS)
        if lead < 0 or lead > 1 + len(words) // 10:
            return lead > 0
        # Too few small words to go by. Names say nothing either.
        common = [word for word in words if word.islower()]
        return sum(word in self._tokens for word in common) >= MIN_ENGLISH * len(common)


@cache
def reranker() -> Reranker:
    """Loaded on first use."""
    return Reranker()
