"""`secret://NAME`: what stands in a text where a credential was."""

import re

SCHEME = "secret://"
# A captured secret's name has a fixed ending, so a reference to it needs no space after it.
CAPTURED_NAME = re.compile(r"[a-z0-9-]{1,40}?-[0-9a-f]{12}")
CAPTURED = re.compile(f"{SCHEME}({CAPTURED_NAME.pattern})")
ANY = re.compile(f"{CAPTURED.pattern}|{SCHEME}[A-Za-z0-9._:/#-]+")
