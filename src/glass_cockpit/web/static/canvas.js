// The canvas. Only the cards near the view are elements, and only those that changed are made again.

import { Camera } from "./camera.js";
import { cardElement } from "./cards.js";
import { byId, element } from "./dom.js";
import { chainOf, edgesOf } from "./graph.js";
import { boundsOf } from "./layout.js";

const NEAR = 500, FEW_CARDS = 120, FEW_EDGES = 12;
const frame = byId("canvas"), world = byId("world");
const mounted = new Map(), paths = new Map();
let edges, drawnFor, lit = null, chosen = "", marked = "", matching = null;

export let cards = new Map(), boxes = new Map();
export const camera = new Camera(frame, moved);
camera.size = frame.getBoundingClientRect();

export function showCards(latest, layOut) {
  const { boxes: placed, headings } = layOut(latest, (edges = edgesOf(latest)));
  [cards, boxes] = [latest, placed];
  byId("headings").replaceChildren(...headings.map(headingElement));
  light(chosen, marked);
  if (!camera.isOwn) fit();
}

export function fit(least = undefined) {
  const claim = [...boxes.keys()].find((id) => cards.get(id).kind === "claim");
  camera.isOwn = least !== undefined;
  camera.fit(boundsOf(boxes.values()), boxes.get(claim)?.x, least);
}

/** Dims all but a card's chain, and rings one card of it. */
export function light(id, ringed = id) {
  [chosen, marked] = [id, ringed];
  lit = cards.has(id) ? chainOf(id, edges) : null;
  draw();
}

/** Dims all but these, or with null, nothing. */
export function showMatches(ids) {
  matching = ids;
  draw();
}

export function reveal(id, covered = undefined) {
  if (boxes.has(id)) camera.reveal(boxes.get(id), covered);
}

export function focusCard(id) {
  reveal(id);
  mounted.get(id)?.node.firstChild.focus({ preventScroll: true });
}

function headingElement({ title, x, y, width, isPath }) {
  const made = element("h2", isPath ? "label path" : "label", title);
  Object.assign(made.style, { left: `${x}px`, top: `${y}px`, width: `${width}px` });
  return made;
}

function moved() {
  world.style.transform = `translate(${Math.round(camera.x)}px, ${Math.round(camera.y)}px) scale(${camera.scale})`;
  const sight = camera.sight();
  const isDrawn = drawnFor && ["x", "y"].every((axis, n) => {
    const length = n ? "height" : "width";
    return sight[axis] >= drawnFor[axis] && sight[axis] + sight[length] <= drawnFor[axis] + drawnFor[length];
  });
  if (!isDrawn) draw();
}

function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function draw() {
  drawnFor = camera.sight(NEAR);
  const near = new Set();
  for (const [id, box] of boxes) if (boxes.size <= FEW_CARDS || overlap(box, drawnFor)) near.add(id);
  drawCards(near);
  drawEdges(near);
}

function drawCards(near) {
  const focused = document.activeElement.closest(".card")?.dataset.id;
  for (const [id, { card, node }] of mounted) {
    if (near.has(id) && card === cards.get(id)) continue;
    node.remove();
    mounted.delete(id);
  }
  // In reading order, which is the order of the Tab key.
  let next = byId("cards").firstChild;
  for (const id of near) {
    const card = cards.get(id), { x, y, width, height } = boxes.get(id);
    if (!mounted.has(id)) mounted.set(id, { card, node: cardElement(card, width) });
    const { node } = mounted.get(id);
    if (node === next) next = next.nextSibling;
    else byId("cards").insertBefore(node, next);
    Object.assign(node.style, { left: `${x}px`, top: `${y}px`, height: `${height}px` });
    node.classList.toggle("selected", id === marked);
    node.classList.toggle("dim", !((matching ?? lit?.cards)?.has(id) ?? true));
  }
  if (focused && document.activeElement === document.body) (mounted.get(focused)?.node.firstChild ?? frame).focus({ preventScroll: true });
}

function drawEdges(near) {
  const wanted = new Map();
  for (const id of near) {
    // A file that hundreds of runs use gets its edges from those that are in sight.
    const arriving = edges.into.get(id).length <= FEW_EDGES ? edges.into.get(id) : [];
    for (const edge of [...edges.out.get(id), ...arriving]) {
      const isLit = lit?.edges.has(edge);
      if (isLit || edge.kind !== "remark") wanted.set(`${edge.from}\n${edge.to}`, [edge, isLit ? "lit" : lit || matching ? "dim" : ""]);
    }
  }
  for (const [key, path] of paths) {
    if (!wanted.has(key) && paths.delete(key)) path.remove();
  }
  for (const [key, [edge, emphasis]] of wanted) {
    const path = paths.get(key) ?? document.createElementNS("http://www.w3.org/2000/svg", "path");
    const look = { d: curve(boxes.get(edge.from), boxes.get(edge.to), isBusy(edge), edge.kind), class: `${edge.kind} ${emphasis}` };
    if (look.d === path.getAttribute("d") && look.class === path.getAttribute("class")) continue;
    for (const name in look) path.setAttribute(name, look[name]);
    byId("edges")[emphasis === "dim" || (edge.kind === "holds" && !emphasis) ? "prepend" : "append"](path);
    paths.set(key, path);
  }
  byId("edges").append(...byId("edges").querySelectorAll(".broken:has(~ .holds.lit)"));
}

function isBusy({ from, to }) {
  return Math.max(edges.out.get(from).length, edges.into.get(to).length) > FEW_EDGES;
}

function curve(one, other, sharesTrunk, kind) {
  const [left, right] = one.x <= other.x ? [one, other] : [other, one];
  const y1 = left.y + left.height / 2, y2 = right.y + right.height / 2, x1 = left.x + left.width, x2 = right.x;
  // Two cards of one lane are joined by a bracket down its left.
  if (x2 < x1) return squared(left.x, y1, Math.min(left.x, x2) - 16, x2, y2);
  // The many edges of a busy card share a trunk, and broken ones have their own.
  if (sharesTrunk) return squared(x1, y1, x1 + (x2 - x1) * (kind === "holds" ? 0.66 : 0.4), x2, y2);
  return `M${x1},${y1}C${(x1 + x2) / 2},${y1} ${(x1 + x2) / 2},${y2} ${x2},${y2}`;
}

function squared(x1, y1, trunk, x2, y2) {
  const radius = Math.min(8, Math.abs(y2 - y1) / 2), down = radius * Math.sign(y2 - y1), out = radius * Math.sign(trunk - x1);
  return `M${x1},${y1}H${trunk - out}q${out},0 ${out},${down}V${y2 - down}q0,${down} ${radius},${down}H${x2}`;
}

new ResizeObserver(() => {
  camera.size = frame.getBoundingClientRect();
  if (camera.isOwn) moved();
  else fit();
}).observe(frame);
