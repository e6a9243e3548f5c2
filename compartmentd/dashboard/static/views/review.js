import { feed, read } from "../api.js";
import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { card, empty, heading, link, memoryList } from "../parts.js";

const PAGE = 25;
const MOST_LISTED = 1000;

export default function review(root) {
  const expiring = column(
    "Expiring, soonest first",
    (limit) => read("expiring", { limit }).then((all) => ({ ...all, total: all.results.length + (all.left_out ?? 0) })),
    ["review", "Nothing is due to expire", "A memory with a last day is erased when that day ends."],
  );
  const quarantined = column("Quarantined", (limit) => read("browse", { quarantined: true, limit }), [
    "audit",
    "Nothing is quarantined",
    "An agent marks a memory so when it learned it from content that it does not trust, such as a web page.",
  ]);
  fill(
    root,
    heading("Review", "What is about to go, and what came from untrusted content."),
    h("div.columns.even", {}, expiring.element, quarantined.element),
  );
  return { refresh: () => Promise.all([expiring.refresh(), quarantined.refresh()]) };
}

function column(title, load, whenEmpty) {
  const [count, list] = [h("small"), h("div")];
  let limit = PAGE;
  const more = () => {
    limit = Math.min(2 * limit, MOST_LISTED);
    refresh();
  };
  const draw = ({ results, total }) => {
    count.textContent = number(total);
    fill(
      list,
      total ? memoryList(results) : empty(...whenEmpty),
      results.length < Math.min(total, MOST_LISTED) && h("p.more", {}, link("more", "Show more", more)),
    );
  };
  const refresh = feed(list, () => load(limit), draw);
  return { element: card([title, count], list), refresh };
}
