// Watches the vault's state, and shows the chosen view while it is unlocked.

import { read } from "./api.js";
import * as detail from "./detail.js";
import { fill, h, icon } from "./dom.js";
import { sentence } from "./format.js";
import { events, go } from "./navigation.js";
import { command, empty } from "./parts.js";
import audit from "./views/audit.js";
import graph from "./views/graph.js";
import memories from "./views/memories.js";
import overview from "./views/overview.js";
import review from "./views/review.js";
import topics from "./views/topics.js";

// A view fills an element, and returns its `refresh` and perhaps a `dispose`.
const VIEWS = { overview, memories, topics, graph, review, audit };
const POLL_MILLISECONDS = 1000;
const CLOSED = {
  locked: ["Locked", "The vault is locked", "This page fills again once you unlock it.", "compartment unlock"],
  no_vault: ["No vault", "There is no vault yet", "Create one, and this page will show it.", "compartment init"],
  gone: ["Stopped", "The dashboard has stopped", "Start it again for a new address.", "compartment dash"],
};

const main = document.querySelector("main");
const notice = document.querySelector("#notice");
let view; // none unless the vault is unlocked
let closedAs;
let revision;
let refusal;

function chosen() {
  const name = location.hash.slice(1);
  return Object.hasOwn(VIEWS, name) ? name : "overview";
}

function clear() {
  view?.dispose?.();
  view = closedAs = refusal = undefined;
  detail.close();
  main.replaceChildren();
}

function show(wish = {}) {
  clear();
  const root = main.appendChild(h(`div.view.${chosen()}-view`));
  view = VIEWS[chosen()](root, wish);
  view.refresh();
}

function navigated(wish) {
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${chosen()}` ? "page" : null;
  if (!view) return;
  show(wish);
  scrollTo(0, 0);
  (main.querySelector("[data-first]") ?? main).focus({ preventScroll: true });
}

function setState(label, warning) {
  const state = document.querySelector("#state");
  if (state.textContent !== label) state.textContent = state.dataset.state = label;
  if (notice.textContent !== (warning ?? "")) notice.textContent = warning ?? "";
  notice.hidden = !warning;
}

function blank({ code, message, hint }) {
  const kind = code === "not_running" ? "locked" : String(code);
  if (closedAs === kind) return;
  clear();
  closedAs = kind;
  const [label, title, advice, line] = CLOSED[kind] ?? ["Unavailable", sentence(message), hint];
  setState(label);
  fill(main, h("div.closed", {}, empty(CLOSED[kind] ? "lock" : "warning", title, advice, line && command(line))));
}

// `status` does not count as a use of the vault, so an idle page does not keep it from locking itself.
async function check() {
  const status = await read("status").catch((error) => ({ error }));
  if (status.error) return blank(status.error);
  if (status.locked) return blank({ code: status.exists ? "locked" : "no_vault" });
  const problem = status.warning && `${status.warning}: ${status.hint}`;
  const warning = problem ?? status.settings_error ?? refusal;
  setState(status.read_only ? "Read-only" : "Unlocked", warning && sentence(warning));
  const latest = `${status.audit.head} ${status.records}`;
  if (view && (latest === revision || document.hidden)) return;
  revision = latest;
  refusal = undefined;
  if (!view) return show();
  view.refresh();
  detail.refresh();
}

async function watch() {
  await check();
  setTimeout(watch, POLL_MILLISECONDS);
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  events.dispatchEvent(new Event("theme"));
}

function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const name = event.key === "/" ? "memories" : Object.keys(VIEWS)[event.key - 1];
  if (!name) return;
  event.preventDefault();
  const box = event.key === "/" && name === chosen() && !event.target.closest("dialog") && main.querySelector("input");
  if (box) box.focus();
  else go(name);
}

fill(
  document.querySelector("nav"),
  Object.keys(VIEWS).map((name, index) =>
    h("a", { href: `#${name}` }, icon(name), sentence(name), h("kbd", { "aria-hidden": "true" }, String(index + 1))),
  ),
);
document.querySelector("#theme").append(icon("theme"));
document.querySelector("#theme").addEventListener("click", switchTheme);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => events.dispatchEvent(new Event("theme")));
events.addEventListener("memory", (event) => detail.open(event.detail));
events.addEventListener("go", ({ detail: { view: name, wish } }) => {
  if (name !== chosen()) history.pushState(null, "", `#${name}`);
  navigated(wish);
});
addEventListener("hashchange", () => navigated());
addEventListener("keydown", shortcut);
addEventListener("visibilitychange", check);
addEventListener("refused", ({ detail: error }) => {
  refusal = error.message;
  check();
});
navigated();
watch();
