"""The tab that lists, searches and forgets memories."""

from __future__ import annotations

import tkinter as tk
from functools import partial
from tkinter import ttk

from compartmentd.panel import look
from compartmentd.panel.actions import Actions
from compartmentd.panel.background import Background
from compartmentd.panel.look import GAP
from compartmentd.protocol.operations.memories import ForgetMemory, ListedMemory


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
