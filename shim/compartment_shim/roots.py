"""MCP's roots: the folder that a host works in, which need not be the one that it starts its servers in."""

import os

REQUEST = {"jsonrpc": "2.0", "id": "compartment-roots", "method": "roots/list"}
OCCASIONS = ("notifications/initialized", "notifications/roots/list_changed")


def are_offered(initialize: dict[str, object]) -> bool:
    capabilities = initialize.get("capabilities")
    return isinstance(capabilities, dict) and isinstance(capabilities.get("roots"), dict)


def first_folder(result: object) -> str | None:
    from urllib.parse import unquote

    roots = result.get("roots") if isinstance(result, dict) else None
    for root in roots if isinstance(roots, list) else ():
        uri = root.get("uri") if isinstance(root, dict) else None
        if isinstance(uri, str) and uri.startswith(("file:///", "file://localhost/")):
            folder = unquote(uri.removeprefix("file://").removeprefix("localhost"), errors="surrogateescape")
            if os.path.isdir(folder):
                return folder
    return None
