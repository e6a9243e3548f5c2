"""After `integrate` and `--remove`, a config is byte for byte as it was, however it was written."""

from itertools import zip_longest

import pytest

from compartmentd.agents import hermes
from compartmentd.agents.connecting import connect, disconnect
from compartmentd.agents.hooks.entries import HOOKS
from compartmentd.agents.known import AGENTS, agent_named
from compartmentd.agents.server_entry import ServerEntry, read_entry
from compartmentd.client.options import Options

# KEY is where the client keeps its servers.
TEXTS = {
    ".json": [
        "{}\n",
        "{ }\n",
        "{\n}\n",
        "// nothing yet\n",
        "{ /* nothing yet */ }\n",
        "{\n  // nothing yet  \n}\n",
        '{"a":1}\n',
        '{\n\t"a": 1  \n\n}\n',
        '{\n  "a": 1}\n',
        '{\n  "a": 1, // mine \n}\n',
        '{ "a": 1, }\n',
        '{\n  "KEY": null\n}\n',
        '{"KEY":null,"a":1}\n',
        '{\n  "KEY": {\n  },\n  "a": 1\n}\n',
        '{\n  "KEY": { },\n  "a": 1\n}\n',
        '{\n  "KEY": {\n    // "w": {}\n  }\n}\n',
        '{\n  "KEY": {"w": {"command": "w"}}\n}\n',
        '{"hooks": {"SessionStart": [ ], "PreCompact": null, "PostToolUse": [\n]}}\n',
    ],
    ".toml": [
        'model = "local"\n',
        'model = "local"  \n\n\n',
        "# nothing yet\n",
        "[KEY]\n",
        "[KEY]\n# nothing yet\n\n[tui]\na = 1\n",
        "KEY = {}\n",
        "KEY = { }\n",
        'KEY = { w = { command = "w" } }\n',
        'KEY = {w={command="w"}} # mine\n',
        'KEY.w.command = "w"\n',
        '[KEY.w]\ncommand = "w"\n\n[tui]\na = 1\n# the end\n',
        '[KEY.w]\ncommand = "w"\n[[a]]\n[KEY.x]\nenv = {}\n  ',
    ],
    ".yaml": [
        "model: local\n",
        "model: local  \n\n\n",
        "\n# nothing yet  \n\n",
        "---\n",
        "---\nmodel: local\n...\n",
        "{}\n",
        "{ model: local }\n",
        "KEY:\n",
        "KEY:   # nothing yet\nmodel: local\n",
        "KEY: ~\nmemory: null\n",
        "KEY:  { }\nmemory:\n",
        "KEY:\n  # w: {}\nmemory: {}\n",
        "KEY: {w: {cmd: w}}\nmemory: {provider: ''}\n",
        "memory:\n  provider: ''  # mine\n  limit: 5\n",
        "memory:\n  provider:\n",
        "memory:\n  provider:   null\n",
        'memory:\n    provider: "Built-in"\n',
        "prompt: |\n  Be brief.\n\n",
        "prompt: |+\n  Be brief.\n\n",
    ],
}
HOOK_TEXTS = [
    '{"version": 1, "hooks": {}}\n',
    '{\n  "version": null,\n  "hooks": {"sessionStart": [], "BeforeAgent": [ ]}\n}\n',
    '{"hooks": {"sessionStart": [{"command": "a"}], "SessionStart": [{"hooks": [{"command": "a"}]}]}}\n',
]
SAVED_AS = {
    "as it is": lambda text: text,
    "no final newline": lambda text: text.rstrip("\n"),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CRLF, no final newline": lambda text: text.rstrip("\n").replace("\n", "\r\n"),
    "mixed endings": lambda text: text.replace("\n", "\r\n", 1),
}


def spellings(file, key, more=()):
    texts = ("", " \n\n", *TEXTS[file.suffix], *more) if file else ()
    return [
        (file, text)
        for text in sorted({save(each.replace("KEY", key)) for each in texts for save in SAVED_AS.values()})
    ]


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("hermes", "memory:\n  provider: ''\n  limit: 5\n"),
        ("hermes", "memory:\n  provider: builtin # mine\n"),
        ("codex", 'model = "local"'),
    ],
)
def test_the_command_gives_the_config_back(user, name, text):
    file = write(agent_named(name).config_path, text)
    user.run("integrate", name)
    assert name != "hermes" or hermes.installed()
    user.run("integrate", name, "--remove")
    assert file.read_bytes() == text.encode()


def test_what_the_user_changed_meanwhile_stays(user):
    text = "model: local\nmcp_servers:\nmemory:\n  provider: ''\n"
    file = write(hermes.HERMES.config_path, text)
    user.run("integrate", "hermes")
    write(file, "# mine\n" + file.read_text().replace("model: local", "model: remote"))
    user.run("integrate", "hermes", "--remove")
    assert file.read_text() == "# mine\n" + text.replace("local", "remote")


@pytest.mark.parametrize("agent", AGENTS, ids=lambda agent: agent.name)
def test_every_way_of_writing_a_config_survives(user, monkeypatch, agent):
    monkeypatch.setattr(ServerEntry, "probe", lambda _: [])  # a second each, and tested elsewhere
    hooks = HOOKS.get(agent.name)
    changed = []
    servers, entries = (
        spellings(agent.config_path, agent.servers[0]),
        spellings(hooks and hooks.path, "hooks", HOOK_TEXTS),
    )
    in_one_file = hooks and hooks.path == agent.config_path
    for texts in zip(sorted({*servers, *entries})) if in_one_file else zip_longest(servers, entries):
        originals = {write(file, text): text for file, text in filter(None, texts)}
        errors = [connect(agent, Options(), imports=False).error]
        connected = read_entry(agent, agent.open_config().editor) and (not hooks or hooks.installed().current)
        errors.append(disconnect(agent).error)
        now = {file: file.read_bytes().decode() for file in originals}
        if any(errors) or not connected or now != originals:
            changed.append((*originals.values(), *now.values(), *filter(None, errors)))
    assert not changed, "\n".join(map(repr, sorted(changed, key=repr)))
    assert not list((user.path / ".compartment").glob("state/*"))
