"""A conversation as one text, for reading it whole."""

from collections.abc import Sequence
from itertools import accumulate

from compartmentd.memory.conversations.turns import Turn

GAP = "\n\n"


def transcript(turns: Sequence[Turn]) -> str:
    return GAP.join(lead + turn.text for lead, turn in zip(_leads(turns), turns, strict=True))


def offsets(turns: Sequence[Turn]) -> list[int]:
    """Where each turn's text starts in the transcript."""
    sizes = (len(lead) + len(turn.text) + len(GAP) for lead, turn in zip(_leads(turns), turns, strict=True))
    return [end - len(turn.text) - len(GAP) for end, turn in zip(accumulate(sizes), turns, strict=True)]


def _leads(turns: Sequence[Turn]) -> list[str]:
    """Each speaker's name, after the day if that is a new one."""
    days = ["", *(turn.day for turn in turns)]
    return [f"[{t.day}] " * (t.day != before) + f"{t.speaker}: " for before, t in zip(days, turns, strict=False)]
