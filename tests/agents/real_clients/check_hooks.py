"""The real agents send what our hooks inject. Each talks to `stand_in.py`, and on Linux can reach nothing else."""

import json
import sys
from pathlib import Path

import pytest

from agent_homes import write
from harness import new_repository
from tests.agents.real_clients.check_clients import ask_codex, integrate, run

BRIEFED, RECALLED = "Mira is allergic to walnuts", "The Lantern billing service uses the PostgreSQL database"
QUESTION = "Which database does the Lantern billing service use?"
CODEX = (
    "codex",
    "exec",
    "-c",
    'model_providers.local={name="local",base_url="{url}/v1"}',
    "-c",
    "model_provider=local",
)
GEMINI = ("gemini", "--model", "gemini-2.5-flash")
# How each is given a prompt in a new session, and in the last one.
COMMANDS = {
    "claude": (("claude", "--print"), ("claude", "--continue", "--print")),
    "codex": (CODEX, (*CODEX, "resume", "--last")),
    "gemini": ((*GEMINI, "--prompt"), (*GEMINI, "--resume", "latest", "--prompt")),
}
STAND_IN = {
    "ANTHROPIC_BASE_URL": "{url}",
    "ANTHROPIC_API_KEY": "stand-in",
    "GOOGLE_GEMINI_BASE_URL": "{url}",
    "GEMINI_API_KEY": "stand-in",
}
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


@pytest.fixture
def home(home):
    """A vault in which one memory is in the briefing, and the other is crowded out of it."""
    home.env |= STAND_IN
    new_repository(home.path)
    write(home.path, ".codex/config.toml", "check_for_update_on_startup = false\n[analytics]\nenabled = false\n")
    write(home.path, ".gemini/settings.json", json.dumps(GEMINI_SETTINGS))
    write(home.path, ".gemini/trustedFolders.json", json.dumps({str(home.path): "TRUST_FOLDER"}))
    items = [{"text": BRIEFED, "importance": 1}, {"text": RECALLED, "importance": 0.1}]
    items += [{"text": f"Bed {n} of the garden was sown in week {n + 7}", "importance": 0.8} for n in range(80)]
    with home.client() as client:
        client.call("import_records", items=items, source="test")
    return home


def sent(home, name, prompt, *, resume=False):
    """The last request that the agent made of its model."""
    log = write(home.path, "requests.jsonl", "")
    stand_in = (sys.executable, Path(__file__).with_name("stand_in.py"), log)
    run(home, *stand_in, *COMMANDS[name][resume], prompt)
    return [line for line in log.read_text().splitlines() if prompt in line][-1]


def trust_in_codex(home):
    """What the user does with `/hooks`."""
    hooks = ask_codex(home, "hooks/list")["data"][0]["hooks"]
    with open(home.path / ".codex/config.toml", "a") as config:
        config.writelines(
            f'\n[hooks.state."{each["key"]}"]\ntrusted_hash = "{each["currentHash"]}"\n' for each in hooks
        )


def connect(home, name):
    integrate(home, name)
    if name == "codex":
        trust_in_codex(home)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_briefing_and_the_recalled_memory_reach_the_api_once(home, name):
    connect(home, name)
    request = sent(home, name, "Good morning")
    assert (request.count(BRIEFED), request.count(RECALLED)) == (1, 0)
    for resume in (False, True):
        request = sent(home, name, QUESTION + " Once more." * resume, resume=resume)
        assert (request.count(BRIEFED), request.count(RECALLED)) == (1, 1)
    home.run("integrate", name, "--remove")
    assert "[memory " not in sent(home, name, QUESTION)


@pytest.mark.parametrize("name", COMMANDS)
def test_an_agent_is_held_to_its_own_grants(home, name):
    connect(home, name)
    home.run("store", "The kiln is fired on Fridays", "--source", "test", "--namespace", "pottery")
    home.confirmed("grant", name, "pottery", "ro")
    request = sent(home, name, QUESTION)
    assert "The kiln is fired" in request and BRIEFED not in request and RECALLED not in request


@pytest.mark.parametrize(("name", "file"), [("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")])
def test_an_entry_copied_from_claude_code_acts_as_the_host_that_runs_it(home, name, file):
    integrate(home, name)
    write(home.path, file, (home.path / file).read_text().replace(f"recall --caller {name}", "recall --caller claude"))
    if name == "codex":
        trust_in_codex(home)
    home.confirmed("grant", name, "*", "rw")
    home.confirmed("grant", "claude", "main", "none")
    request = sent(home, name, QUESTION)
    assert (request.count(BRIEFED), request.count(RECALLED)) == (1, 1)


def test_codex_runs_the_hooks_only_once_they_are_trusted(home):
    integrate(home, "codex")
    assert home.json("hook", "status")["awaiting_trust"]
    assert BRIEFED not in sent(home, "codex", QUESTION)
    trust_in_codex(home)
    assert not home.json("hook", "status")["awaiting_trust"]
    assert BRIEFED in sent(home, "codex", QUESTION)
