// The edges between cards, and the chain that a card is part of.

/** Each edge leads from a card to one that it rests on. */
export function edgesOf(cards) {
  const out = new Map(), into = new Map();
  for (const id of cards.keys()) {
    out.set(id, []);
    into.set(id, []);
  }
  for (const card of cards.values()) {
    for (const to in card.edges) {
      if (!cards.has(to)) continue;
      const edge = { from: card.id, to, kind: card.edges[to] };
      out.get(card.id).push(edge);
      into.get(to).push(edge);
    }
  }
  return { out, into };
}

/** What a card rests on, what rests on it, and the cards that a remark ties to it. */
export function chainOf(id, { out, into }) {
  const cards = new Set([id]), edges = new Set();
  for (const [side, end] of [[out, "to"], [into, "from"]]) {
    const reached = new Set([id]);
    for (const card of reached) {
      for (const edge of side.get(card)) {
        if (edge.kind === "remark" && card !== id) continue;
        edges.add(edge);
        cards.add(edge[end]);
        if (edge.kind !== "remark") reached.add(edge[end]);
      }
    }
  }
  return { cards, edges };
}
