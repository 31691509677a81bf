// One click on a form's button is one operation, through the same gate as the command line's.

import { ask, complain } from "./dom.js";

const CAN_WRITE = ":not(.view-only, .past)";

/** Called whenever forms may have arrived, or the page has moved between the past and the present. */
export function lockForms() {
  for (const control of document.querySelectorAll("[data-write] :is(button, input)")) control.disabled = !document.body.matches(CAN_WRITE);
}

document.addEventListener("submit", (event) => event.preventDefault());

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-write] button"), form = button?.form;
  if (!form || form.ariaBusy) return;
  const value = button.name === "option" ? Number(button.value) : button.value;
  const body = { id: form.dataset.id, [button.name]: value, comment: form.elements.comment?.value.trim() || undefined };
  form.ariaBusy = "true";
  await ask(form.dataset.write, {}, body).then(() => form.reset(), complain);
  form.ariaBusy = null;
});
