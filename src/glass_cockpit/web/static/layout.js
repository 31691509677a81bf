// Where each card goes: five lanes, with each run level with its claim and each file near its runs.

import { heightOf } from "./cards.js";

const GAP = 10, WIDEST_GAP = 32, GROUP_GAP = 18;
const HEADING = 26, HEADING_LINE = 16, HEADING_LETTER = 7.3;
const CODE_WIDTH = 280, CODE_GAP = 44, FEWEST_IN_A_COLUMN = 8;
// Past these, what is broken goes first, since nobody sees them all at once.
const MANY_CLAIMS = 30, MANY_FILES = 10;
const URGENCY = { contradicted: 0, changed: 0, recheck: 1, stale: 1, unknown: 2, accepted: 3 };
const LANES = [
  { width: 168, after: 36, groups: { Plan: ["stage"], Tasks: ["task"], Premises: ["premise"] } },
  { width: 224, after: 36, groups: { Claims: ["claim"], Hypotheses: ["hypothesis"] } },
  { width: 184, after: 104, groups: { Runs: ["run", "runs"] }, follows: true },
  { width: 160, after: 28, layers: ["file", "folder"], follows: true },
  { width: 176, after: 0, groups: { Notes: ["note"], Diagrams: ["diagram"] } },
];

/** Gives each card's box, in reading order, and the headings. */
export function layOut(cards, { into }) {
  const boxes = new Map(), headings = [], byKind = Map.groupBy(cards.values(), (card) => card.kind);
  const ofKinds = (kinds) => kinds.flatMap((kind) => byKind.get(kind) ?? []);
  const crowded = { claim: ofKinds(["claim"]).length > MANY_CLAIMS, file: ofKinds(["file", "folder"]).length > MANY_FILES };
  const urgency = (card) => (crowded[card.kind] ? URGENCY[card.status] : undefined) ?? 4;

  // The middle of the first few cards that rest on it.
  function level(card) {
    const users = into.get(card.id).filter((edge) => edge.kind !== "remark" && boxes.has(edge.from));
    const middles = users.map(({ from }) => boxes.get(from).y + boxes.get(from).height / 2).sort((a, b) => a - b).slice(0, 8);
    return middles.length ? middles.reduce((sum, y) => sum + y) / middles.length : Infinity;
  }

  let x = 0, depth = 0;
  for (const lane of LANES) {
    let y = 0;
    const levels = new Map(lane.follows ? ofKinds(lane.layers ?? lane.groups.Runs).map((card) => [card, level(card)]) : []);
    const rank = (a, b) =>
      urgency(a) - urgency(b) || levels.get(a) - levels.get(b) || (a.kind === "runs") - (b.kind === "runs") ||
      (a.order ?? 0) - (b.order ?? 0) || (a.id < b.id ? -1 : 1);
    const groups = lane.layers ? layersOf(ofKinds(lane.layers).sort(rank), "Code and data") : Object.entries(lane.groups).map(([title, kinds]) => [title, ofKinds(kinds).sort(rank)]);
    for (const [title, members] of groups.filter(([, members]) => members.length)) {
      headings.push({ title, x, y, width: lane.width, isPath: title.endsWith("/") });
      y += headingHeight(title, lane.width);
      // A few files spread down the height of the runs, which keeps their edges apart.
      const gap = lane.layers && groups.length === 1 ? Math.min(WIDEST_GAP, spacing(members, lane.width, depth - y)) : GAP;
      for (const card of members) {
        const height = heightOf(card, lane.width);
        // A row is as tall as its run, so that the two lanes keep level.
        const row = card.kind === "claim" ? Math.max(height, ...runHeights(card, cards)) : height;
        if (card.kind === "run" && Number.isFinite(levels.get(card))) y = Math.max(y, levels.get(card) - height / 2);
        boxes.set(card.id, { x, y: y + (row - height) / 2, width: lane.width, height });
        y += row + gap;
      }
      depth = y - gap;
      y += GROUP_GAP;
    }
    if (y) x += lane.width + lane.after;
  }
  for (const [id, box] of boxes) [box.x, box.y] = cards.get(id).position ?? [box.x, box.y];
  return { boxes, headings };
}

/** The code's view: groups in columns, in the order given, and in each, a file above those that it uses. */
export function layOutCode(cards, { into, out }) {
  const boxes = new Map(), headings = [];
  const used = ({ id }) => into.get(id).length - out.get(id).length;
  const total = (members, measure) => members.reduce((sum, card) => sum + measure(card), 0);
  const groups = layersOf(cards.values());
  for (const [, members] of groups) members.sort((a, b) => used(a) - used(b));
  const length = total([...cards.values()], (card) => heightOf(card, CODE_WIDTH) + GAP);
  // About as wide as a screen is, for its height.
  const depths = Array(Math.ceil(Math.sqrt((2 * length) / (CODE_WIDTH + CODE_GAP)))).fill(0);
  const longest = Math.max(FEWEST_IN_A_COLUMN, Math.ceil(cards.size / depths.length));
  for (const [title, members] of groups.flatMap((group) => pieces(group, longest))) {
    const column = depths.indexOf(Math.min(...depths)), x = column * (CODE_WIDTH + CODE_GAP);
    let y = depths[column];
    headings.push({ title, x, y, width: CODE_WIDTH, isPath: true });
    y += headingHeight(title, CODE_WIDTH);
    for (const card of members) {
      boxes.set(card.id, { x, y, width: CODE_WIDTH, height: heightOf(card, CODE_WIDTH) });
      y += heightOf(card, CODE_WIDTH) + GAP;
    }
    depths[column] = y + GROUP_GAP;
  }
  return { boxes, headings };
}

function pieces([title, members], longest) {
  return Object.values(Object.groupBy(members, (_, place) => Math.floor(place / longest))).map((piece) => [title, piece]);
}

function headingHeight(title, width) {
  return HEADING + HEADING_LINE * Math.floor(((title.length - 1) * HEADING_LETTER) / width);
}

function spacing(members, width, room) {
  const filled = members.reduce((sum, card) => sum + heightOf(card, width), 0);
  return Math.max(GAP, (room - filled) / Math.max(1, members.length - 1));
}

function runHeights(claim, cards) {
  const runs = Object.keys(claim.edges ?? {}).map((id) => cards.get(id));
  return runs.filter((card) => card?.kind === "run").map((run) => heightOf(run, LANES[2].width));
}

function layersOf(files, unnamed) {
  return [...Map.groupBy(files, (card) => card.layer || unnamed)];
}

export function boundsOf(boxes) {
  const edges = { left: 0, top: 0, right: 1, bottom: 1 };
  for (const { x, y, width, height } of boxes) {
    edges.left = Math.min(edges.left, x);
    edges.top = Math.min(edges.top, y);
    edges.right = Math.max(edges.right, x + width);
    edges.bottom = Math.max(edges.bottom, y + height);
  }
  return { x: edges.left, y: edges.top, width: edges.right - edges.left, height: edges.bottom - edges.top };
}
