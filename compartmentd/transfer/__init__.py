"""Files that memories come from and go to: JSON, Markdown and the encrypted export."""

import os
import re

MARKDOWN_SUFFIXES = (".md", ".markdown")
TEXT_SUFFIX = ".txt"
DAILY = "daily"  # the namespace of daily logs, which fades

_NO_NOTE = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*["}]|\[\s*["{]|\[\s*]\s*$)|compartment export \d')


def is_note(path: str) -> bool:
    """Markdown, or a `.txt` file that holds neither JSON nor an encrypted export."""
    if not path.lower().endswith(TEXT_SUFFIX) or not os.path.isfile(path):
        return path.lower().endswith(MARKDOWN_SUFFIXES)
    try:
        with open(path, "rb") as file:
            start = file.read(256)
    except OSError:
        return True  # reading it as one will name the fault
    return not _NO_NOTE.match(start)
