"""Requests through the daemon's own gate and handlers, in this process."""

import os
from contextlib import ExitStack, nullcontext

import msgpack

from compartmentd.daemon import gate
from compartmentd.handlers.request import Request
from compartmentd.memory.access import Identity
from compartmentd.memory.lock_state import LockState
from compartmentd.protocol import frames
from compartmentd.protocol.registry import OPERATIONS
from compartmentd.settings import Config

COMMAND_LINE = Identity(agent=False)


class Unheard:
    def part(self, value):
        pass

    def progress(self, done, total):
        pass


class Confirmed(LockState):
    """Takes any passphrase, since Argon2 would be most of a test's time."""

    def confirm(self, passphrase, keyfile=None):
        pass


class Client(Unheard):
    """One connection, as the importers use it."""

    def __init__(self, path, store):
        self._path, self._store = path, store

    def batches(self):
        return nullcontext()

    def call(self, operation):
        arguments = msgpack.unpackb(frames.encode(operation)[4:])
        return operation.read_reply(perform(self._path, self._store, operation.declared.name, arguments, channel=self))


def perform(path, store, operation, arguments, who=COMMAND_LINE, channel=None):
    """The reply as a client gets it. Without a `store`, the vault at `path` is locked."""
    state, declared = Confirmed(path), OPERATIONS[operation]
    state.store = store
    request = Request(declared, who, state, None, Config(), channel or Unheard(), os.urandom(16))
    with ExitStack() as held:
        reply = gate.perform(request, arguments | ({"passphrase": "any"} if declared.confirm else {}), held)
    return msgpack.unpackb(frames.encode(reply)[4:])
