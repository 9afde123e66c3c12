// A press does only what it was aimed at: a second tap or key press never reaches another control.

const CONTROLS = "button, input, select, textarea, summary";
const SETTLE_MS = 1200;
const SLACK_PX = 8;

const overlap = (a, b) =>
  a.width > 0 && b.width > 0 &&
  a.left < b.right + SLACK_PX && b.left < a.right + SLACK_PX && a.top < b.bottom + SLACK_PX && b.top < a.bottom + SLACK_PX;
const covers = (a, b) => overlap(a, new DOMRect(b.x + b.width / 2, b.y + b.height / 2, 1, 1));
const places = (elements) => [...elements].map((element) => element.getBoundingClientRect());

function actions(part) {
  return [...part.querySelectorAll("button[data-api]:enabled")].map((button) => ({
    button,
    action: button.dataset.api + button.dataset.body,
    place: button.getBoundingClientRect(),
  }));
}

/** Change a part of the page. A button that takes the place of one with another action waits before it works. */
export function changeUnderFingers(part, change) {
  const before = actions(part);
  change();
  for (const { button, action, place } of actions(part)) {
    if (!before.some((old) => old.action !== action && covers(place, old.place))) continue;
    button.toggleAttribute("data-settling", true);
    setTimeout(() => button.removeAttribute("data-settling"), SETTLE_MS);
  }
}

/** Move an open dialog up or down until its buttons lie over no control of the page, nor over `opener`, a place. */
function placeClear(dialog, opener) {
  dialog.style.translate = "";
  const outside = [...document.querySelectorAll(CONTROLS)].filter((each) => !dialog.contains(each) && each.checkVisibility?.() !== false);
  const buttons = places(dialog.querySelectorAll("button"));
  const { top, bottom } = dialog.getBoundingClientRect();
  const shifts = [0];
  for (let step = SLACK_PX; step < innerHeight; step += SLACK_PX) {
    if (top - step >= 0) shifts.push(-step);
    if (bottom + step <= innerHeight) shifts.push(step);
  }
  const clearOf = (taken) => (shift) =>
    !buttons.some(({ x, y, width, height }) => taken.some((place) => overlap(place, new DOMRect(x, y + shift, width, height))));
  const shift = shifts.find(clearOf([opener, ...places(outside)])) ?? shifts.find(clearOf([opener])) ?? 0;
  dialog.style.translate = `0 ${shift}px`;
}

/** A dialog that a button opens stays clear of that button's place, also when its content grows. */
function placeDialogs() {
  let opener;
  const sizes = new ResizeObserver((entries) => entries.forEach(({ target }) => target.open && opener && placeClear(target, opener)));
  window.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!document.querySelector("dialog[open]")) opener = button?.getBoundingClientRect();
  }, true);
  window.addEventListener("click", (event) => {
    const dialog = document.querySelector("dialog[open]");
    if (!dialog || !opener || dialog.contains(event.target)) return;
    placeClear(dialog, opener);
    sizes.observe(dialog);
  });
  window.addEventListener("close", ({ target }) => {
    if (target.open) return;
    sizes.unobserve(target);
    target.style.translate = "";
  }, true);
}

function ignoreSecondPresses() {
  // Where Enter or Space was last pressed, and where that press sent the focus.
  let pressed, reached;
  const forget = () => (pressed = reached = undefined);
  const follow = () => (reached = pressed && pressed !== document.activeElement ? document.activeElement : undefined);
  const ignore = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  window.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!(key === "Enter" ? target.matches(CONTROLS) : key === " " && target.matches("button, summary"))) return forget();
    if (event.repeat) return ignore(event);
    if (target === reached) ignore(event);
    [pressed, reached] = [target, undefined];
  }, true);
  window.addEventListener("click", (event) => {
    const undoes = event.detail > 1 && event.target.closest("[aria-pressed], .check, #toast");
    if (undoes || event.target.closest("[data-settling]")) ignore(event);
  }, true);
  window.addEventListener("click", follow);
  window.addEventListener("close", follow, true);
  for (const type of ["pointerdown", "input"]) window.addEventListener(type, forget, true);
}

export function guardPresses() {
  ignoreSecondPresses();
  placeDialogs();
}
