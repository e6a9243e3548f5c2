"""`Compartment`, the client that scripts, the command line, the dashboard and the panel use."""

import os
from contextlib import contextmanager

from compartmentd import errors
from compartmentd.client.connection import Connection
from compartmentd.client.options import Options
from compartmentd.protocol.operations.briefings import GetBriefing
from compartmentd.protocol.operations.control import GetStatus, Lock, LockStatus, Status, Unlock
from compartmentd.protocol.operations.memories import ForgetMemory, GetMemory, StoreMany, StoreMemory
from compartmentd.protocol.operations.relations import Link, ListRelations, Unlink
from compartmentd.protocol.operations.search import ListNamespaces, ListRecent, SearchMemories
from compartmentd.protocol.operations.selftest import SelfTest
from compartmentd.protocol.operations.updates import UpdateMemory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Concatenate, ParamSpec, Self, TypeVar

    from compartmentd.client.connection import OnPart, Projects
    from compartmentd.protocol.declare import Operation

    P = ParamSpec("P")
    R = TypeVar("R")


def _method[**P, R](operation: Callable[P, Operation[R]]) -> Callable[Concatenate[Compartment, P], R]:
    """A method that takes an operation's arguments, and returns its reply."""

    def method(self: Compartment, /, *by_position: P.args, **by_name: P.kwargs) -> R:
        return self.call(operation(*by_position, **by_name))

    declared = vars(operation)["declared"]
    method.__name__ = declared.name
    method.__doc__ = f"{declared.doc}\n\nArguments: {', '.join(param.name for param in declared.params) or 'none'}."
    return method


class Compartment(Connection):
    """A client of one vault, with a method for each MCP tool. It starts the daemon if none runs.

        with Compartment(caller="my-script") as memory:
            stored = memory.store("Mira is allergic to peanuts", source="chat")
            hits = memory.search("what can't Mira eat?")
            memory.forget(stored.id)

    It has an agent's rights, or with `owner` those of the command line. Every failure is a `CompartmentError`.
    """

    def __init__(
        self,
        vault: str | os.PathLike[str] | None = None,
        *,
        caller: str | None = None,
        owner: bool = False,
        chat_type: str | None = None,
        peer: str | None = None,
        projects: Projects = "here",
        folder: str | os.PathLike[str] | None = None,
        keyfile: str | os.PathLike[str] | None = None,
        assert_offline: bool = False,
        start: bool = True,
        timeout: float | None = None,
    ) -> None:
        options = Options(
            None if vault is None else os.fsdecode(vault),
            caller=caller,
            keyfile=None if keyfile is None else os.fspath(keyfile),
            chat_type=chat_type,
            peer=peer,
            assert_offline=assert_offline,
        )
        named = None if folder is None else os.fsdecode(folder)
        super().__init__(options, owner=owner, projects=projects, folder=named, start=start, timeout=timeout)
        self._batches = 0  # how many `batches` blocks are open

    @classmethod
    def of(
        cls,
        options: Options,
        *,
        owner: bool,
        projects: Projects = "here",
        start: bool = True,
        timeout: float | None = None,
    ) -> Self:
        """As a command line's flags say."""
        flags = {name: getattr(options, name) for name in ("caller", "chat_type", "peer", "keyfile", "assert_offline")}
        return cls(options.vault, **flags, owner=owner, projects=projects, start=start, timeout=timeout)

    store = _method(StoreMemory)
    store_many = _method(StoreMany)
    search = _method(SearchMemories)
    context = _method(GetBriefing)
    get = _method(GetMemory)
    recent = _method(ListRecent)
    update = _method(UpdateMemory)
    forget = _method(ForgetMemory)
    link = _method(Link)
    relations = _method(ListRelations)
    unlink = _method(Unlink)
    list_namespaces = _method(ListNamespaces)
    selftest = _method(SelfTest)
    lock = _method(Lock)

    def unlock(self, passphrase: str) -> LockStatus:
        """It needs `owner`. The keyfile, if the vault has one, is the one that this client was given."""
        from compartmentd.unlocking.keyfiles import read_keyfile

        try:
            keyfile = read_keyfile(self.options.keyfile)
        except OSError as error:
            raise errors.from_os_error(error) from None
        return self.call(Unlock(passphrase, keyfile=keyfile))

    def status(self) -> Status:
        """Lock state and counts. It answers without a vault too, and without a daemon."""
        try:
            return self.call(GetStatus())
        except errors.NoVault, errors.NotRunning:
            return self.absent_status()

    def absent_status(self) -> Status:
        exists = os.path.isfile(self.vault)
        hint = (errors.VaultLocked if exists else errors.NoVault).hint
        return Status(locked=True, exists=exists, running=False, hint=hint)

    def call(self, operation: Operation[R], on_part: OnPart | None = None) -> R:
        if not operation.declared.batched:
            return super().call(operation, on_part)
        with self.batches():
            return super().call(operation, on_part)

    @contextmanager
    def batches(self) -> Iterator[None]:
        """The calls in this block are one import, or one dry run: each sees what those before it did, or would do.

        The daemon keeps that for the connection, so the block ends with it, and leaves nothing to the next call.
        """
        with self._turn:
            self._batches += 1
            try:
                yield
            finally:
                self._batches -= 1
                if not self._batches:
                    self.close()
