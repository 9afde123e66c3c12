// Marking, correcting and erasing utterances.

import { call, onSubmit, toast } from "./api.js";
import { setUpErasing } from "./erase.js";
import { clock } from "./format.js";
import { speakerOf, textOf } from "./utterances.js";

/** Returns the actions by name. Each takes an utterance. `edited` redraws what depends on the summary. */
export function setUpEditing(url, utterances, player, edited) {
  const [tools, transcript] = ["tools", "transcript"].map((id) => document.getElementById(id));
  const correctForm = document.querySelector("#correct form");
  const openErasing = setUpErasing(url, () => location.reload());
  let hovered;
  let correcting;
  let saving = Promise.resolve();

  /** Changes go one after another, so that quick key presses end as the last one says. */
  function save(utterance, makeChange) {
    const saved = saving.then(async () => {
      const body = { ...makeChange(), start_s: utterance.start };
      const { marked, text } = (await call("PATCH", `${url}/utterances/${utterance.id}`, body)).utterance;
      utterance.marked = marked;
      if (marked === null) delete utterance.line.dataset.marked;
      else utterance.line.dataset.marked = marked;
      if (text !== textOf(utterance)) utterance.line.children[2].textContent = text;
      utterances.filter();
      placeTools();
      edited();
    });
    saving = saved.catch(() => {});
    return saved;
  }

  const mark = (verdict) => (utterance) =>
    save(utterance, () => ({ marked: utterance.marked === verdict ? null : verdict })).then(
      () => toast({ true: "Marked as important", false: "Marked as not important", null: "Mark removed" }[utterance.marked]),
      (error) => toast(error.message, 8000),
    );

  function open(form) {
    form.querySelector(".problem").replaceChildren();
    form.parentElement.showModal();
  }

  const actions = {
    important: mark(true),
    unimportant: mark(false),
    correct(utterance) {
      correcting = utterance;
      correctForm.querySelector("span").textContent = `${speakerOf(utterance)}, at ${clock(utterance.start)}`;
      correctForm.elements.text.value = textOf(utterance);
      open(correctForm);
    },
    erase: (utterance) => openErasing(utterance, player.time),
  };

  /** One set of buttons serves all lines: it sits on the one under the pointer, or else on the current one. */
  function placeTools() {
    if (tools.querySelector(":focus-visible") && !hovered && player.playing) return;
    const target = hovered ?? player.current;
    tools.hidden = !target;
    if (!target) return;
    if (tools.parentElement !== target.line) {
      if (tools.contains(document.activeElement)) transcript.focus({ preventScroll: true });
      target.line.append(tools);
    }
    tools.children[0].ariaPressed = target.marked === true;
    tools.children[1].ariaPressed = target.marked === false;
  }

  function hover(line) {
    if (hovered?.line === line) return;
    hovered = utterances.of(line);
    placeTools();
  }

  transcript.addEventListener("pointermove", (event) => event.pointerType === "mouse" && hover(event.target.closest(".line")));
  transcript.addEventListener("pointerleave", () => hover(null));
  transcript.addEventListener("keydown", () => hover(null));
  player.addEventListener("current", placeTools);
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-does]");
    if (button) actions[button.dataset.does](utterances.of(button.closest(".line")) ?? player.current);
  });

  correctForm.elements.text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    correctForm.requestSubmit();
  });
  onSubmit(correctForm, async () => {
    const text = correctForm.elements.text.value;
    if (text !== textOf(correcting)) await save(correcting, () => ({ text }));
    correctForm.parentElement.close();
  });
  return actions;
}
