"""MCP tool descriptions, from the declared operations.

Schemas are flat, since some clients drop a tool for `anyOf` or `$ref`. Limits are left to the errors that name
them, and annotations that equal MCP's defaults are left out: the list is sent with every prompt.
"""

from compartmentd.protocol.declare import Declaration, Param
from compartmentd.protocol.tools import TOOLS

PREFIX = "memory_"
BY_NAME = {PREFIX + operation.name: operation for operation in TOOLS}


def tool_list() -> list[dict[str, object]]:
    return [_tool(name, operation) for name, operation in BY_NAME.items()]


def _tool(name: str, operation: Declaration) -> dict[str, object]:
    effect = {"destructiveHint": operation.destroys} if operation.writes else {"readOnlyHint": True}
    return {
        "name": name,
        "title": operation.title,
        "description": operation.doc,
        "inputSchema": _object(operation.params),
        "annotations": effect | {"openWorldHint": False},
    }


def _object(params: tuple[Param, ...], *, documented: bool = True) -> dict[str, object]:
    offered = [param for param in params if not param.owner_only]
    schema: dict[str, object] = {"type": "object", "properties": {p.name: _property(p, documented) for p in offered}}
    required = [param.name for param in offered if param.required]
    return schema | {"required": required} if required else schema


def _property(param: Param, documented: bool) -> dict[str, object]:
    schema: dict[str, object] = {"type": "string" if param.type == "moment" else param.type}
    if param.type == "strings":
        schema = {"type": "array", "items": {"type": "string"}}
    elif param.type == "objects":
        schema = {"type": "array", "items": _object(param.fields, documented=False)}
    if documented and param.choices:
        schema["enum"] = list(param.choices)
    if documented and param.doc:
        schema["description"] = param.doc
    return schema
