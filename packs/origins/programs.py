"""Installed programs and their manuals. These lookups confirm that a name exists, not what it means."""

import re
import shutil
from contextlib import suppress

from packs.origins.lookup import Cells, Lookup, NotInOrigin, NotInstalled, run
from packs.table import Row

FLAG = re.compile(r"--?[a-zA-Z]")


def _manual(page: str) -> str:
    shown = run("man", "--no-hyphenation", "--no-justification", *page.split())
    if shown.returncode or not shown.stdout:
        raise NotInstalled(f"man {page}")
    return shown.stdout


def _help(*program: str) -> str:
    shown = run(*program, "--help")
    return shown.stdout + shown.stderr


def _whole(word: str) -> str:
    return rf"(?<![\w-]){re.escape(word)}(?![\w-])"


def _beside(first: str, second: str, text: str) -> bool:
    """Manuals put the spellings of an option on one line, or on two lines in a row."""
    one, other = _whole(first), _whole(second)
    return bool(re.search(rf"{one}.{{0,50}}{other}|^ *{one}( \S+)?\n *{other}", text, re.MULTILINE))


def _require_option(row: Row, text: str) -> Cells:
    """Every flag of the row is documented, and a long form stands beside the flag that it spells out."""
    words = [word.partition("=")[0] for word in row["option"].split()]
    flags = [word for word in words if FLAG.match(word)]
    text = text.replace("--[no-]", "--")
    for word in flags or words[:1]:
        if not re.search(_whole(word), text):
            raise NotInOrigin(f"{row['program']} {word}")
    if row["long"] and not (_beside(words[0], row["long"], text) or _beside(row["long"], words[0], text)):
        raise NotInOrigin(f"{row['program']} {words[0]} beside {row['long']}")
    return {}


def manual_option(row: Row) -> Cells:
    return _require_option(row, _manual(row["program"].replace(" ", "-")))


def help_option(row: Row) -> Cells:
    return _require_option(row, _help(*row["program"].split()))


def builtin_option(row: Row) -> Cells:
    return _require_option(row, run("bash", "-c", 'help "$0"', row["program"]).stdout)


def _require_usage(words: list[str], text: str) -> Cells:
    """The subcommand and every flag of a command line are documented. `-la` may stand for `-l -a`."""
    flags = [word.partition("=")[0] for word in words if FLAG.match(word)]
    for word in _program(words)[1:] + flags:
        bundled = re.fullmatch(r"-\w+", word) and all(re.search(_whole(f"-{letter}"), text) for letter in word[1:])
        if not bundled and not re.search(_whole(word), text):
            raise NotInOrigin(f"{words[0]} {word}")
    return {}


def _program(words: list[str]) -> list[str]:
    """The program's name, and its subcommand if one follows."""
    return words[:1] + [word for word in words[1:2] if re.fullmatch(r"[a-z][a-z_-]+", word)]


def manual_usage(row: Row) -> Cells:
    words = row["usage"].split()
    text = _manual(words[0])
    with suppress(NotInstalled):
        text += _manual("-".join(_program(words)))
    return _require_usage(words, text)


def help_usage(row: Row) -> Cells:
    words = row["usage"].split()
    # An error message may repeat an unknown subcommand, so only the program's own list can vouch for it.
    _require_usage(_program(words), _help(words[0]))
    return _require_usage(words, _help(words[0]) + _help(*_program(words)))


def mention(row: Row) -> Cells:
    if not any(re.search(_whole(row["name"]), _manual(page.strip())) for page in row.fill(row["manual"]).split(",")):
        raise NotInOrigin(f"{row['name']} in man {row['manual']}")
    return {}


def command(row: Row) -> Cells:
    if not shutil.which(row["name"]) and run("bash", "-c", 'type "$0"', row["name"]).returncode:
        _manual(row["name"])
    return {}


def example(row: Row) -> Cells:
    """Run the row's Bash example, which shows the behaviour that its sentence describes."""
    # A cell is literal, but an example that is set for many rows is a template.
    script = row.cells.get("example") or row.fill(row["example"])
    return {"output": " ".join(run("bash", "-c", script).stdout.split())}


LOOKUPS: dict[str, Lookup] = {
    "manual-option": manual_option,
    "help-option": help_option,
    "builtin-option": builtin_option,
    "manual-usage": manual_usage,
    "help-usage": help_usage,
    "mention": mention,
    "command": command,
    "example": example,
}
