"""Reads the small question sets that tests/recall keeps as text."""

from pathlib import Path
from typing import Any


def read_sets(path: Path) -> dict[str, dict[str, Any]]:
    """Each `[language]` of the file, in the shape of a JSON set."""
    sets: dict[str, dict[str, Any]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            current = sets[line.strip("[]")] = {"memories": [], "questions": [], "unanswerable": []}
        elif line.startswith("? "):
            current["unanswerable"].append(line.removeprefix("? "))
        elif line and not line.startswith("#"):
            memory, query = line.split(" | ")
            current["questions"].append({"query": query, "answers": [len(current["memories"])]})
            current["memories"].append({"text": memory})
    return sets
