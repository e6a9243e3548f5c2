import { feed, read } from "../api.js";
import { fill, h, icon, inert, stored } from "../dom.js";
import { counted, number } from "../format.js";
import { empty, heading, link, memoryList, searchBox } from "../parts.js";
import { marker, reasons } from "./matches.js";

const PAGE = 50;
const MOST_LISTED = 1000;
const NEAREST = 30;

export default function memories(root, wish) {
  const asked = { query: "", namespace: "", tags: [], since: "", until: "", limit: PAGE, ...wish };
  const change = (changes) => {
    Object.assign(asked, { limit: PAGE }, changes);
    if (asked.query) asked.author = ""; // a search cannot be narrowed to one agent
    drawChosen();
    search();
  };
  const field = (label, control) => h("label", {}, h("span", {}, label), control);
  const day = (name) => h("input", { type: "date", max: "8999-12-31", onchange: ({ target }) => setDay(name, target) });
  // While a year is being typed, it passes through 0002, 0020 and 0202.
  const setDay = (name, { value }) => change({ [name]: value >= "1000" ? value : "" });

  const box = searchBox("Search by meaning or by word, in any language", {
    "data-first": "",
    oninput: () => change({ query: box.value.trim(), top_k: 0 }),
  });
  const namespaces = h("select", { onchange: () => change({ namespace: namespaces.value }) });
  const tags = h("select", { onchange: () => change({ tags: [...new Set([...asked.tags, tags.value])] }) });
  const [chosen, summary, results] = [h("div.chips"), h("h2", { role: "status" }), h("div")];
  fill(
    root,
    heading("Memories", "Search as your agents do, and see why each hit matched."),
    h("div.search", {}, icon("memories"), box),
    h(
      "div.filters",
      {},
      [field("Namespace", namespaces), field("Tag", tags), field("Stored from", day("since")), field("Until", day("until"))],
      chosen,
    ),
    h("section.card", {}, summary, results),
  );
  root.addEventListener("keydown", (event) => step(event, [box, ...results.querySelectorAll(".memory")]));

  function drawChosen() {
    const chip = (kind, name, without) =>
      h("button.chip.on", { onclick: () => (change(without), box.focus()) }, `${kind}: `, stored(name), icon("close"));
    tags.value = "";
    fill(
      chosen,
      asked.author && chip("agent", asked.author, { author: "" }),
      asked.tags.map((tag) => chip("tag", tag, { tags: asked.tags.filter((each) => each !== tag) })),
    );
  }

  async function load() {
    const { query, top_k, author, limit, ...filters } = asked;
    if (filters.since && filters.until && filters.since > filters.until) return { results: [], total: 0 };
    if (!query) return read("browse", { ...filters, author, limit });
    return { query, weak: top_k, ...(await read("search", { ...filters, query, top_k, explain: true })) };
  }

  function drawFound({ query, weak, results: hits }) {
    const widen = !weak && link("nearest", "Show weaker matches", () => change({ top_k: NEAREST }));
    fill(summary, weak ? `The nearest ${hits.length}` : counted(hits.length, "match", "matches"), widen);
    const none = empty("memories", "Nothing relevant", "An agent that asked this would get no answer.");
    fill(results, hits.length ? memoryList(hits, { decorate: marker(query), aside: reasons }) : none);
  }

  function drawListed({ results: listed, total }) {
    const more = listed.length < Math.min(total, MOST_LISTED);
    const note = listed.length < total ? `the newest ${number(listed.length)}` : "newest first";
    fill(summary, counted(total, "memory", "memories"), total && h("small", {}, note));
    fill(
      results,
      total ? memoryList(listed) : empty("memories", "No memories here", "None is stored, or none passes the filters."),
      more && h("p.more", {}, link("more", "Show more", () => change({ limit: Math.min(2 * asked.limit, MOST_LISTED) }))),
    );
  }

  const search = feed(results, load, (answer) => (answer.query ? drawFound : drawListed)(answer));
  const choices = feed(
    namespaces,
    () => read("overview").then((all) => [all.namespaces, all.tags].map((pairs) => pairs.map(([name]) => name).sort())),
    ([spaces, tagged]) => {
      const option = (value) => h("option", { value }, inert(value));
      const offered = [...new Set([...spaces, asked.namespace])].filter(Boolean);
      fill(namespaces, h("option", { value: "" }, "All"), offered.map(option));
      fill(tags, h("option", { value: "", disabled: "" }, "Add…"), tagged.map(option));
      namespaces.value = asked.namespace;
      tags.value = "";
    },
  );
  drawChosen();
  return { refresh: () => Promise.all([search(), choices()]) };
}

/** The arrow keys move from the box through the results. */
function step(event, stops) {
  const at = stops.indexOf(event.target);
  const next = at >= 0 && !event.isComposing && stops[at + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
