"""A conversation as one text, for reading it whole."""

from collections.abc import Sequence

from compartmentd.memory.conversations.turns import Turn

GAP = "\n\n"


def transcript(turns: Sequence[Turn]) -> str:
    return GAP.join(lead + turn.text for lead, turn in zip(_leads(turns), turns, strict=True))


def offset_of(turns: Sequence[Turn], number: int) -> int:
    """Where a turn's text starts in the transcript."""
    return len(transcript(turns[: number + 1])) - len(turns[number].text)


def _leads(turns: Sequence[Turn]) -> list[str]:
    """Each speaker's name, after the day if that is a new one."""
    days = ["", *(turn.day for turn in turns)]
    return [f"[{t.day}] " * (t.day != before) + f"{t.speaker}: " for before, t in zip(days, turns, strict=False)]
