// A browser writes each address into its history on disk, so an address holds only a view's name.

export const events = new EventTarget();

/** Open a view. `wish` is what it should start with, such as a tag to filter by. */
export function go(view, wish = {}) {
  events.dispatchEvent(new CustomEvent("go", { detail: { view, wish } }));
}

export function openMemory(id) {
  events.dispatchEvent(new CustomEvent("memory", { detail: id }));
}
