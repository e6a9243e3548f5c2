"""A query, taken apart. Its text is never parsed as syntax."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from compartmentd.recall.arrays import Floats, sigmoid
from compartmentd.recall.model.encoder import SENSE_BITS, Encoder
from compartmentd.recall.model.features import MOST_MENTIONS, Featurizer
from compartmentd.recall.model.traits import Asks, Says
from compartmentd.recall.text.days import mentions
from compartmentd.recall.text.languages import FILLERS, ROLES, meanings_in
from compartmentd.recall.text.people import name_term, role_forms, with_name
from compartmentd.recall.text.terms import RUN, UNINDEXED, analyse, term_of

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
    def __init__(self, text: str, featurizer: Featurizer, today: date) -> None:
        if len(text) > MAX_CHARS:
            text = f"{text[: MAX_CHARS // 2]} {text[-MAX_CHARS // 2 :]}"
        self.text, self.today, encoder = text, today, featurizer.encoder
        ((encoded, _),) = featurizer.encode([text])
        self.vectors = encoded.vector[None]
        self.senses: Floats = encoded.senses / np.sqrt(
            np.square(encoded.senses).sum(axis=1, keepdims=True) * SENSE_BITS
        )
        self.sense_weights = sigmoid(encoded.weights)
        self.in_role: list[int] = []  # the terms of the names that its roles stand for
        odds = np.exp(encoded.traits[len(Says) :] - encoded.traits[len(Says) :].max())
        self.asks: list[float] = (odds / odds.sum()).tolist()  # by `Asks`
        self.meanings = meanings_in(text)
        self.roles = [meaning for meaning in self.meanings if meaning in ROLES]
        self.periods = [
            period for each in mentions(text, self.meanings)[:MOST_MENTIONS] for period in each.periods(today)
        ]

        stems, forms = analyse(text)
        forms += role_forms(self.roles)
        places = {name: place for place, name in enumerate(dict.fromkeys(stems + forms))}
        self.terms = [term_of(name) for name in places]
        self.pairs = np.array([*{(places[one], places[other]) for one, other in pairwise(stems)}], np.intp).reshape(
            -1, 2
        )
        self.stem_count = len(set(stems))  # the terms after these are other forms
        self.expected_shares = np.zeros(len(places))
        self.is_name = np.zeros(len(places), np.bool_)
        self.role_places = [places[form] for form in role_forms(self.roles)]
        self.words: list[Word] = []
        for spelling in dict.fromkeys(_spellings(text, encoder)):
            if spelling.lower() in UNINDEXED:
                continue
            own_stems, own_forms = ([places[name] for name in names if name in places] for names in analyse(spelling))
            if own_stems:
                word = Word(spelling, encoder.tokens(spelling), own_stems)
                self.words.append(word)
                self.is_name[own_stems] = spelling[0].isupper() and not text.startswith(spelling)
                filler = spelling.casefold() in FILLERS
                share = FILLER_SHARE if filler else encoder.likelihood(word.tokens) * SHARE_PER_LIKELIHOOD
                for place in own_stems + own_forms:
                    self.expected_shares[place] = share
        # A code, a hash or a run of keys has no meaning to be near to: only a text that holds it matches.
        self.literal = len(self.words) == 1 and CODE.fullmatch(text.strip()) is not None and _is_opaque(self.words[0])

    @property
    def of_the_world(self) -> float:
        """The chance that general knowledge could answer it. "Which port do we use?" is not "mongodb port"."""
        own = self.asks[Asks.ME] + self.asks[Asks.TIME] + self.asks[Asks.PAST]
        return 1 - own - self.asks[Asks.PROJECT] * ("user" in self.meanings)

    def name_roles(self, names: list[str], featurizer: Featurizer) -> None:
        """Read it a second time, with a name in place of "my wife"."""
        self.in_role = [name_term(name) for name in names]
        texts = [with_name(self.text, name) for name in names]
        self.vectors = np.array([self.vectors[0], *(encoded.vector for encoded, _ in featurizer.encode(texts))])


def _is_opaque(word: Word) -> bool:
    return any(map(str.isdigit, word.spelling)) or len(word.spelling) <= MIN_CHARS_PER_TOKEN * len(word.tokens)


def _spellings(text: str, encoder: Encoder) -> Iterator[str]:
    for ideographs, unspaced, spaced in RUN.findall(unicodedata.normalize("NFKC", text)):
        yield from [spaced] if spaced else encoder.pieces(ideographs or unspaced)
