"""Start an MCP server as a client would, and let the official SDK judge its answers."""

import shlex
import tempfile
from typing import TextIO

import anyio

from compartmentd.errors import CompartmentError

TIMEOUT_SECONDS = 30


class ProbeFailed(CompartmentError):
    code = "probe_failed"


def probe(command: list[str], env: dict[str, str] | None = None) -> list[str]:
    """The server's tool names. It gets `env` on top of the few variables that every client passes on."""
    # Here, not at the top: the SDK takes a second to import.
    from mcp import MCPError

    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            return anyio.run(_tool_names, command, env, log)
        except* TimeoutError:
            reason = f"no answer in {TIMEOUT_SECONDS} s"
        except* (OSError, ValueError, MCPError) as failures:
            cause: BaseException = failures
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            log.seek(0)
            reason = log.read().strip().rpartition("\n")[2] or str(cause)
    raise ProbeFailed(f"`{shlex.join(command)}` failed the MCP handshake: {reason}")


async def _tool_names(command: list[str], env: dict[str, str] | None, log: TextIO) -> list[str]:
    from mcp import Client, StdioServerParameters, stdio_client

    server = StdioServerParameters(command=command[0], args=command[1:], env=env, cwd="/")
    with anyio.fail_after(TIMEOUT_SECONDS):
        async with Client(stdio_client(server, log)) as client:
            return [tool.name for tool in (await client.list_tools()).tools]
