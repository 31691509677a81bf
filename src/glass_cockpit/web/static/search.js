// Finding cards by their words. Enter goes from one match to the next.

import { boxes, cards, reveal, showMatches } from "./canvas.js";
import { byId } from "./dom.js";
import { select } from "./place.js";

const field = byId("search");
let found = [], next = 0;

export function search() {
  const words = field.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length && !byId("matches").value) return;
  const holds = ({ id, kind, status, title, detail = "", html = "" }) => {
    const text = `${id} ${kind} ${status} ${title} ${detail} ${html.replace(/<[^>]*>/g, " ")}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  found = words.length ? [...boxes.keys()].filter((id) => holds(cards.get(id))) : [];
  byId("matches").value = words.length ? `${found.length.toLocaleString("en")} found` : "";
  showMatches(words.length ? new Set(found) : null);
}

field.addEventListener("input", () => {
  search();
  reveal(found[(next = 0)]);
});

field.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && found.length) select(found[next++ % found.length]);
});
