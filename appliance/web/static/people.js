// The dialogs that give a line to another person, who may be new, and that merge two people.

import { onSubmit } from "./api.js";
import { save } from "./saving.js";
import { textOf } from "./utterances.js";

/** Returns the function that opens the dialog on an utterance. */
export function setUpGiving(url, sendForLine) {
  const dialog = document.getElementById("give");
  const form = dialog.querySelector("form");
  const { name } = form.elements;
  let giving;

  form.addEventListener("input", ({ target }) => {
    if (target === name) form.elements.seat.value = "new";
    name.required = form.elements.seat.value === "new";
  });
  onSubmit(form, async () => {
    const chosen = form.querySelector(":checked");
    if (chosen.value !== String(giving.seat)) {
      await save(async (send) => {
        const person = chosen.value === "new"
          ? await send("POST", `${url}/participants`, { name: name.value })
          : { seat: Number(chosen.value), name: chosen.parentElement.querySelector("bdi").textContent };
        await sendForLine(send, giving, "PATCH", "", { seat: person.seat });
        return `Line given to ${person.name}`;
      });
    }
    dialog.close();
  });

  return (utterance) => {
    giving = utterance;
    form.querySelector("blockquote").textContent = textOf(utterance);
    form.elements.seat.value = utterance.seat;
    name.required = false;
    dialog.showModal();
    form.querySelector(":checked").focus();
  };
}

export function setUpMerging(url) {
  const dialog = document.getElementById("merge");
  const form = dialog.querySelector("form");
  const nameIn = (select) => select.selectedOptions[0].text;

  onSubmit(form, async () => {
    const { seat, into } = form.elements;
    await save(async (send) => {
      await send("POST", `${url}/participants/${seat.value}/merge`, { into: Number(into.value) });
      return `${nameIn(seat)} merged into ${nameIn(into)}`;
    });
    dialog.close();
  });
}
