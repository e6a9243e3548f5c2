"""Two MCP clients share one encrypted memory, in a scratch home that is deleted afterwards."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

COMPARTMENT = str(Path(sys.executable).parent / "compartment")
MEMORIES = (
    "Mira is allergic to peanuts",
    "The Lantern billing service runs on PostgreSQL 16",
    "Mira's daughter starts school in September",
    "Deploys go out on Tuesday mornings",
)
QUESTIONS = (
    "which food makes Mira ill?",
    "what database is behind invoicing?",
    "米拉的女儿什么时候上学？",
    "¿Qué día se hacen los despliegues?",
    "what is the capital of Mongolia?",
)


async def call(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    return json.loads(result.content[0].text)


async def share(environment: dict[str, str], vault: Path) -> None:
    def agent(name: str) -> Client:
        return Client(StdioServerParameters(command=COMPARTMENT, args=["serve", "--caller", name], env=environment))

    async with agent("first") as first, agent("second") as second:
        print("\nThe first client stores:")
        for text in MEMORIES:
            stored = await call(first, "memory_store", text=text, source="demo")
            print(f"  {stored['id'][:8]}  {text}")

        print("\nThe second client asks, in other words and other languages:")
        for question in QUESTIONS:
            start = time.perf_counter()
            results = (await call(second, "memory_search", query=question))["results"]
            answer = results[0]["text"] if results else "(nothing relevant)"
            print(f"  {question}\n    -> {answer}  [{(time.perf_counter() - start) * 1000:.0f} ms]")

        content = vault.read_bytes()
        readable = sum(text.encode() in content for text in MEMORIES)
        print(f"\nMemories readable in the vault's {len(content):,} bytes: {readable}")

        print("\nThe first client locks the vault, and both ask again:")
        await call(first, "memory_lock")
        for name, client in (("first", first), ("second", second)):
            error = (await call(client, "memory_search", query=QUESTIONS[0]))["error"]
            print(f"  {name}: {error['message']}; {error['hint']}")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "COMPARTMENT_SESSION_DIR": f"{home}/session"}
        init = [COMPARTMENT, "init", "--passphrase-stdin", "--no-app"]
        subprocess.run(init, input=b"a passphrase for the demo\n", env=environment, check=True)
        try:
            anyio.run(share, environment, Path(home, ".compartment/memory.vault"))
        finally:
            subprocess.run([COMPARTMENT, "stop"], env=environment, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
