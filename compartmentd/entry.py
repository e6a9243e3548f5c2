"""The installed commands. `serve` and the hooks start on every prompt, so they run before argparse is loaded."""

import sys

from compartmentd.client.options import parse_flags

EVENT_SECONDS = 0.3  # a host writes its event as it starts a hook


def compartment() -> int:
    arguments = sys.argv[1:]
    if not arguments:
        return _without_arguments()
    if arguments[0].startswith("hook "):  # a host that passes an entry's arguments as one
        arguments[:1] = arguments[0].split()
    words, options = parse_flags(arguments)
    if words == ["serve"] and not options.blank:
        from compartment_shim.stdio import serve

        return serve(options)
    named = [word for word in words if not word.startswith("-")]
    if named[:1] != ["hook"] or named[1:2] in (["install"], ["uninstall"], ["status"]):
        return _parse_and_run(arguments)
    if asked := [word for word in words if word in ("-h", "--help", "--version")]:
        return _parse_and_run(["hook", asked[0]])
    from compartmentd.agents.hooks.run import run_hook

    return run_hook([word for word in words if word not in ("hook", "--json")], options)


def _without_arguments() -> int:
    """A person asks for the help, or a host runs a hook's entry without its `args` and would block on status 2."""
    from compartmentd.system.process import first_input

    given = first_input(EVENT_SECONDS)
    if given:
        from compartmentd.agents.hooks.run import run_without_args

        run_without_args()
    status = _parse_and_run([])
    return 1 if given is None else status


def _parse_and_run(arguments: list[str]) -> int:
    from compartmentd.cli.main import main

    return main("compartment", arguments)


def compartmentctl() -> int:
    from compartmentd.cli.main import main

    return main("compartmentctl", sys.argv[1:])


def compartmentd() -> int:
    from compartmentd.daemon.launcher import main

    return main()
