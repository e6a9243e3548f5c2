"""The table format: tab-separated rows, under `#: name value` lines that hold until they are set again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

TABLES = Path(__file__).parent / "tables"
SETTING = "#: "
REQUIRED = ("source", "origin", "check", "tags", "columns", "say")
OPTIONAL_PART = re.compile(r"\[\[(.*?)\]\]")
FIELD = re.compile(r"\{(\w+)\}")


class BadTable(ValueError):
    """A table breaks the format. The message names the file and the line."""


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    settings: dict[str, str]
    cells: dict[str, str]

    def __getitem__(self, name: str) -> str:
        if name not in self.cells and name not in self.settings:
            raise BadTable(f"{self.place}: no column or setting is named {name}")
        return (self.settings | self.cells)[name]

    @property
    def place(self) -> str:
        return f"{self.path.name}:{self.line}"

    def fill(self, template: str) -> str:
        """Put in each `{field}`. A `[[part]]` is left out when one of its fields is empty."""
        kept = OPTIONAL_PART.sub(lambda part: "" if self._empty(part[1]) else part[1], template)
        if empty := self._empty(kept):
            raise BadTable(f"{self.place}: {empty[0]} is empty")
        return FIELD.sub(lambda field: self[field[1]], kept)

    def _empty(self, template: str) -> list[str]:
        return [name for name in FIELD.findall(template) if not self[name]]


def tables(folder: Path = TABLES) -> list[Path]:
    return sorted(folder.glob("*.tsv"))


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig").splitlines()


def rows(path: Path) -> Iterator[Row]:
    settings: dict[str, str] = {}
    for number, line in enumerate(lines(path), 1):
        if line.startswith(SETTING):
            name, _, value = line.removeprefix(SETTING).partition(" ")
            settings = settings | {name: value.strip()}
        elif line.strip():
            if missing := [name for name in REQUIRED if name not in settings]:
                raise BadTable(f"{path.name}:{number}: set {', '.join(missing)} before the first row")
            columns, cells = settings["columns"].split(), [cell.strip() for cell in line.rstrip().split("\t")]
            if len(cells) > len(columns):
                raise BadTable(f"{path.name}:{number}: {len(cells)} cells for {len(columns)} columns")
            yield Row(path, number, settings, dict(zip_longest(columns, cells, fillvalue="")))
