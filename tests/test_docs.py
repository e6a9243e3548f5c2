"""The manual keeps up with the program."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

from compartmentd import errors
from compartmentd.cli.main import COMMANDS
from compartmentd.settings import Settings

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def test_the_tool_reference_is_up_to_date():
    assert (DOCS / "tools.md").read_text() == runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()


def test_every_command_error_and_setting_is_described():
    commands, settings = (DOCS / "commands.md").read_text(), (DOCS / "settings.md").read_text()
    codes = [kind.code for kind in vars(errors).values() if isinstance(kind, type)]
    assert [name for name in (*COMMANDS, *codes) if f"`{name}" not in commands] == []
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in settings] == []


def test_every_link_between_pages_leads_somewhere():
    pages = [ROOT / "README.md", *DOCS.glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_the_demo_finds_by_paraphrase_and_in_other_languages_and_then_locks():
    shown = subprocess.run(
        [sys.executable, ROOT / "examples/demo.py"], capture_output=True, text=True, check=True
    ).stdout
    answers = re.findall(r"-> (.*)  \[", shown)
    assert answers == [*runpy.run_path(str(ROOT / "examples/demo.py"))["MEMORIES"], "(nothing relevant)"]
    assert shown.count("the vault is locked") == 2
