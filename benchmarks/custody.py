"""Time shred, verify, backup, rekey and merge at several sizes, while another client searches and a third stores.

    python -m benchmarks.custody [SIZE ...]

The vault is filled in this process, with one audit entry for each memory and with a few hundred texts' features
repeated: what is timed does not depend on what the vectors mean. Times include starting the command.
"""

import json
import shutil
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.filling import fill
from benchmarks.harness import PASSPHRASE, Client, Install, ToolError

SIZES = (1000, 10_000, 100_000)
DISTINCT, SHREDS = 300, 50
FORK = 0.1  # the share of memories that only the merged copy has
PAUSE_SECONDS = 0.02


def crates(numbers: range) -> Iterator[dict[str, str]]:
    for n in numbers:
        yield {"id": f"{n + 1:032x}", "text": f"Crate {n} of order {n % 97} left the warehouse on pallet {n % 13}"}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


@contextmanager
def repeated(work: Callable[[], object]) -> Iterator[list[float]]:
    """How long each call took, in a thread of its own."""
    taken, done = list[float](), threading.Event()

    def repeat() -> None:
        while not done.wait(PAUSE_SECONDS):
            taken.append(seconds(work))

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(repeat)
        try:
            yield taken
        finally:
            done.set()
        running.result()


def measure(size: int) -> Iterator[dict[str, object]]:
    with Install(str(Path(sys.executable).with_name("compartment"))) as install:
        install.kill()
        fill(install, crates(range(size)), embedded=DISTINCT)
        fork = shutil.copy(install.vault, install.home / "fork.vault")
        fill(install, crates(range(size, size + int(size * FORK))), Path(fork), DISTINCT)
        install.unlock()
        reader, writer, numbers = Client(install), Client(install), count()
        chosen = [crate["id"] for crate in crates(range(0, size, size // SHREDS))]
        shreds = [seconds(partial(writer.call, "memory_forget", record_id=each, shred=True)) for each in chosen]
        yield {"command": "shred", "seconds": round(statistics.median(shreds), 4)}

        rekey = partial(
            install.run, "rekey", "--passphrase-stdin", "--new-passphrase-stdin", stdin=f"{PASSPHRASE}\n{PASSPHRASE}"
        )
        commands = {
            "verify": partial(install.run, "verify"),
            "backup": partial(install.run, "backup", "backup.vault"),
            "merge": partial(install.run, "merge", str(fork)),
            "rekey": rekey,
        }
        for name, command in commands.items():
            with (
                repeated(partial(reader.search, "which pallet took crate 512")) as searches,
                repeated(lambda: writer.call("memory_store", text=f"Note {next(numbers)}", source="a")) as stores,
            ):
                taken = seconds(command)
            yield {
                "command": name,
                "seconds": round(taken, 2),
                "searches": len(searches),
                "median_search": round(statistics.median(searches), 4),
                "slowest_search": round(max(searches), 3),
                "slowest_store": round(max(stores), 3),
            }

        with ThreadPoolExecutor(1) as pool:
            interrupted = pool.submit(rekey)
            time.sleep(taken / 2)
            yield {"command": "lock during a rekey", "seconds": round(seconds(partial(writer.call, "memory_lock")), 2)}
            with suppress(ToolError):
                interrupted.result()
        install.run("verify", "--passphrase-stdin", stdin=PASSPHRASE)
        reader.close()
        writer.close()


def main() -> None:
    for size in map(int, sys.argv[1:]) if sys.argv[1:] else SIZES:
        for result in measure(size):
            print(json.dumps({"memories": size} | result), flush=True)


if __name__ == "__main__":
    main()
