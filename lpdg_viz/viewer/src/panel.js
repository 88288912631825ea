// A canvas that shows some of the layers. All panels share one zoom and position.
import { h } from "./dom.js";
import { attachGestures } from "./gestures.js";
import { Painter } from "./paint.js";

export class Panel {
  #isMarked = false;
  #labels = null;
  #rim = {};

  /** `layers()` lists what to draw; `backdrop` is whether the picture lies beneath. */
  constructor(store, layers, backdrop = true) {
    Object.assign(this, { store, layers, backdrop, camera: store.camera });
    this.canvas = h("canvas.picture", { role: "img", "aria-label": backdrop ? "Where the gap lies" : "The labelling" });
    this.overlay = h("canvas.overlay");
    this.element = h("div.panel", {}, this.canvas, this.overlay);
    this.painter = new Painter(store, this.canvas.getContext("2d"));
    this.marker = new Painter(store, this.overlay.getContext("2d"));
    /** Functions that draw on the overlay, which repaints without the layers. */
    this.marks = [(marker) => this.#markPointer(marker)];
    this.hasMarks = () => this.marks.length > 1;
    /** It may return a function that takes the click back. */
    this.onclick = () => {};
    /** The panel that is seen at a point, since another may lie over part of this one. */
    this.seenAt = () => this;
    /** While this returns true for a press, dragging draws `box` and ends in `onbox`. */
    this.drawsBox = () => false;
    this.box = null;
    /** With the brush, dragging adds points to `stroke` and ends in `onstroke`. */
    this.stroke = null;
    /** The camera's pointer, as this panel last set it. */
    this.pointer = null;
    new ResizeObserver(() => this.#resize()).observe(this.element);
    store.on("scene style before", () => this.draw());
    store.on("picture", () => {
      if (this.#isCurrent()) this.drawMarks();
      else if (store.state?.mode === "play") this.#drawSoon();
      else this.draw();
    });
    store.on("marks inspection", () => this.drawMarks());
    this.camera.on("move", () => this.#drawSoon());
    this.camera.on("point", () => this.drawMarks());
    attachGestures(this);
  }

  /** Screen pixels per unit of the scene. */
  get scale() {
    const { width, height } = this.store.scene;
    return Math.min(this.width / width, this.height / height) * this.camera.zoom;
  }

  toScene({ offsetX, offsetY }) {
    return [
      this.camera.x + (offsetX - this.width / 2) / this.scale,
      this.camera.y + (offsetY - this.height / 2) / this.scale,
    ];
  }

  toScreen([x, y]) {
    return [this.width / 2 + (x - this.camera.x) * this.scale, this.height / 2 + (y - this.camera.y) * this.scale];
  }

  /** Whether all that it shows is a labelling that the new frame shares with the last. */
  #isCurrent() {
    return (
      !this.backdrop &&
      this.layers().every(({ marks }) => marks[0].scale === "label") &&
      this.#labels === (this.store.plane("{}.picture") ?? this.store.plane("{}.labels"))
    );
  }

  draw() {
    this.#labels = this.store.plane("{}.picture") ?? this.store.plane("{}.labels");
    if (this.#begin(this.painter)) this.painter.paint(this.layers(), this.scale, this.backdrop);
    this.drawMarks();
  }

  drawMarks() {
    // Even clearing a canvas makes the browser compose it again.
    const [wasMarked, isMarked] = [this.#isMarked, Boolean(this.camera.pointer || this.box || this.hasMarks())];
    this.#isMarked = isMarked;
    if (wasMarked !== isMarked) this.overlay.classList.toggle("marked", isMarked);
    if (!(wasMarked || isMarked) || !this.#begin(this.marker)) return;
    Object.assign(this.marker, { scale: this.scale, radius: this.painter.radius });
    for (const mark of this.marks) mark(this.marker);
  }

  #begin({ context }) {
    if (!this.store.scene || !this.width || !this.height) return false;
    const { scale, camera } = this;
    const ratio = this.canvas.width / this.width;
    context.reset();
    context.scale(ratio, ratio);
    context.transform(scale, 0, 0, scale, this.width / 2 - camera.x * scale, this.height / 2 - camera.y * scale);
    return true;
  }

  #markPointer(marker) {
    const [{ pointer }, { scene, geometry }] = [this.camera, this.store];
    if (!pointer || this.store.tool === "brush") return;
    const [node, edge] = [geometry.nodeAt(pointer, 1.5 * marker.radius), geometry.cellAt(pointer)];
    if (node === null && edge === null) return;
    const [x, y] = geometry.at(node ?? 0);
    const half = Math.max(0.5, 4 / this.scale);
    marker.context.beginPath();
    if (edge !== null) marker.cells(geometry.ends(edge));
    else if (scene.isGrid) marker.context.rect(x - half, y - half, 2 * half, 2 * half);
    else if (scene.layout === "segments") {
      if (this.#rim.node !== node || this.#rim.scene !== scene)
        this.#rim = { node, scene, lines: geometry.rim([node]) };
      marker.lines(this.#rim.lines);
    } else marker.circle(x, y, marker.radius);
    marker.stroke("#fff", 1.5, 2);
  }

  #drawSoon() {
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      this.draw();
    });
  }

  #resize() {
    [this.width, this.height] = [this.element.clientWidth, this.element.clientHeight];
    for (const canvas of [this.canvas, this.overlay]) {
      canvas.width = Math.round(this.width * devicePixelRatio);
      canvas.height = Math.round(this.height * devicePixelRatio);
    }
    this.draw();
  }
}

/** The layers that are switched on, each with its opacity. */
export const chosenLayers = (store) => () =>
  store.visibleLayers.map((layer) => {
    const special = layer.key === "labelling" && (store.showsOutcome ? 1 : store.showsMask && 0.4);
    const opacity = special || (store.layers[layer.key] ?? layer).opacity;
    return { ...layer, opacity, strength: (key) => store.strength(key) };
  });
