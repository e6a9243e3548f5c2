"""Store, search and forget, in an unlocked vault."""

from compartmentd import Compartment

with Compartment(caller="my-script") as memory:
    stored = memory.store("Mira is allergic to peanuts", source="chat")
    hits = memory.search("what can't Mira eat?")
    print(hits[0].text)
    memory.forget(stored.id)
