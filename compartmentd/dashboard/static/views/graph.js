import { feed, read } from "../api.js";
import { fill, h, icon, stored } from "../dom.js";
import * as format from "../format.js";
import { command, empty, heading, link, preview, relationList, searchBox } from "../parts.js";
import { network } from "./network.js";

const DAY = 86_400;
const LISTED = 100;

export default function graph(root, { entity = "" }) {
  let day = ""; // none shows every period
  let drawn = { edges: [] };
  const picture = network(focus);
  const box = searchBox("Find an entity", {
    oninput: () => suggest(),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && suggestions.querySelector("button")?.click(),
  });
  const slider = h("input", { type: "range", "aria-label": "Date", oninput: () => setDay(dayAt(slider.value)) });
  const everything = link("all time", "All time", () => setDay(""));
  const [suggestions, shownDay, caption] = [h("div.chips"), h("output"), h("h2")];
  const [title, list, nothing] = [h("h2"), h("div.scroll"), h("section.card", { hidden: "" })];
  const body = h(
    "div.atlas",
    {},
    h("section.card", {}, caption, picture.element, h("div.timeline", {}, shownDay, slider, everything)),
    h("section.card", {}, h("div.search", {}, icon("memories"), box), suggestions, title, list),
  );
  const advice = "Agents link people, projects and things as they learn about them. You can too:";
  fill(nothing, empty("graph", "No relations yet", advice, command("compartment link Ana leads Harbor")));
  fill(root, heading("Graph", "How people, projects and things relate, and when."), nothing, body);

  function focus(name) {
    entity = name;
    box.value = "";
    refresh();
  }

  function holds(edge) {
    if (!day) return true;
    const [first, last] = ["00:00", "23:59:59.999"].map((clock) => new Date(`${day}T${clock}`) / 1000);
    return (edge.valid_from ?? -Infinity) <= last && first <= (edge.valid_to ?? Infinity);
  }

  function setDay(chosen) {
    day = chosen;
    slider.value = day ? format.daysUntil(day) : 0;
    slider.ariaValueText = shownDay.textContent = day ? `On ${format.date(format.noon(day))}` : "Every period";
    everything.disabled = !day;
    picture.fade(holds);
    listRelations();
  }

  const drawPicture = feed(
    body,
    async () => ({ around: entity, ...(await read("graph", { entity })) }),
    (latest) => {
      body.hidden = !latest.relations;
      nothing.hidden = !body.hidden;
      picture.draw(latest, latest.around === drawn.around);
      drawn = latest;
      const bounds = latest.edges.flatMap((edge) => [edge.valid_from, edge.valid_to]).filter((each) => each != null);
      const offsets = [...bounds.map(format.dayOf), day].filter(Boolean).map(format.daysUntil);
      slider.min = Math.min(0, ...offsets) - 1;
      slider.max = Math.max(0, ...offsets) + 1;
      const share = `${latest.edges.length} of ${format.counted(latest.relations, "relation")}`;
      const whole = latest.edges.length === latest.relations;
      fill(
        caption,
        h("span", {}, latest.around ? ["Around ", stored(preview(latest.around))] : whole ? "Everything" : "The best connected"),
        h("small", {}, share),
        latest.around && link("whole", "Whole graph", () => focus("")),
      );
      setDay(day);
    },
  );

  // An entity may have more relations than the picture holds, so its list comes from the daemon.
  const listRelations = feed(
    list,
    async () =>
      entity
        ? { entity, day, ...(await read("relations", { entity, as_of: day, limit: LISTED })) }
        : { relations: drawn.edges.filter(holds) },
    ({ entity: name, relations, left_out: left = 0 }) => {
      const count = left ? `${relations.length} of ${format.number(relations.length + left)}` : String(relations.length);
      fill(title, name ? stored(preview(name)) : "In the picture", h("small", {}, count));
      fill(list, relations.length ? relationList(relations, focus) : h("p.quiet", {}, "No relation holds then."));
    },
  );

  const suggest = feed(
    suggestions,
    async () => (box.value.trim() ? (await read("entities", { text: box.value })).entities : null),
    (found) => {
      const chip = ({ name, degree }) =>
        h("button.chip", { "data-key": name, onclick: () => focus(name) }, stored(name), h("small", {}, format.number(degree)));
      fill(suggestions, found && (found.length ? found.map(chip) : h("p.quiet", {}, "No entity has such a name.")));
    },
  );

  const refresh = () => Promise.all([drawPicture(), listRelations(), suggest()]);
  return { refresh, dispose: picture.dispose };
}

function dayAt(offset) {
  return format.dayOf(format.noon(format.dayOf(format.now())) + offset * DAY);
}
