"""The starter facts: one sentence for each row of the committed tables. Nothing else is read."""

from dataclasses import dataclass

from packs.table import Row, rows, tables


@dataclass(frozen=True)
class Fact:
    text: str
    source: str
    tags: tuple[str, ...]


def fact(row: Row) -> Fact:
    tags = (row.fill(tag).lower().replace(" ", "-") for tag in row["tags"].split())
    return Fact(row.fill(row["say"]), row["source"], tuple(dict.fromkeys(tags)))


def facts() -> list[Fact]:
    return [fact(row) for path in tables() for row in rows(path)]
