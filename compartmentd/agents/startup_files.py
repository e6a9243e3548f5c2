"""The files that each agent puts in its model's context at every start, and how much of each gets in."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from compartment_shim.schemas import tool_list
from compartmentd.agents.editors import ConfigError
from compartmentd.agents.known import agent_named
from compartmentd.agents.secrets.documents import openclaw_workspace
from compartmentd.errors import InvalidInput
from compartmentd.protocol.projects import project_roots, slug
from compartmentd.protocol.tools import INSTRUCTIONS

MAX_BYTES = 64 << 20
_DENSE = re.compile("[\u2e80-\ud7ff\uf900-\uffef\U00010000-\U0010ffff]")  # CJK, and emoji


OPENCLAW_FILES = ("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md")
OPENCLAW_RETIRED = ("TOOLS.md", "HEARTBEAT.md")
OPENCLAW_USER_CHARS = 4000
CLAUDE_INDEX_LINES, CLAUDE_INDEX_BYTES = 200, 25_000
HERMES_CONTEXT = ((".hermes.md", "HERMES.md"), ("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules"))
IMPORT_DEPTH = 5

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@(\S{1,255})")
_FOR_SOME_PATHS = re.compile(r"---\n(?:(?!---).*\n)*?paths:")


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
    def of(cls, file: object, raw: str, injected: str, limit: str = "", status: str = "") -> Load:
        status = status or ("ok" if injected == raw else "truncated" if injected else "over the limit")
        return cls(str(file), len(raw), len(injected), estimate_tokens(raw), estimate_tokens(injected), status, limit)


def audit(named: str | None) -> dict[str, Any]:
    """What each agent loads when it starts in a folder, and what Compartment adds."""
    folder = Path(named or ".").expanduser().resolve()
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder")
    found = []
    for name, loads_in in LOADERS.items():
        # OpenClaw works in its workspace, wherever it is started.
        if loads := list(loads_in(openclaw_workspace() if name == "openclaw" and not named else folder)):
            found.append(_summed(agent_named(name).title, loads))
    return {"folder": str(folder), "hosts": found, "compartment": _summed("Compartment", own_overhead())}


def _summed(title: str, loads: list[Load]) -> dict[str, Any]:
    totals = {size: sum(getattr(load, size) for load in loads) for size in ("raw_chars", "injected_chars", "tokens")}
    return {"host": title, **totals, "files": [asdict(load) for load in loads]}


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


def openclaw(workspace: Path) -> Iterator[Load]:
    each = _setting("openclaw", ("agents", "defaults", "bootstrapMaxChars"), 20_000)
    left = total = _setting("openclaw", ("agents", "defaults", "bootstrapTotalMaxChars"), 60_000)
    for path in existing(workspace / name for name in OPENCLAW_FILES):
        text, limit = text_of(path), min(each, OPENCLAW_USER_CHARS) if path.name == "USER.md" else each
        injected = text[: min(limit, left)]
        left -= len(injected)
        yield Load.of(path, text, injected, f"{limit:,} characters; {total:,} in all")
    for path in existing(workspace / name for name in OPENCLAW_RETIRED):
        yield Load.of(path, text_of(path), "", status="no longer loaded")


def claude(folder: Path) -> Iterator[Load]:
    home = agent_named("claude").folder
    above = [*reversed(folder.parents), folder]
    files = [home / "CLAUDE.md"]
    files += [each / name for each in above for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")]
    rules = existing(rule for each in (home, folder / ".claude") for rule in sorted(each.glob("rules/**/*.md")))
    later = [rule for rule in rules if _FOR_SOME_PATHS.match(text_of(rule))]
    yield from _whole_with_imports(files + [rule for rule in rules if rule not in later])
    yield from (Load.of(rule, text_of(rule), "", status="loaded on demand") for rule in later)
    for index in existing([home / "projects" / slug(project_roots(str(folder))[0]) / "memory/MEMORY.md"]):
        text = text_of(index)
        injected = first_bytes("".join(text.splitlines(keepends=True)[:CLAUDE_INDEX_LINES]), CLAUDE_INDEX_BYTES)
        yield Load.of(index, text, injected, f"{CLAUDE_INDEX_LINES} lines, {CLAUDE_INDEX_BYTES:,} bytes")


def codex(folder: Path) -> Iterator[Load]:
    names = ["AGENTS.override.md", "AGENTS.md"]
    for path in _first_with_text(agent_named("codex").folder, names):
        yield Load.of(path, text_of(path), text_of(path))
    left = total = _setting("codex", ("project_doc_max_bytes",), 32 << 10)
    names += map(str, _setting("codex", ("project_doc_fallback_filenames",), list[object]()))
    for path in (path for each in _down_from_repository(folder) for path in _first_with_text(each, names)):
        injected = first_bytes(text := text_of(path), left)
        left -= len(injected.encode())
        yield Load.of(path, text, injected, f"{total:,} bytes in all")


def gemini(folder: Path) -> Iterator[Load]:
    key = ("context", "fileName")
    names = _setting("gemini", key, list[object]()) or [_setting("gemini", key, "GEMINI.md")]
    folders = [agent_named("gemini").folder, *_down_from_repository(folder)]
    return _whole_with_imports([each / str(name) for each in folders for name in names])


def hermes(folder: Path) -> Iterator[Load]:
    home, (anywhere_above, here) = agent_named("hermes").folder, HERMES_CONTEXT
    limit = _setting("hermes", ("context_file_max_chars",), 20_000)
    choices = [each / name for each in reversed(_down_from_repository(folder)) for name in anywhere_above]
    for path in existing([home / "SOUL.md"]) + existing(choices + [folder / name for name in here])[:1]:
        yield Load.of(path, text := text_of(path), text[:limit], f"{limit:,} characters")
    for name, key, default in (("MEMORY.md", "memory_char_limit", 2200), ("USER.md", "user_char_limit", 1375)):
        for path in existing([home / "memories" / name]):
            written_up_to = _setting("hermes", ("memory", key), default)
            yield Load.of(path, text := text_of(path), text, f"{written_up_to:,} characters, when it writes")


LOADERS: dict[str, Callable[[Path], Iterator[Load]]] = {
    loader.__name__: loader for loader in (openclaw, claude, codex, gemini, hermes)
}


def _setting[T](agent: str, path: tuple[str, ...], default: T) -> T:
    with suppress(ConfigError):  # `doctor` is where a broken config is named
        value = agent_named(agent).open_config().editor.get(path)
        if isinstance(value, type(default)) and not (isinstance(value, int) and value < 0):
            return value
    return default


def _down_from_repository(folder: Path) -> list[Path]:
    above = [folder, *folder.parents]
    depth = next((depth for depth, each in enumerate(above) if (each / ".git").exists()), 0)
    return above[depth::-1]


def _first_with_text(folder: Path, names: list[str]) -> list[Path]:
    return [path for path in existing(folder / name for name in names) if text_of(path).strip()][:1]


def _whole_with_imports(paths: list[Path]) -> Iterator[Load]:
    """A line may say `@other.md`, which loads that file too."""
    files = existing(paths)
    for _ in range(IMPORT_DEPTH):
        named = [(path, name) for path in files for name in _IMPORT.findall(_CODE.sub("", text_of(path)))]
        imported = (path.parent / os.path.expanduser(name) for path, name in named if "\0" not in name)
        files = existing([*files, *(Path(os.path.normpath(each)) for each in imported if os.path.isfile(each))])
    return (Load.of(path, text_of(path), text_of(path)) for path in files)
