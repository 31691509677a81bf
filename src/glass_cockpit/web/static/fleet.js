// The fleet's pages: they follow the server, filter their rows, and change ideas.

import { listen } from "./live.js";

const main = document.querySelector("main");
const filter = document.querySelector("#filter");
const said = document.querySelector("#said");
// What the reader has changed, which a redraw must leave alone.
const THEIRS = new Set(["open", "hidden"]);

/** Changes only what differs, so that focus, typing and open notes survive. */
function patch(old, wanted) {
  const news = [...wanted.childNodes];
  while (old.childNodes.length > news.length) old.lastChild.remove();
  news.forEach((node, place) => {
    const present = old.childNodes[place];
    if (!present) old.append(node);
    else if (present.isEqualNode(node)) return;
    else if (isSameThing(present, node)) patch(present, node);
    else present.replaceWith(node);
  });
}

function isSameThing(one, other) {
  const marks = (node) => [...node.attributes].filter((a) => !THEIRS.has(a.name)).map((a) => `${a.name}=${a.value}`);
  return one instanceof Element && one.nodeName === other.nodeName && `${marks(one)}` === `${marks(other)}`;
}

/** `html` holds a main element. The server has escaped whatever is not its own markup. */
function redraw(html) {
  patch(main, new DOMParser().parseFromString(html, "text/html").querySelector("main"));
  applyFilter();
}

function applyFilter() {
  const wanted = filter?.value.toLowerCase().split(/\s+/) ?? [];
  for (const row of main.querySelectorAll("[data-words]")) {
    row.hidden = !wanted.every((word) => row.dataset.words.includes(word));
  }
}

async function changeIdea(change) {
  try {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(change) };
    const { error } = await (await fetch("/fleet/ideas", options)).json();
    said.textContent = error ? `${error.message} ${error.fix}` : "";
    if (error) return false;
    redraw(await (await fetch(location.pathname)).text());
    return true;
  } catch {
    said.textContent = "The server did not answer. Is `cockpit serve` still running?";
    return false;
  }
}

function showReason({ target }) {
  const cell = target.closest("[data-check]");
  said.textContent = cell ? `${cell.closest("tr").dataset.slug} · ${cell.dataset.check} · ${cell.title}` : "";
}

main.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await changeIdea({ title: event.target.elements.title.value })) event.target.reset();
});
main.addEventListener("click", ({ target }) => {
  if (target.dataset.move) changeIdea({ id: target.closest("[data-idea]").dataset.idea, status: target.dataset.move });
});
if (location.pathname.endsWith("/fleet/standards")) {
  for (const name of ["pointerover", "focusin"]) main.addEventListener(name, showReason);
}
filter?.addEventListener("input", applyFilter);
listen(main.dataset.stream, { body: (html) => redraw(`<main>${html}</main>`) });
