"""Compare the tables with their origins, where those are installed: `python -m packs.check`."""

import argparse
from collections import Counter
from pathlib import Path

from packs.origins import encodings, kernel, programs, registries
from packs.origins.lookup import Lookup, NotInOrigin, NotInstalled
from packs.table import BadTable, Row, lines, rows, tables

LOOKUPS: dict[str, Lookup] = encodings.LOOKUPS | kernel.LOOKUPS | programs.LOOKUPS | registries.LOOKUPS
NO_CHECK = "none"


def differences(row: Row) -> dict[str, str]:
    """The origin's value for each cell that differs from it."""
    if row["check"] not in LOOKUPS:
        raise BadTable(f"{row.place}: no check is named {row['check']}")
    return {name: value for name, value in LOOKUPS[row["check"]](row).items() if row[name] != value}


def check(path: Path, *, update: bool) -> Counter[str]:
    tally: Counter[str] = Counter()
    absent: set[str] = set()
    text = lines(path)
    for row in rows(path):
        if row["check"] == NO_CHECK:
            tally["without a check"] += 1
            continue
        try:
            changes = differences(row)
        except NotInstalled as origin:
            absent.add(str(origin))
            tally["skipped"] += 1
        except NotInOrigin as entry:
            print(f"{row.place}: the origin has no {entry}")
            tally["wrong"] += 1
        else:
            if not changes:
                tally["agree"] += 1
            elif update and changes.keys() <= row.cells.keys():
                text[row.line - 1] = "\t".join((row.cells | changes).values()).rstrip("\t")
                tally["updated"] += 1
            else:
                print(f"{row.place}: the origin says {changes}")
                tally["wrong"] += 1
    if tally["updated"]:
        path.write_text("\n".join(text) + "\n", encoding="utf-8")
    print(f"{path.name}: {summary(tally)}" + (f" (not installed: {', '.join(sorted(absent))})" if absent else ""))
    return tally


def summary(tally: Counter[str]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in sorted(tally.items()))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m packs.check", description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="the tables to check (default: all)")
    parser.add_argument("--update", action="store_true", help="write the origin's values into the tables")
    parser.add_argument("--strict", action="store_true", help="also fail when an origin is not installed")
    options = parser.parse_args(arguments)
    try:
        total = sum((check(path, update=options.update) for path in options.tables or tables()), Counter[str]())
    except (BadTable, OSError, UnicodeError) as error:
        parser.error(str(error))
    print(f"total: {summary(total)}")
    return 1 if total["wrong"] or (options.strict and total["skipped"]) else 0


if __name__ == "__main__":
    raise SystemExit(main())
