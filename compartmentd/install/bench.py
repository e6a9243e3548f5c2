"""Timing a scratch vault through the installed command and a real MCP server. The user's own vault is not touched."""

import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median
from typing import Any

from compartmentd.errors import CompartmentError
from compartmentd.system import programs

REPEATS = 100
_PEOPLE = ("Mira", "Otto", "Ana", "Jun", "Priya", "Tomas", "Leila", "Kofi")
_DEEDS = ("reviewed", "moved", "ordered", "cancelled", "repaired", "renamed", "lent out", "paid for")
_THINGS = ("billing server", "garden shed", "flight to Lisbon", "tax return", "bicycle", "design draft", "piano lesson")
_WHEN = ("before the holidays", "on Monday", "after the outage", "in spring", "late at night", "during the move")


def measure(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        scratch = _Scratch(Path(home))
        try:
            return {name: round(value, 2) for name, value in _measure(scratch, size)}
        finally:
            scratch.command("stop")


class _Scratch:
    def __init__(self, home: Path) -> None:
        self.home = home
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("COMPARTMENT_")}
        self._environment = inherited | {"HOME": str(home), "COMPARTMENT_PASSPHRASE": os.urandom(16).hex()}

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [programs.executable(), *arguments], stdin=pipe, stdout=pipe, stderr=pipe, env=self._environment
        )

    def command(self, *arguments: str) -> bytes:
        process = self.start(*arguments)
        printed, complaint = process.communicate()
        if process.returncode:
            raise CompartmentError(f"`{arguments[0]}` failed in the scratch vault: {complaint.decode()}")
        return printed


def _measure(scratch: _Scratch, size: int) -> Iterator[tuple[str, float]]:
    import psutil

    texts, rng = _sentences(), random.Random(2)
    questions = [f"what did {rng.choice(_PEOPLE)} do about the {rng.choice(_THINGS)}?" for _ in range(REPEATS)]
    file = scratch.home / "memories.jsonl"
    file.write_text("".join(json.dumps({"text": text}) + "\n" for text in islice(texts, size)))
    scratch.command("init", "--no-app")
    yield "import, ms per 1,000", _median_ms(partial(scratch.command, "import"), [str(file)]) * 1000 / size
    scratch.command("stop")
    yield "start and unlock, ms", _median_ms(scratch.command, ["unlock"])
    yield "search by command, ms", _median_ms(partial(scratch.command, "search"), questions[:5])
    with scratch.start("serve") as shim:
        tool = partial(_call_tool, shim)
        stored: list[str] = []
        yield "search, ms", _median_ms(lambda query: tool("search", query=query), questions)
        yield (
            "store, ms",
            _median_ms(
                lambda text: stored.append(tool("store", text=text, source="bench")["id"]), islice(texts, REPEATS)
            ),
        )
        yield "shred, ms", _median_ms(lambda record_id: tool("forget", record_id=record_id, shred=True), stored)
        yield "shim's memory, MB", psutil.Process(shim.pid).memory_info().rss / 2**20
    status = json.loads(scratch.command("status", "--json"))
    yield "daemon's memory, MB", psutil.Process(status["pid"]).memory_info().rss / 2**20
    yield "vault file, MB", os.path.getsize(status["vault"]) / 2**20


def _call_tool(shim: subprocess.Popen[bytes], name: str, /, **arguments: object) -> Any:
    assert shim.stdin and shim.stdout
    params = {"name": f"memory_{name}", "arguments": arguments}
    shim.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode() + b"\n")
    shim.stdin.flush()
    result = json.loads(shim.stdout.readline())["result"]
    if result.get("isError"):
        raise CompartmentError(f"memory_{name} failed in the scratch vault: {result['content'][0]['text']}")
    return json.loads(result["content"][0]["text"])


def _median_ms(action: Callable[[str], object], inputs: Iterable[str]) -> float:
    spent = []
    for each in inputs:
        start = time.perf_counter()
        action(each)
        spent.append(time.perf_counter() - start)
    return median(spent) * 1000


def _sentences() -> Iterator[str]:
    pick = random.Random(1).choice
    return (f"{pick(_PEOPLE)} {pick(_DEEDS)} the {pick(_THINGS)} {pick(_WHEN)}, as ticket {n} says" for n in count())
