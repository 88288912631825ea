// Paints a frame's draw list on a canvas whose transform is in the scene's units.
import { css, faded } from "./colours.js";
import { drawList, halos, isUnited } from "./draw_list.js";

const CASING = "rgba(0,0,0,.65)";

export class Painter {
  #bitmaps = new Map();
  #rims = new WeakMap();

  constructor(store, context) {
    this.store = store;
    this.context = context;
  }

  /** `scale` is screen pixels per unit. Without a `backdrop`, the layers are all there is to see. */
  paint(layers, scale, backdrop) {
    const { scene, frame, geometry } = this.store;
    this.scale = scale;
    this.radius = Math.min(Math.max(scene.layout === "matrix" ? 0.48 : 0.24, 2.5 / scale), 30 / scale);
    this.context.imageSmoothingEnabled = false;
    this.context.lineJoin = this.context.lineCap = "round";
    if (!geometry.hasAreas) this.#graph(backdrop);
    else if (backdrop || !frame) this.#picture();
    if (scene.layout === "matrix" && !backdrop && frame) this.#rows();
    // A graph's discs would be hidden under its edges, whereas pixels lie beneath theirs.
    const items = drawList(this.store, layers);
    const isDisc = ({ mark }) => !geometry.hasAreas && ["nodes", "pies", "letters"].includes(mark.shape);
    for (const item of items) if (!isDisc(item)) this.#item(item);
    if (!geometry.hasAreas) this.#plainDiscs();
    for (const item of items.filter(isDisc)) this.#item(item);
    for (const { x, y, radius, pixel } of halos(this.store, items)) {
      this.context.beginPath();
      this.circle(x, y, radius);
      this.stroke(css(faded(pixel, 1)), 2, 1.6);
    }
    const isRoomy = this.radius * scale > (scene.layout === "matrix" ? 6 : scene.arrays.image ? 14 : 9);
    if (!geometry.hasAreas && isRoomy && !items.some(({ mark }) => mark.shape === "letters"))
      this.#write(
        Array.from({ length: scene.nodeCount }, (_, node) => [node, ...geometry.at(node)]),
        0.8 * this.radius * scale,
      );
  }

  trace(points) {
    this.context.moveTo(...points.at(-1));
    for (const point of points) this.context.lineTo(...point);
  }

  /** Stroke the current path, in screen pixels, on a dark casing if one is asked for. */
  stroke(colour, width, casing = 0) {
    if (casing) this.stroke(CASING, width + casing);
    this.context.strokeStyle = colour;
    this.context.lineWidth = width / this.scale;
    this.context.stroke();
  }

  lines(lines) {
    for (const [x0, y0, x1, y1] of lines) {
      this.context.moveTo(x0, y0);
      this.context.lineTo(x1, y1);
    }
  }

  /** A matrix has an edge's gap below the diagonal, and its clusters in the mirrored cell. */
  cells([low, high], isMirrored = true) {
    const margin = this.scale > 6 ? 0.04 : 0;
    this.context.rect(low + margin, high + margin, 1 - 2 * margin, 1 - 2 * margin);
    if (isMirrored) this.context.rect(high + margin, low + margin, 1 - 2 * margin, 1 - 2 * margin);
  }

  circle(x, y, radius) {
    this.context.moveTo(x + radius, y);
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  #bitmap(key, values, table, write) {
    const { scene } = this.store;
    const [width, height] = scene.sizes[key] ?? scene.sizes.segments ?? [scene.width, scene.height];
    let entry = this.#bitmaps.get(key);
    if (entry?.canvas.width !== width || entry.canvas.height !== height) {
      entry = { canvas: new OffscreenCanvas(width, height), image: new ImageData(width, height) };
      this.#bitmaps.set(key, entry);
    }
    if (entry.values !== values || entry.table !== table) {
      write(new Uint32Array(entry.image.data.buffer));
      entry.canvas.getContext("2d").putImageData(entry.image, 0, 0);
      Object.assign(entry, { values, table });
    }
    // Pixels that are nodes stay sharp. Any others are smoothed where they are shrunk.
    this.context.imageSmoothingEnabled = width !== scene.width && this.scale * scene.width < width;
    this.context.drawImage(entry.canvas, 0, 0, scene.width, scene.height);
  }

  /** What lies under the layers of pixels or segments. Without a photograph, that is the labelling, faintly. */
  #picture() {
    const { scene, frame, palette } = this.store;
    const { segments, image } = scene.arrays;
    this.context.fillStyle = scene.colours.backdrop;
    if (image) this.#photograph();
    else this.context.fillRect(0, 0, scene.width, scene.height);
    this.context.globalAlpha = scene.faintLabels;
    if (!image && frame) this.#areas("labelling", this.store.plane("{}.labels"), palette.table("label"));
    this.context.globalAlpha = scene.seams;
    if (segments) {
      const [columns] = scene.sizes.segments;
      this.#bitmap("segments", segments, null, (pixels) =>
        segments.forEach((node, at) => {
          const isSeam = (at % columns && segments[at - 1] !== node) || (segments[at - columns] ?? node) !== node;
          pixels[at] = isSeam ? 255 << 24 : 0;
        }),
      );
    }
    this.context.globalAlpha = 1;
  }

  #areas(key, values, table) {
    const { segments } = this.store.scene.arrays;
    this.#bitmap(key, values, table, (pixels) => {
      if (!segments) for (let node = 0; node < pixels.length; node++) pixels[node] = table[values[node]];
      else for (let at = 0; at < pixels.length; at++) pixels[at] = segments[at] < 0 ? 0 : table[values[segments[at]]];
    });
  }

  /** The problem's own is muted, so that the layers stand out. */
  #photograph(key = "image", image = this.store.scene.arrays.image, isMuted = true) {
    this.#bitmap(key, image, null, (pixels) => {
      const depth = image.length / pixels.length;
      for (let at = 0; at < pixels.length; at++) {
        const red = image[at * depth];
        const green = image[at * depth + (1 % depth)];
        const blue = image[at * depth + (2 % depth)];
        const [base, part] = isMuted ? [12 + (red + green + blue) / 6, 1 / 4] : [0, 1];
        pixels[at] = (base + red * part) | ((base + green * part) << 8) | ((base + blue * part) << 16) | (255 << 24);
      }
    });
  }

  #graph(backdrop) {
    const { context } = this;
    const { scene, geometry } = this.store;
    context.fillStyle = scene.colours.backdrop;
    const { image } = scene.arrays;
    if (image) this.#photograph();
    else context.fillRect(-1e4, -1e4, 2e4, 2e4);
    context.beginPath();
    for (let edge = 0; edge < Math.min(scene.arrays.ends.length / 2, scene.most.links); edge++) this.#edge(edge, true);
    if (scene.layout === "matrix") {
      context.fillStyle = `${scene.colours.link}4d`;
      return backdrop && context.fill();
    }
    const factors = geometry.scopes("factors");
    for (let index = 0; index < Math.min(factors.length, scene.most.links); index++) this.trace(factors.outline(index));
    this.stroke(image ? scene.colours.node : scene.colours.link, scene.isTiny ? 2.5 : 0.8);
  }

  /** By itself, a matrix's labelling fills the rows. */
  #rows() {
    const table = this.store.palette.table("label");
    this.store.plane("{}.labels").forEach((label, node) => {
      this.context.fillStyle = css(faded(table[label], 0.6));
      this.context.fillRect(0, node, this.store.scene.width, 1);
    });
  }

  #plainDiscs() {
    const { scene, palette } = this.store;
    const [labels, table] = [this.store.plane("{}.labels"), palette.table("label")];
    this.#discs(() => scene.colours.node);
    this.#discs((node) => labels && css(faded(table[labels[node]], scene.faintLabels)));
  }

  #discs(colourOf, radius = this.radius) {
    const { scene, geometry } = this.store;
    for (let node = 0; node < scene.nodeCount; node++) {
      const colour = colourOf(node);
      if (!colour) continue;
      const [x, y] = geometry.at(node);
      this.context.fillStyle = colour;
      this.context.beginPath();
      this.circle(x, y, radius);
      this.context.fill();
    }
  }

  /** Write each [text, x, y] in white, this many screen pixels high. */
  #write(texts, size) {
    const { context, scale } = this;
    context.save();
    context.scale(1 / scale, 1 / scale);
    context.font = `600 ${Math.round(Math.max(size, 9))}px sans-serif`;
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#000a", lineWidth: 3 });
    for (const [text, x, y] of texts) {
      context.strokeText(text, x * scale, y * scale);
      context.fillText(text, x * scale, y * scale);
    }
    context.restore();
  }

  /** The radius of a split node. */
  get #pie() {
    return this.store.geometry.hasAreas ? this.store.scene.pie : this.radius;
  }

  /** Split a disc at each node among its labels' colours, clockwise from the top. */
  #pies({ "why.nodes": nodes, "why.labels": labels, "why.weights": weights }) {
    const { context, store } = this;
    let angle = -Math.PI / 2;
    nodes.forEach((node, part) => {
      const [x, y] = store.geometry.at(node);
      context.beginPath();
      if (weights[part] < 0.999) context.moveTo(x, y);
      context.arc(x, y, this.#pie, angle, (angle += 2 * Math.PI * weights[part]));
      context.closePath();
      this.#fill(store.palette.table("label")[labels[part]]);
      this.stroke(store.scene.colours.window, Math.min(Math.max((this.#pie * this.scale) / 10, 0.3), 1.5));
    });
  }

  #explanation({ shape, scale }) {
    const { explanation, geometry, scene } = this.store;
    const nodes = explanation.cycle.map(({ node }) => node);
    if (shape === "pies") return this.#pies(explanation.arrays);
    const letters = nodes.map((node, place) => [explanation.letters[place], ...geometry.at(node)]);
    if (shape === "letters") return this.#write(letters, Math.min(1.1 * this.#pie * this.scale, 22));
    this.context.beginPath();
    this.trace(geometry.outline(nodes, true));
    this.stroke(scene.colours[scale], 4, 1.6);
  }

  #edge(edge, isMirrored = false) {
    const { scene, geometry } = this.store;
    if (scene.layout === "matrix") this.cells(geometry.ends(edge), isMirrored);
    else this.lines(geometry.lines(edge));
  }

  #item(item) {
    const { scene, palette, geometry } = this.store;
    const { key, mark, codes, indices } = item;
    const table = mark.scale && palette.table(mark.scale);
    this.context.globalAlpha = item.opacity * ((mark.shape === "nodes" && mark.fill) || 1);
    if (["cycle", "pies", "letters"].includes(mark.shape)) this.#explanation(mark);
    else if (mark.shape === "picture") this.#photograph("picture", codes, false);
    else if (mark.shape === "nodes" && geometry.hasAreas) this.#areas(key, codes, table);
    else if (mark.shape === "nodes") {
      const radius = this.radius * (mark.scale === "label" ? 0.85 : 1);
      this.#discs((node) => table[codes[node]] >>> 24 && css(table[codes[node]]), radius);
    } else if (mark.shape === "rim") {
      if (!this.#rims.has(codes))
        this.#rims.set(
          codes,
          [...codes.keys()].filter((node) => codes[node]),
        );
      this.#rim(this.#rims.get(codes), mark);
    } else if (mark.shape === "edges") this.#edges(item, table);
    else if (indices.length) {
      const scopes = geometry.scopes(mark.shape);
      const fill = (code) => this.#fill(faded(table[scene.ramps[mark.scale] ? code : 1], mark.fill));
      if (mark.fill) this.#batches(indices, codes, (index) => this.trace(scopes.outline(index)), fill);
      else if (isUnited(this.store, item)) this.#rim(geometry.covered(indices.map(scopes.at)), mark);
      else this.#outlines(scopes, item);
    }
    this.context.globalAlpha = 1;
  }

  #edges({ mark, codes, indices }, table) {
    const { scene } = this.store;
    const widest = scene.layout === "segments" ? 3 : 5;
    const width = scene.isTiny
      ? 7
      : Math.min(Math.max(this.scale * (scene.isFourConnected ? 0.22 : 0.11), 1.4), widest);
    const finish = (code) => {
      const pixel = table[scene.ramps[mark.scale] ? code : 1];
      if (scene.layout === "matrix") this.#fill(pixel);
      else this.stroke(css(pixel), scene.ramps[mark.scale] ? width : 0.4 * width);
    };
    if (mark.is_dashed) this.context.setLineDash([(0.8 * width) / this.scale, (1.2 * width) / this.scale]);
    if (scene.isFourConnected && width < 2) this.context.lineCap = "square"; // looks the same, and is quicker
    this.#batches(indices, codes, (edge) => this.#edge(edge), finish);
    this.context.lineCap = "round";
    this.context.setLineDash([]);
  }

  /** Draw the weakest first, with one path for each run of nearly equal colour. */
  #batches(indices, codes, addToPath, finish) {
    this.context.beginPath();
    for (let place = indices.length - 1; place >= 0; place--) {
      const code = codes?.[indices[place]];
      addToPath(indices[place]);
      if (place > 0 && codes?.[indices[place - 1]] >> 8 === code >> 8) continue;
      finish(code);
      this.context.beginPath();
    }
  }

  #fill(pixel) {
    this.context.fillStyle = css(pixel);
    this.context.fill();
  }

  /** In a tiny model, an outline is shrunk to stand clear of its edges. */
  #outlines(scopes, { mark, indices }) {
    const { inset, crowd } = this.store.scene;
    const crowding = Math.max(Math.min(crowd[0] / (indices.length + 1), 1), crowd[1]);
    this.context.globalAlpha *= crowding;
    this.context.beginPath();
    for (const points of indices.map(scopes.outline)) {
      const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
      this.trace(points.map(([pointX, pointY]) => [x + (pointX - x) * inset, y + (pointY - y) * inset]));
    }
    this.#line(mark, crowding < 1 ? 0.8 : 1.8, crowding === 1);
  }

  /** A line round these nodes' areas, or a ring round each of their discs. */
  #rim(nodes, mark) {
    const { geometry } = this.store;
    this.context.beginPath();
    if (geometry.hasAreas) this.lines(geometry.rim(nodes));
    else for (const node of nodes) this.circle(...geometry.at(node), this.radius + 1.5 / this.scale);
    this.#line(mark, 1.8, true);
  }

  #line(mark, width, isCased) {
    if (isCased) this.stroke(CASING, width + 1.6);
    this.context.setLineDash(mark.is_dashed ? [3 / this.scale, 4 / this.scale] : []);
    this.stroke(css(this.store.palette.table(mark.scale)[1]), width);
    this.context.setLineDash([]);
  }
}
