"""Operations on memory files that agents keep, and for hooks."""

from compartmentd.protocol.declare import Operation, Param
from compartmentd.rpc.operations import tools

MAX_CLAIMS = 20_000
CLAIM = (tools.TEXT, tools.SOURCE, tools.TAGS, tools.DISCOVERED)
OCCASIONS = ("startup", "resume", "clear", "compact", "prompt", "flush")

_PATH = Param("origin", required=True, low=1, high=4096)

MIRROR = (
    Operation(
        "mirror",
        "Make the memories that came from a file match its claims: add, supersede and remove.",
        _PATH,
        Param("claims", "list", "In the file's order", required=True, high=MAX_CLAIMS),
        tools.NAMESPACE,
        Param("rescue", "boolean", "Only add the claims that another file held and has dropped", default=False),
        Param("dry_run", "boolean", default=False),
        agent=True,
        destroys=True,
    ),
    Operation(
        "mirrored",
        "The files under a folder that current memories came from, each with its namespace.",
        _PATH.but(name="folder"),
        tools.NAMESPACE,
        agent=True,
    ),
    Operation(
        "remind",
        "What a hook should put before the model now, if anything; never the same memory twice in a session.",
        Param("occasion", required=True, choices=OCCASIONS),
        Param("session", high=200),
        tools.QUERY.but(name="prompt", required=False, default=""),
        Param("tokens", "integer", "The size of the model's context", default=0, low=0, high=1 << 40),
        agent=True,
    ),
)
