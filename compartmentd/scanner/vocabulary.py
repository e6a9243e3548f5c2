"""The language tables as things to look words up in. Each is built when it is first needed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import groupby, takewhile
from typing import NamedTuple

from compartmentd.scanner.languages import ACCOUNTS, ANY, FAVOURITES, LANGUAGES, PRODUCTS, STORES, Language

# Scripts in which a word touches the next: Thai, kana, Han, and Hangul with its particles.
_RANGES = (("\u0e00", "\u0e7f"), ("\u3005", "\u3005"), ("\u3040", "\u30ff"), ("\u3400", "\u9fff"), ("\uac00", "\ud7af"))
UNSPACED = "".join(map("-".join, _RANGES))
SURE = ("passwords", "phrases", "loose", "keys", "logins")
DOUBTFUL = ("codes", "answers")
ACCOUNT_WORDS = frozenset(ACCOUNTS.split())
FAVOURITE_WORDS = frozenset(FAVOURITES.split())
_PRODUCT_WORDS = frozenset(PRODUCTS.split())
_STORE_WORDS = frozenset(STORES.split())

_FUNCTION = "links closers sources becomes became roles fillers joins places articles common".split()
_OTHER = "states topics users others changes introducers asides general askers spellings".split()
_SHORT = 5  # letters, up to which a label could be part of an unrelated word
_COMPOUNDING = ("token", "токен", "hasło", "heslo", "şifre", "sifre")  # short, but in no other word
_ENDING = re.compile(r"[^\W\d_]{0,30}")
_WORD_BEFORE = re.compile(r"[a-zà-ӿ]\Z|\d-\Z")  # "compass", "a 16-pin plug"
_FOLDED = str.maketrans("đłıøё", "dlioе", "".join(map(chr, range(0x300, 0x370))))


class Label(NamedTuple):
    start: int
    end: int
    column: str  # of the language table
    languages: frozenset[str]
    ending: str  # letters after the table's word: a plural, a case, or the rest of a compound


def lower(text: str) -> str:
    """Of the same length, so that positions hold."""
    return text.replace("İ", "i").lower()


def is_unspaced(character: str) -> bool:
    return character >= "\u0e00" and any(first <= character <= last for first, last in _RANGES)


def spellings(words: str) -> Iterator[str]:
    for word in words.split():
        yield (word := word.replace("_", " "))
        # Not a single letter: "è" is "is", and "e" is "and".
        if not word.isascii() and not is_unspaced(word[-1]) and len(word) > 1:
            yield (decomposed := unicodedata.normalize("NFD", word))
            yield decomposed.translate(_FOLDED)


def _any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of the words, as a tree, so that a character is compared once."""
    ordered = sorted(set(words))
    branches = [
        re.escape(first) + _any_of(word[1:] for word in group)
        for first, group in groupby(filter(None, ordered), key=lambda word: word[0])
    ]
    if ordered[0] == "":
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


@cache
def _label_table() -> dict[str, tuple[str, frozenset[str]]]:
    table: dict[str, tuple[str, frozenset[str]]] = {}
    for column in (*SURE, *DOUBTFUL):
        for name, language in LANGUAGES.items():
            for word in spellings(getattr(language, column)):
                first, languages = table.get(word, (column, frozenset()))
                table[word] = (first, languages | {name})
    return table


@cache
def _label_pattern(ascii_only: bool) -> re.Pattern[str]:
    return re.compile(_any_of(word for word in _label_table() if word.isascii() or not ascii_only))


def has_label(text: str) -> bool:
    return _label_pattern(text.isascii()).search(lower(text)) is not None


def labels(text: str) -> list[Label]:
    lowered, found = lower(text), []
    for match in _label_pattern(text.isascii()).finditer(lowered):
        (start, end), word = match.span(), match[0]
        ending = "" if is_unspaced(word[-1]) else _letters(lowered, end, word)
        column, languages = _label_table()[word]
        if word[0] < "\u0590" and (len(word) <= _SHORT or column == "loose"):
            inside = _WORD_BEFORE.search(lowered[max(start - 2, 0) : start])
            is_part = inside or len(ending) > (0 if word.isascii() and (len(word) < _SHORT or column == "loose") else 2)
            if is_part and word not in _COMPOUNDING:
                continue
        found.append(Label(start, end + len(ending), column, languages, ending))
    return found


def _letters(text: str, start: int, word: str) -> str:
    letters = match[0] if word[-1].isalpha() and (match := _ENDING.match(text, start)) else ""
    return letters if letters.isascii() else "".join(takewhile(lambda each: not is_unspaced(each), letters))


class Grammar:
    """The words of the languages in which one sentence may be written."""

    def __init__(self, own: list[Language]) -> None:
        self._columns: dict[str, set[str]] = {}
        for language in (ANY, LANGUAGES["en"], *own):
            for column in (*_FUNCTION, *_OTHER):
                for word in spellings(getattr(language, column)):
                    self._columns.setdefault(word, set()).add(column)
        self._function = {word for word in self._columns if self.has(word, *_FUNCTION)}
        # As written: without its accent, the French ending of "expiré" is that of half of all words.
        self._endings = tuple(ending for language in own for ending in language.endings.split())
        self._locatives = tuple(ending for language in own for ending in language.locatives.split())
        self.is_english = own == [LANGUAGES["en"]]
        self._changes = tuple(word for word, columns in self._columns.items() if "changes" in columns)
        self.head_last = all(language.head_last for language in own)
        self.postpositions = any(language.postpositions for language in own)
        self.verbless = any(language.verbless for language in own)

    def has(self, word: str, *columns: str) -> bool:
        return word in self._columns and not self._columns[word].isdisjoint(columns)

    def columns(self, word: str) -> Iterable[str]:
        return self._columns.get(word, ())

    def is_function(self, word: str) -> bool:
        return word in self._function

    def is_state(self, word: str) -> bool:
        if self.has(word, "states", "topics") or self.has(word.rpartition("-")[2], "states"):
            return True
        if "-" in word and self.has(word.partition("-")[0], "places", "common"):  # "per-user"
            return True
        endings = filter(word.endswith, self._endings) if word.endswith(self._endings) else ()
        return any(_is_stem(word[: -len(ending)]) for ending in endings)

    def is_locative(self, word: str) -> bool:
        return word.endswith(self._locatives)

    def is_change(self, word: str) -> bool:
        return word.startswith(self._changes)

    @cached_property
    def pieces(self) -> re.Pattern[str]:
        """Cuts a run of an unspaced script into known words and what lies between them."""
        known = _any_of(["々", *(word for word in self._columns if is_unspaced(word[0]))])
        return re.compile(f"{known}|(?:(?!{known}).)+")


def _is_stem(start: str) -> bool:
    """The words "spring" and "table" are no participle and no adjective."""
    return len(start) > 2 and (not start.isascii() or not set(start).isdisjoint("aeiouy"))


def is_store(word: str) -> bool:
    return word in _STORE_WORDS


def is_product(word: str) -> bool:
    """Such as `office365` or `python3.12`."""
    match = re.fullmatch(r"([a-z]+)-?\d[\d.]{0,4}(?:-\d+[a-z]?|pro|lts|max|plus|ultra|mini|[as])?", word)
    return match is not None and match[1] in _PRODUCT_WORDS


@cache
def _often_chosen() -> frozenset[str]:
    return FAVOURITE_WORDS.union(*(spellings(language.chosen) for language in LANGUAGES.values()))


def is_often_chosen(word: str) -> bool:
    return word in _often_chosen()


def lists_with(word: str) -> Iterator[str]:
    """Of the lists that hold in every language."""
    lists = {"accounts": ACCOUNT_WORDS, "products": _PRODUCT_WORDS, "chosen": _often_chosen(), "labels": _label_table()}
    return (name for name, words in lists.items() if word in words)


@cache
def _identifier_pattern() -> re.Pattern[str]:
    words = {word for language in LANGUAGES.values() for word in spellings(language.identifiers)}
    short = {word for word in words if len(word) < _SHORT and word[0] < "\u0590"}
    return re.compile(f"(?<![a-zà-ӿ]){_any_of(short)}s?(?![a-zà-ӿ])|{_any_of(words - short)}")


def names_identifier(text: str) -> bool:
    """Whether it speaks of something that looks like a credential and is none: a ticket, a fingerprint, a version."""
    return _identifier_pattern().search(lower(text)) is not None


def is_remark(word: str) -> bool:
    """An English word that stands where a value could, and is none: "required", "flag"."""
    return (word := word.lower()) not in FAVOURITE_WORDS and (english().is_function(word) or english().is_state(word))


def english() -> Grammar:
    return _grammar(frozenset(["en"]))


@lru_cache(64)
def _grammar(names: frozenset[str]) -> Grammar:
    return Grammar([LANGUAGES[name] for name in sorted(names)])


@cache
def _speakers() -> dict[str, set[str]]:
    table: dict[str, set[str]] = {}
    for name, language in LANGUAGES.items():
        for word in spellings(" ".join(getattr(language, column) for column in (*_FUNCTION, "states"))):
            table.setdefault(word, set()).add(name)
    return table


def grammar_of(label: Label, around: str) -> Grammar:
    """Every language borrows the English labels, so beside those the other words decide."""
    if "en" not in label.languages:
        return _grammar(label.languages)
    words = re.findall(f"[{UNSPACED}]|[^\\s,.:;!?{UNSPACED}]+", lower(around))
    votes = Counter(name for word in words for name in _speakers().get(word, ()))
    if re.search("[\u0e00-\u0e7f]", around):  # whose words are longer than a character
        votes["th"] = len(words)
    most = max(votes.values(), default=0)
    return _grammar(label.languages if votes["en"] == most else frozenset(n for n in votes if votes[n] == most))
