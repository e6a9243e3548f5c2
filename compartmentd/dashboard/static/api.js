// Asking the daemon, through the server that sent this page.

export class Refusal extends Error {
  constructor({ code, message, hint }) {
    super(message);
    Object.assign(this, { code, hint });
  }
}

export async function read(operation, parameters = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    const given = Array.isArray(value) ? value.length && JSON.stringify(value) : value;
    if (given) query.set(name, given);
  }
  const reply = await fetch(`api/${operation}?${query}`)
    .then((response) => response.json())
    .catch(() => ({ error: { code: "gone", message: "The dashboard has stopped." } }));
  if (reply.error) throw new Refusal(reply.error);
  return reply.result;
}

/**
 * Returns a function that brings `element` up to date: it runs `load`, and `draw` if the answer has changed.
 * One request runs at a time, so fast typing queues no work in the daemon, and no answer overtakes a later one.
 */
export function feed(element, load, draw) {
  let running = false;
  let wanted = false;
  let drawn;
  return async function refresh() {
    wanted = true;
    if (running) return;
    running = true;
    element.setAttribute("aria-busy", "true");
    while (wanted && element.isConnected) {
      wanted = false;
      try {
        const answer = await load();
        const spelled = JSON.stringify(answer);
        if (spelled !== drawn && element.isConnected) draw(answer);
        drawn = spelled;
      } catch (error) {
        if (!(error instanceof Refusal)) reportError(error);
        element.dispatchEvent(new CustomEvent("refused", { bubbles: true, detail: error }));
      }
    }
    element.removeAttribute("aria-busy");
    running = false;
  };
}
