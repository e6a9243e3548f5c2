// The pieces that several views share.

import { h, icon, stored } from "./dom.js";
import * as format from "./format.js";
import { go, openMemory } from "./navigation.js";

const LONGEST_PREVIEW = 400;

export function heading(title, about, ...tools) {
  return h("header.heading", {}, h("div", {}, h("h1", {}, title), h("p", {}, about)), tools);
}

export function card(title, ...children) {
  return h("section.card", {}, h("h2", {}, title), children);
}

export function empty(picture, title, advice, ...more) {
  return h("div.empty", {}, icon(picture), h("h3", {}, title), h("p", {}, advice), more);
}

export function command(line) {
  return h("code.command", {}, line);
}

export function link(key, label, onclick) {
  return h("button.link", { "data-key": key, onclick }, label);
}

export function tagChip(tag, count) {
  const onclick = () => go("memories", { tags: [tag] });
  return h("button.chip", { "data-key": `#${tag}`, onclick }, stored(tag), count && h("small", {}, format.number(count)));
}

/** Rows of `{label, count, onclick}`, each with a bar in proportion. */
export function bars(rows) {
  const most = Math.max(...rows.map((row) => row.count));
  const bar = ({ label, count, onclick }) =>
    h(
      "button.bar",
      { "data-key": label, onclick, vars: { "--share": count / most } },
      stored(label),
      h("span.count", {}, format.number(count)),
    );
  return h("div.bars", {}, rows.map(bar));
}

export function badges(memory) {
  const badge = (tone, text) => h(`span.badge.${tone}`, {}, text);
  const days = memory.expires && format.daysUntil(memory.expires);
  const ending = memory.expired ? "expired" : "expires";
  return [
    memory.quarantined && badge("danger", "quarantined"),
    memory.superseded_by && badge("plain", "superseded"),
    memory.expires && badge(days <= 7 ? "warning" : "plain", `${ending} ${format.nearDay(memory.expires)}`),
    memory.kind === "opinion" && badge("calm", "opinion"),
    memory.importance >= 0.8 && badge("accent", "important"),
  ];
}

export function preview(text) {
  return text.length > LONGEST_PREVIEW ? `${text.slice(0, LONGEST_PREVIEW).toWellFormed()}…` : text;
}

/** `decorate` may mark up a text, and `aside` gives what stands beside it. */
export function memoryList(memories, { decorate, aside } = {}) {
  const row = (memory) =>
    h(
      "li",
      {},
      h(
        "button.memory",
        { "data-key": memory.id, onclick: () => openMemory(memory.id) },
        h("span.text", {}, stored(preview(memory.text), decorate)),
        h(
          "span.about",
          {},
          badges(memory),
          h("b", {}, stored(memory.author ?? memory.source)),
          h("span", {}, memory.created ? format.ago(memory.created) : format.nearDay(memory.discovered)),
          memory.namespace && h("span", {}, stored(memory.namespace)),
          (memory.tags ?? []).slice(0, 5).map((tag) => h("span.tag", {}, stored(tag))),
        ),
        aside?.(memory),
      ),
    );
  return h("ul.memories", {}, memories.map(row));
}

export function relationList(relations, focus = (entity) => go("graph", { entity })) {
  const end = (relation, side) =>
    link(`${relation.id} ${side}`, stored(preview(relation[side])), () => focus(relation[side]));
  const row = (relation) =>
    h(
      relation.valid_to != null && relation.valid_to < format.now() ? "li.ended" : "li",
      {},
      h(
        "span.triple",
        {},
        [end(relation, "subject"), " ", h("i", {}, stored(preview(relation.predicate))), " ", end(relation, "object")],
      ),
      h(
        "span.about",
        {},
        badges(relation),
        format.period(relation) && h("span", {}, format.period(relation)),
        relation.src_id && link(`${relation.id} source`, "source", () => openMemory(relation.src_id)),
      ),
    );
  return h("ul.relations", {}, relations.map(row));
}

/** A box for stored or private text, which the browser must neither keep nor send to a spelling service. */
export function searchBox(label, attributes) {
  const quiet = { type: "search", autocomplete: "off", spellcheck: "false", maxlength: 1000 };
  return h("input", { ...quiet, "aria-label": label, placeholder: label, ...attributes });
}
