"""The installed commands. `serve` and the hooks start on every prompt, so they run before argparse is loaded."""

from __future__ import annotations

import sys

from compartmentd.client.options import parse_flags


def compartment() -> int:
    words, options = parse_flags(sys.argv[1:])
    if not options.blank and not any(word.startswith("-") for word in words):  # else it takes the real parser
        if words == ["serve"]:
            from compartment_shim.stdio import serve

            return serve(options)
        if len(words) == 2 and words[0] == "hook" and words[1] not in ("install", "uninstall", "status"):
            from compartmentd.agents.hooks.run import run_hook

            return run_hook(words[1], options)
    from compartmentd.cli.main import main

    return main("compartment", sys.argv[1:])


def compartmentctl() -> int:
    from compartmentd.cli.main import main

    return main("compartmentctl", sys.argv[1:])


def compartmentd() -> int:
    from compartmentd.daemon.launcher import main

    return main()
