"""Characters, charsets and binary numbers, from the Unicode database and Python's standard library."""

import codecs
import html.entities
import unicodedata
import urllib.parse

from packs.origins.lookup import Cells, Lookup, NotInOrigin, entry, pairs
from packs.table import Row

# People ask for these characters by another name than Unicode's.
EVERYDAY_NAMES = {
    "#": "hash",
    "'": "single quote",
    '"': "double quote",
    ".": "period",
    "/": "slash",
    "@": "at sign",
    "\\": "backslash",
    "^": "caret",
    "_": "underscore",
    "`": "backtick",
    "|": "pipe",
    "\N{NO-BREAK SPACE}": "non-breaking space",
    "\N{ZERO WIDTH NO-BREAK SPACE}": "byte order mark",
    "\N{GREEK SMALL LETTER LAMDA}": "lambda",
    "\N{PLACE OF INTEREST SIGN}": "Command key symbol",
}


def _character(row: Row) -> str:
    return chr(int(row["code"], 16))


def _name(character: str) -> str:
    name = unicodedata.name(character).lower()
    return f"{name} or {EVERYDAY_NAMES[character]}" if character in EVERYDAY_NAMES else name


def _shown(character: str) -> str:
    """Nothing for a character that is invisible or would join its neighbour."""
    return "" if unicodedata.category(character)[0] in "CMZ" else character


def _described(character: str) -> Cells:
    return {"name": _name(character), "character": _shown(character)}


def ascii_control(row: Row) -> Cells:
    code = ord(_character(row))
    names = pairs("/usr/share/unicode/NameAliases.txt", r"^(\w{4};\w+);(abbreviation)")
    entry(names, f"{code:04X};{row['abbreviation']}")
    return {"decimal": str(code), "caret": "^" + chr(code ^ 0x40)}


def ascii_printable(row: Row) -> Cells:
    character = _character(row)
    return _described(character) | {"decimal": str(ord(character)), "binary": f"{ord(character):08b}"}


def unicode_character(row: Row) -> Cells:
    return _described(_character(row)) | {"utf8": _character(row).encode().hex(" ").upper()}


def unicode_block(row: Row) -> Cells:
    blocks = pairs("/usr/share/unicode/Blocks.txt", r"^(\w+)\.\.(\w+; .+)$")
    last, name = entry(blocks, row["first"]).split("; ")
    return {"last": last, "name": name}


def html_entity(row: Row) -> Cells:
    character = entry(html.entities.html5, row["entity"] + ";")
    return _described(character) | {"decimal": str(ord(character))}


def percent_encoding(row: Row) -> Cells:
    return _described(urllib.parse.unquote("%" + row["code"]))


def mojibake(row: Row) -> Cells:
    return {"garbled": row["character"].encode().decode("cp1252")}


def charset(row: Row) -> Cells:
    try:
        return {"codec": codecs.lookup(row["charset"]).name}
    except LookupError:
        raise NotInOrigin(row["charset"]) from None


def charset_byte(row: Row) -> Cells:
    character = bytes.fromhex(row["byte"]).decode(row["charset"])
    return _described(character) | {"code": f"{ord(character):04X}"}


def power_of_two(row: Row) -> Cells:
    return {"value": f"{2 ** int(row['bits']):,}"}


def integer_range(row: Row) -> Cells:
    half = 2 ** (int(row["bits"]) - 1)
    lowest, highest = (-half, half - 1) if row["kind"] == "signed" else (0, 2 * half - 1)
    return {"lowest": f"{lowest:,}", "highest": f"{highest:,}"}


def byte_unit(row: Row) -> Cells:
    return {"bytes": f"{int(row['base']) ** int(row['power']):,}"}


LOOKUPS: dict[str, Lookup] = {
    "ascii-control": ascii_control,
    "ascii-printable": ascii_printable,
    "unicode-character": unicode_character,
    "unicode-block": unicode_block,
    "html-entity": html_entity,
    "percent-encoding": percent_encoding,
    "mojibake": mojibake,
    "charset": charset,
    "charset-byte": charset_byte,
    "power-of-two": power_of_two,
    "integer-range": integer_range,
    "byte-unit": byte_unit,
}
