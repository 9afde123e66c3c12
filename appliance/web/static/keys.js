// Keyboard shortcuts. They leave alone the keys that the focused control needs.

const TYPING = "textarea, input:not([type=range], [type=radio], [type=checkbox]), dialog *";
const USES_ARROWS = "input, select";
const USES_SPACE = "button, summary, select, [type=checkbox]";

/** `shortcuts` are by key. "Control+z" also stands for Command+Z. */
export function bindKeys(shortcuts) {
  // After a click on a button, Space should still mean "play", not "press that again".
  let clicked;
  document.addEventListener("pointerdown", (event) => (clicked = event.target.closest("button")));
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (key === "Tab") clicked = undefined;
    const held = event.getModifierState("AltGraph") ? "" : event.altKey ? "Alt+" : event.ctrlKey || event.metaKey ? "Control+" : "";
    const action = shortcuts[(held && event.shiftKey ? "Shift+" : "") + held + (key.length === 1 ? key.toLowerCase() : key)];
    // A dialog that has just closed keeps the focus until the next frame.
    const typing = target.matches(TYPING) && !target.closest("dialog:not([open])");
    if (!action || event.defaultPrevented || typing) return;
    if (key.startsWith("Arrow") && target.matches(USES_ARROWS)) return;
    if (key === " " && target.matches(USES_SPACE) && target !== clicked) return;
    event.preventDefault();
    action();
  });
}
