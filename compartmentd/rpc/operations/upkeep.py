"""The owner's operations on memories in bulk, on grants and on packs."""

from compartmentd.protocol.declare import Operation, Param
from compartmentd.rpc.operations import tools

MAX_IMPORT_BATCH = 1000
MAX_PACK = 48 << 20
MAX_PACK_FACTS = 50_000

_PROVENANCE = (
    Param("id", low=1, high=200),
    Param("created", "moment"),
    Param("author", low=1, high=255),
)
IMPORTED_MEMORY = (
    *_PROVENANCE,
    tools.TEXT,
    tools.SOURCE.but(required=False, low=0),
    *(tools.NAMESPACE, tools.TAGS, tools.IMPORTANCE, tools.KIND, tools.DISCOVERED, tools.EXPIRES),
    *(tools.QUARANTINED, tools.SUPERSEDES.but(high=10_000)),
    Param("expires_at", "moment"),
    Param("affirmed", "moment"),
    Param("superseded_by", low=1, high=200),
    Param("superseded_at", "moment"),
    Param("origin", low=1, high=4096),
)
IMPORTED_RELATION = (
    *_PROVENANCE,
    *(tools.SUBJECT, tools.PREDICATE, tools.OBJECT, tools.SOURCE_ID, tools.VALID_FROM, tools.VALID_TO, tools.NAMESPACE),
)
PACK_FACT = (tools.TEXT.but(high=2000), tools.SOURCE.but(required=False), tools.TAGS)

_CALLER = Param("caller", required=True, low=1, high=255)
_PACK_NAME = Param("name", required=True, low=1, high=64)

UPKEEP = (
    Operation(
        "import_records",
        "Store a batch of memories and relations (those with a `predicate`); count what happened to each.",
        Param("items", "list", required=True, high=MAX_IMPORT_BATCH),
        tools.NAMESPACE.but(doc="Overrides the items' own"),
        tools.SOURCE.but(doc="For items that name none"),
        Param("dry_run", "boolean", default=False),
        writes=True,
    ),
    Operation("expire", "Remove what has expired.", destroys=True),
    Operation(
        "expiring",
        "The memories that have an expiry, soonest first.",
        Param("limit", "integer", default=10_000, low=1, high=10_000),
    ),
    Operation("grants", "Every caller's grants."),
    Operation(
        "grant",
        "Set a caller's access to a namespace or a prefix (`hr/*`).",
        _CALLER,
        tools.NAMESPACE.but(required=True),
        Param("level", required=True, choices=("rw", "ro", "none")),
        Param("default", "boolean", "Make it the caller's default namespace", default=False),
        writes=True,
        confirm=True,
    ),
    Operation(
        "revoke",
        "Remove one of a caller's grants, or all of them.",
        _CALLER,
        tools.NAMESPACE,
        writes=True,
        confirm=True,
    ),
    Operation(
        "pack_build",
        "Embed facts and sign them as a pack.",
        _PACK_NAME,
        Param("version", required=True, low=1, high=64),
        Param("facts", "objects", required=True, low=1, high=MAX_PACK_FACTS, fields=PACK_FACT),
        Param("signing_key", "bytes", "An Ed25519 seed", required=True, low=32, high=32),
    ),
    Operation(
        "pack_install",
        "Check a pack's signature and seal it into the vault.",
        Param("pack", "bytes", required=True, high=MAX_PACK),
        Param("trusted_keys", "strings", "Ed25519 public keys, in hex", default=(), high=64, item_high=64),
        writes=True,
    ),
    Operation("pack_remove", "Remove an installed pack.", _PACK_NAME, destroys=True),
    Operation("pack_list", "The mounted packs."),
    Operation("pack_export", "A mounted pack's signed file and its facts.", _PACK_NAME),
)
