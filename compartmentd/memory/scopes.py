"""Where a memory holds: its `projects` and its `scope`, which change together."""

from collections.abc import Iterable

from msgspec.structs import replace

from compartmentd.memory.projects import marks_of
from compartmentd.memory.types import Memory
from compartmentd.protocol.params import EVERYWHERE, PROJECT

MAX_PROJECTS = 64
# By strength. What the agent said beats silence, and what was once stored for everywhere is not narrowed by accident.
SCOPES = (None, PROJECT, EVERYWHERE)


def strength(memory: Memory) -> int:
    """One that names no project holds everywhere."""
    return SCOPES.index(memory.scope if memory.projects and memory.scope in SCOPES else EVERYWHERE)


def widest(memory: Memory, *stated: Memory) -> Memory:
    """`memory`, holding wherever any of `stated` does."""
    strongest = max(stated, key=lambda each: (strength(each), each.scope is not None))
    return holding(memory, (label for each in stated for label in each.projects), strongest)


def holding(memory: Memory, labels: Iterable[str], like: Memory) -> Memory:
    """`memory` with these projects, and a scope as strong as that of `like`."""
    projects = sorted(set(labels))
    scope = like.scope if like.projects or not projects else EVERYWHERE
    if len(projects) > MAX_PROJECTS:
        projects = _one_for_each(projects)
    if len(projects) > MAX_PROJECTS:
        projects, scope = projects[:MAX_PROJECTS], EVERYWHERE
    return replace(memory, projects=tuple(projects), scope=scope)


def _one_for_each(labels: list[str]) -> list[str]:
    """Each new clone of a repository has a label of its own."""
    kept, seen = [], set[str]()
    for label in labels:
        if seen.isdisjoint(marks_of(label)):
            kept.append(label)
            seen.update(marks_of(label))
    return kept
