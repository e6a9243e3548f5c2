from agent_homes import write
from compartmentd.agents.startup_files import estimate_tokens


def loads(home, host, *arguments):
    (found,) = [each for each in home.json("context", "audit", *arguments)["hosts"] if each["host"] == host]
    return {
        file["file"].removeprefix(f"{home.path}/"): (file["raw_chars"], file["injected_chars"], file["status"])
        for file in found["files"]
    }


def test_openclaw_files_are_held_to_each_limit_and_to_the_total(empty_home):
    write(empty_home.path, ".openclaw/openclaw.json", "{agents: {defaults: {bootstrapTotalMaxChars: 30000}}}")
    sizes = {"AGENTS": 25_000, "USER": 5000, "BOOTSTRAP": 7000, "MEMORY": 10, "TOOLS": 9}
    for name, size in sizes.items():
        write(empty_home.path, f".openclaw/workspace/{name}.md", "é" * size)
    assert list(loads(empty_home, "OpenClaw").values()) == [
        (25_000, 20_000, "truncated"),
        (5000, 4000, "truncated"),
        (7000, 6000, "truncated"),
        (10, 0, "over the limit"),
        (9, 0, "no longer loaded"),
    ]


def test_claude_code_follows_imports_and_cuts_its_memory_index(empty_home):
    project = empty_home.path / "shop"
    write(project, "CLAUDE.md", "See @docs/style.md and `@docs/quoted.md`")
    write(project, "docs/style.md", "@../CLAUDE.md")
    write(project, "docs/quoted.md", "not loaded")
    write(project, ".claude/rules/sql.md", "---\npaths: ['*.sql']\n---\n")
    index = f".claude/projects/{str(project).replace('/', '-').replace('_', '-')}/memory/MEMORY.md"
    write(empty_home.path, index, "- fact\n" * 300)
    assert loads(empty_home, "Claude Code", project) == {
        "shop/CLAUDE.md": (40, 40, "ok"),
        "shop/docs/style.md": (13, 13, "ok"),
        "shop/.claude/rules/sql.md": (25, 0, "loaded on demand"),
        index: (2100, 1400, "truncated"),
    }


def test_codex_gemini_and_hermes_each_pick_their_own_files(empty_home):
    project = empty_home.path / "shop"
    (project / ".git").mkdir(parents=True)
    write(project, "AGENTS.md", "字" * 10_000)
    write(project, "api/AGENTS.override.md", "a" * 5000)
    write(project, "api/AGENTS.md", "b" * 21_000)
    write(project, "GEMINI.md", "\ufeffone\r\ntwo")
    assert loads(empty_home, "Codex CLI", "shop/api") == {
        "shop/AGENTS.md": (10_000, 10_000, "ok"),
        "shop/api/AGENTS.override.md": (5000, 32_768 - 30_000, "truncated"),
    }
    assert loads(empty_home, "Gemini CLI", "shop/api") == {"shop/GEMINI.md": (7, 7, "ok")}
    assert loads(empty_home, "Hermes Agent", "shop/api") == {"shop/api/AGENTS.md": (21_000, 20_000, "truncated")}


def test_our_own_overhead_is_shown_without_a_vault(empty_home):
    assert 3000 < empty_home.json("context", "audit")["compartment"]["injected_chars"] < 8000
    assert "tool list" in empty_home.run("context", "audit").stdout
    assert "not a folder" in empty_home.run("context", "audit", "absent", status=2).stderr


def test_dense_scripts_cost_more_tokens():
    assert [estimate_tokens(each * 40) for each in "aя字"] == [10, 20, 40]


def test_any_other_word_is_a_query(shared_home, shim, namespace):
    shim.store("The ferry leaves at nine", namespace=namespace, importance=0.1)
    shim.store("Mira prefers green tea", namespace=namespace, importance=0.9)
    reply = shared_home.json("context", "when", "does the ferry leave", "--namespace", namespace)
    assert reply["results"][0]["text"] == "The ferry leaves at nine"
