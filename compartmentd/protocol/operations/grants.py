"""The owner's changes to who may see what."""

from compartmentd.protocol.callers import LEVELS, Level
from compartmentd.protocol.declare import Operation, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.params import CALLER, NAMESPACE, PASSPHRASE


class CallersGrants(Reply):
    default_namespace: str | None
    grants: dict[str, Level]


class Grants(Reply):
    callers: dict[str, CallersGrants]
    unregistered_denied: bool
    restricted_by_file: list[str]
    cut_off: list[str] = []  # callers that have used the vault, and are denied since they are not listed


class ListGrants(Operation[Grants], name="grants"):
    """Every caller's grants."""


class SetGrant(Operation[Grants], name="grant", writes=True, confirm=True):
    """Set a caller's access to a namespace or a prefix (`hr/*`)."""

    caller: str = required(CALLER)
    namespace: str = required(NAMESPACE)
    level: Level = required(choices=LEVELS[::-1])
    passphrase: str = required(PASSPHRASE)
    default: bool = optional(doc="Make it the caller's default namespace", default=False)


class Revoke(Operation[Grants], name="revoke", writes=True, confirm=True):
    """Remove one of a caller's grants, or all of them."""

    caller: str = required(CALLER)
    passphrase: str = required(PASSPHRASE)
    namespace: str | None = optional(NAMESPACE)
