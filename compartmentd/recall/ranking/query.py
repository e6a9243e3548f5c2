"""A query, taken apart. Its text is never parsed as syntax."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np

from compartmentd.recall.model.encoder import Encoder
from compartmentd.recall.text.periods import period_in
from compartmentd.recall.text.terms import RUN, UNINDEXED, analyse, term_of
from compartmentd.recall.text.vocabulary import FILLERS, PERSONAL

# A longer query is read by its two ends, where a prompt usually states its point.
MAX_CHARS = 1000
# From a word's likelihood in the model's vocabulary to the share of memories that can be expected to hold it.
SHARE_PER_LIKELIHOOD = 240
FILLER_SHARE = 2.0
CODE = re.compile(r"[!-~]{6,}")
MIN_CHARS_PER_TOKEN = 2


class Word(NamedTuple):
    spelling: str
    tokens: list[int]
    places: list[int]  # of its terms, in `Query.terms`


class Query:
    def __init__(self, text: str, encoder: Encoder, today: date) -> None:
        if len(text) > MAX_CHARS:
            text = f"{text[: MAX_CHARS // 2]} {text[-MAX_CHARS // 2 :]}"
        self.text, self.today = text, today
        self.vector = encoder.embed(encoder.tokens(text))
        self.personal = PERSONAL.search(text) is not None
        self.period = period_in(text, today)

        stems, forms = analyse(text)
        places = {name: place for place, name in enumerate(dict.fromkeys(stems + forms))}
        self.terms = [term_of(name) for name in places]
        self.stem_count = len(set(stems))  # the terms after these are other forms
        self.expected_shares = np.zeros(len(places))
        self.words: list[Word] = []
        for spelling in dict.fromkeys(_spellings(text, encoder)):
            if spelling.lower() in UNINDEXED:
                continue
            own_stems, own_forms = ([places[name] for name in names if name in places] for names in analyse(spelling))
            if own_stems:
                word = Word(spelling, encoder.tokens(spelling), own_stems)
                self.words.append(word)
                filler = spelling.casefold() in FILLERS
                share = FILLER_SHARE if filler else encoder.likelihood(word.tokens) * SHARE_PER_LIKELIHOOD
                for place in own_stems + own_forms:
                    self.expected_shares[place] = share
        # A code, a hash or a run of keys has no meaning to be near to: only a text that holds it matches.
        self.literal = len(self.words) == 1 and CODE.fullmatch(text.strip()) is not None and _is_opaque(self.words[0])


def _is_opaque(word: Word) -> bool:
    return any(map(str.isdigit, word.spelling)) or len(word.spelling) <= MIN_CHARS_PER_TOKEN * len(word.tokens)


def _spellings(text: str, encoder: Encoder) -> Iterator[str]:
    for ideographs, unspaced, spaced in RUN.findall(unicodedata.normalize("NFKC", text)):
        yield from [spaced] if spaced else encoder.pieces(ideographs or unspaced)
