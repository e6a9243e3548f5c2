"""The provider as it is installed, with a stand-in for the one class that it takes from Hermes."""

import importlib.util
import json
import sys
from types import SimpleNamespace

import pytest

from compartmentd.agents import hermes
from compartmentd.client.options import Options

FACT, QUESTION = "Mira's bike is a green Brompton", "what bike does Mira have"
CONFIG = "# mine\nmodel: local\nmemory:\n  memory_enabled: true\n"


def move_in(home, monkeypatch, config=CONFIG):
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)
    file = home.path / ".hermes/config.yaml"
    file.parent.mkdir()
    file.write_text(config)
    return file


def test_it_is_installed_once_and_removed_whole(empty_home, monkeypatch):
    config = move_in(empty_home, monkeypatch)
    assert [hermes.install(Options()) for _ in range(2)] == [True, False]
    assert hermes.installed() and config.read_text().startswith(CONFIG + "  provider: ")
    assert [hermes.uninstall(), hermes.uninstall()] == [True, False]
    assert config.read_text() == CONFIG and not list((config.parent / "plugins").iterdir())


def test_another_provider_stays(empty_home, monkeypatch):
    config = move_in(empty_home, monkeypatch, "memory:\n  provider: honcho\n")
    with pytest.raises(hermes.OtherProvider):
        hermes.install(Options())
    assert config.read_text() == "memory:\n  provider: honcho\n"


@pytest.fixture
def chat(home, monkeypatch):
    folder = move_in(home, monkeypatch).parent / "plugins/compartment"
    hermes.install(Options())
    settings = json.loads((folder / "settings.json").read_text())
    (folder / "settings.json").write_text(json.dumps(settings | {"owners": ["telegram:1"]}))
    spec = importlib.util.spec_from_file_location(home.path.name, folder / "__init__.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, "agent.memory_provider", SimpleNamespace(MemoryProvider=object))
    monkeypatch.setitem(sys.modules, spec.name, module)
    spec.loader.exec_module(module)

    def opened(**who):
        provider = module.CompartmentProvider()
        assert provider.is_available()
        provider.initialize(repr(who), **who)
        return provider

    return opened


def call(provider, tool, **arguments):
    return json.loads(provider.handle_tool_call(tool, arguments))


def test_each_chat_sees_what_is_its_own(chat):
    owner = chat(platform="cli")
    assert "memory_search" in [tool["name"] for tool in owner.get_tool_schemas()]
    stored = call(owner, "memory_store", text=FACT, source="chat", scope="everywhere")
    assert (stored["duplicate"], call(owner, "memory_get", record_id=stored["id"])["scope"]) == (False, "everywhere")
    assert owner.prefetch(QUESTION).count(FACT) == 1 and owner.prefetch(QUESTION) == ""
    assert "Not yet in memory" in owner.on_pre_compress([])
    assert FACT in (resumed := owner.prefetch("go on")) and "memory_store_many" in resumed
    assert FACT in chat(platform="telegram", chat_type="dm", user_id="1").prefetch(QUESTION)

    stranger = chat(platform="telegram", chat_type="dm", user_id="12")
    call(stranger, "memory_store", text="Mira's bike was borrowed by Olek", source="chat")
    assert "Olek" in (shown := stranger.prefetch(QUESTION)) and FACT not in shown
    for other in (
        chat(platform="telegram", chat_type="group", user_id="1", chat_id="-5"),
        chat(platform="slack", chat_type="something new"),
        chat(platform="cron"),
    ):
        assert other.prefetch(QUESTION) == "" and call(other, "memory_search", query=QUESTION)["results"] == []
    helper = chat(platform="cli", agent_context="subagent")
    assert call(helper, "memory_store", text="Scratch work", source="chat")["error"]["code"] == "denied"
