// @ts-check
// The viewer's shared state. Components subscribe to it, and never call one another.
import { Palette } from "./colours.js";
import { amount, rough } from "./dom.js";
import { Geometry } from "./geometry.js";
import { GAPS } from "./packing.js";

const WORDS_MS = 150;
const SLOW_ROUNDS = 2; // play takes later rounds so quickly that outlines which followed each phase would flicker
const FEW_CLUSTERS = 100; // more would blur a certified labelling

export class Emitter {
  #listeners = [];

  /** Call `listener` after any of these space-separated events. */
  on(events, listener) {
    this.#listeners.push([events.split(" "), listener]);
  }

  emit(...events) {
    for (const [wanted, listener] of this.#listeners) {
      if (events.some((event) => wanted.includes(event))) listener();
    }
  }
}

/** The zoom, centre and pointer that linked panels share, in the scene's own units. */
export class Camera extends Emitter {
  zoom = 1;
  x = 0;
  y = 0;
  pointer = null;
  size = [0, 0];

  /** A scene of the same size keeps the view. */
  frame(scene) {
    if (scene.width === this.size[0] && scene.height === this.size[1]) return;
    this.size = [scene.width, scene.height];
    this.move(1, 0, 0);
  }

  move(zoom, x, y) {
    const [width, height] = this.size;
    this.zoom = Math.min(Math.max(zoom, 1), Math.max(width, height, 8) / 3);
    const clamp = (value, length) =>
      Math.min(Math.max(value, length / 2 / this.zoom ** 2), length - length / 2 / this.zoom ** 2);
    [this.x, this.y] = [clamp(x, width), clamp(y, height)];
    this.emit("move");
  }

  /** Glide to a point, zooming in until about `span` units are in view. */
  flyTo(x, y, span) {
    this.glideTo(Math.max(this.zoom, Math.max(...this.size) / span), x, y);
  }

  /** Glide to a zoom and a centre. */
  glideTo(...to) {
    const [from, start] = [[this.zoom, this.x, this.y], performance.now()];
    const glide = () => {
      const time = Math.min((performance.now() - start) / 350, 1);
      this.move(...from.map((value, index) => value + (to[index] - value) * time * (2 - time)));
      if (time < 1) requestAnimationFrame(glide);
    };
    glide();
  }

  point(pointer) {
    this.pointer = pointer;
    this.emit("point");
  }
}

/** A labelling seldom changes, and what is drawn from the same array need not be drawn again. */
function keepUnchanged(arrays, before) {
  for (const name of Object.keys(arrays).filter((each) =>
    /\.(labels|picture|errors|differs)$|^(pins|edited)$/.test(each),
  )) {
    const [now, old] = [arrays[name], before[name]];
    if (!now || now.length !== old?.length) continue;
    let index = 0;
    while (index < now.length && now[index] === old[index]) index++;
    if (index === now.length) arrays[name] = old;
  }
}

export class Store extends Emitter {
  #wordsAt = 0;
  #wordsTimer = null;
  #untold = [];
  scene = null;
  frame = null;
  /** @type {import("./messages").State} */
  state = null;
  /** Visibility and opacity by layer key. They outlive a change of problem. */
  layers = {};
  /** @type {"best" | "decoded" | "given"} */
  against = "best";
  inspection = null;
  /** The "why" and "rounds" blocks. */
  why = null;
  rounds = null;
  /** The nodes of the pixel, edge or cluster being inspected. */
  selection = [];
  /** What a click on the picture does: "inspect", "choose" or "brush". */
  tool = "inspect";
  /** The label that the brush pins to, which is null for the eraser, and its radius on the screen. */
  brush = { label: 1, size: 6 };
  /** @type {import("./mount.js").Transport} */
  transport = null;
  /** @type {import("./mount.js").Transport["send"]} */
  send = () => {};
  /** The "form" and "share" blocks. */
  form = null;
  share = null;
  /** Whether the layers were set. Until then they follow the phases. */
  isStyled = false;
  /** The frame that a certified one is set beside. */
  before = null;
  /** The element of the page that shows this store. */
  root = null;

  constructor(camera = new Camera()) {
    super();
    this.camera = camera;
  }

  /** In play, words need not follow every frame. Nobody could read them, and they cost more than the picture. */
  #isPassing({ frame, state, ...rest }) {
    const goesOn = [this.state, state ?? this.state].every((each) => each?.mode === "play");
    const isAlike = !Object.keys(rest).length && (frame ?? this.frame)?.phase === this.frame?.phase && !frame?.status;
    return goesOn && isAlike && performance.now() < this.#wordsAt + WORDS_MS;
  }

  /** Take in new blocks by name, then tell everyone at once. */
  receive(news) {
    if (news.scene) {
      if (news.scene.title !== this.scene?.title) this.against = news.scene.against;
      if (news.scene.nodeCount !== this.scene?.nodeCount) this.selection = [];
      this.frame = this.before = this.why = this.rounds = null;
      if (!this.isStyled) this.layers = {};
      if (news.scene.title !== this.scene?.title && this.tool === "brush") this.tool = "inspect";
      if (news.scene.wantsScribbles && this.transport && !this.transport.isRecorded) this.tool = "brush";
      this.palette = new Palette(news.scene, news.scene.gapRange);
      this.palette.table("gap"); // now, or the first step of play would wait for it
      for (const { key, visible, opacity } of news.scene.layers) this.layers[key] ??= { visible, opacity };
    }
    if (news.frame && this.frame) keepUnchanged(news.frame.arrays, this.frame.arrays);
    const [given, isPassing] = [this.state?.given, this.#isPassing(news)];
    Object.assign(this, news);
    if (!this.scene) return this.emit(...["place", "lesson"].filter((name) => name in news));
    this.geometry = new Geometry(this.scene, this.frame);
    if (news.scene) this.camera.frame(news.scene);
    clearTimeout(this.#wordsTimer);
    const tell = (...names) => {
      this.#wordsAt = performance.now();
      this.emit(...names);
    };
    if (!isPassing) tell(...Object.keys(news), ...(news.frame ? ["picture"] : []), ...this.#untold.splice(0));
    else {
      this.#untold = ["frame", "state"];
      this.#wordsTimer = setTimeout(() => tell(...this.#untold.splice(0)), WORDS_MS);
      this.emit("picture");
    }
    if (news.why) this.emit("style");
    if (!news.state) return;
    // A labelling that was just given comes on show, and one that has gone cannot stay.
    const isNew = (news.state.given ?? null) !== (given ?? null);
    const keepsView = this.transport?.isRecorded;
    if (isNew) this.emit("given", "style");
    if (news.state.given && (isNew || news.scene) && !keepsView) this.setAgainst("given");
    else if (!news.state.given && this.against === "given") this.setAgainst(this.scene.against);
  }

  /** Whether the tool in hand leaves the model as it is. */
  get isPointing() {
    return ["inspect", "choose"].includes(this.tool);
  }

  /** The playground has tools that build a model, but no brush and no "Why?". */
  get isPlayground() {
    return Boolean(this.transport?.isPlayground);
  }

  /** The names of the labellings that gaps can be measured against, by key. */
  get references() {
    return Object.fromEntries(
      Object.entries(this.scene.references).filter(([key]) => key !== "given" || this.state?.given),
    );
  }

  /** Whether the frame is of the semidefinite relaxation, whose clusters are inequalities. */
  get hasVectors() {
    return this.frame?.method === "semidefinite";
  }

  get offeredLayers() {
    return this.scene.layers.filter(({ marks }) => !marks[0].values.startsWith("given.") || this.state?.given);
  }

  /** The key and name of the labelling on show. A passing frame may hold only the best. */
  get #shown() {
    const asked = this.frame && !this.frame.arrays[`${this.against}.labels`] ? "best" : this.against;
    const name = asked === "best" && this.frame?.phase === "audit" ? this.scene.audited : this.scene?.references[asked];
    return (asked !== "given" && this.scene?.settled[this.frame?.status]) || [asked, name];
  }

  get reference() {
    return this.#shown[0];
  }

  get referenceName() {
    return this.#shown[1];
  }

  /** What is said of the refined map, if that stands in for the labelling on show. */
  get refined() {
    return this.reference === "best" ? this.frame?.refined : undefined;
  }

  /** One of the frame's arrays; "{}" stands for the labelling on show. */
  plane(name) {
    return this.frame?.arrays[name.replace("{}", this.reference)] ?? this.explanation?.arrays[name];
  }

  /** The answer to "Why?", if there is one for the frame on show. It is then drawn in place of all layers. */
  get explanation() {
    return this.why?.sentences && this.why.step === this.frame?.step ? this.why : null;
  }

  /** Ask about these nodes or, given none, about the hottest spot. */
  askWhy(nodes) {
    this.send({ do: "why", nodes, against: this.against });
  }

  /** Before the first step, gaps would hide the whole picture; they wait for Play or a touch of the layers. */
  get showsInput() {
    const isBeforeStart = !this.frame || this.frame.phase === "start";
    return (
      Boolean(this.scene.arrays.image) &&
      !this.isPlayground &&
      !this.isStyled &&
      isBeforeStart &&
      this.against !== "given" &&
      !this.explanation
    );
  }

  /** A certified frame has no gap left to show, so it is set beside an earlier one. */
  get showsOutcome() {
    const isEdited = this.tool === "brush" || this.state?.arrays.edits?.length;
    const isFree = !this.isStyled && !this.explanation && this.against !== "given" && !isEdited;
    return isFree && this.frame?.status === "optimal" && Boolean(this.before);
  }

  /** What is said in place of that earlier frame, if it had no gap either. */
  get tightness() {
    return (this.showsOutcome && this.state?.tightness) || "";
  }

  get visibleLayers() {
    if (this.explanation) return [this.scene.whyLayer];
    const outcome = [
      "labelling",
      "share",
      "core",
      this.frame?.arrays["clusters.cycle"].length <= FEW_CLUSTERS && "clusters",
    ];
    const isOn = (key) => {
      if (key === "pins") return this.layers.pins.visible;
      if (this.showsInput || this.tightness) return false;
      return this.showsOutcome
        ? outcome.includes(key)
        : this.layers[key].visible || (key === "labelling" && this.showsMask);
    };
    return this.offeredLayers.filter(({ key }) => isOn(key));
  }

  /** Under the brush the labelling is laid faintly over the picture, so that one sees what to correct. */
  get showsMask() {
    return this.tool === "brush" && !this.isStyled;
  }

  /** The part of their opacity that marks of this colour have now, which follows the phase. */
  strength(key) {
    const { frame, state } = this;
    const isRacing = state && state.mode !== "paused" && frame?.rounds > SLOW_ROUNDS;
    const phase = frame?.status || isRacing ? "tighten" : (frame?.phase ?? "start");
    return this.isStyled || this.explanation ? 1 : (this.scene.story[phase][key] ?? 1);
  }

  /** Whether any layer is of the labelling on show, and not of the truth alone. */
  get showsReference() {
    const layers = this.visibleLayers;
    const uses = (start) => layers.some(({ marks }) => marks[0].values.startsWith(start));
    return uses("{}") || !uses("truth.");
  }

  /** The energy of one of a frame's labellings, less the bound. Its local gaps sum to this. */
  gapOf(reference, frame = this.frame) {
    const { energy } = frame[reference];
    return reference === "best" ? frame.gap : energy === null ? null : Math.max(energy - frame.bound, 0);
  }

  /** What the local gaps on show sum to, and whose gap that is. */
  get totals() {
    const { frame, reference, before } = this;
    if (!frame || this.tightness) return this.tightness;
    if (this.explanation)
      return this.explanation.saving ? "The discs show the labels that the relaxation takes" : this.referenceName;
    if (this.showsOutcome) {
      const was = this.gapOf(before.arrays[`${this.against}.labels`] ? this.against : "best", before);
      return `Before, the local gaps summed to ${amount(was, before)}. Now no gap is left`;
    }
    const truth = this.layers.truth?.visible && this.plane("truth.share");
    const whose = `${reference === "given" ? "" : "the "}${this.referenceName.toLowerCase()}`;
    const parts = [
      this.showsReference && `${amount(this.gapOf(reference), frame)}, the gap of ${whose}`,
      truth && `about ${rough(truth.reduce((sum, code) => sum + GAPS[code], 0))}, the gap of the truth`,
    ].filter(Boolean);
    return parts.length ? `Local gaps sum to ${parts.join(", and to ")}` : "";
  }

  setLayer(key, changes) {
    Object.assign(this.layers[key], changes);
    this.isStyled = true;
    this.emit("style");
  }

  /** Show these layers alone or, given none, follow the phases again. */
  setLayers(keys) {
    const own = (key) => this.scene.layers.find((layer) => layer.key === key);
    for (const [key, layer] of Object.entries(this.layers)) {
      const { visible = false, opacity = layer.opacity } = own(key) ?? {};
      Object.assign(layer, { visible: keys?.includes(key) ?? visible, opacity });
    }
    this.isStyled = Boolean(keys);
    this.emit("style");
  }

  setAgainst(against) {
    this.against = against;
    if (this.selection.length) this.select(this.selection);
    if (this.explanation && this.explanation.against !== this.reference) this.askWhy([this.explanation.node]);
    this.emit("style");
  }

  select(nodes) {
    this.selection = Array.from(nodes).sort((a, b) => a - b);
    this.send({ do: "select", nodes: this.selection, against: this.against });
    this.emit("select", "marks");
  }

  setTool(tool) {
    this.tool = tool;
    this.emit("tool", "style");
  }

  setBrush(changes) {
    Object.assign(this.brush, changes);
    this.emit("brush", "marks");
  }

  setRange(range) {
    this.palette = new Palette(this.scene, range);
    this.emit("style");
  }
}
