// The words of utterances: their times, fetched when first needed, and the mark on the one being played.

import { call } from "./api.js";
import { refreshPage } from "./live.js";
import { SLACK_S, rangeIn, textOf } from "./utterances.js";

const RETRY_MS = 5000;

export class Words {
  /** The last answer of the box, by id. */
  #answer;
  /** Timed words outlast the edits of other lines, so that not every edit fetches the whole meeting's again. */
  #timed = new Map();
  #request;

  constructor(url, utterances) {
    Object.assign(this, { url, utterances });
  }

  /** Call it whenever the page takes a revision of the meeting. */
  setRevision(revision) {
    if (revision !== this.revision) this.#request = undefined;
    this.revision = revision;
  }

  /** {timed, list}, where each word has its times and its place in the text. Undefined until they are loaded. */
  of(utterance) {
    const said = this.#answer?.revision === this.revision ? this.#answer.byId.get(utterance.id) : this.#timed.get(keyOf(utterance));
    return said && { timed: said.timed, list: placed(said.words, textOf(utterance)) };
  }

  /** Like `of`, after loading them if need be. Undefined if a refresh has replaced the utterance meanwhile. */
  async load(utterance) {
    if (!this.of(utterance)) await (this.#request ??= this.#fetch());
    return this.utterances.has(utterance) ? this.of(utterance) : undefined;
  }

  async #fetch() {
    try {
      const { revision, utterances } = await call("GET", this.url);
      const byId = new Map(utterances.map((each) => [each.id, each]));
      if (revision > this.revision) await refreshPage(); // Someone else has edited the meeting.
      if (revision !== this.revision) return;
      this.#answer = { revision, byId };
      this.#timed = new Map(this.utterances.all.filter(({ id }) => byId.get(id)?.timed).map((each) => [keyOf(each), byId.get(each.id)]));
    } catch (error) {
      setTimeout(() => (this.#request = undefined), RETRY_MS);
      throw error;
    }
  }
}

const keyOf = (utterance) => `${utterance.start} ${utterance.end} ${textOf(utterance)}`;

function placed(words, text) {
  let to = 0;
  return words.map(([written, start, end]) => {
    const from = Math.max(text.indexOf(written.trim(), to), to);
    to = Math.min(from + written.trim().length, text.length);
    return { text: written.trim(), start, end, from, to };
  });
}

/** The word being said, or in a pause between two the one before. None where times are only estimated. */
export const wordAt = (said, time) => (said?.timed ? said.list.findLast(({ start }) => start <= time + SLACK_S) : undefined);

/** Marks a word for each person who is speaking. It uses a highlight, so the transcript needs no element for a word. */
export function markSpokenWords(words, utterances, player) {
  const highlight = new Highlight();
  CSS.highlights.set("spoken", highlight);
  let marked = "";

  function mark() {
    const spoken = utterances.at(player.time).map((each) => [each, wordAt(words.of(each), player.time)]).filter(([, word]) => word);
    const places = spoken.map(([each, word]) => `${each.id}:${word.from}`).join();
    if (places === marked) return;
    marked = places;
    highlight.clear();
    for (const [each, { from, to }] of spoken) highlight.add(rangeIn(each, from, to));
  }

  // Playback goes on without the mark if the words can't be loaded.
  const loadAndMark = () => player.playing && player.current && words.load(player.current).then(mark, () => {});
  player.addEventListener("time", mark);
  player.addEventListener("state", loadAndMark);
  player.addEventListener("current", loadAndMark);
  utterances.addEventListener("load", () => (marked = undefined));
}
