"""One search from start to end: gather candidates, read the best of them, choose."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from compartmentd.recall.arrays import Ints
from compartmentd.recall.entries import Hit
from compartmentd.recall.model.encoder import Encoder
from compartmentd.recall.model.features import passage, passages_of
from compartmentd.recall.model.reranker import reranker
from compartmentd.recall.ranking.candidates import Candidates
from compartmentd.recall.ranking.query import Query
from compartmentd.recall.ranking.scoring import Weighing, confidence, handicaps, total
from compartmentd.recall.ranking.selection import MOST_HITS, Selection
from compartmentd.recall.text.spelling import restore_accents

# How many more texts are read than can be returned.
SPARE, SPARE_IF_THOROUGH, SPARE_IF_REPETITIVE = 3, 17, 100
SPELLING_SAMPLE = 12


@dataclass
class Search:
    encoder: Encoder
    text_of: Callable[[int], str]
    tokens_of: Callable[[Ints], list[list[int]]]
    gather: Callable[[Query, int], Candidates | None]
    top_k: int | None
    narrowed: bool
    thorough: bool
    explain: bool

    def run(self, query: Query) -> list[Hit]:
        size = max(self.top_k or 0, MOST_HITS) + SPARE
        found = self.gather(query, size)
        if found and (restored := self._with_accents(query, found)):
            query = Query(restored, self.encoder, query.today)
            found = self.gather(query, size)
        hits, copies = self._rank(query, found, size)
        if copies > SPARE:
            # Near-copies may have crowded every other answer out of so short a list.
            size += SPARE_IF_REPETITIVE
            hits, _ = self._rank(query, self.gather(query, size), size)
        if self.thorough and hits and reranker().reads(query.text, [passage(self.text_of(hit.row), 0) for hit in hits]):
            size += SPARE_IF_THOROUGH
            hits, _ = self._rank(query, self.gather(query, size), size, rescore=True)
        return hits

    def _with_accents(self, query: Query, found: Candidates) -> str | None:
        if not query.text.isascii():
            return None
        best = (-(found.keywords.shares @ found.held)).argsort(kind="stable")[:SPELLING_SAMPLE]
        return restore_accents(query.text, passages_of(self.text_of, found.rows.row[best], found.rows.passage[best]))

    def _rank(self, query: Query, found: Candidates | None, size: int, rescore: bool = False) -> tuple[list[Hit], int]:
        """The hits, and how many near-copies were met."""
        if found is None:
            return [], 0
        weighing, sure = Weighing(query, found), confidence(query, found)
        selection = Selection(found.rows, sure, handicaps(query, found, sure), self.top_k, self.narrowed)
        read = selection.shortlist(weighing.estimates(), size)
        if not len(read):
            return [], 0
        selection = selection.take(read)
        rows = selection.rows
        texts = passages_of(self.text_of, rows.row, rows.passage)
        closest = self.encoder.closest([word.tokens for word in query.words], self.tokens_of(rows.slot))
        parts = weighing.parts(read, texts, self.text_of, closest)
        if rescore:
            rescored = reranker().adjustments(query.text, texts, total(parts))
            # The cross-encoder does not know whose memory it reads, so it may not lift a fact over the user's own.
            own = ~rows.from_pack & (selection.confidence >= 0)
            parts["rescored"] = np.where(
                rows.from_pack & own.any(), np.minimum(rescored, rescored[own].max(initial=-1)), rescored
            )
        chosen = selection.choose(texts, rows.cosines(self.encoder.distance_scale), parts).tolist()
        scores, numbers = np.maximum(total(parts), 0).tolist(), rows.row.tolist()
        hits = [Hit(numbers[at], scores[at]) for at in chosen]
        if self.explain:
            for hit, at in zip(hits, chosen, strict=True):
                hit.parts = {name: round(float(part[at]), 4) + 0.0 for name, part in parts.items()}
        return hits, int(np.count_nonzero(parts["repetition"]))
