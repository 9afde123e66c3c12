// Nods, shakes and whom each person faces: in their lane of the timeline, and in words on their tile.

import { call } from "./api.js";
import { element } from "./format.js";

const TABLE = -1;
const AGAIN_MS = 5000;
const KEY = [
  ["nods", "▼", "nod"],
  ["shakes", "✕", "shake"],
  ["attention", "▁", "faces the person of that colour; grey is the table"],
];

/** Returns `load`, which takes the people or none if no seat has a camera or IMU, and `draw` for a seat's lane. */
export function setUpHeads(url, legend, player, timeline) {
  let bySeat = new Map();
  let heads = [];
  let notes = [];
  let timer;

  /** Cameras and IMUs are analysed after the minutes, so this asks until they have been. */
  async function ask() {
    const answer = await call("GET", url).catch(() => null);
    clearTimeout(timer);
    if (!answer || answer.due) {
      legend.textContent = `Nods and attention ${answer ? "are still to be analysed" : "could not be loaded"}.`;
      if (answer) timer = setTimeout(ask, AGAIN_MS);
      return;
    }
    heads = answer.seats;
    legend.replaceChildren(
      ...KEY.filter(([kind]) => heads.some((head) => head[kind].length)).map(([, sign, meaning]) => {
        const entry = element("span", ` ${meaning}`);
        entry.prepend(element("b", sign));
        return entry;
      }),
    );
    addNotes();
    timeline.redraw();
  }

  function addNotes() {
    for (const [, note] of notes) note.remove();
    notes = heads.filter(({ seat }) => bySeat.has(seat)).map((head) => [head, element("small", "", { className: "doing" })]);
    for (const [{ seat }, note] of notes) document.querySelector(`.tile[data-seat="${seat}"]`).append(note);
    showNotes();
  }

  function showNotes() {
    for (const [head, note] of notes) {
      const text = doing(head, bySeat, player.time);
      if (note.textContent !== text) note.textContent = text;
    }
  }

  player.addEventListener("time", showNotes);
  return {
    load(people) {
      bySeat = new Map(people.map((person) => [person.seat, person]));
      legend.hidden = !people.length;
      addNotes();
      if (people.length) ask();
    },
    draw(seat, context, view, height) {
      const head = bySeat.has(seat) && heads.find((each) => each.seat === seat);
      if (head) draw(head, bySeat, context, view, height);
    },
  };
}

function doing({ nods, shakes, attention }, bySeat, time) {
  const now = ([start, end]) => start <= time && time < end;
  const target = attention.find(now)?.[2];
  const faced = target === TABLE ? "the table" : bySeat.get(target)?.name;
  return [nods.some(now) && "nods", shakes.some(now) && "shakes", faced && `faces ${faced}`].filter(Boolean).join(", ");
}

function draw({ nods, shakes, attention }, bySeat, context, view, height) {
  const inView = ([start, end]) => end > view.start && start < view.end;
  if (attention.length) {
    context.fillStyle = view.colour("--card");
    context.fillRect(view.x(view.start), height - 7, view.x(view.end), 7);
  }
  for (const [target, colour] of [[TABLE, "--field-edge"], ...[...bySeat].map(([seat, person]) => [seat, `--${person.colour}`])]) {
    context.fillStyle = view.colour(colour);
    for (const [start, end] of attention.filter((span) => span[2] === target && inView(span))) {
      context.fillRect(view.x(start), height - 6, view.x(end) - view.x(start), 3);
    }
  }
  Object.assign(context, { fillStyle: view.colour("--ink"), strokeStyle: view.colour("--card"), lineWidth: 2, textAlign: "center" });
  context.font = "bold 9px sans-serif";
  for (const [spans, sign] of [[nods, KEY[0][1]], [shakes, KEY[1][1]]]) {
    let free = -Infinity; // Signs that would cover each other wait for a closer zoom.
    for (const [start, end] of spans.filter(inView)) {
      const x = view.x((start + end) / 2);
      if (x < free) continue;
      context.strokeText(sign, x, 8);
      context.fillText(sign, x, 8);
      free = x + 9;
    }
  }
}
