"""Time every tool and the everyday commands at several sizes of vault, and searches during the import that fills it."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks.filling import fill
from benchmarks.harness import Client, Install
from benchmarks.workload import questions, sentences, timed

Figures = Iterator[tuple[str, float]]


def load(install: Install, texts: Iterator[str], queries: Iterator[str], size: int, imported: bool) -> Figures:
    memories = ({"text": text, "tags": [f"topic{n % 100}"]} for n, text in enumerate(islice(texts, size)))
    if not imported:
        install.run("stop")
        fill(install, memories, embedded=20_000)
        return
    client, waits = Client(install), []
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(timed, install.load, list(memories))
        while not importing.done():
            waits.append(timed(client.search, next(queries)))
            time.sleep(0.1)
    client.close()
    yield "import, ms per 1,000", importing.result() * 1000 / size
    yield "search during import, p95 ms", quantiles(waits, n=20)[-1]


def tools(client: Client, texts: Iterator[str], queries: Iterator[str]) -> Figures:
    def call(tool: str, count: int = 15, **makers: object) -> tuple[str, float]:
        """An argument that is an iterator gives each call its next value."""
        calls = [{k: next(v) if isinstance(v, Iterator) else v for k, v in makers.items()} for _ in range(count)]
        return f"{tool}, ms", median(timed(client.call, f"memory_{tool}", **arguments) for arguments in calls)

    searches = [timed(client.search, query) for query in islice(queries, 300)]
    yield from (("search, ms", median(searches)), ("search, slowest of 300, ms", max(searches)))
    yield "search by tag, ms", call("search", query=queries, tags=["topic7"])[1]
    yield "search with top_k 10, ms", call("search", query=queries, top_k=10)[1]
    yield "search, thorough, ms", call("search", query=queries, thorough=True)[1]
    yield call("store", 50, text=texts, source="benchmark")
    ids = [memory["id"] for memory in client.call("memory_recent", limit=30)["results"]]
    yield call("store_many", facts=iter(lambda: [{"text": t} for t in islice(texts, 10)], None), source="benchmark")
    yield call("get", record_id=iter(ids))
    yield "get by prefix, ms", call("get", record_id=(each[:12] for each in ids))[1]
    yield call("link", subject=texts, predicate="mentions", object="the benchmark")
    yield call("relations", entity="the benchmark")
    yield call("unlink", relation_id=(each["id"] for each in client.call("memory_relations")["relations"]))
    yield call("forget", record_id=iter(ids), shred=True)
    yield from map(call, ("recent", "context", "list_namespaces", "status", "selftest"))


def commands(install: Install, queries: Iterator[str]) -> Figures:
    def hook(number: int) -> float:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(number), "prompt": next(queries)}
        return timed(install.run, "hook", "recall", stdin=json.dumps(event | {"cwd": str(install.home)}))

    bare = [sys.executable, "-c", "pass"]
    yield "bare python, ms", median(timed(subprocess.run, bare, env=install.env) for _ in range(15))
    yield "hook recall, ms", median(map(hook, range(15)))
    yield "command search, ms", median(timed(install.run, "search", query) for query in islice(queries, 5))
    yield "command status, ms", median(timed(install.run, "status") for _ in range(5))
    yield "command lock, ms", timed(install.run, "lock")


def measure(executable: str, data: Path, size: int, imported: bool) -> Figures:
    texts, queries = sentences(data, 2), questions(data, 2)
    with Install(executable) as install:
        yield from load(install, texts, queries, size, imported)
        install.run("stop")
        yield "start and unlock, s", timed(install.unlock) / 1000
        client = Client(install)
        client.search("warm up")
        daemon = psutil.Process(json.loads(install.run("status", "--json"))["pid"])
        yield "daemon's memory, MB", daemon.memory_info().rss / 2**20
        yield "vault file, MB", install.vault.stat().st_size / 2**20
        yield from tools(client, texts, queries)
        client.close()
        yield from commands(install, queries)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable")
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--data", type=Path, required=True, help="a folder of recall sets: see docs/search.md")
    parser.add_argument("--import-up-to", type=int, default=100_000, help="a larger vault is written directly")
    options = parser.parse_args()
    columns = [dict(measure(options.executable, options.data, n, n <= options.import_up_to)) for n in options.sizes]
    print(f"{'memories':32}" + "".join(f"{size:12,}" for size in options.sizes))
    for row in columns[0]:
        print(f"{row:32}" + "".join(f"{column[row]:12.2f}" if row in column else f"{'':12}" for column in columns))
