// The dialog that splits a line in two at a word.

import { onSubmit, toast, toastError } from "./api.js";
import { element } from "./format.js";
import { save } from "./saving.js";
import { textOf } from "./utterances.js";
import { wordAt } from "./words.js";

/** Returns the function that opens the dialog on an utterance. */
export function setUpSplitting(utterances, words, player, sendForLine) {
  const dialog = document.getElementById("split");
  const form = dialog.querySelector("form");
  const list = form.querySelector(".words");
  let splitting;

  /** The line as the page has it now. A word's number means nothing once the text has changed. */
  function unchanged(utterance) {
    const same = utterances.sameAs(utterance);
    if (!same || textOf(same) !== textOf(utterance)) throw new Error("That line has changed meanwhile. Pick it again.");
    return same;
  }

  onSubmit(form, async () => {
    const word = Number(form.elements.word.value);
    await save((send) => sendForLine(send, unchanged(splitting), "POST", "/split", { word }).then(() => "Line split"));
    dialog.close();
  });
  dialog.addEventListener("close", () => dialog.open || list.replaceChildren());

  async function open(utterance) {
    const said = await words.load(utterance);
    if (!utterances.has(utterance)) return open(unchanged(utterance));
    if (said.list.length < 2) return toast("A line of one word can’t be split");
    if (document.querySelector("dialog[open]")) return;
    splitting = utterance;
    const playing = player.time < utterance.end ? said.list.indexOf(wordAt(said, player.time)) : -1;
    list.replaceChildren(...said.list.map((word, index) => choice(word, index, index === Math.max(playing, 1))));
    form.querySelector(".estimated").hidden = said.timed;
    dialog.showModal();
    list.querySelector(":checked").focus();
  }

  return (utterance) => open(utterance).catch(toastError);
}

/** The first word is shown, but can't start the second part. */
function choice({ text }, index, checked) {
  if (!index) return element("span", text);
  const label = element("label", text);
  label.append(element("input", "", { type: "radio", name: "word", value: index, checked }));
  return label;
}
