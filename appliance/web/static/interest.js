// The group's interest: its row of the timeline, and rating it for `roombox train`.

import { toastError } from "./api.js";
import { clock } from "./format.js";
import { fillStretch } from "./layers.js";
import { save } from "./saving.js";

const INTERVAL_S = 15;
const HEIGHT = 34;

/** The curve over the hot spots, and a dash at the height of each rating. The scale is the same in every meeting. */
export function interestRow(levels, hotSpots, ratings) {
  const [top, bottom] = [3, HEIGHT - 1];
  const y = (share) => bottom - 1 - share * (bottom - top - 2);
  return {
    height: HEIGHT,
    label: "Interest",
    colour: "--hot",
    draw(context, view) {
      context.fillStyle = view.colour("--page");
      fillStretch(context, view, view.start, view.end, top, bottom - top);
      context.fillStyle = view.colour("--hot-wash");
      for (const { start, end } of hotSpots) fillStretch(context, view, start, end, top, bottom - top, 3);
      context.fillStyle = context.strokeStyle = view.colour("--hot");
      for (const { start, end } of hotSpots) fillStretch(context, view, start, end, top, 3, 3);

      context.beginPath();
      context.moveTo(view.x(0), y(levels[0]));
      levels.forEach((level, index) => context.lineTo(view.x((index + 0.5) * INTERVAL_S), y(level)));
      context.lineTo(view.x(levels.length * INTERVAL_S), y(levels.at(-1)));
      Object.assign(context, { lineWidth: 1.5, lineJoin: "round" }).stroke();

      context.fillStyle = view.colour("--accent");
      for (const [start, rating] of Object.entries(ratings)) {
        fillStretch(context, view, Number(start), Number(start) + INTERVAL_S, y((rating - 1) / 4) - 1, 2, 2);
      }
    },
  };
}

/**
 * The buttons rate the interval at the playhead, and a second press takes the rating back. Returns their keys.
 * `meeting` has the current levels and ratings.
 */
export function setUpRating(box, url, meeting, player) {
  const buttons = [...box.querySelectorAll("button")];
  const label = box.querySelector("span span");
  const start = () => Math.min(Math.floor(player.time / INTERVAL_S), meeting.levels.length - 1) * INTERVAL_S;

  function show() {
    box.hidden = !meeting.levels.length;
    const text = `${clock(start())}–${clock(Math.min(start() + INTERVAL_S, player.duration))}`;
    if (label.textContent !== text) label.textContent = text;
    for (const button of buttons) button.ariaPressed = meeting.ratings[start()] === Number(button.value);
  }

  function rate({ value }) {
    if (box.hidden) return;
    const start_s = start();
    save(async (send) => {
      const before = meeting.ratings[start_s] ?? null;
      const rating = before === Number(value) ? null : Number(value);
      await send("PUT", url, { start_s, rating }, { start_s, rating: before });
      return rating ? `Interest rated ${rating}` : "Rating removed";
    }).catch(toastError);
  }

  for (const button of buttons) button.addEventListener("click", () => rate(button));
  player.addEventListener("time", show);
  return Object.fromEntries(buttons.map((button) => [button.value, () => rate(button)]));
}
