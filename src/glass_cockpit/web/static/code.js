// The view of the code graph. It is asked for when opened, and again when the project changes.

import { ask, byId, complain, fill } from "./dom.js";

let isBusy = false, isOutdated = false;

/** One request at a time. `onCards` gets the view's cards, by id. */
export async function readCode(onCards) {
  isOutdated = true;
  while (isOutdated && !isBusy) {
    [isBusy, isOutdated] = [true, false];
    if (!byId("code").hasChildNodes()) byId("code").textContent = "Reading the code…";
    const answer = await ask("code").catch(complain);
    isBusy = false;
    if (!answer) return;
    fill(byId("code"), answer.html);
    onCards(new Map(answer.cards.map((card) => [card.id, card])));
  }
}
