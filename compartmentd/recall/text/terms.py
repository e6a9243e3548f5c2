"""Cuts a text into the terms that the keyword index holds. A change here needs a new `features.ANALYSER`."""

import hashlib
import re
import string
import threading
from collections.abc import Iterable, Iterator
from itertools import pairwise
from zlib import crc32

import Stemmer

from compartmentd.recall.text.folding import fold, normalized, unaccented

# Signs that mean something alone: Chinese, Japanese, emoji, and Hangul, whose words carry their particles.
IDEOGRAPHS = (
    "\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
    "\u2600-\u27bf\U0001f300-\U0001faff\uac00-\ud7a3"
)
# Thai, Lao, Burmese and Khmer.
UNSPACED = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3"
# `\w` leaves out the vowel signs of Indic scripts.
LETTER = rf"(?:[^\W_{IDEOGRAPHS}{UNSPACED}]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3])"
RUN = re.compile(rf"([{IDEOGRAPHS}]+)|([{UNSPACED}]+)|({LETTER}+(?:(?:[-_./:@]+|['’]){LETTER}+)*(?:\+\+|#)?)")
WORD = re.compile(rf"{LETTER}+")
HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
CLITIC = re.compile(r"(?:['’](?:s|m|d|re|ve|ll)|n['’]t)$", re.IGNORECASE)
HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}")
STEMMED_SCRIPTS = {0x03: "greek", 0x04: "russian", 0x06: "arabic", 0x09: "hindi"}  # by a code point's high byte

# Too common to be worth a place in the index. The vectors still see them.
UNINDEXED = frozenset(
    """
    a an and are as at be been by did do does for from had has have he her him his i in is it its me my of on or our
    she that the their them they this to was we were what when where which who whom whose why how with you your
    """.split()
)


def analyse(text: str) -> tuple[list[str], list[str]]:
    """A text's words in order, stemmed and folded, and the other forms by which they can be found."""
    words: list[str] = []
    forms: list[str] = []
    for ideographs, unspaced, spaced in RUN.findall(normalized("NFKC", text)):
        if spaced in UNINDEXED:
            continue
        if ideographs:
            words += ideographs
            forms += map("".join, pairwise(ideographs))
        elif unspaced:
            words += [unspaced[start : start + 3] for start in range(max(len(unspaced) - 2, 1))]
        else:
            for word in _split(spaced, forms):
                if word not in UNINDEXED:
                    folded = unaccented(word)
                    words.append(stem(folded))
                    if folded != word:
                        forms.append(f"={word}")
    return words, forms


def stem(word: str) -> str:
    """By the stemmer for the word's script. Every language in Latin letters gets the English one."""
    return str(_stemmers.by_script.get(ord(word[0]) >> 8, _stemmers.english).stemWord(word)) if word else word


def english_stems(words: Iterable[str]) -> list[str]:
    return list(_stemmers.english.stemWords(words))


def term_of(word: str) -> int:
    return crc32(word.encode())


def tag_terms(tag: str) -> list[int]:
    """Two terms that together stand for exactly this tag: a filter cannot afford the collisions of one."""
    digest = hashlib.blake2b(fold(tag).encode(), digest_size=8).digest()
    return [int.from_bytes(digest[:4]), int.from_bytes(digest[4:])]


def _split(run: str, forms: list[str]) -> Iterator[str]:
    """The words in a run such as `conf/app.toml` or `getUserByEmail`. The whole is one of its forms."""
    parts = [run]
    if not run.isalnum():
        run = CLITIC.sub("", run)
        parts = WORD.findall(run)
        if parts != [run]:
            forms.append(unaccented(run))
    for part in parts:
        word = part.casefold()
        if not part.isascii() or (part.isalpha() and (part[1:] == word[1:] or part.isupper())):
            yield word
        elif HASH.fullmatch(word):
            forms.append(word)
            yield word[:7]
        else:
            humps = HUMP.findall(part)
            if len(humps) > 1:
                forms.append(stem(word))
            if len(humps) > 2 and word[-1].isdigit():
                forms.append(stem(word.rstrip(string.digits)))  # `oauth` for `OAuth2`
            yield from map(str.casefold, humps)


class _Stemmers(threading.local):
    """A stemmer must stay in one thread. Its cache is off, since it would keep the words of forgotten memories."""

    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)
        self.by_script = {script: Stemmer.Stemmer(name, 0) for script, name in STEMMED_SCRIPTS.items()}


_stemmers = _Stemmers()
