"""The arguments that several operations take, with their limits."""

from compartmentd.protocol.declare import Arguments, Param, optional

MAIN = "main"  # the default namespace
ARCHIVE = "@conversations"  # what a grant or a search calls the imported conversations
PROJECT, EVERYWHERE = "project", "everywhere"  # the scopes
MAX_TEXT, MAX_TAGS, MAX_TAG, MAX_KEYFILE = 100_000, 64, 256, 1 << 20

ID = Param(low=1, high=64)
TEXT = Param(low=1, high=MAX_TEXT)
SOURCE = Param("Where you learned it", low=1, high=1024)
NAMESPACE = CALLER = Param(low=1, high=255)
TAGS = Param(default=(), high=MAX_TAGS, item_high=MAX_TAG)
SCOPE = Param(choices=(PROJECT, EVERYWHERE))
QUERY = Param(high=20_000)
ENTITY = Param(low=1, high=4096)
PATH = Param("An absolute path", low=1, high=4096)
PASSPHRASE = Param(low=1, high=1024)
KEYFILE = Param("The keyfile's content", low=1, high=MAX_KEYFILE, owner_only=True)


class WithFactors(Arguments, kw_only=True):
    """For work on a vault's file whose keys the daemon may lack. If it does, and gets none, it is PassphraseNeeded."""

    passphrase: str | None = optional(PASSPHRASE)
    keyfile: bytes | None = optional(KEYFILE)
