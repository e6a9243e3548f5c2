"""The form that creates the vault, or unlocks it."""

import tkinter as tk
from collections.abc import Callable
from tkinter import filedialog, ttk

from compartmentd.panel import look
from compartmentd.panel.actions import Actions
from compartmentd.panel.background import Background
from compartmentd.panel.look import GAP

Check = Callable[[Callable[[], object]], None]  # has the window look at the vault's state, and then calls back

WELCOME = (
    "Choose the passphrase of your new vault. It cannot be recovered or reset: "
    "without it, nobody can open the vault, not even you."
)
LOCKED = "Until you unlock it, your agents cannot recall or store."


class UnlockForm(ttk.Frame):
    def __init__(
        self, parent: tk.Misc, actions: Actions, background: Background, check: Check, *, create: bool
    ) -> None:
        super().__init__(parent)
        self._actions, self._background, self._check, self._create = actions, background, check, create
        look.paragraph(self, WELCOME if create else LOCKED).pack(fill="x", pady=GAP)
        self._passphrase = self._field("Passphrase", show="•")
        self._again = self._field("The same again", show="•") if create else self._passphrase
        self._keyfile = self._field("Keyfile, as a second factor (optional)" if create else "Keyfile, if it has one")
        self._keyfile.insert(0, actions.usual_keyfile())
        ttk.Button(self._keyfile.master, text="Choose…", command=self._choose).pack(side="left", padx=(GAP, 0))
        self._remember = ttk.Checkbutton(self, text="Unlock from the keychain after a restart")
        self._remember.state(["!alternate"])
        self._remember.pack(anchor="w", pady=2 * GAP)
        text = "Create the vault" if create else "Unlock"
        self._button = ttk.Button(self, text=text, style="Accent.TButton", command=self._submit)
        self._button.pack(fill="x")
        self._passphrase.focus_set()

    def _field(self, label: str, show: str = "") -> ttk.Entry:
        ttk.Label(self, text=label).pack(anchor="w", pady=(GAP, 2))
        row = ttk.Frame(self)
        row.pack(fill="x")
        entry = ttk.Entry(row, show=show, exportselection=False)
        entry.pack(side="left", fill="x", expand=True)
        for key in ("<Return>", "<KP_Enter>"):
            entry.bind(key, lambda _: self._button.invoke())
        return entry

    def _choose(self) -> None:
        if (path := filedialog.askopenfilename(title="Keyfile")) and self.winfo_exists():
            self._keyfile.delete(0, tk.END)
            self._keyfile.insert(0, path)

    def _submit(self) -> None:
        background, passphrase = self._background, self._passphrase.get()
        if not passphrase:
            return background.report("the passphrase is empty")
        if passphrase != self._again.get():
            return background.report("the two passphrases differ")
        keyfile = self._keyfile.get().strip() or None
        remember = self._remember.instate(["selected"])
        background.report("")
        look.enable(self._button, False)
        # The window owns this work: the form is gone once the vault is open, yet the keychain may still fail.
        return background.run(
            background.root,
            lambda: self._actions.open_vault(passphrase, keyfile, create=self._create, remember=remember),
            lambda _: self._check(self._try_again),
            self._try_again,
        )

    def _try_again(self) -> None:
        if self.winfo_exists():
            look.enable(self._button, True)
            self._passphrase.selection_range(0, tk.END)
            self._passphrase.focus_set()
