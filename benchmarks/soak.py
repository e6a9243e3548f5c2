"""Many clients at once, for minutes: does any call fail, does memory level off, and is the daemon then idle?"""

import argparse
import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.harness import Client, Install, ToolError
from benchmarks.workload import questions, sentences

IDLE_SECONDS = 30


def work(client: Client, texts: list[str], queries: list[str], until: float, pause: float, seed: int) -> Counter[str]:
    """Each agent keeps at most 20 memories of its own, so that the vault's content stays the same size."""
    rng, counts, own = random.Random(seed), Counter[str](), []
    while time.monotonic() < until:
        counts["calls"] += 1
        try:
            if len(own) > 20:
                client.call("memory_forget", record_id=own.pop(0), shred=True)
            elif (roll := rng.random()) < 0.1:
                text = f"{rng.choice(texts)} {seed}-{counts['calls']}"
                own.append(client.call("memory_store", text=text, source="soak")["id"])
            elif roll < 0.15:
                client.call(rng.choice(("memory_recent", "memory_context", "memory_status")))
            else:
                client.search(rng.choice(queries))
        except ToolError:
            counts["failed"] += 1
        time.sleep(pause)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable")
    parser.add_argument("--data", type=Path, required=True, help="a folder of recall sets: see docs/search.md")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--pause", type=float, default=0.2, help="seconds between one client's calls")
    options = parser.parse_args()
    texts, queries = list(islice(sentences(options.data, 1), 3000)), list(islice(questions(options.data, 1), 1200))
    with Install(options.executable) as install, ThreadPoolExecutor(options.clients) as pool:
        install.load({"text": text} for text in texts)
        daemon = psutil.Process(json.loads(install.run("status", "--json"))["pid"])
        clients = [Client(install) for _ in range(options.clients)]
        until = time.monotonic() + 60 * options.minutes
        agents = [pool.submit(work, c, texts, queries, until, options.pause, n) for n, c in enumerate(clients)]
        for minute in range(1, options.minutes + 1):
            time.sleep(60)
            print(f"minute {minute}: {daemon.memory_info().rss / 2**20:.1f} MB, {daemon.num_fds()} fds", flush=True)
        total = sum((agent.result() for agent in agents), Counter[str]())
        print(f"{total['calls']} calls, {total['failed']} failed")
        before = sum(daemon.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        print(f"CPU seconds in {IDLE_SECONDS} idle ones: {sum(daemon.cpu_times()[:2]) - before:.2f}")


if __name__ == "__main__":
    main()
