"""Print docs/tools.md from the declared operations: `make reference`."""

from compartmentd.protocol.tools import TOOLS
from compartmentd.protocol.validation import describe

INTRODUCTION = """\
# MCP tools

Made from `compartmentd/protocol/operations` by `make reference`. [Memories](memories.md) explains the rules.

A result is one text block of compact JSON. A failure has `isError`, and is `{"error": {"code", "message", "hint"}}`,
with the codes listed in [commands](commands.md#exit-statuses). Null stands for any optional argument, and an unknown
argument is an error that names the nearest real one. A list may also be sent as its JSON, or joined by commas.
"""


def reference() -> str:
    lines = [INTRODUCTION]
    for tool in TOOLS:
        lines += [f"## memory_{tool.name}", "", tool.doc, ""]
        if params := [param for param in tool.params if not param.owner_only]:
            lines += ["| Argument | Takes | Default | |", "|---|---|---|---|"]
            for param in params:
                default = "required" if param.required else "" if param.default in (None, ()) else param.default
                lines.append(f"| `{param.name}` | {describe(param)} | {str(default).lower()} | {param.doc} |")
            lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(reference(), end="")
