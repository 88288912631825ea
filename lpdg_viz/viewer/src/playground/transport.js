// @ts-check
// The playground as a transport: it answers the viewer's requests as a server would, by solving in the page itself.
import { capitalised } from "../dom.js";
import { frameOf, inspectionOf, sceneOf, spanOf, timelineOf } from "./blocks.js";
import { CHALLENGES, judgeOf } from "./challenges.js";
import { formsOf } from "./forms.js";
import { fragmentOf, MOST_BATCH, sheetIn } from "./link.js";
import * as models from "./model.js";
import { Run } from "./run.js";
import { STARTS } from "./starts.js";
/** @import { Model, Sheet } from "./model.js" */

const SLICE_MS = 30; // of solving between two frames
const ADDRESS_MS = 350; // between two changes of the address; Safari allows 100 in 30 s
const BAD_LINK = "This link cannot be opened";
const MOST_UNDOS = 100;

/** How long play shows a step. The first sweeps of a round are slow enough to follow. @param {Run} run */
function millisecondsOf({ now: { pursuit } }) {
  const { phase, sweeps, sweepsInRound, rounds } = pursuit;
  const base = ["score", "add"].includes(phase) ? 900 : 250 / (1 + (phase === "relax" ? sweeps : sweepsInRound));
  return base / Math.max(rounds / 3, 1);
}

const shapeKey = (/** @type {Model} */ model) =>
  JSON.stringify([
    model.title,
    model.size,
    model.picture,
    models.labelCount(model),
    model.nodes.map(({ at }) => at),
    model.edges.map(({ ends }) => ends),
    Math.ceil(Math.log10(2 * spanOf(model))),
  ]);

export class Playground {
  isPlayground = true;
  /** @type {Sheet} */
  #sheet;
  /** @type {Run} */
  #run;
  #judge = null;
  #stacks = { undo: /** @type {{change: string, sheet: Sheet}[]} */ ([]), redo: [] };
  /** @type {import("../messages").State["mode"]} */
  #mode = "paused";
  /** At full speed, whether the wanted step has been reached. @type {(() => boolean) | null} */
  #isThere = null;
  #selection = { nodes: [], against: "best" };
  #receive = (/** @type {Record<string, any>} */ news) => void news;
  #speed = 1;
  #dueAt = 0;
  #edits = 0;
  #notice = "";
  #isOpening = false;
  #shown = { scene: "", form: "", fragment: "" };
  #timers = { work: null, address: null };

  /**
   * @param {any} looks From lpdg_viz/exports/playground.py: how to draw, and any model of the lecturer's.
   * @param {() => boolean} ownsAddress Whether the page's address is the playground's to write.
   */
  constructor(looks, ownsAddress = () => true) {
    this.looks = looks;
    this.ownsAddress = ownsAddress;
    /** @type {Record<string, () => Model>} */
    this.starts = { ...(looks.model && { [looks.model.title]: () => looks.model }), ...STARTS };
  }

  onMessage(listener) {
    this.#receive = listener;
    this.#start(Object.values(this.starts)[0](), { score: "lpdg", isPaper: false, goesOn: false });
    const follow = async () => {
      const { hash } = location;
      if (hash.length < 2 || hash === this.#shown.fragment) return;
      this.#isOpening = true;
      const sheet = await sheetIn(hash).catch((error) => void (this.#notice = `${BAD_LINK}: ${error.message}.`));
      this.#isOpening = false;
      if (!sheet) return this.#publish();
      this.#act(() => this.#replace("the link", sheet));
    };
    addEventListener("hashchange", follow);
    this.#work();
    follow();
  }

  /** @param {import("../messages").Command} request */
  send(request) {
    queueMicrotask(() => this.#act(() => this.#handle(request)));
  }

  async download(/** @type {string} */ name) {
    return new Blob([models.uaiOf(this.#sheet.model, name.endsWith("LG"))], { type: "text/plain" });
  }

  #act(change) {
    const notice = this.#notice;
    this.#notice = "";
    try {
      if (change() === false) return void (this.#notice = notice);
    } catch (error) {
      if (!(error instanceof models.Refusal)) throw error;
      this.#notice = `${capitalised(error.message)}.`;
    }
    this.#work();
  }

  /** @param {import("../messages").Command} request */
  #handle(request) {
    const [run, { model }] = [this.#run, this.#sheet];
    const isRunning = this.#mode !== "paused";
    switch (request.do) {
      case "toggle":
        if (isRunning) return this.#pause();
        if (run.hasEnded) run.approach(0);
        [this.#mode, this.#isThere, this.#dueAt] = ["play", null, performance.now()];
        return;
      case "step":
        return this.#seek(run.now.step + request.by);
      case "seek":
        return this.#seek(request.step);
      case "round":
        return this.#finishRound();
      case "previous_round":
        return this.#seek(run.rows.findLastIndex(({ phase }, step) => phase === "score" && step < run.now.step));
      case "end":
        return this.#hurry("end", () => false);
      case "reset":
        return this.#replace("the reset", { ...this.#sheet, clusters: [], step: 0 });
      case "speed":
        return void (this.#speed = request.speed);
      case "select":
        return void (this.#selection = request);
      case "add": {
        const before = this.#present;
        run.add(request.nodes);
        this.#remember("your cluster", before);
        return this.#finishRound();
      }
      case "undo":
      case "redo": {
        const [from, to] = [request.do, request.do === "undo" ? "redo" : "undo"].map((name) => this.#stacks[name]);
        if (!from.length) return;
        to.push({ change: from.at(-1).change, sheet: this.#present });
        return this.#load(from.pop().sheet);
      }
      case "costs": {
        const costs = request.texts.map((text) => (text.trim() ? Number(text.replace("−", "-")) : NaN));
        return this.#edit(
          "the change of costs",
          { model: models.withCosts(model, request.nodes, costs) },
          request.drag === "further",
        );
      }
      case "build":
        return this.#build(request);
      case "option":
        return this.#set(request.name, request.text);
      default:
        return false;
    }
  }

  #build({ tool, nodes, at }) {
    const { model } = this.#sheet;
    if (tool === "node") this.#edit("the new node", { model: models.withNode(model, at) });
    else if (tool === "remove") this.#edit("the removal", { model: models.without(model, nodes) });
    else this.#edit("the change of an edge", { model: models.withCoupling(model, nodes, tool === "attract" ? 1 : -1) });
  }

  #set(name, text) {
    const { model } = this.#sheet;
    const whole = (low, high) => {
      models.demand(
        /^\d+$/.test(text) && low <= Number(text) && Number(text) <= high,
        `${name} must be a whole number from ${low} to ${high}`,
      );
      return Number(text);
    };
    this.#edits++; // so that a refused value leaves its field
    if (name === "start") return text && this.#start(this.starts[text]());
    if (name === "challenge" && text) return this.#start(CHALLENGES[text].start(), { challenge: text, goesOn: false });
    // These leave the run as it is.
    if (name === "challenge") return this.#replace("the end of the challenge", { ...this.#present, challenge: "" });
    if (name === "title")
      return this.#replace("the title", { ...this.#present, model: models.checked({ ...model, title: text }) });
    const changes = {
      labels: () => ({ model: models.withLabels(model, whole(2, models.LIMITS.labels)) }),
      batch: () => ({ batch: whole(1, MOST_BATCH) }),
      score: () => ({ score: text }),
    };
    this.#edit("the change of an option", changes[name]?.() ?? { [name]: text === "true" });
  }

  /** The sheet, with the run as far as it is on show. @returns {Sheet} */
  get #present() {
    return { ...this.#sheet, clusters: [...this.#run.clusters], step: this.#run.now.step };
  }

  #start(/** @type {Model} */ model, more = {}) {
    this.#edit("the change of model", { model, batch: Math.ceil(model.nodes.length / 20), challenge: "", ...more });
  }

  /** Solve a changed sheet from the start, as far as the first scoring or to the end. */
  #edit(change, changes, isContinued = false) {
    const sheet = { ...this.#sheet, ...changes, clusters: [], step: 0 };
    models.checked(sheet.model);
    this.#replace(change, sheet, isContinued);
    if (sheet.goesOn) this.#hurry("end", () => false);
    else this.#finishRound();
  }

  #replace(change, /** @type {Sheet} */ sheet, isContinued = false) {
    if (this.#sheet && !isContinued) this.#remember(change, this.#present);
    this.#load(sheet);
  }

  #remember(change, sheet) {
    this.#stacks = { undo: [...this.#stacks.undo.slice(1 - MOST_UNDOS), { change, sheet }], redo: [] };
  }

  #load(/** @type {Sheet} */ sheet) {
    // The viewer drops its selection if the nodes change, as this does.
    if (sheet.model.nodes.length !== this.#sheet?.model.nodes.length)
      this.#selection = { ...this.#selection, nodes: [] };
    [this.#sheet, this.#run, this.#judge] = [sheet, new Run(sheet), sheet.challenge && judgeOf(sheet)];
    this.#edits++;
    this.#seek(sheet.step);
  }

  #pause() {
    [this.#mode, this.#isThere] = ["paused", null];
  }

  #hurry(mode, isThere) {
    [this.#mode, this.#isThere] = [mode, isThere];
  }

  #seek(step) {
    this.#run.approach(Math.max(step, 0));
    this.#hurry("round", () => this.#run.now.step >= step);
  }

  #finishRound() {
    const from = this.#run.now.step;
    this.#hurry("round", () => this.#run.now.step > from && this.#run.now.pursuit.phase === "score");
  }

  /** Take the steps that are due, for one slice of time at most, and show where that has led. */
  #work() {
    clearTimeout(this.#timers.work);
    const [run, deadline] = [this.#run, performance.now() + SLICE_MS];
    this.#dueAt = Math.max(this.#dueAt, performance.now() - 100);
    while (this.#mode !== "paused") {
      if (run.hasEnded || this.#isThere?.()) this.#pause();
      else if (performance.now() > deadline || (this.#mode === "play" && this.#dueAt > performance.now())) break;
      else this.#advance();
    }
    if (this.#mode !== "paused") {
      const wait = this.#mode === "play" ? Math.max(this.#dueAt - performance.now(), 15) : 0;
      this.#timers.work = setTimeout(() => this.#work(), wait);
    }
    this.#publish();
  }

  #advance() {
    try {
      this.#run.advance();
    } catch (error) {
      if (!(error instanceof models.Refusal)) throw error;
      this.#notice = `A cluster of this link is left out: ${error.message}.`;
    }
    this.#dueAt += this.#mode === "play" ? millisecondsOf(this.#run) / this.#speed : 0;
  }

  #publish() {
    const [run, sheet, shown, { looks }] = [this.#run, this.#sheet, this.#shown, this];
    const [{ nodes, against }, isAtRest] = [this.#selection, this.#mode === "paused"];
    const [undo, redo] = [this.#stacks.undo, this.#stacks.redo].map((stack) => stack.at(-1)?.change);
    const form = {
      ...formsOf(looks, sheet, Object.keys(this.starts), this.#judge ? this.#judge(run) : undefined),
      undo,
      redo,
      edits: this.#edits,
    };
    const [formKey, sceneKey] = [JSON.stringify(form), shapeKey(sheet.model)];
    const state = { mode: this.#mode, position: run.now.step, speed: this.#speed, notice: this.#notice, isExact: true };
    const news = {
      ...(sceneKey !== shown.scene && { scene: sceneOf(looks, sheet.model) }),
      ...(formKey !== shown.form && { form }),
      frame: frameOf(looks, sheet.model, run, isAtRest || run.now.pursuit.phase === "score"),
      state: { ...state, ...timelineOf(run) },
      rounds: { rounds: run.now.rounds },
      inspection: nodes.length ? inspectionOf(run.now, nodes, against, spanOf(sheet.model)) : { arrays: {} },
    };
    Object.assign(shown, { scene: sceneKey, form: formKey });
    this.#receive(news);
    this.#timers.address ??= setTimeout(() => this.#writeAddress(), ADDRESS_MS);
  }

  async #writeAddress() {
    this.#timers.address = null;
    const fragment = await fragmentOf(this.#present);
    // A link that is being opened stays in the address, and so does one that could not be, so that it can be mended.
    if (this.#isOpening || this.#notice.startsWith(BAD_LINK)) return;
    this.#shown.fragment = fragment;
    const address = Object.assign(new URL(location.href), { hash: fragment }).href;
    if (this.ownsAddress() && location.protocol !== "about:") history.replaceState(history.state, "", address);
    this.#receive({ share: { address } });
  }
}
