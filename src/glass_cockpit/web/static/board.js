// The board: it keeps the present as the server streams it, and shows that or a moment of the past.

import { camera, light, reveal, showCards } from "./canvas.js";
import { readCode } from "./code.js";
import { byId, fill, wordTimes } from "./dom.js";
import "./handling.js";
import { layOut, layOutCode } from "./layout.js";
import { listen } from "./live.js";
import { follow, place } from "./place.js";
import { read } from "./reading.js";
import { setSteps, startReplay, visit } from "./replay.js";
import { search } from "./search.js";
import { showTour } from "./tour.js";
import { lockForms } from "./writing.js";

let present = null, past = null, code = new Map(), drawn = null, chosen;

const isCode = () => place().view === "code";

/** A card that did not change stays the same object, which is how the canvas knows to leave it alone. */
function updated(board, update) {
  const known = board?.cards ?? new Map(), isSame = board && !update.whole && !update.cards.length && !update.gone.length;
  const cards = isSame ? known : new Map(update.whole ? [] : known);
  for (const id of update.gone) cards.delete(id);
  for (const card of update.cards) cards.set(card.id, card);
  return { cards, parts: { ...board?.parts, ...update.parts }, facts: update.facts };
}

function show() {
  const board = past ?? present;
  if (!board) return;
  const { trouble } = board.facts;
  document.body.classList.toggle("past", Boolean(past));
  document.body.classList.toggle("troubled", Boolean(trouble));
  byId("trouble").hidden = !trouble;
  byId("trouble").textContent = trouble ? `This may be out of date. ${trouble.message} → ${trouble.fix}` : "";
  byId("empty").hidden = Boolean(board.cards.size || past || trouble || isCode());
  for (const part of document.querySelectorAll("[data-part]")) fill(part, board.parts[part.dataset.part] ?? "");
  lockForms();
  const cards = isCode() ? code : board.cards;
  if (drawn !== cards) {
    showCards((drawn = cards), isCode() ? layOutCode : layOut);
    search();
  }
  const names = [".standing h2", ".summary h1"].map((selector) => document.querySelector(selector)?.textContent.trim());
  document.title = [...names, "Cockpit"].filter(Boolean).join(" · ");
}

function showCode(cards) {
  const isFirst = !code.size;
  code = cards;
  show();
  if (isFirst) reveal(chosen);
}

function switchView() {
  byId("to-code").ariaCurrent = isCode() ? "page" : null;
  byId("to-board").ariaCurrent = isCode() ? null : "page";
  if (isCode() === document.body.classList.contains("code")) return;
  document.body.classList.toggle("code");
  camera.isOwn = false;
  show();
  if (isCode()) readCode(showCode);
}

function arrive({ at, card = "", tour }) {
  visit(at);
  switchView();
  if (!tour || card !== chosen) light(card);
  if (card !== chosen) reveal((chosen = card));
  read();
  showTour();
}

startReplay((update) => {
  past = update && updated(past, update);
  show();
});
follow(arrive);

listen("api/events", {
  board(update) {
    const isFirst = !present;
    // A server that has just started and cannot read the project has no board to replace ours with.
    present = updated(present, update.version ? update : { ...update, whole: false });
    setSteps(update.facts.steps);
    if (!past) show();
    if (isFirst) arrive(place());
    else if (!past) read();
    if (isCode() && !isFirst) readCode(showCode);
  },
});

setInterval(wordTimes, 30_000, document);
