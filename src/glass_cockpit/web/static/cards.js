// One card as an element, and how tall it will be. Most are measured without being made, which keeps 1,000 quick.

import { byId, element, fromServer } from "./dom.js";

// These agree with canvas.css.
const SIDES = 26, ENDS = 18, LINE = 18, SMALL_LINE = 16, FOOT = 24, MOST_LINES = 8;
const CODE = new Set(["run", "file"]);
const QUIET_FILES = new Set(["code", "data", "output"]);
const style = getComputedStyle(document.documentElement);
const fonts = {
  title: ruler(`500 13.5px ${style.getPropertyValue("--sans")}`),
  code: ruler(`12px ${style.getPropertyValue("--mono")}`),
  detail: ruler(`12px ${style.getPropertyValue("--sans")}`),
};

function ruler(font) {
  const context = new OffscreenCanvas(1, 1).getContext("2d"), widths = new Map();
  context.font = font;
  return (word) => widths.get(word) ?? widths.set(word, context.measureText(word).width).get(word);
}

function linesOf(text, widthOf, room) {
  let lines = 1, used = 0;
  for (const word of text.split(/\s+/)) {
    const width = widthOf(word);
    if (used && used + width > room) [lines, used] = [lines + 1, 0];
    // A broken word leaves up to a letter's room on each line.
    const broken = width > room ? Math.floor(width / (room - 10)) : 0;
    lines += broken;
    used += width - broken * (room - 10) + widthOf(" ");
  }
  return Math.min(lines, MOST_LINES);
}

/** A file that nothing is wrong with takes one line, where its name leaves room for the word. */
function isSlim(card, width) {
  return card.kind === "file" && !card.detail && QUIET_FILES.has(card.status) && fonts.code(card.title) + fonts.detail(card.status) + 6 < width - SIDES;
}

export function heightOf(card, width) {
  return (card.height ??= card.html ? measured(card, width) : reckoned(card, width));
}

function reckoned(card, width) {
  if (isSlim(card, width)) return ENDS + LINE;
  const title = LINE * linesOf(card.title, CODE.has(card.kind) ? fonts.code : fonts.title, width - SIDES - 1);
  const detail = card.detail ? 2 + SMALL_LINE * linesOf(card.detail, fonts.detail, width - SIDES - 1) : 0;
  return ENDS + title + detail + FOOT;
}

function measured(card, width) {
  const made = byId("cards").appendChild(cardElement(card, width));
  const height = made.offsetHeight + 1;
  made.remove();
  return height;
}

export function cardElement(card, width) {
  const title = element("a", "title", ...(CODE.has(card.kind) ? unbroken(card.title) : [card.title]));
  title.href = `#card=${encodeURIComponent(card.id)}`;
  title.draggable = false;
  title.setAttribute("aria-description", `${card.kind}, ${card.status}`);
  const made = element("div", `card ${card.kind}`, title);
  if (card.detail) made.append(element("p", "detail", card.detail));
  if (card.html) made.append(element("div", "content prose", ...fromServer(card.html)));
  const id = /^[CR]-/.test(card.id) ? [element("code", "id", card.id)] : [];
  made.append(element("p", "foot", element("span", "status", card.status), ...id));
  made.classList.toggle("slim", isSlim(card, width));
  Object.assign(made.dataset, { id: card.id, status: card.status });
  made.style.width = `${width}px`;
  return made;
}

/** A browser would break a flag after its dashes. */
function unbroken(command) {
  return command.split(/\s+/).flatMap((word) => [word.includes("-") && word.length < 18 ? element("span", "word", word) : word, " "]);
}
