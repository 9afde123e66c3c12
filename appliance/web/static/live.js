// Parts of a page that keep themselves current. The server renders them:
//   data-live   where to fetch the part again      data-every  after how many milliseconds
//   data-over   in an answer: reload the page      data-stale  set here while the box doesn't answer

import { changeUnderFingers } from "./presses.js";

// The page sets these, not the server.
const OWN_ATTRIBUTES = ["aria-busy", "data-settling"];
const PATIENCE_MS = 4000;
const LONG_PATIENCE_MS = 60000;
const timers = new WeakMap();
const requests = new WeakMap();

/** Fetch a part and change only what differs, so that focus and what someone is typing stay. */
export async function refresh(part, url = part.dataset.live) {
  clearTimeout(timers.get(part));
  const request = Symbol();
  requests.set(part, request);
  const fresh = await fetchPart(url, part.dataset.live ? PATIENCE_MS : LONG_PATIENCE_MS).catch(() => null);
  if (requests.get(part) !== request) return;
  if (fresh === "gone" || fresh?.hasAttribute("data-over")) return location.reload();
  if (fresh) changeUnderFingers(part, () => morph(part, fresh));
  else part.toggleAttribute("data-stale", true);
  schedule(part);
}

export function refreshAll() {
  return Promise.all([...document.querySelectorAll("[data-live]")].map((part) => refresh(part)));
}

export function keepLive() {
  document.querySelectorAll("[data-live]").forEach(schedule);
  document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
}

function schedule(part) {
  if (!part.dataset.live) return;
  const wait = part.hasAttribute("data-stale") ? 2000 : Number(part.dataset.every);
  timers.set(part, setTimeout(() => document.hidden || refresh(part), wait));
}

async function fetchPart(url, patience) {
  const response = await fetch(url, { signal: AbortSignal.timeout(patience) });
  if ([401, 403, 404].includes(response.status)) return "gone";
  if (!response.ok) return null;
  return new DOMParser().parseFromString(await response.text(), "text/html").body.firstElementChild;
}

function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.id !== fresh.id) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("dialog[open]")) return; // A question stays as it was asked.
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !OWN_ATTRIBUTES.includes(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const [had, has] = [[...old.childNodes], [...fresh.childNodes]];
  has.forEach((child, index) => (had[index] ? morph(had[index], child) : old.append(child)));
  had.slice(has.length).forEach((child) => child.remove());
}
