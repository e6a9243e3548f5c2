import { feed, read } from "../api.js";
import { fill, h, stored } from "../dom.js";
import * as format from "../format.js";
import { openMemory } from "../navigation.js";
import { empty, heading, link, searchBox } from "../parts.js";

const PAGE = 50;
const MOST_LISTED = 1600;
const MOST_LINKED = 3;
const TONES = { wrote: "accent", erased: "danger", lost: "danger", read: "warning" };
const ON_MEMORIES = ["store", "import"];

export default function audit(root) {
  let limit = PAGE;
  // These read the trail back to its start, so they wait for Enter rather than follow each key.
  const filter = (label, hint) => {
    const box = searchBox(label, { placeholder: hint, maxlength: 64, onchange: () => refresh() });
    box.addEventListener("input", () => box.value || refresh());
    return [box, h("label", {}, h("span", {}, label), box)];
  };
  const [[by, byField], [action, actionField]] = [filter("Caller", "anyone"), filter("Action", "any")];
  const body = h("section.card");
  fill(
    root,
    heading("Audit", "Who did what, and when. The trail holds ids, never a text or a query."),
    h("div.filters", {}, byField, actionField, h("button.chip.on", { onclick: () => refresh() }, "Refresh")),
    body,
  );

  const more = () => {
    limit *= 2;
    refresh();
  };
  const draw = ({ entries, damaged }) => {
    const titles = ["Time", "Caller", "Action", "Records"].map((title) => h("th", { scope: "col" }, title));
    fill(
      body,
      damaged && h("p", {}, h("span.badge.danger", {}, `Damaged and left out: ${damaged}. Run “compartment verify”.`)),
      entries.length
        ? h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, entries.toReversed().map(row)))
        : empty("audit", "No such entries", "Give a caller's or an action's whole name, as the trail spells it."),
      entries.length === limit && limit < MOST_LISTED && h("p.more", {}, link("more", "Show more", more)),
    );
  };
  const refresh = feed(body, () => read("audit_log", { limit, by: by.value.trim(), action: action.value.trim() }), draw);
  // Writes wait while the trail is read from the file, so this view does not reload after each of them.
  refresh();
  return { refresh() {} };
}

function row(entry) {
  const touched = Object.keys(TONES).filter((field) => entry[field]);
  const searches = Object.entries(entry.searches ?? {}).map(([caller, count]) =>
    h("span", {}, "after ", format.counted(count, "search", "searches"), " by ", stored(caller)),
  );
  return h(
    "tr",
    {},
    h("td", {}, format.time(entry.time)),
    h("td", {}, stored(entry.caller)),
    h("td", {}, stored(entry.action)),
    h("td", {}, h("span.about", {}, touched.map((field) => records(entry, field)), searches)),
  );
}

function records(entry, field) {
  const { count, ids } = entry[field];
  const named = (id) => {
    const short = h("code", {}, id.slice(0, 12));
    const opens = field === "wrote" && ON_MEMORIES.includes(entry.action);
    return opens ? link(`${entry.time} ${id}`, short, () => openMemory(id)) : short;
  };
  return [h(`span.badge.${TONES[field]}`, {}, `${field} ${format.number(count)}`), count <= MOST_LINKED && ids.map(named)];
}
