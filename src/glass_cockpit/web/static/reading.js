// The details of the chosen card, and the open brief. Both are asked for again when the board changes.

import { focusCard } from "./canvas.js";
import { ask, byId, fill, newestOnly } from "./dom.js";
import { go, place, select } from "./place.js";
import { lockForms } from "./writing.js";

const dialog = byId("brief");

/** What is returned takes a query, or nothing once the container is closed. */
function reader(path, container) {
  let subject;
  const show = newestOnly(async (query) => {
    if (!query) return;
    const isNew = subject !== (query.card ?? query.id);
    subject = query.card ?? query.id;
    if (isNew) fill(container, "");
    const { html, message } = await ask(path, query).catch((error) => error);
    fill(container, html ?? '<p class="notice"></p>');
    if (message) container.firstChild.textContent = message;
    if (isNew && subject && !document.activeElement.closest("#search, #tour")) container.querySelector("[tabindex='-1']")?.focus();
    lockForms();
  });
  return (query) => {
    if (!query) subject = undefined;
    show(query);
  };
}

const readDetails = reader("details", byId("details-body")), readBrief = reader("brief", byId("brief-body"));
const readCallers = reader("callers", byId("callers"));

export function read() {
  const { card, against, brief, at } = place();
  byId("details").hidden = !card;
  byId("overview").classList.toggle("aside", Boolean(card));
  readDetails(card && { card, against, at });
  byId("callers").hidden = !card?.startsWith("file:");
  readCallers(!byId("callers").hidden && { card, at });
  readBrief(brief && { id: brief, at });
  if (brief) byId("brief-file").href = `briefs/${encodeURIComponent(brief)}.html`;
  if (brief && !dialog.open) dialog.showModal();
  if (!brief) dialog.close();
}

byId("close-details").onclick = () => {
  const { card } = place();
  select("");
  focusCard(card);
};
byId("details").onchange = ({ target }) => target.id === "against" && go({ against: target.value }, true);
byId("close-brief").onclick = () => go({ brief: "" });
dialog.onclose = () => dialog.open || go({ brief: "" });
dialog.onclick = ({ target }) => target === dialog && dialog.close();
