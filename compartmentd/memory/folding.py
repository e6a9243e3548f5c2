"""Comparing names. It imports nothing of ours, since a locked daemon needs it too."""

import unicodedata


def fold(name: str) -> str:
    """One spelling for every letter case, spacing and Unicode form of a name."""
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).split())
