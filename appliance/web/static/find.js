// Finding words in this meeting's transcript. Enter goes to the next place, and Shift+Enter to the one before.

import { rangeIn, textOf } from "./utterances.js";

const MAX_PAINTED = 1000;

export function setUpFind(form, utterances, player) {
  const [field, counter] = form.elements;
  let found = [];

  /** The words as they were typed or, if they are never said together, any of them. */
  function search() {
    const words = field.value.split(/["“”「」\s]+/).filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    const ranges = [];
    found = [];
    for (const joint of words.length ? ["\\s+", "|"] : []) {
      const pattern = new RegExp(words.join(joint), "giu");
      found = utterances.all.filter((each) => textOf(each).search(pattern) >= 0);
      for (const each of found.slice(0, MAX_PAINTED)) {
        for (const { index, 0: match } of textOf(each).matchAll(pattern)) ranges.push(rangeIn(each, index, index + match.length));
      }
      if (found.length) break;
    }
    CSS.highlights.set("found", ranges.reduce((highlight, range) => highlight.add(range), new Highlight()));
    showCount();
  }

  function showCount() {
    const place = found.indexOf(player.current) + 1;
    counter.value = !field.value.trim() ? "" : place ? `${place}/${found.length}` : found.length;
  }

  function go(direction) {
    const here = player.current?.index ?? -1;
    const next = direction > 0 ? (found.find(({ index }) => index > here) ?? found[0]) : (found.findLast(({ index }) => index < here) ?? found.at(-1));
    if (next) player.seek(next.start, next);
  }

  field.addEventListener("input", search);
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") document.getElementById("transcript").focus();
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    go(event.shiftKey ? -1 : 1);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  player.addEventListener("current", showCount);
  utterances.addEventListener("load", search);

  // A search over all meetings hands its words on. It also knows their other forms, which this doesn't.
  if (field.value) search();
  if (!found.length) field.value = counter.value = "";
  else if (!location.hash) go(1);
}
