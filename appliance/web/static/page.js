// What every page does, driven by attributes:
//   data-opens="id", data-closes   open and close a dialog
//   data-api="METHOD /path"        send data-body and a form's fields as JSON; with PATCH, only the fields that were changed
//   data-then                      what follows success: refresh, home, link or done; by default the page reloads

import { attempt, call, copy } from "./api.js";
import { keepLive, refreshAll } from "./live.js";
import { guardPresses } from "./presses.js";

const AFTERWARDS = {
  reload: () => location.reload(),
  home: () => location.replace("/"),
  refresh(source) {
    source.closest("dialog")?.close();
    return refreshAll();
  },
  /** The button's row stays, so that no other button moves under the finger. */
  done(button) {
    button.disabled = true;
    button.textContent = button.dataset.done;
  },
  link(form, answer) {
    const field = form.querySelector(".new-link input");
    form.querySelector(".new-link").hidden = false;
    field.value = answer.url;
    field.select();
    field.focus();
  },
};

function changed(field) {
  if (field.type === "hidden") return true;
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return [...field.options].some((option) => option.selected !== option.defaultSelected);
  return field.value !== field.defaultValue;
}

/** A field named "names.2" becomes {names: {2: …}}. */
function bodyOf(source, method) {
  const body = JSON.parse(source.dataset.body ?? "{}");
  for (const field of source.elements ?? []) {
    if (!field.name || (method === "PATCH" && !changed(field))) continue;
    const value = field.type === "checkbox" ? field.checked : field.value;
    const [name, key] = field.name.split(".");
    body[name] = key === undefined ? value : { ...body[name], [key]: value };
  }
  return body;
}

function send(source) {
  const [method, url] = source.dataset.api.split(" ");
  const then = AFTERWARDS[source.dataset.then ?? "reload"];
  attempt(source, async () => then(source, await call(method, url, bodyOf(source, method))));
}

function forgetTyping(dialog) {
  dialog.querySelector("form").reset();
  dialog.querySelector(".problem").replaceChildren();
  dialog.querySelector(".new-link")?.toggleAttribute("hidden", true);
  dialog.querySelector("[type=file]")?.dispatchEvent(new Event("change"));
}

function open(dialog) {
  forgetTyping(dialog); // After Back or a reload, a browser may have put older text into the fields.
  dialog.showModal();
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu === except) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  send(event.target);
});

document.addEventListener("click", (event) => {
  closeMenus(event.target.closest("summary")?.parentElement);
  const button = event.target.closest("button");
  if (!button) return;
  const { opens, closes, copies, api } = button.dataset;
  if (opens) open(document.getElementById(opens));
  if (closes !== undefined) button.closest("dialog").close();
  if (copies !== undefined) copy(button.parentElement.querySelector("input").value);
  if (api) send(button);
}, { capture: true });

document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());
// A dialog that a script has opened again by now holds new text.
document.addEventListener("close", ({ target }) => target.open || forgetTyping(target), { capture: true });

guardPresses();
keepLive();
