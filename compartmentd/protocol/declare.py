"""The vocabulary in which operations are declared.

The shim's MCP schemas, the daemon's validation and the reference docs are all made from these declarations.
They are plain classes because `dataclasses` would double the shim's start-up time.
"""

from __future__ import annotations


class Param:
    """An argument.

    `type` is string, integer, number, boolean, bytes, `moment` (a string, or a number of seconds or days),
    `strings` (a list, also taken comma-separated), `objects` (a list of maps with `fields`) or `list` (of
    anything; the handler checks each). `low` and `high` bound a number's value, and anything else's length.
    """

    def __init__(
        self,
        name: str,
        type: str = "string",
        doc: str = "",
        *,
        required: bool = False,
        default: object = None,
        low: float | None = None,
        high: float | None = None,
        item_high: int | None = None,
        choices: tuple[str, ...] = (),
        fields: tuple[Param, ...] = (),
        owner_only: bool = False,
    ) -> None:
        self.name, self.type, self.doc = name, type, doc
        self.required, self.default = required, default
        self.low, self.high, self.item_high = low, high, item_high
        self.choices, self.fields = choices, fields
        self.owner_only = owner_only  # not offered to, or taken from, a model

    def but(self, **changes: object) -> Param:
        changed = Param(self.name)
        vars(changed).update(vars(self), **changes)
        return changed


class Operation:
    """A request that the daemon answers. With a `title` it is also the MCP tool `memory_<name>`.

    Closed by default: the owner's alone unless `agent`, and refused while locked unless not `needs_key`.
    `confirm` adds a `passphrase` argument, which the daemon checks before the handler runs.
    """

    def __init__(
        self,
        name: str,
        doc: str,
        *params: Param,
        title: str = "",
        agent: bool = False,
        writes: bool = False,
        destroys: bool = False,
        needs_key: bool = True,
        confirm: bool = False,
    ) -> None:
        self.name, self.doc, self.title = name, doc, title
        self.params = (*params, PASSPHRASE) if confirm else params
        self.agent = agent or bool(title)
        self.writes, self.destroys = writes or destroys, destroys
        self.needs_key, self.confirm = needs_key, confirm


PASSPHRASE = Param("passphrase", required=True, low=1, high=1024)
KEYFILE = Param("keyfile", "bytes", "The keyfile's content", low=1, high=1 << 20, owner_only=True)
