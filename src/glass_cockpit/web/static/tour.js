// Stepping through a tour. The server tells each stop at every level.

import { light, reveal, showMatches } from "./canvas.js";
import { ask, byId, complain } from "./dom.js";
import { go, place } from "./place.js";

const box = byId("tour"), level = byId("tour-level");
let stops = [];

const step = (by) => go({ tour: Number(place().tour) + by }, true);

export async function showTour() {
  const { card, tour, at, view } = place();
  if (!box.hidden) showMatches(null);
  if (!tour || !(card || view)) return void (box.hidden = true);
  const answer = await ask("tour", { card, at }).catch(complain);
  if (!answer?.stops.length || place().tour !== tour) return;
  stops = answer.stops;
  if (!level.length) level.append(...answer.levels.map((name) => new Option(name)));
  tell();
}

function tell() {
  const number = Math.min(Math.max(parseInt(place().tour) || 1, 1), stops.length), stop = stops[number - 1];
  const isStart = box.hidden;
  box.hidden = false;
  byId("tour-title").textContent = `${number} of ${stops.length} · ${stop.title}`;
  byId("tour-text").textContent = stop.texts[level.selectedIndex];
  byId("tour-next").textContent = number < stops.length ? "Next" : "Done";
  byId("tour-next").onclick = () => (number < stops.length ? step(1) : go({ tour: "" }));
  if (isStart || (number === 1 && document.activeElement === byId("tour-back"))) byId("tour-next").focus();
  byId("tour-back").disabled = number === 1;
  if (place().card) light(place().card, stop.cards[0]);
  else showMatches(new Set(stop.cards));
  reveal(stop.cards[0], box.offsetHeight + 24);
}

level.onchange = tell;
byId("tour-back").onclick = () => step(-1);
byId("tour-end").onclick = () => go({ tour: "" });
