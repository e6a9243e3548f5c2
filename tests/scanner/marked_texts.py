"""Texts with their credentials marked."""

import random
import re
from pathlib import Path

from mnemonic import Mnemonic

from compartmentd import scanner
from invented import draw


def lines(name):
    return [line for line in (Path(__file__).parent / name).read_text("utf-8").splitlines() if line[:2] != "# "]


def phrase(words, seed=0, language="english"):
    return Mnemonic(language).to_mnemonic(random.Random(seed).randbytes(words * 4 // 3))


def marked(line, seed=0):
    """The text, and where the values are that must go."""
    line = draw(re.sub(r"\{w(\d+)\}", lambda size: phrase(int(size[1]), seed), line), seed).replace("⏎", "\n")
    values = enumerate(re.finditer("⟦.*?⟧", line, re.DOTALL))
    return re.sub("[⟦⟧]", "", line), [(each.start() - 2 * n, each.end() - 2 * n - 2) for n, each in values]


def unmarked(line, seed=0):
    """The text, and the values that must go."""
    text, spans = marked(line, seed)
    return text, [text[start:end] for start, end in spans]


def found_in(text):
    return [text[start:end] for start, end, _ in scanner.find(text)]


def scrubbed(text):
    return scanner.replace(text, scanner.find(text), lambda kind, _: f"secret://{kind}-0123456789ab")
