// The slider and the play button. One request is out at a time, for wherever the slider is by then.

import { ask, byId, complain, element } from "./dom.js";
import { go } from "./place.js";

const PAUSE_MS = 600, MOST_PLAYED = 120;
const ICONS = { Play: "M5 3l8 5-8 5z", Pause: "M4 3h2.5v10H4zM9.5 3H12v10H9.5z" };
const slider = byId("slider"), play = byId("play");
let steps = 0, shown = null, version = "", wanted = null, isBusy = false, timer = null, turn = 0, show;

/** `onMoment` gets each update of the past, and null for the present. */
export function startReplay(onMoment) {
  show = onMoment;
}

export function setSteps(total) {
  slider.max = (steps = total) + 1;
  slider.disabled = play.disabled = !total;
  if (!shown && !isBusy) label();
}

/** Follows the address. */
export function visit(at) {
  if (at && at !== shown?.at) seek({ at });
  else if (!at && shown) toPresent();
}

function toPresent() {
  [shown, wanted, turn] = [null, null, turn + 1];
  pause();
  show(null);
  label();
  go({ at: "" }, true);
}

async function seek(when) {
  wanted = when;
  while (wanted && !isBusy) {
    const asked = wanted, began = turn;
    [isBusy, wanted] = [true, null];
    const update = await ask("replay", { ...asked, have: shown && version }).catch(complain);
    isBusy = false;
    if (began !== turn) continue;
    if (!update) return toPresent();
    const isFirst = !shown;
    [shown, version] = [update.facts, update.version];
    show(update);
    label();
    go({ at: shown.at }, !isFirst);
  }
}

function label() {
  const { event } = shown ?? {};
  const time = event && new Date(event.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  const words = event ? [event.what, `${time} · ${event.text}`] : ["Now", steps ? `Drag back to replay ${steps.toLocaleString("en")} events` : "Nothing to replay yet"];
  byId("moment").replaceChildren(element("b", "", words[0]), element("span", "quiet", words[1]));
  byId("moment").title = words[1];
  if (!wanted) slider.value = shown?.step ?? steps + 1;
  slider.setAttribute("aria-valuetext", event ? words.join(", ") : "Now");
  byId("to-live").hidden = !shown;
}

function showButton(name) {
  play.title = play.ariaLabel = name;
  play.querySelector("path").setAttribute("d", ICONS[name]);
}

function pause() {
  clearInterval(timer);
  timer = null;
  showButton("Play");
}

function advance() {
  if (isBusy) return;
  if (shown?.step >= steps) toPresent();
  else seek({ step: shown ? Math.min(steps, shown.step + Math.ceil(steps / MOST_PLAYED)) : 1 });
}

slider.oninput = () => {
  pause();
  if (slider.valueAsNumber > steps) toPresent();
  else seek({ step: slider.valueAsNumber });
};

// A moment can be many events, so a step back has to clear them all.
slider.onkeydown = (event) => {
  if (!shown || !["ArrowLeft", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  pause();
  seek({ step: Math.max(1, shown.previous) });
};

play.onclick = () => {
  if (timer) return pause();
  timer = setInterval(advance, PAUSE_MS);
  showButton("Pause");
  advance();
};

byId("to-live").onclick = () => {
  toPresent();
  slider.focus();
};
