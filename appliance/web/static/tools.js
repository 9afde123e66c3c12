// The buttons that edit a line. One set serves all lines: it acts on the one under the pointer, or else on the current one.

// The buttons are above the paragraph's lines, so a pointer that is moving up takes another line only when it rests.
const REST_MS = 250;

/** Returns a function that gives the utterance that the buttons act on. */
export function setUpTools(tools, transcript, utterances, player) {
  let hovered, target, resting;
  let pointerY = 0;

  function place() {
    const pressing = tools.querySelector(":focus-visible") && player.playing && utterances.has(target);
    if (pressing && !hovered) return;
    target?.line.classList.remove("target");
    target = [hovered, player.current].find((each) => each && !each.line.hidden);
    tools.hidden = !target;
    if (!target) return;
    target.line.classList.add("target");
    if (tools.parentElement !== target.paragraph) {
      if (tools.contains(document.activeElement)) transcript.focus({ preventScroll: true });
      target.paragraph.append(tools);
    }
    tools.children[0].ariaPressed = target.marked === true;
    tools.children[1].ariaPressed = target.marked === false;
  }

  function hover(utterance) {
    clearTimeout(resting);
    if (hovered === utterance) return;
    hovered = utterance;
    place();
  }

  transcript.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse") return;
    const [line, paragraph] = [".line", ".paragraph"].map((kind) => event.target.closest(kind));
    const rising = event.clientY <= pointerY;
    pointerY = event.clientY;
    clearTimeout(resting);
    if (!paragraph) return;
    if (paragraph !== target?.paragraph) hover(utterances.of(line ?? paragraph.querySelector(".line:not([hidden])")));
    else if (!line) hover(target);
    else if (hovered && rising) resting = setTimeout(() => hover(utterances.of(line)), REST_MS);
    else hover(utterances.of(line));
  });
  transcript.addEventListener("pointerleave", () => hover(undefined));
  transcript.addEventListener("keydown", (event) => tools.contains(event.target) || hover(undefined));
  player.addEventListener("current", place);
  player.addEventListener("seek", () => {
    hover(undefined);
    place();
  });
  utterances.addEventListener("load", () => (hovered = utterances.successorOf(hovered)));
  utterances.addEventListener("change", place);
  return () => target;
}
