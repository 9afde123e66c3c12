// The dialog that splits a line in two at a word.

import { onSubmit, toast, toastError } from "./api.js";
import { element } from "./format.js";
import { refreshPage } from "./live.js";
import { save } from "./saving.js";
import { wordAt } from "./words.js";

/** Returns the function that opens the dialog on an utterance. */
export function setUpSplitting(words, player, sendForLine) {
  const dialog = document.getElementById("split");
  const form = dialog.querySelector("form");
  const list = form.querySelector(".words");
  let splitting;

  onSubmit(form, async () => {
    const word = Number(form.elements.word.value);
    await save((send) => sendForLine(send, splitting, "POST", "/split", { word }).then(() => "Line split"));
    dialog.close();
  });
  dialog.addEventListener("close", () => dialog.open || list.replaceChildren());

  async function open(utterance) {
    const said = await words.load(utterance);
    if (!said) {
      await refreshPage();
      throw new Error("The meeting has changed meanwhile. Pick the line again.");
    }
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
