// The details of the chosen card, and the open brief. Both are asked for again when the board changes.

import { focusCard } from "./canvas.js";
import { ask, byId, fill } from "./dom.js";
import { go, place, select } from "./place.js";
import { lockForms } from "./writing.js";

const dialog = byId("brief");

/** One request at a time, and only the newest wish is served. */
function reader(path, container) {
  let wanted, isBusy = false, subject;
  return async (query) => {
    wanted = query;
    if (!query) subject = undefined;
    while (wanted && !isBusy) {
      const asked = wanted, isNew = subject !== (asked.card ?? asked.id);
      [isBusy, wanted, subject] = [true, null, asked.card ?? asked.id];
      if (isNew) fill(container, "");
      const { html, message } = await ask(path, asked).catch((error) => error);
      fill(container, html ?? '<p class="notice"></p>');
      if (message) container.firstChild.textContent = message;
      if (isNew && subject && !document.activeElement.closest("#search, #tour")) container.querySelector("[tabindex='-1']")?.focus();
      lockForms();
      isBusy = false;
    }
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
