import json
import shutil
import subprocess

from harness import PASSPHRASE, eventually

OVEN = "The bakery's oven is serviced by Quill Heating every March"


def test_an_edit_supersedes_what_it_changed(shared_session):
    session = shared_session
    session.write("kiln.md", "---\nname: kiln\ntype: project\n---\n- The kiln runs at 1200 C\n- Firing is on Fridays\n")
    namespace = "captures/" + session.memory.parent.name
    old = session.home.json("search", "kiln runs at", "--namespace", namespace)["results"][0]
    assert old["source"] == "kiln.md:5"
    session.write("kiln.md", "- The kiln runs at 1250 C\n- Firing is on Fridays\n")
    assert session.captured() == ["The kiln runs at 1250 C", "kiln: Firing is on Fridays"]
    replaced = session.home.json("get", old["id"])
    assert replaced["author"] == "claude"
    assert session.home.json("get", replaced["superseded_by"])["text"] == "The kiln runs at 1250 C"


def test_a_renamed_file_keeps_its_claims_and_a_deleted_one_does_not(shared_session):
    session = shared_session
    session.write("old.md", "- The loom needs oil weekly\n- The loom is on loan\n")
    session.write("new.md", "- The loom needs oil weekly\n")
    (session.memory / "old.md").unlink()
    session.write("MEMORY.md", "# Memory\n")
    assert session.captured() == ["The loom needs oil weekly"]


def test_a_file_deleted_from_the_shell_is_noticed_at_the_next_prompt(shared_session):
    session = shared_session
    session.write("a.md", "- The loom needs oil weekly\n")
    session.write("b.md", "- The loom is on loan\n")
    (session.memory / "a.md").unlink()
    (session.memory / "b.md").rename(session.memory / "c.md")
    eventually(lambda: "oil" not in session.prompt("hello") and session.captured() == ["The loom is on loan"])
    shutil.rmtree(session.memory)
    eventually(lambda: "oil" not in session.prompt("hello") and session.captured() == [])


def test_only_memory_files_are_captured(shared_session):
    session, outside = shared_session, shared_session.project / "memory/notes.md"
    outside.parent.mkdir()
    outside.write_text("- A file of the project")
    session.hook("capture", "PostToolUse", tool_input={"file_path": str(outside)})
    session.write("data.txt", "Not Markdown")
    (session.memory / "link.md").symlink_to(outside)
    (session.memory / "older.md").write_text("- Written before the hooks were installed")
    session.write("new.md", "- Written now by the agent")
    assert session.captured() == ["Written now by the agent"]

    settings = session.project / ".claude/settings.local.json"
    settings.parent.mkdir()
    settings.write_text(json.dumps({"autoMemoryDirectory": str(outside.parent)}))
    session.hook("capture", "PostToolUse", tool_input={"file_path": str(outside)})
    session.wait()
    assert "A file of the project" in session.captured()


def test_feeding_recall_to_capture_makes_no_memories(home, session):
    home.run("store", OVEN, "--source", "test")
    text = ""
    for turn in range(25):
        session.id = str(turn)
        printed = session.hook("recall", "SessionStart", source="compact")
        injected = json.loads(printed)["hookSpecificOutput"]["additionalContext"]
        assert OVEN in injected
        text += [printed, injected, f"- {OVEN}", "> " + injected.replace("\n", "\n> ")][turn % 4] + "\n\n"
        session.write("notes.md", text)
    assert home.json("status")["organic_records"] == 1


def test_captures_stay_in_their_project(shared_home, namespace, open_session):
    bakery, clinic = (open_session(shared_home, f"{namespace}/{name}/site") for name in ("bakery", "clinic"))
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    for words in (["init"], ["commit", "--allow-empty", "-m", "start"], ["worktree", "add", "../../tree"]):
        subprocess.run([*git, *words], cwd=bakery.project, env=shared_home.env, check=True, capture_output=True)
    bakery.write("oven.md", OVEN)
    question = "who services the bakery's oven"
    assert OVEN not in clinic.prompt(question) + clinic.start()
    for folder in ("bakery/site/src", "tree"):
        assert OVEN in open_session(shared_home, f"{namespace}/{folder}").prompt(question)
    open_session(shared_home, f"{namespace}/tree").write("flour.md", "The flour comes from Alder Mill")
    assert "The flour comes from Alder Mill" in bakery.captured()


def test_what_was_written_while_locked_is_caught_up(home, session):
    home.run("lock")
    session.write("oven.md", OVEN, wait=False)
    assert home.files_holding("Quill") == [(session.memory / "oven.md", "Quill")]
    home.unlock()
    assert session.captured() == [OVEN]

    home.run("lock")
    session.write("oven.md", "The oven is fired with alder", wait=False)
    with home.client() as panel:
        panel.call("unlock", passphrase=PASSPHRASE)
    eventually(lambda: not session.prompt("hello") and session.captured() == ["The oven is fired with alder"])
