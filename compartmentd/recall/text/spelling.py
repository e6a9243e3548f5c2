"""Mends what people mistype, or leave out, from the words that the searched memories hold."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from compartmentd.recall.text.folding import normalized, unaccented
from compartmentd.recall.text.terms import WORD, english_stems, term_of

TYPABLE = re.compile(r"[A-Za-z]{5,16}")
NO_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation, " "))
# Below this share of words the encoder reads the query well enough as it is.
MIN_RESTORED = 0.4


def one_slip_away(spelling: str) -> list[int]:
    """The terms of the words that one wrong, missing, extra or swapped letter would turn into this one."""
    word = spelling.lower()
    meant = set()
    for cut in range(1, len(word) + 1):
        head, tail = word[:cut], word[cut:]
        meant |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        meant |= {head + letter + rest for letter in string.ascii_lowercase for rest in (tail, tail[1:])}
    return sorted(map(term_of, set(english_stems(meant))))


def restore_accents(query: str, texts: Iterable[str]) -> str | None:
    """An ASCII query as `texts` would spell it, if it was typed without the accents that most of its words need.

    The encoder makes little of unaccented Vietnamese, though its keywords match.
    """
    accented = [text for text in texts if not text.isascii()]
    typed = WORD.findall(query.lower())
    if not typed or not accented:
        return None
    pairs = set(pairwise(typed))
    votes: dict[str, Counter[str]] = {word: Counter() for word in typed}
    for text in accented:
        words = normalized("NFC", text).lower().translate(NO_PUNCTUATION).split()
        plain = unaccented(" ".join(words)).split(" ")
        for at, word in enumerate(plain):
            if word in votes:
                # A spelling counts for far more where it has the same neighbour as in the query.
                shared = (tuple(plain[at - 1 : at + 1]) in pairs) + (tuple(plain[at : at + 2]) in pairs)
                votes[word][words[at]] += 1 + 10 * shared
    best = {word: counts.most_common(1)[0][0] for word, counts in votes.items() if counts}
    restored = {word: spelling for word, spelling in best.items() if spelling != word}
    if len(restored) < MIN_RESTORED * len(votes):
        return None

    def respell(found: re.Match[str]) -> str:
        spelling = restored.get(found[0].lower(), found[0])
        return spelling.title() if found[0].istitle() else spelling

    return WORD.sub(respell, query)
