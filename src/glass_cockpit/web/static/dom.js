// Making elements, asking the server, and putting its HTML on the page without losing what the person was doing.

const AGES = [["day", 86400], ["hour", 3600], ["minute", 60]];
const shown = new WeakMap();

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Only for what the server's templates made: they escape everything else. */
export function fromServer(html) {
  return new DOMParser().parseFromString(html, "text/html").body.childNodes;
}

export async function ask(path, query = {}, body = undefined) {
  const given = Object.entries(query).filter(([, value]) => value);
  const options = body && { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, options).catch(() => null);
  if (!response) throw new Error("The server cannot be reached. Start it again: cockpit serve");
  const answer = await response.json();
  if (answer.error) throw new Error(`${answer.error.message} → ${answer.error.fix}`);
  return answer;
}

/** Runs `work` once at a time. Of the calls that come meanwhile, only the newest is served. */
export function newestOnly(work) {
  let wanted = null, isBusy = false;
  return async (...wish) => {
    wanted = wish;
    while (wanted && !isBusy) {
      const asked = wanted;
      [isBusy, wanted] = [true, null];
      await work(...asked).finally(() => (isBusy = false));
    }
  };
}

export function complain(error) {
  byId("toast").textContent = error.message;
  byId("toast").showPopover();
}

/** Keeps typed text, open disclosures and the focus. */
export function fill(container, html) {
  if (shown.get(container) === html) return;
  shown.set(container, html);
  const controls = () => [...container.querySelectorAll("input, button, a, select, details, summary, h1, h2")];
  const before = new Map(controls().map((control) => [keyOf(control), control]));
  const focused = container.contains(document.activeElement) && keyOf(document.activeElement);
  container.replaceChildren(...fromServer(html));
  for (const control of controls()) {
    const old = before.get(keyOf(control));
    if (old && control.matches("input")) control.replaceWith(old);
    if (old?.open) control.open = true;
  }
  if (focused) (controls().find((control) => keyOf(control) === focused) ?? container.closest("[tabindex]"))?.focus({ preventScroll: true });
  wordTimes(container);
}

function keyOf(control) {
  const owner = control.closest("[data-key]")?.dataset.key;
  return [owner, control.tagName, control.name, control.getAttribute("value"), control.getAttribute("href")].join();
}

export function wordTimes(container) {
  for (const time of container.querySelectorAll("time")) {
    const seconds = (Date.now() - new Date(time.dateTime)) / 1000;
    const [unit, length] = AGES.find(([, least]) => seconds >= least) ?? [];
    time.title = new Date(time.dateTime).toLocaleString();
    time.textContent = unit ? new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / length), unit) : "just now";
  }
}
