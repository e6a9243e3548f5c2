"""The files that a host puts in the model's context at every start, and how much of each gets in."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from compartment_shim.schemas import tool_list
from compartmentd.rpc.errors import InvalidInput
from compartmentd.rpc.operations.tools import INSTRUCTIONS

MAX_BYTES = 64 << 20
_DENSE = re.compile("[\u2e80-\ud7ff\uf900-\uffef\U00010000-\U0010ffff]")  # CJK, and emoji


@dataclass(frozen=True)
class Load:
    file: str
    raw_chars: int
    injected_chars: int
    raw_tokens: int
    tokens: int
    status: str  # ok, truncated, or why it is left out
    limit: str = ""

    @classmethod
    def of(cls, file: object, raw: str, injected: str, limit: str = "", status: str = "") -> "Load":
        status = status or ("ok" if injected == raw else "truncated" if injected else "over the limit")
        return cls(str(file), len(raw), len(injected), estimate_tokens(raw), estimate_tokens(injected), status, limit)


def estimate_tokens(text: str) -> int:
    """A rule of thumb, as each host's model has its own tokenizer: 4 ASCII characters, 2 others or 1 of CJK each."""
    plain, dense = len(text.encode("ascii", "ignore")), len(text) - len(_DENSE.sub("", text))
    return math.ceil(plain / 4 + (len(text) - plain - dense) / 2 + dense)


def text_of(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InvalidInput(f"{path} is larger than {MAX_BYTES >> 20} MiB")
    return path.read_text("utf-8-sig", "replace")


def existing(paths: Iterable[Path]) -> list[Path]:
    """Each file once, whatever links or letter case lead to it."""
    files: dict[tuple[int, int], Path] = {}
    for path in filter(Path.is_file, paths):
        files.setdefault((path.stat().st_dev, path.stat().st_ino), path)
    return list(files.values())


def first_bytes(text: str, limit: int) -> str:
    return text.encode()[:limit].decode(errors="ignore")


def own_overhead() -> list[Load]:
    tools = json.dumps(tool_list(), ensure_ascii=False, separators=(",", ":"))
    return [Load.of("tool list", tools, tools), Load.of("instructions", INSTRUCTIONS, INSTRUCTIONS)]
