// The meeting browser (Nihei and Nakano, section 7): this joins its parts to each other and to the controls.

import { copy, toast } from "./api.js";
import { setUpEditing } from "./editing.js";
import { setUpFind } from "./find.js";
import { clock, count, parseClock } from "./format.js";
import { setUpHeads } from "./heads.js";
import { interestRow, setUpRating } from "./interest.js";
import { bindKeys } from "./keys.js";
import { lane, ruler } from "./layers.js";
import { refresh, refreshAll } from "./live.js";
import { Player } from "./player.js";
import { setUpStage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { setUpTranscript } from "./transcript.js";
import { Utterances } from "./utterances.js";

const SKIP_S = 5;
const LANES_PIXELS = 88;

const $ = (id) => document.getElementById(id);
const [browser, slider, position, speed, notes] = ["browser", "importance", "position", "speed", "notes"].map($);
const audio = document.querySelector("audio");
const utterances = new Utterances($("transcript").querySelectorAll(".line"), Number(browser.dataset.duration));
const player = new Player(audio, utterances);

const people = [...document.querySelectorAll("[data-seat]")].map((tile) => ({
  seat: Number(tile.dataset.seat),
  name: tile.querySelector(".name").textContent,
  colour: `--${tile.classList[1]}`,
}));
const laneHeight = Math.round(Math.min(32, Math.max($("legend") ? 24 : 13, LANES_PIXELS / people.length)));
const gaps = JSON.parse(browser.dataset.gaps);
const { levels, spots, ratings } = JSON.parse(browser.dataset.interest);
const hotSpots = { stretches: spots.map(({ start_s, end_s }) => ({ start: start_s, end: end_s })) };
const layers = [ruler(utterances), ...people.map((person) => lane(person, laneHeight, utterances, player, gaps))];
if (levels.length) layers.push(interestRow(levels, hotSpots.stretches, ratings));
const timeline = new Timeline($("timeline"), $("zoom"), layers, player);
const transcript = setUpTranscript($("transcript"), $("follow"), utterances, player);
setUpStage($("stage"), utterances, player);
if ($("legend")) setUpHeads(`${browser.dataset.url}/heads`, $("legend"), people, player, timeline);

function showSelection() {
  const { shown, all, length, duration, threshold } = utterances;
  $("length").value = `${clock(length)} of ${clock(duration)}`;
  $("count").textContent = (threshold ? `${shown.length.toLocaleString("en")} of ` : "") + count(all.length, "utterance");
  slider.ariaValueText = `${$("count").textContent}, ${$("length").value}`;
  if (!threshold && player.only === utterances) player.setOnly();
  timeline.redraw();
}

function showState() {
  $("play").ariaLabel = player.playing ? "Pause" : "Play";
  $("highlights")?.setAttribute("aria-pressed", player.only === utterances);
  $("hot-spots")?.setAttribute("aria-pressed", player.only === hotSpots);
}

function showTime() {
  const now = clock(player.time);
  if ($("now").textContent === now && player.playing) return;
  $("now").textContent = position.ariaValueText = now;
  position.value = player.time;
}

/** The lines of the minutes are marked in the transcript, and the current one in the minutes. */
function linkMinutes() {
  for (const line of $("transcript").querySelectorAll(".key")) line.classList.remove("key");
  for (const quote of notes.querySelectorAll(".quote")) {
    for (const id of quote.dataset.ids.split(" ")) utterances.byId.get(Number(id))?.line.classList.add("key");
  }
  showCurrentQuote();
}

const loadMinutes = () => refresh(notes, notes.dataset.url).then(linkMinutes);

function showCurrentQuote() {
  notes.querySelector(".current")?.classList.remove("current");
  notes.querySelector(`[data-ids~="${player.current?.id}"]`)?.classList.add("current");
}

function slide(steps) {
  slider.valueAsNumber += steps;
  utterances.filter(slider.valueAsNumber / 100);
}

/** With the slider at rest every utterance would be a highlight, so it moves to where the summary is. */
function toggleHighlights() {
  if (!utterances.threshold) slide(Number(slider.dataset.key));
  toggleOnly(utterances);
}

function toggleOnly(chosen) {
  if (player.only === chosen && player.playing) return player.setOnly();
  player.setOnly(chosen);
  player.play();
}

function changeSpeed(steps) {
  speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + steps, 0), speed.length - 1);
  player.setSpeed(Number(speed.value));
}

function goToHash() {
  const time = parseClock(new URLSearchParams(location.hash.slice(1)).get("t") ?? "");
  if (time >= 0) player.seek(time, utterances.at(time).find(({ start }) => start === time));
}

function copyMoment() {
  const hash = `#t=${Math.ceil(player.time * 10) / 10}`;
  history.replaceState(null, "", hash);
  copy(location.origin + location.pathname + hash);
}

function choose({ name, value, type }) {
  if (type !== "radio") return;
  (name === "view" ? browser : $("side")).dataset[name] = value;
  if (value === "player") player.setOnly();
  if (name === "view") transcript.follow();
}

utterances.addEventListener("change", showSelection);
player.addEventListener("state", showState);
player.addEventListener("time", showTime);
player.addEventListener("current", showCurrentQuote);
audio?.addEventListener("error", () => toast("The sound could not be loaded. Reload the page to try again.", 8000));
slider.addEventListener("input", () => slide(0));
speed.addEventListener("change", () => changeSpeed(0));
position.addEventListener("input", () => player.seek(position.valueAsNumber));
$("play").addEventListener("click", () => player.toggle());
$("previous").addEventListener("click", () => player.step(-1));
$("next").addEventListener("click", () => player.step(1));
$("highlights")?.addEventListener("click", toggleHighlights);
$("hot-spots")?.addEventListener("click", () => toggleOnly(hotSpots));
$("moment").addEventListener("click", copyMoment);
$("print").addEventListener("click", () => print());
document.addEventListener("change", (event) => choose(event.target));
addEventListener("hashchange", goToHash);
notes.addEventListener("click", (event) => {
  if (event.target.closest(".spot")?.hash === location.hash) goToHash();
  const quoted = utterances.byId.get(Number(event.target.closest(".quote")?.dataset.ids.split(" ")[0]));
  if (!quoted || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  player.seek(quoted.start, quoted);
});

const shortcuts = {
  ArrowLeft: () => player.seek(player.time - SKIP_S),
  ArrowRight: () => player.seek(player.time + SKIP_S),
  p: () => player.step(-1),
  n: () => player.step(1),
  "[": () => slide(-5),
  "]": () => slide(5),
  "-": () => timeline.zoomBy(-10),
  "+": () => timeline.zoomBy(10),
  "=": () => timeline.zoomBy(10),
  l: copyMoment,
  "/": () => $("find").elements.q.select(),
  "?": () => $("keys").showModal(),
};
if ($("highlights")) {
  Object.assign(shortcuts, { " ": () => player.toggle(), h: toggleHighlights, "<": () => changeSpeed(-1), ">": () => changeSpeed(1) });
}
if ($("hot-spots")) shortcuts.s = () => toggleOnly(hotSpots);
if ($("rating")) Object.assign(shortcuts, setUpRating($("rating"), `${browser.dataset.url}/rating`, levels.length, ratings, player, timeline));
if ($("tools")) {
  const edited = () => Promise.all([loadMinutes(), refreshAll()]);
  const actions = setUpEditing(browser.dataset.url, utterances, player, edited);
  for (const [key, name] of Object.entries({ i: "important", x: "unimportant", e: "correct" })) {
    shortcuts[key] = () => (player.current ? actions[name](player.current) : toast("Pick a line first"));
  }
}
bindKeys(shortcuts);

document.querySelectorAll("[type=radio]:checked").forEach(choose); // A browser may restore them on reload.
showSelection();
if (notes.hasAttribute("data-pending")) loadMinutes();
else linkMinutes();
goToHash();
setUpFind($("find"), utterances, player);
browser.dataset.ready = "";
