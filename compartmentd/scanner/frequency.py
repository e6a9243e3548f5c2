"""How common a word is in running text, in any language. A sentence goes on with common words, and few choose one as
a password. tests/scanner/list_words.py makes the list."""

from functools import cache
from pathlib import Path

from compartmentd.scanner import vocabulary

WORDS = Path(__file__).with_name("common_words.txt")
RARE = 4


@cache
def _lines() -> bytes:
    return WORDS.read_bytes()


def is_unusual(word: str) -> bool:
    """In a sentence, as opposed to in a password."""
    return vocabulary.is_often_chosen(word) or rarity(word) == RARE


def rarity(word: str) -> int:
    """From 1 to `RARE`. The sorted file is searched as it is: a set of its words would take ten times the memory."""
    if len(word) < 3:
        return 1
    lines, key = _lines(), word.encode(errors="replace") + b" "
    low, high = 0, len(lines)
    while low < high:
        start = lines.rfind(b"\n", 0, (low + high) // 2) + 1
        line = lines[start : lines.index(b"\n", start)]
        if line.startswith(key):
            return int(line[-1:])
        low, high = (start + len(line) + 1, high) if line < key else (low, start)
    return RARE
