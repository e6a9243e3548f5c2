import { feed, read } from "../api.js";
import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { go } from "../navigation.js";
import { bars, card, empty, heading, tagChip } from "../parts.js";

const MOST_NAMESPACES = 300;
const BARRED_TAGS = 12;

export function namespaceBars(namespaces) {
  return bars(namespaces.map(([label, count]) => ({ label, count, onclick: () => go("memories", { namespace: label }) })));
}

export default function topics(root) {
  const body = h("div.columns.even");
  fill(root, heading("Topics", "Where memories are kept, and how they are tagged. Choose one to read them."), body);
  const draw = ({ namespaces, tags, distinct_tags: distinct }) => {
    const packs = namespaces.filter(([name]) => name.startsWith("packs/"));
    const own = namespaces.filter((each) => !packs.includes(each));
    fill(
      body,
      h("div.stack", {}, namespaceCard(own), packs.length && card("Read-only packs", namespaceBars(packs))),
      tagCard(tags, distinct),
    );
  };
  return { refresh: feed(root, () => read("overview"), draw) };
}

function title(noun, shown, total) {
  return [noun, h("small", {}, shown < total ? `the largest ${shown} of ${number(total)}` : number(total))];
}

function namespaceCard(all) {
  const shown = all.slice(0, MOST_NAMESPACES);
  const none = empty("overview", "No namespaces yet", "Memories go to “main” unless an agent names another.");
  return card(title("Namespaces", shown.length, all.length), all.length ? namespaceBars(shown) : none);
}

function tagCard(tags, distinct) {
  const row = ([label, count]) => ({ label, count, onclick: () => go("memories", { tags: [label] }) });
  const rest = tags.slice(BARRED_TAGS).map(([tag, count]) => tagChip(tag, count));
  return card(
    title("Tags", tags.length, distinct),
    tags.length
      ? [bars(tags.slice(0, BARRED_TAGS).map(row)), rest.length && h("div.chips", {}, rest)]
      : empty("topics", "No tags yet", "An agent may tag a memory when it stores it."),
  );
}
