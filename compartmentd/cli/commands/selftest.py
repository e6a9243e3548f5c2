"""`compartment selftest`"""

import sys
from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import CompartmentError
from compartmentd.protocol.operations.selftest import FailedCheck, TestResults
from compartmentd.protocol.tools import TOOLS


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> int:
    reply = context.client.selftest()
    if fault := _probe_shim(context):
        reply.failed += 1
        reply.failures.append(FailedCheck(check="mcp", error=fault))
    else:
        reply.passed += 1
    context.report(reply, _show)
    return 1 if reply.failed else 0


def _probe_shim(context: Context) -> str | None:
    from compartmentd.agents.probe import probe

    try:
        offered = probe([sys.argv[0], "--vault", context.vault, "serve"])
    except CompartmentError as error:
        return error.message
    return None if len(offered) == len(TOOLS) else f"the MCP server offers {len(offered)} of {len(TOOLS)} tools"


def _show(reply: TestResults) -> None:
    output.say(*(f"{each.check}: {each.error}" for each in reply.failures))
    output.say(f"{reply.passed} passed, {reply.failed} failed")
