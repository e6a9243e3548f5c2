#!/usr/bin/env python3
"""How often does `memory_search` return the memory that answers a question?

A set is a JSON file: `memories` (objects as `import` takes them), `questions` (each a `query` and its
`answers`, as positions in `memories`) and, optionally, `unanswerable` (queries that nothing answers).
Or it is a text file in the format of tests/recall/personal.txt, where each language gets a vault.
"""

import argparse
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from recall_sets import read_sets

from harness import Client, Install


def observe(executable: str, data: dict[str, Any], thorough: bool) -> Iterator[tuple[str, float]]:
    """Each question's contribution to each figure, from a new vault with default settings."""
    options = {"thorough": True} if thorough else {}
    with Install(executable) as install:
        install.load(data["memories"])
        client = Client(install)
        for question in data["questions"]:
            answers = {data["memories"][position]["text"] for position in question["answers"]}
            rank = first_answer(client.search(question["query"], top_k=10, **options), answers)
            yield from ((f"hit@{k}", rank <= k) for k in (1, 5, 10))
            yield "mrr", 1 / rank
            if "unanswerable" in data:
                reply = client.call("memory_search", query=question["query"])
                yield "default_hit", first_answer(reply["results"], answers) < math.inf
                yield "default_chars", len(json.dumps(reply, ensure_ascii=False))
        for query in data.get("unanswerable", []):
            yield "silent", not client.search(query)
        client.close()


def first_answer(results: list[dict[str, Any]], answers: set[str]) -> float:
    """Its rank. Another product may append provenance in brackets to a memory's text."""
    for rank, result in enumerate(results, 1):
        if any(result["text"] == answer or result["text"].startswith(f"{answer} [") for answer in answers):
            return rank
    return math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("executable", help="path of a `compartment` command")
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--thorough", action="store_true", help="ask for rescoring")
    options = parser.parse_args()
    for path in options.sets:
        observed = defaultdict(list)
        for data in [json.loads(path.read_bytes())] if path.suffix == ".json" else read_sets(path).values():
            for name, value in observe(options.executable, data, options.thorough):
                observed[name].append(value)
        figures = {name: round(float(mean(values)), 3) for name, values in observed.items()}
        print(f"{path.stem:22}", json.dumps(figures), flush=True)


if __name__ == "__main__":
    main()
