"""mypy sees the protocol: it finds a wrong argument, a wrong field and a wrong reply."""

import re
import subprocess
from pathlib import Path

from harness import BIN

MISTAKES = """
from compartmentd import Compartment
from compartmentd.handlers.request import handles
from compartmentd.memory.call import Call
from compartmentd.protocol.operations.memories import ForgetMemory, Forgotten, GetMemory, Stored

memory = Compartment()
text: str = memory.search("q", top_k=3)[0].text
memory.forget(memory.store("A claim", source="chat").id, shred=True)
memory.store("A claim")  # wrong
memory.search("q", top_k="3")  # wrong
memory.search("q")[0].txet  # wrong
memory.call(GetMemory("id")).shredded  # wrong

@handles(ForgetMemory)
def right(call: Call, given: ForgetMemory) -> Forgotten:
    return Forgotten(id=given.record_id)  # wrong

@handles(ForgetMemory)  # wrong
def other_reply(call: Call, given: ForgetMemory) -> Stored:
    raise NotImplementedError

@handles(ForgetMemory)  # wrong
def other_arguments(call: Call, given: GetMemory) -> Forgotten:
    raise NotImplementedError
"""


def test_mypy_checks_callers_and_handlers():
    command = [
        BIN / "mypy",
        "--follow-imports=silent",
        "--config-file=",
        "--cache-dir=.mypy_cache/tests",
        "-c",
        MISTAKES,
    ]
    said = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    marked = [number for number, line in enumerate(MISTAKES.split("\n"), 1) if line.endswith("# wrong")]
    assert sorted({int(number) for number in re.findall(r"<string>:(\d+): error", said)}) == marked, said
