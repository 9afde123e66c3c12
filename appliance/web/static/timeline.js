// The timeline: rows from layers.js on one canvas, with zoom, panning, seeking and the playhead.

import { clock } from "./format.js";
import { textOf } from "./utterances.js";

const CLOSEST_SPAN_S = 10;
const DRAG_PIXELS = 4;

export class Timeline {
  #start = 0;
  #span = 1;
  #width = 0;
  #gutter = 0;
  #style;
  #frame;

  constructor(box, zoom, player) {
    [this.canvas, this.playhead] = box.children;
    Object.assign(this, { zoom, player });
    this.#style = getComputedStyle(box);

    new ResizeObserver(() => {
      this.#width = this.canvas.clientWidth;
      this.#gutter = this.#width < 600 ? 64 : 120;
      this.#draw();
    }).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    player.addEventListener("current", () => this.redraw());
    player.addEventListener("time", () => this.#follow());
    player.addEventListener("seek", () => this.#follow(true));
    zoom.addEventListener("input", () => this.zoomBy(0));
    this.#listenToPointer();
  }

  /** The zoom and the stretch in view stay as they are. */
  setLayers(layers) {
    this.layers = layers;
    this.height = layers.reduce((sum, layer) => sum + layer.height, 0);
    this.canvas.style.height = this.playhead.style.height = `${this.height}px`;
    this.duration = Math.max(this.player.duration, 1);
    this.zoomBy(0, this.#start);
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => this.#draw());
  }

  /** Move the zoom slider, keeping `anchor` where it is: by default the playhead, if it is in view. */
  zoomBy(steps, anchor = this.#inView(this.player.time) ? this.player.time : this.#start + this.#span / 2) {
    this.zoom.valueAsNumber += steps;
    const share = (anchor - this.#start) / this.#span;
    const closest = Math.min(CLOSEST_SPAN_S, this.duration);
    this.#span = this.duration * (closest / this.duration) ** (this.zoom.valueAsNumber / 100);
    this.zoom.ariaValueText = `${clock(this.#span)} in view`;
    this.#panTo(anchor - share * this.#span);
  }

  #x = (time) => this.#gutter + (time - this.#start) / this.#secondsPerPixel;

  get #secondsPerPixel() {
    return this.#span / Math.max(1, this.#width - this.#gutter - 1);
  }

  #timeAt(event) {
    return this.#start + (event.offsetX - this.#gutter) * this.#secondsPerPixel;
  }

  #inView(time) {
    return this.#start <= time && time <= this.#start + this.#span;
  }

  #panTo(start) {
    this.#start = Math.min(Math.max(start, 0), this.duration - this.#span);
    this.redraw();
  }

  /** Turn the page when the playhead leaves the view, unless someone has panned away from it. */
  #follow(sought = false) {
    const { time } = this.player;
    if (!this.#inView(time) && (sought || !this.playhead.hidden)) this.#panTo(time - this.#span * 0.1);
    this.#placePlayhead();
  }

  #placePlayhead() {
    this.playhead.hidden = !this.#inView(this.player.time);
    this.playhead.style.translate = `${this.#x(this.player.time)}px`;
  }

  #draw() {
    this.#frame = undefined;
    if (!this.#width) return;
    this.canvas.width = this.#width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    const context = this.canvas.getContext("2d");
    const colour = (property) => this.#style.getPropertyValue(property);
    const view = { start: this.#start, end: this.#start + this.#span, x: this.#x, colour };
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    for (const layer of this.layers) {
      context.font = `600 ${Math.min(12, layer.height - 2)}px ${this.#style.fontFamily}`;
      context.fillStyle = colour(layer.colour ?? "--soft");
      context.fillText(shortened(context, layer.label ?? "", this.#gutter - 8), 0, layer.height / 2 + 1);
      context.font = `11px ${this.#style.fontFamily}`;
      context.save();
      context.beginPath();
      context.rect(this.#gutter, 0, this.#width, layer.height);
      context.clip();
      layer.draw(context, view);
      context.restore();
      context.translate(0, layer.height);
    }
    this.#placePlayhead();
  }

  /** What the layer under the pointer answers to `pick` or `describe`. */
  #ask(question, event) {
    let bottom = 0;
    const layer = this.layers.find(({ height }) => (bottom += height) > event.offsetY);
    return event.offsetX < this.#gutter ? undefined : layer?.[question]?.(this.#timeAt(event), 3 * this.#secondsPerPixel);
  }

  #listenToPointer() {
    const { canvas } = this;
    let press;
    canvas.addEventListener("pointerdown", (event) => {
      press = { x: event.offsetX, start: this.#start, dragged: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!event.buttons || !press) {
        const under = this.#ask("pick", event);
        canvas.title = under ? `${clock(under.start)} ${under.speaker.name}: ${textOf(under)}` : this.#ask("describe", event) ?? "";
      } else if ((press.dragged ||= Math.abs(event.offsetX - press.x) > DRAG_PIXELS)) {
        // With nothing to pan, dragging moves through the meeting.
        if (this.#span >= this.duration) this.player.seek(this.#timeAt(event));
        else this.#panTo(press.start - (event.offsetX - press.x) * this.#secondsPerPixel);
      }
    });
    canvas.addEventListener("click", (event) => {
      if (press?.dragged || event.offsetX < this.#gutter) return;
      const picked = this.#ask("pick", event);
      this.player.seek(picked?.start ?? this.#timeAt(event), picked);
    });
    canvas.addEventListener("wheel", (event) => {
      const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
      if (event.ctrlKey || event.metaKey) this.zoomBy(-Math.sign(event.deltaY) * 3, this.#timeAt(event));
      else if (sideways) this.#panTo(this.#start + sideways * this.#secondsPerPixel);
      else return;
      event.preventDefault();
    }, { passive: false });
  }
}

function shortened(context, text, width) {
  const letters = [...text].slice(0, 40);
  if (context.measureText(text).width <= width) return text;
  while (letters.length && context.measureText(`${letters.join("")}…`).width > width) letters.pop();
  return `${letters.join("")}…`;
}
