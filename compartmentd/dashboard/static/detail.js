// The drawer that shows one memory: its source, its history and its relations.

import { feed, read } from "./api.js";
import { fill, h, icon, stored } from "./dom.js";
import * as format from "./format.js";
import { go } from "./navigation.js";
import { badges, empty, link, preview, relationList, tagChip } from "./parts.js";

const dialog = document.querySelector("dialog");
let update;

dialog.addEventListener("close", () => dialog.open || close());
dialog.addEventListener("click", (event) => event.target === dialog && close());

export function open(id) {
  const body = h("div.story");
  const shut = h("button.icon-button", { "aria-label": "Close", onclick: close }, icon("close"));
  fill(dialog, h("div.drawer", {}, h("header", {}, h("h2", {}, "Memory"), shut), body));
  if (!dialog.open) dialog.showModal();
  shut.focus();
  const load = () =>
    read("story", { record_id: id }).catch((error) => (error.code === "not_found" ? null : Promise.reject(error)));
  update = feed(body, load, (story) => fill(body, story ? told(story) : forgotten()));
  update();
}

export function refresh() {
  return update?.();
}

export function close() {
  update = undefined;
  dialog.close();
  dialog.replaceChildren();
}

function forgotten() {
  return empty("close", "No memory has this id", "It was forgotten or has expired, or the id is of another kind of record.");
}

function told({ memory, history, relations }) {
  const browse = (key, value) => link(key, stored(value), () => go("memories", { [key]: value }));
  const facts = {
    Source: stored(memory.source),
    "Stored by": memory.namespace.startsWith("packs/") ? "a pack" : browse("author", memory.author),
    Stored: format.time(memory.created),
    Learned: format.date(format.noon(memory.discovered)),
    Restated: memory.affirmed && format.time(memory.affirmed),
    Superseded: memory.superseded_at && format.time(memory.superseded_at),
    "Last day": memory.expires && format.date(format.noon(memory.expires)),
    Namespace: browse("namespace", memory.namespace),
    Tags: memory.tags.length && h("span.chips", {}, memory.tags.map((tag) => tagChip(tag))),
    Importance: String(memory.importance),
    Mirrors: memory.origin && stored(memory.origin),
    Id: h("code", {}, memory.id),
  };
  const rows = Object.entries(facts).filter(([, value]) => value);
  return [
    h("blockquote", {}, stored(memory.text)),
    h("p.about", {}, badges(memory)),
    h("dl", {}, rows.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])),
    history.length > 1 && [h("h3", {}, "History"), h("ol.history", {}, history.map((each) => version(each, memory)))],
    relations.length && [h("h3", {}, "Relations"), relationList(relations)],
    h("h3", {}, "To erase it"),
    h("code.command", {}, `compartment forget ${memory.id.slice(0, 12)}`),
  ];
}

function version(each, shown) {
  const text = stored(preview(each.text));
  return h(
    each.current ? "li.current" : "li",
    {},
    each.id === shown.id ? h("strong", {}, text) : link(each.id, text, () => open(each.id)),
    h(
      "span.about",
      {},
      h("b", {}, stored(each.author)),
      h("span", {}, format.time(each.created)),
      h("span", {}, each.current ? "current" : "superseded"),
    ),
  );
}
