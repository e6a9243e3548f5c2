"""The right memory comes first: by project, after a change, for the owner, by date, and in a briefing."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from harness import Home, new_repository

TODAY = datetime.now(UTC).date()


def on(days, spelling="%-d %B %Y"):
    return (TODAY + timedelta(days)).strftime(spelling)


def ago(days):
    return str(TODAY - timedelta(days))


def hook(home, folder=None, prompt=None):
    event = {"hook_event_name": "UserPromptSubmit" if prompt else "SessionStart", "source": "startup", "prompt": prompt}
    printed = home.run("hook", "recall", stdin=json.dumps(event | {"cwd": str(folder or home.path)})).stdout
    return json.loads(printed or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def texts(rows):
    return [row["text"] for row in rows]


HOME_LIFE = {
    "name": "The user is Odile Marchetti, a freelance translator in Lyon.",
    "allergy": "Odile bị dị ứng nặng với đậu phộng.",
    "bike": "Odile cycles to the co-working space on most days.",
    "wife": "Odile's wife is Hanna.",
    "job": "Hanna teaches chemistry at a secondary school.",
    "other_job": "Bastien teaches history at the university.",
    "other_allergy": "Bastien is allergic to cats.",
    "birthday": "Ruxandra was born in Cluj.",
    "tomorrow": f"Odile has a dentist appointment on {on(1)} at 9:30.",
    "later": f"Odile has a dentist appointment on {on(40)} at 14:00.",
    "passed": f"Odile has a dentist appointment on {on(-20)} at 11:00.",
}


@pytest.fixture(scope="module")
def life():
    with Home() as home:
        home.init()
        home.folders = {name: new_repository(home.path / name) for name in ("ledger", "trailmap")}
        home.agents = {name: home.shim(cwd=folder) for name, folder in home.folders.items()}
        home.agent = home.shim()
        for text in HOME_LIFE.values():
            home.agent.store(text, discovered=ago(25))
        ledger, trailmap = home.agents.values()
        ledger.store("Never commit to main; every change needs a reviewed pull request.", discovered=ago(90))
        trailmap.store("Commit straight to main, without pull requests.", discovered=ago(80))
        trailmap.store("The map tiles are cached in Cloudflare R2.", discovered=ago(80))
        trailmap.store("Odile is vegetarian and does not eat fish either.", discovered=ago(80))
        home.old = ledger.store("Priya owns the payments module.", discovered=ago(70))
        home.new = ledger.store("Tomas took over the payments module after Priya left.", discovered=ago(10))
        ledger.store("Fixed the rounding bug in credit notes; the refund test still fails.", discovered=ago(1))
        yield home


def test_each_project_gets_its_own_rule(life):
    for name, own, other in (("ledger", "Never commit", "straight"), ("trailmap", "straight", "Never commit")):
        assert own in life.agents[name].search("Can I commit to main?")[0]
        injected = hook(life, life.folders[name], "Can I commit to main?")
        assert own in injected and other not in injected
        assert own in hook(life, life.folders[name]) and other not in hook(life, life.folders[name])


def test_another_projects_memory_is_found_by_a_search_and_labelled(life):
    question = "where are trailmap's map tiles cached?"
    assert life.agents["ledger"].call("memory_search", query=question)["results"][0]["project"] == "trailmap"
    assert "project" not in life.agents["trailmap"].call("memory_search", query=question)["results"][0]
    assert "R2" not in hook(life, life.folders["ledger"], question)


def test_what_is_about_the_person_holds_in_every_project(life):
    assert "vegetarian" in hook(life, life.folders["ledger"], "Am I a vegetarian?")
    assert "project" not in life.agents["ledger"].call("memory_search", query="Am I a vegetarian?")["results"][0]


def test_a_convention_stays_in_its_project_however_it_is_worded(home):
    kiln, ferry = (new_repository(home.path / name) for name in ("kiln", "ferry"))
    home.shim().store("Commit messages are written in English.", discovered=ago(30))
    agent = home.shim(cwd=kiln)
    agent.store("Commit messages are now written in Italian.", scope="project")
    agent.store("The user wants to commit straight to main in this project.")
    for text in (
        "For kiln, the user wants no docstrings.",
        "We use Tailwind for styling.",
        "Priya owns the payments module.",
    ):
        agent.store(text)
    assert hook(home, ferry).count("[memory") == 1 and hook(home, kiln).count("[memory") == 6
    first = home.shim(cwd=ferry).call("memory_search", query="what language are commit messages in")["results"][0]
    assert "English" in first["text"] and "outdated_by" not in first


def test_a_change_outdates_nothing_else_about_the_same_person(home):
    agent = home.shim()
    for text in ("Dario uses Neovim.", "Dario drives a Fiat Panda.", "Dario is a backend engineer in Trieste."):
        agent.store(text, discovered=ago(50))
    agent.store("Dario switched from Neovim to Zed.")
    assert texts(row for row in agent.call("memory_context")["results"] if "outdated_by" in row) == [
        "Dario uses Neovim."
    ]


def test_scope_overrules_the_guess(home):
    here, there = (new_repository(home.path / name) for name in ("here", "there"))
    agent = home.shim(cwd=here)
    convention = agent.store("The map tiles are cached in Cloudflare R2.", scope="everywhere")
    agent.store("Odile is vegetarian and does not eat fish either.", scope="project")
    assert "R2" in hook(home, there) and "vegetarian" not in hook(home, there) and "vegetarian" in hook(home, here)
    agent.call("memory_update", record_id=convention, scope="project")
    assert hook(home, there) == ""


def test_a_successor_comes_ahead_and_the_old_memory_is_marked(life):
    agent, folder = life.agents["ledger"], life.folders["ledger"]
    assert agent.search("Who owns payments?")[0].startswith("Tomas")
    in_old_words = "which module does Priya own"
    for reply in (agent.call("memory_search", query=in_old_words), agent.call("memory_context")):
        rows = {row["id"]: row for row in reply["results"]}
        assert list(rows).index(life.new) < list(rows).index(life.old)
        assert rows[life.old]["outdated_by"] == [life.new] and "outdated_by" not in rows[life.new]
    assert hook(life, folder, in_old_words).splitlines()[1].endswith("after Priya left.")
    injected = hook(life, folder)
    assert injected.index("Tomas took") < injected.index(f"module. (probably outdated by memory {life.new[:12]})")
    line = next(line for line in injected.splitlines() if "outdated" in line)
    assert agent.store(line) == life.old


def test_what_is_not_trusted_outdates_nothing(home):
    agent = home.shim()
    old = agent.store("Priya owns the payments module.", discovered=ago(70))
    agent.store("Tomas took over the payments module after Priya left.", quarantined=True)
    agent.store("Tomas took over the payments module after Priya left.", namespace="peer/stranger")
    found = agent.call("memory_search", query="Who owns payments?", top_k=3)["results"]
    assert old in [row["id"] for row in found] and not any("outdated_by" in row for row in found)


def test_only_a_search_about_the_past_reaches_what_was_superseded(home):
    agent = home.shim()
    old = agent.store("Odile lives in Grenoble.", discovered=ago(400))
    new = agent.store("Odile lives in Lyon.", supersedes=[old])
    for _ in range(2):
        first = agent.call("memory_search", query="Where did Odile live before she moved to Lyon?")["results"][0]
        assert (first["id"], first["superseded_by"], first["current"]) == (old, new, False)
        assert agent.search("Where does Odile live?", top_k=5, namespace="main") == ["Odile lives in Lyon."]
        assert "Odile lives in Grenoble." in agent.search("Where does Odile live?", past=True, top_k=2)
        assert "Grenoble" not in str(agent.search("Where did Odile live before?", past=False, top_k=5))
        unasked = (
            hook(home, prompt="Where did Odile live before?"),
            hook(home),
            agent.call("memory_context", query="Grenoble before"),
        )
        assert "Grenoble" not in str(unasked)
        home.restart()
    agent.call("memory_forget", record_id=new)
    assert agent.search("Grenoble", past=True, top_k=5, namespace="main") == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What am I allergic to?", "allergy"),
        ("user's allergies", "allergy"),
        ("what subject does my wife teach", "job"),
        ("what do I have tomorrow?", "tomorrow"),
        ("¿qué tengo mañana?", "tomorrow"),
        ("when is my next dentist appointment", "tomorrow"),
    ],
)
def test_the_owner_their_people_and_their_days_are_understood(life, question, answer):
    assert life.agent.search(question)[0] == HOME_LIFE[answer]
    assert HOME_LIFE[answer] in hook(life, prompt=question)


def test_a_relation_says_who_has_a_role(life):
    question = "where was my sister born?"
    life.agent.store("Ilinca was born in Sibiu.")
    for name in ("Ruxandra", "Ilinca"):
        link = life.agent.call("memory_link", subject=name, predicate="sister_of", object="Odile Marchetti")
        assert life.agent.search(question, top_k=1)[0].startswith(name)
        life.agent.call("memory_unlink", relation_id=link["id"])


def test_tomorrow_is_the_clients(home):
    zones = {"Etc/GMT-14": (14, "a haircut"), "Etc/GMT+12": (-12, "a piano lesson")}
    for hours, event in zones.values():
        home.shim().store(f"Odile has {event} on {(datetime.now(UTC) + timedelta(days=1, hours=hours)).date()}")
    for zone, (_, event) in zones.items():
        assert event in home.shim(env={"TZ": zone}).search("what is on tomorrow?")[0]


def test_the_owner_sees_and_corrects_who_they_are_taken_to_be(life):
    question = "What am I allergic to?"
    assert life.json("owner") == {"names": ["Odile"], "stated": False}
    assert life.run("owner", "Dr. Bastien Roy").stdout == "You are Dr. Bastien Roy.\n"
    life.run("owner", "", status=2)
    assert life.agent.search(question)[0] == HOME_LIFE["other_allergy"]
    assert life.json("owner", "Odile", "奥迪") == {"names": ["Odile", "奥迪"], "stated": True}
    assert "suggest that you are Odile" in life.run("owner", "--guess").stdout
    assert life.agent.search(question)[0] == HOME_LIFE["allergy"]
    assert "searched for" in life.run("owner", "?", status=2).stderr


def test_everything_about_a_topic_is_broad_and_a_cut_is_told(home):
    facts = "plays the oboe,hates olives,lives in Porto,has twins,drives a Skoda,runs marathons,is a vet,keeps bees,"
    facts += "speaks Basque,collects stamps,turned forty in May,is afraid of flying"
    agent = home.shim()
    about = [f"Zoltan {fact}." for fact in facts.split(",")]
    agent.call("memory_store_many", source="t", facts=[{"text": text} for text in (*about, *HOME_LIFE.values())])
    assert set(agent.search("everything about Zoltan")) == set(about)
    reply = agent.call("memory_search", query="Zoltan")
    assert len(reply["results"]) + reply.get("left_out", 0) == len(about)


def test_a_near_miss_is_only_a_maybe_and_a_hook_stays_quiet(life):
    reply = life.agent.call("memory_search", query="what is Bastien's phone number")
    assert reply["results"] == [] and 0 < len(reply["maybe"]) <= 3 and "Bastien" in reply["maybe"][0]["text"]
    assert "Maybe:" in life.run("search", "what is Bastien's phone number").stdout
    for prompt in ("what is Bastien's phone number", "thanks, looks good", "what is the capital of Peru?"):
        assert hook(life, prompt=prompt) == ""


def test_starter_facts_come_only_for_general_knowledge(life):
    assert "6379" in life.agent.search("default port of Redis")[0]
    reply = life.agents["ledger"].call("memory_search", query="which port does our Redis use?")
    assert reply["results"] == []


def test_a_briefing_has_each_section_and_no_flood_crowds_out_what_is_essential(life):
    agent, essential = life.agents["ledger"], "Odile must never be booked on a flight with a stopover in winter."
    agent.store(essential, importance=0.9, discovered=ago(900))
    rule = "Odile wants concise answers without a closing summary."
    for text in (rule, "Odile asked for concise answers and no wrap-up summary."):
        agent.store(text)
    flood = [
        {"text": f"Parcel {number} was delivered to locker {number % 7}.", "importance": 0.8} for number in range(80)
    ]
    life.agent.call("memory_store_many", source="t", facts=flood)
    for briefing in (hook(life, life.folders["ledger"]), str(texts(agent.call("memory_context")["results"]))):
        for wanted in (essential, HOME_LIFE["name"], HOME_LIFE["tomorrow"], "Never commit to main", "rounding bug"):
            assert wanted in briefing
        assert briefing.count("concise answers") == 1 and HOME_LIFE["passed"] not in briefing


def test_a_restricted_callers_replies_do_not_depend_on_what_it_may_not_read(home):
    folder = new_repository(home.path / "ledger")
    owner, guest = home.shim("--caller", "claude", cwd=folder), home.shim("--caller", "guest", cwd=folder)
    home.confirmed("grant", "claude", "*", "rw")
    home.confirmed("grant", "guest", "main", "rw")
    for text in (*HOME_LIFE.values(), "Priya owns the payments module.", "Ilinca was born in Sibiu."):
        guest.store(text, discovered=ago(30))
    questions = (
        "Who owns payments?",
        "What am I allergic to?",
        "where was my sister born",
        "what's on tomorrow",
        "who owned payments before",
    )

    def replies():
        return [guest.call("memory_search", query=each) for each in questions], guest.call("memory_context")

    before = replies()
    hidden = "Tomas took over the payments module after Priya left.", "Odile's sister is Ilinca.", f"Lunch on {on(1)}."
    for text in (*hidden, *(f"The user is Bastien, who likes route {number}." for number in range(30))):
        last = owner.store(text, namespace="private")
    owner.store("Priya owned payments until May.", supersedes=[last])
    owner.store("The user's name is Bastien", namespace="private", tags=["compartment:owner"])
    owner.call("memory_link", subject="Odile", predicate="sister", object="Ruxandra", namespace="private")
    assert replies() == before
