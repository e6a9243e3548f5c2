"""The installed commands. `serve` and the hooks start on every prompt, so they run before argparse is loaded."""

from __future__ import annotations

import sys

_VALUED = ("--vault", "--caller", "--keyfile", "--chat-type", "--peer")


def split_arguments(arguments: list[str]) -> tuple[list[str], dict[str, str]] | None:
    """The words and the flags of a plain command line; None if it takes the real parser to judge it."""
    words, flags, rest = [], {}, iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if name in _VALUED:
            flags[name] = value if equals else next(rest, "")
            if not flags[name] or flags[name].startswith("--"):
                return None
        elif argument == "--assert-offline":
            flags[argument] = "1"
        elif argument.startswith("-"):
            return None
        else:
            words.append(argument)
    return words, flags


def compartment() -> int:
    words, flags = split_arguments(sys.argv[1:]) or ([], {})
    if words == ["serve"]:
        from compartment_shim.stdio import serve

        return serve(flags)
    if len(words) == 2 and words[0] == "hook" and words[1] not in ("install", "uninstall", "status"):
        from compartmentd.agents.hooks.run import run_hook

        return run_hook(words[1], flags)
    from compartmentd.cli.main import main

    return main("compartment", sys.argv[1:])


def compartmentctl() -> int:
    from compartmentd.cli.main import main

    return main("compartmentctl", sys.argv[1:])


def compartmentd() -> int:
    from compartmentd.daemon.launcher import main

    return main()
