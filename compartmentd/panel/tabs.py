"""The panel's tabs: memories, agents and options."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import font, ttk

from compartmentd.agents.connecting import Change, Standing, connect, disconnect, standings
from compartmentd.agents.known import Agent
from compartmentd.install import service
from compartmentd.panel import look
from compartmentd.panel.actions import Actions
from compartmentd.panel.background import Background
from compartmentd.panel.look import GAP
from compartmentd.protocol.operations.memories import ForgetMemory, ListedMemory

OURS = ("connected", "switched off", "stale")


class MemoriesTab(ttk.Frame):
    def __init__(self, parent: tk.Misc, actions: Actions, background: Background) -> None:
        super().__init__(parent, padding=GAP)
        self._actions, self._background = actions, background
        self._memories: dict[str, ListedMemory] = {}
        self._loading = self._stale = False

        top = ttk.Frame(self)
        top.pack(fill="x")
        ttk.Label(top, text="Search").pack(side="left", padx=(0, GAP))
        typed = self.register(self._typed)
        self._query = ttk.Entry(top, validate="key", validatecommand=typed)
        self._query.pack(fill="x")
        self._query.focus_set()
        self._caption = ttk.Label(self, style="Quiet.TLabel")
        self._caption.pack(anchor="w", pady=(GAP, 2))

        buttons = ttk.Frame(self)
        buttons.pack(side="bottom", fill="x")
        self._forget = ttk.Button(buttons, text="Forget…", command=lambda: self._ask(True))
        self._erase = ttk.Button(buttons, text="Erase it for good", command=self._erase_chosen)
        self._keep = ttk.Button(buttons, text="Keep it", command=lambda: self._ask(False))
        self._about = look.paragraph(self)
        self._about.pack(side="bottom", fill="x", pady=(2, GAP))
        self._text = look.paragraph(self, style="TLabel")
        self._text.pack(side="bottom", fill="x", pady=(GAP, 0))
        self._rows = look.listing(self)
        self._rows.bind("<<TreeviewSelect>>", lambda _: self._describe())
        self._describe()

    def refresh(self) -> None:
        """One request at a time, so fast typing queues no work and no answer overtakes a later one."""
        self._stale = self._loading
        if not self._loading:
            self._loading, query = True, self._query.get().strip()
            work = partial(self._actions.memories, query)
            self._background.run(self, work, partial(self._answered, query), self._loaded)

    def _typed(self) -> bool:
        self.after_idle(self.refresh)
        return True

    def _loaded(self) -> None:
        self._loading = False
        if self._stale:
            self.refresh()

    def _answered(self, query: str, memories: list[ListedMemory]) -> None:
        if query == self._query.get().strip():
            self._list(query, memories)
        self._loaded()

    def _list(self, query: str, memories: list[ListedMemory]) -> None:
        captions = ("Nothing relevant", "Matches") if query else ("Nothing is remembered yet", "Recent")
        self._caption.configure(text=captions[bool(memories)])
        listed = {memory.id: memory for memory in memories}
        if list(listed) != list(self._memories):
            self._memories = listed
            self._rows.delete(*(each for each in self._rows.get_children() if each not in listed))
            for position, (record_id, memory) in enumerate(listed.items()):
                if not self._rows.exists(record_id):
                    mark = "[quarantined] " * memory.quarantined
                    self._rows.insert("", position, record_id, text=mark + look.shown(memory.text))
                self._rows.move(record_id, "", position)
            if not self._rows.selection():
                self._describe()

    def _describe(self) -> None:
        memory = next((self._memories[each] for each in self._rows.selection()), None)
        sent = vars(memory) if memory else {}  # without the fields that have their default
        about = filter(None, map(sent.get, ("author", "discovered", "namespace", "source")))
        self._text.configure(text=look.shown(sent.get("text", "")))
        self._about.configure(text=look.shown(" · ".join(about)))
        look.enable(self._forget, memory)
        self._ask(False)

    def _ask(self, asking: bool) -> None:
        """`Keep it` takes the place of `Forget…`, so that a double click erases nothing."""
        for button in (self._forget, self._keep, self._erase):
            button.pack_forget()
        for button in (self._keep, self._erase) if asking else (self._forget,):
            button.pack(side="right", padx=(GAP, 0))
        if asking:
            self._keep.focus_set()

    def _erase_chosen(self) -> None:
        self._ask(False)
        actions, (record_id,) = self._actions, self._rows.selection()
        self._background.run(self, lambda: actions.call(ForgetMemory(record_id)), lambda _: self.refresh())


class AgentsTab(ttk.Frame):
    def __init__(self, parent: tk.Misc, actions: Actions, background: Background) -> None:
        super().__init__(parent, padding=GAP)
        self._background, self._options = background, actions.options
        self._found: dict[str, Standing] = {}
        self._busy = False
        buttons = ttk.Frame(self)
        buttons.pack(side="bottom", fill="x")
        self._connect = ttk.Button(
            buttons, text="Connect", command=lambda: self._change(lambda agent: connect(agent, self._options))
        )
        self._disconnect = ttk.Button(buttons, text="Disconnect", command=lambda: self._change(disconnect))
        for button in (self._connect, self._disconnect):
            button.pack(side="right", padx=(GAP, 0))
        self._note = look.paragraph(self, "Choose a client to connect.")
        self._note.pack(side="bottom", fill="x", pady=GAP)
        self._rows = look.listing(self, "state")
        self._rows.column("state", width=font.nametofont("TkDefaultFont").measure("another program  "), stretch=False)
        self._rows.bind("<<TreeviewSelect>>", lambda _: self._offer())
        self.bind("<Map>", lambda _: self._look())
        self._offer()

    def _look(self) -> None:
        self._background.run(self, lambda: standings(self._options.vault), self._list)

    def _list(self, found_all: list[Standing]) -> None:
        chosen = self._rows.selection()
        self._found = {each.agent.name: each for each in found_all if each.state != "not found"}
        self._rows.delete(*self._rows.get_children())
        for name, found in self._found.items():
            self._rows.insert("", "end", name, text=found.agent.title, values=(found.state,))
        self._rows.selection_set([name for name in chosen if name in self._found])
        if not self._found:
            self._note.configure(text="No MCP client was found. Install one and start it once, then look here again.")
        self._offer()

    def _offer(self) -> None:
        states = [] if self._busy else [self._found[name].state for name in self._rows.selection()]
        look.enable(self._connect, states)
        look.enable(self._disconnect, any(state in OURS for state in states))

    def _change(self, action: Callable[[Agent], Change]) -> None:
        agent = self._found[self._rows.selection()[0]].agent
        self._busy = True
        self._offer()
        self._note.configure(text=f"Setting up {agent.title}…")
        self._background.report("")
        self._background.run(self, lambda: action(agent), self._changed, self._settle)

    def _changed(self, change: Change) -> None:
        if change.error:
            self._background.report("; ".join(filter(None, map(change.error.get, ("message", "hint")))))
        outcome = {"failed": [], "unchanged": ["There was nothing to change."]}
        self._settle(*outcome.get(change.action, ["Done. Restart the client if it is running."]), *change.notes)

    def _settle(self, *notes: str) -> None:
        self._busy = False
        self._note.configure(text=" ".join(notes))
        self._look()


class OptionsTab(ttk.Frame):
    def __init__(self, parent: tk.Misc, actions: Actions, background: Background) -> None:
        super().__init__(parent, padding=GAP)
        self._options, self._background = actions.options, background
        self._switch(
            "Search the starter facts",
            "General facts about computing that come with Compartment. Your own memories rank above them.",
            actions.starter_facts,
            actions.switch_starter_facts,
        )
        self._switch(
            "Open this panel at login",
            "So that you can unlock the vault after a restart without a terminal.",
            service.has_login_item,
            self._start_at_login,
        )
        ttk.Button(self, text="Quit the panel", command=background.root.quit).pack(side="bottom", anchor="e")
        look.paragraph(self, look.shown(f"Vault: {actions.options.vault}")).pack(side="bottom", fill="x", pady=GAP)

    def _start_at_login(self, on: bool) -> None:
        if on:
            service.add_login_item(self._options)
        else:
            service.remove_login_item()

    def _switch(self, text: str, about: str, read: Callable[[], bool], write: Callable[[bool], None]) -> None:
        """It shows what is on disk, which the command line may change too."""
        background = self._background

        def show(on: bool) -> None:
            box.state(["!alternate", "!disabled", "selected" if on else "!selected"])

        def load(_: object = None) -> None:
            background.run(self, read, show)

        def save() -> None:
            on = box.instate(["selected"])
            look.enable(box, False)
            background.run(self, lambda: write(on), load, load)

        box = ttk.Checkbutton(self, text=text, command=save, state="disabled")
        box.pack(anchor="w", pady=(GAP, 0))
        look.paragraph(self, about).pack(fill="x", padx=(20, 0), pady=(0, GAP))
        self.bind("<Map>", load, add=True)
        load()
