"""Run `compartment panel`, and answer each line of input with the texts on its screen and where they are."""

import json
import sys
import tkinter as tk
from tkinter import ttk

from compartmentd.cli.main import main


def texts(widget):
    if not widget.winfo_viewable():
        return
    left, top = widget.winfo_rootx(), widget.winfo_rooty()
    if isinstance(widget, ttk.Treeview):
        for row in filter(widget.bbox, widget.get_children()):
            text = " | ".join([widget.item(row, "text"), *widget.item(row, "values")])
            yield text, left + 40, top + widget.bbox(row)[1] + 5, ()
    elif isinstance(widget, ttk.Notebook):
        for x, index in {index: (x, index) for x in range(400, 0, -20) if (index := tab_at(widget, x)) != ""}.values():
            yield widget.tab(index, "text"), left + x, top + 12, ()
    elif isinstance(widget, ttk.Entry):
        yield "[entry]", left + 10, top + 10, widget.state()
    elif isinstance(widget, ttk.Label | ttk.Button | ttk.Checkbutton):
        yield str(widget.cget("text")), left + 10, top + 10, widget.state()
    for child in widget.winfo_children():
        yield from texts(child)


def tab_at(notebook, x):
    return notebook.tk.call(notebook, "identify", "tab", x, 12)


def mainloop(root):
    def answer(*_):
        if sys.stdin.readline():
            root.update_idletasks()
            print(json.dumps(list(texts(root))), flush=True)
        else:
            root.quit()

    root.createfilehandler(sys.stdin, tk.READABLE, answer)
    root.tk.mainloop()


tk.Tk.mainloop = mainloop
sys.exit(main("compartment", ["panel", *sys.argv[1:]]))
