"""Starting other programs, and finding our own."""

import os
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import cache
from typing import IO

from compartmentd.errors import NotFound


class TooMuchOutput(Exception):
    pass


@cache
def executable(name: str = "compartment") -> str:
    """The absolute path of one of this installation's commands. PATH may lead to another package's."""
    from importlib import metadata

    for file in metadata.files("compartmentd") or ():
        if file.parts[-2:] == ("bin", name) and os.access(path := os.path.abspath(file.locate()), os.X_OK):
            return path
    raise NotFound(f"this installation has no `{name}` command", "install the package again")


def starter_script(program: str) -> bytes:
    """The content of a program that only runs another."""
    return os.fsencode(f'#!/bin/sh\nexec {shlex.quote(program)} "$@"\n')


def start_apart(
    command: Sequence[str], given: IO[bytes] | int = subprocess.DEVNULL, environment: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Start a program that no signal to our terminal or process group reaches. Its output is piped."""
    return subprocess.Popen(
        command, stdin=given, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment, start_new_session=True
    )


def finish(child: subprocess.Popen[bytes], *, seconds: float, silent_seconds: float, max_bytes: int) -> bytes:
    """The output of a program from `start_apart`. Past a limit it is killed, with its children.

    Raises TimeoutExpired or TooMuchOutput.
    """
    deadline, output = time.monotonic() + seconds, bytearray()
    with child:
        assert child.stdout
        try:
            while (left := deadline - time.monotonic()) > 0:
                if not select.select([child.stdout], [], [], min(left, silent_seconds))[0]:
                    break
                if not (piece := os.read(child.stdout.fileno(), 1 << 16)):
                    child.wait(max(deadline - time.monotonic(), 0))
                    return bytes(output)
                output += piece
                if len(output) > max_bytes:
                    raise TooMuchOutput
            raise subprocess.TimeoutExpired(child.args, seconds)
        finally:
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
