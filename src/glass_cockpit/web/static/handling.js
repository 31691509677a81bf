// What the person does to the canvas: choosing and dragging cards, and the keys.

import { boxes, camera, cards, draw, fit, focusCard, reveal } from "./canvas.js";
import { ask, byId, complain } from "./dom.js";
import { place, select } from "./place.js";

const SLOP = 4, STEP = 60, NUDGE = 20, WHOLE = 0.3;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const TOOLS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit", f: "fit" };
const frame = byId("canvas");
let press = null, saving = Promise.resolve();

const idOf = (event) => event.target.closest(".card")?.dataset.id;
const canMove = (id) => id && !["runs", "folder"].includes(cards.get(id).kind) && !document.body.matches(".view-only, .past, .code");

function moveTo(id, x, y) {
  if (!boxes.has(id)) return;
  Object.assign(boxes.get(id), { x, y });
  cards.get(id).position = [x, y];
  camera.isOwn = true;
  draw();
}

function save(card) {
  const { x, y } = boxes.get(card);
  saving = saving.then(() => ask("canvas/move", {}, { card, x: Math.round(x), y: Math.round(y) })).catch(complain);
}

function neighbour(id, [dx, dy]) {
  const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
  const [x, y] = middle(boxes.get(id));
  let best = id, least = Infinity;
  for (const [other, box] of boxes) {
    const across = middle(box)[0] - x, down = middle(box)[1] - y;
    const ahead = across * dx + down * dy, cost = ahead + 3 * Math.abs(across * dy + down * dx);
    if (ahead > 1 && cost < least) [best, least] = [other, cost];
  }
  return best;
}

// A finger pans wherever it lands, since a phone shows little but cards.
frame.addEventListener("pointerdown", (event) => {
  const id = idOf(event), isDrag = canMove(id) && event.pointerType !== "touch" && !event.button;
  press = { event, id, from: isDrag && { ...boxes.get(id) }, hasMoved: false };
  if (isDrag || event.button) event.stopImmediatePropagation();
}, { capture: true });

addEventListener("pointermove", (event) => {
  if (!press || !event.buttons || press.isOver) return;
  const dx = event.clientX - press.event.clientX, dy = event.clientY - press.event.clientY;
  press.hasMoved ||= Math.hypot(dx, dy) > SLOP;
  if (press.hasMoved && press.from) moveTo(press.id, press.from.x + dx / camera.scale, press.from.y + dy / camera.scale);
});

addEventListener("pointerup", () => {
  if (!press || press.isOver) return;
  press.isOver = true;
  if (press.hasMoved && press.from && boxes.has(press.id)) save(press.id);
});

frame.addEventListener("click", (event) => {
  if (event.detail && press?.hasMoved) {
    event.preventDefault();
    event.stopPropagation();
  } else if (!event.target.closest("a")) select(idOf(event));
});

frame.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && reveal(idOf(event)));

frame.addEventListener("keydown", (event) => {
  const id = idOf(event), arrow = ARROWS[event.key];
  if (!arrow || event.altKey || event.metaKey) return;
  event.preventDefault();
  if (!id) camera.pan(-arrow[0] * STEP, -arrow[1] * STEP);
  else if (!event.shiftKey) focusCard(neighbour(id, arrow));
  else if (canMove(id)) {
    moveTo(id, boxes.get(id).x + arrow[0] * NUDGE, boxes.get(id).y + arrow[1] * NUDGE);
    save(id);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("brief").open) return;
  if (event.key === "Escape" && (place().card || place().tour)) byId(place().tour ? "tour-end" : "close-details").click();
  if (event.target.matches("input:not([type=range]), select")) return;
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  } else byId(TOOLS[event.key])?.click();
});

byId("zoom-in").onclick = () => camera.zoom(1.25);
byId("zoom-out").onclick = () => camera.zoom(0.8);
byId("fit").onclick = () => fit(WHOLE);
