// The view of the code graph. It is asked for when opened, and again when the project changes.

import { ask, byId, complain, fill, newestOnly } from "./dom.js";

/** `onCards` gets the view's cards, by id. */
export const readCode = newestOnly(async (onCards) => {
  if (!byId("code").hasChildNodes()) byId("code").textContent = "Reading the code…";
  const answer = await ask("code").catch(complain);
  if (!answer) return;
  fill(byId("code"), answer.html);
  onCards(new Map(answer.cards.map((card) => [card.id, card])));
});
