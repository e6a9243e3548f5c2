"""The secret store. None of it is an agent's."""

from collections.abc import Sequence

from compartmentd.protocol.declare import Operation, Param, optional, required
from compartmentd.protocol.messages import Reply

MAX_NAME, MAX_VALUE, MAX_AT_ONCE = 256, 1 << 17, 1000
_NAME = Param(low=1, high=MAX_NAME)


class KeptSecret(Reply):
    name: str
    replaced: bool


class Revealed(Reply):
    values: dict[str, str]


class ListedSecret(Reply):
    id: str
    name: str
    created: float
    author: str
    captured: bool


class SecretList(Reply):
    secrets: list[ListedSecret]


class RemovedSecret(Reply):
    name: str
    removed: bool
    referrers: int  # the memories and relations that still have its reference


class SetSecret(Operation[KeptSecret], name="secret_set", writes=True):
    """Keep a value under a name."""

    name: str = required(_NAME)
    value: str = required(low=1, high=MAX_VALUE)
    overwrite: bool = optional(doc="If false, a name that has another value gives way to NAME-2", default=True)


class RevealSecrets(Operation[Revealed], name="secret_reveal"):
    """The values of those names that exist. The audit entry is durable before they are sent."""

    names: Sequence[str] = required(high=MAX_AT_ONCE, item_high=MAX_NAME)


class ListSecrets(Operation[SecretList], name="secret_list"):
    """Every secret's name and origin, without its value."""


class RemoveSecret(Operation[RemovedSecret], name="secret_remove", destroys=True):
    name: str = required(_NAME)
