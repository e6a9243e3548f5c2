"""How well a search or a hook answered a life's questions."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import mean
from typing import NamedTuple

EVERY_ANSWER_COUNTS = ("hop", "about")


class Outcome(NamedTuple):
    kind: str
    answers: set[str]
    stale: set[str]
    came: list[str]
    sure: int  # how many of those came as answers, and not as `maybe`


def marks(outcome: Outcome) -> dict[str, float]:
    """docs/search.md says what each means."""
    kind, answers, stale, came, sure = outcome
    if not answers:
        return {"silent": not sure}
    places = [at for at, name in enumerate(came) if name in answers]
    given = {
        "first": places[:1] == [0],
        "found": len(places) / len(answers) if kind in EVERY_ANSWER_COUNTS else bool(places),
        "sure": bool(places) and places[0] < sure,
        "extra": sum(name not in answers | stale for name in came),
    }
    return given | ({"current": bool(places) and stale.isdisjoint(came[: places[0]])} if stale else {})


def figures(outcomes: Iterable[Outcome]) -> dict[str, float]:
    columns = defaultdict(list)
    for outcome in outcomes:
        for name, mark in marks(outcome).items():
            columns[name].append(mark)
    return {
        name: round(float(mean(columns[name])), 3)
        for name in ("first", "found", "sure", "current", "silent", "extra")
        if name in columns
    }
