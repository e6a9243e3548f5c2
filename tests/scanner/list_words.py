"""Makes compartmentd/scanner/common_words.txt from the encoder's vocabulary, which is XLM-RoBERTa's (MIT licence).

    PYTHONPATH=tests python -m scanner.list_words

That vocabulary has a piece for each word that is frequent in one of 100 languages, the most frequent first.
"""

import unicodedata
from pathlib import Path

from sentencepiece import SentencePieceProcessor

import compartmentd
from compartmentd.scanner import frequency

BANDS = (15_000, 50_000, 120_000)  # ranks
SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "ARABIC", "HEBREW", "DEVANAGARI")


def main():
    model = SentencePieceProcessor(
        str(Path(compartmentd.__file__).with_name("bundled") / "encoder/sentencepiece.bpe.model")
    )
    bands = {}
    for rank in range(BANDS[-1]):
        piece = model.id_to_piece(rank)
        word = piece[1:]
        is_word = len(word) > 2 and word == word.lower() and all(unicodedata.category(each)[0] in "LM" for each in word)
        if piece[0] == "▁" and is_word and unicodedata.name(word[0]).startswith(SCRIPTS):
            bands[word] = 1 + sum(rank >= limit for limit in BANDS)
    frequency.WORDS.write_bytes(b"".join(sorted(f"{word} {band}\n".encode() for word, band in bands.items())))


if __name__ == "__main__":
    main()
