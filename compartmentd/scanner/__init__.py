"""Finding credentials in text. The daemon runs this on every write, and `secrets audit` on other programs' files."""

from compartmentd.scanner.doubts import may_hold_credential
from compartmentd.scanner.scan import Found, find, replace

__all__ = ["Found", "find", "may_hold_credential", "replace"]
