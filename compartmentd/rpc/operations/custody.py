"""Operations on keys, checks, copies and merging. None is an agent's.

Those that work on a locked vault take a passphrase, and raise PassphraseNeeded if they need one. A locked daemon
that was given one replaces its process afterwards, and so sends its answer ahead, as the part `{"outcome": ...}`.
"""

from compartmentd.protocol.declare import KEYFILE, PASSPHRASE, Operation, Param
from compartmentd.rpc.operations import tools

MAX_EXPORT_HEADER, MAX_EXPORT_FRAME = 4096, 16 << 20


_CREDENTIAL = (PASSPHRASE.but(required=False), KEYFILE)
_NEW_PASSPHRASE = PASSPHRASE.but(name="new_passphrase", required=False)
_PATH = Param("path", "bytes", "An absolute path", required=True, low=1, high=4096)
_DRY_RUN = Param("dry_run", "boolean", default=False)
_TIME = Param("time", "integer", required=True, low=0, high=1 << 37)

CUSTODY = (
    Operation(
        "rekey",
        "Draw new master and record keys. What is not given, of passphrase and keyfile, stays.",
        PASSPHRASE,
        _NEW_PASSPHRASE,
        KEYFILE.but(name="new_keyfile"),
        Param("drop_keyfile", "boolean", default=False),
        writes=True,
        needs_key=False,
    ),
    Operation("two_factor", "Whether the vault needs a keyfile.", needs_key=False),
    Operation(
        "verify",
        "Read and authenticate the whole vault, and name what is wrong.",
        *_CREDENTIAL,
        Param("only", choices=("audit", "signature")),
        needs_key=False,
    ),
    Operation(
        "audit_log",
        "The newest audit entries that match, oldest first.",
        *_CREDENTIAL,
        Param("limit", "integer", default=50, low=1, high=100_000),
        Param("by", doc="A caller", low=1, high=255),
        Param("action", low=1, high=64),
        tools.ID.but(required=False),
        needs_key=False,
    ),
    Operation("message_to_sign", "What a signature of the locked vault at this time covers.", _TIME, needs_key=False),
    Operation(
        "sign",
        "Check a signature of the locked vault, and put it in the file.",
        _TIME,
        Param("key", "bytes", required=True, low=32, high=32),
        Param("signature", "bytes", required=True, low=64, high=64),
        writes=True,
        needs_key=False,
    ),
    Operation(
        "backup",
        "Copy the vault, and check the copy as far as the keys at hand allow.",
        _PATH,
        Param("overwrite", "boolean", default=False),
        *_CREDENTIAL,
        needs_key=False,
    ),
    Operation(
        "restore",
        "Check a copy, put it in the vault's place, keep the file that it replaces, and lock.",
        _PATH,
        PASSPHRASE,
        KEYFILE,
        writes=True,
        needs_key=False,
    ),
    Operation("accept", "Take an older or diverged vault as it is.", *_CREDENTIAL, writes=True, needs_key=False),
    Operation("recover", "Write all that is authentic to a new vault.", _PATH, *_CREDENTIAL, needs_key=False),
    Operation("merge", "Join a copy that has diverged.", _PATH, _DRY_RUN, *_CREDENTIAL, writes=True, needs_key=False),
    Operation(
        "reindex",
        "Rebuild the indexes, and the search data that is unfit.",
        Param("re_embed", "boolean", "All of it", default=False),
        _PATH.but(name="model", doc="A model's folder, or `bundled`", required=False),
        writes=True,
        needs_key=False,
    ),
    Operation(
        "export",
        'Send the memories and relations as parts: `{"items": [...]}`, or sealed, with the secrets, `{"frame": ...}`.',
        Param("sealed_with", doc="The export's passphrase; without it, plain", low=1, high=1024),
        confirm=True,
    ),
    Operation(
        "open_export",
        "Give a ticket for an encrypted export's chunks, good until the next lock.",
        Param("header", "bytes", required=True, high=MAX_EXPORT_HEADER),
        PASSPHRASE,
        needs_key=False,
    ),
    Operation(
        "import_chunk",
        "Check one chunk of an encrypted export, or import it.",
        Param("ticket", "bytes", required=True, high=256),
        Param("number", "integer", required=True, low=1, high=1 << 40),
        Param("last", "boolean", required=True),
        Param("chunk", "bytes", required=True, high=MAX_EXPORT_FRAME),
        Param("check_only", "boolean", default=False),
        tools.NAMESPACE,
        _DRY_RUN,
        writes=True,
    ),
)
