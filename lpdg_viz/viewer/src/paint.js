// Drawing a frame's layers on a canvas whose transform is in the scene's units.
import { css, faded } from "./colours.js";
import { strongest } from "./geometry.js";

const MOST_BOXED = 80;

export class Painter {
  #bitmaps = new Map();
  #edges = {};
  #rim = {};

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
    const order = geometry.hasAreas ? layers : layers.toSorted((a, b) => (a.kind === "nodes") - (b.kind === "nodes"));
    let hasDiscs = geometry.hasAreas;
    for (const layer of frame ? order : []) {
      if (!layer.opacity) continue;
      if (layer.kind === "nodes" && !hasDiscs) hasDiscs = this.#plainDiscs();
      this.context.globalAlpha = layer.opacity;
      if (layer.kind === "nodes") this.#nodes(layer);
      else if (layer.kind === "edges") this.#edgeGaps(layer);
      else if (layer.kind === "outline") this.#core(layer);
      else if (this.store.hasVectors) this.#inequalities(layer);
      else if (layer.plane) this.#candidates(layer);
      else this.#clusters(layer);
      this.context.globalAlpha = 1;
    }
    if (!hasDiscs) this.#plainDiscs();
    if (!geometry.hasAreas && this.radius * scale > (scene.layout === "matrix" ? 6 : scene.arrays.image ? 14 : 9))
      this.#names();
  }

  /** The edges that the edge layer shows, strongest first. */
  shownEdges() {
    const { scene, palette } = this.store;
    const codes = this.store.plane("{}.edge");
    if (this.#edges.codes !== codes || this.#edges.palette !== palette) {
      this.#edges = { codes, palette, list: strongest(codes, scene.most.edges, palette.faintest) };
    }
    return this.#edges.list;
  }

  trace(points) {
    this.context.moveTo(...points.at(-1));
    for (const point of points) this.context.lineTo(...point);
  }

  /** Stroke the current path, in screen pixels, on a dark casing if one is asked for. */
  stroke(colour, width, casing = 0) {
    if (casing) this.stroke("rgba(0,0,0,.65)", width + casing);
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

  /** In muted colours, so that the layers stand out. */
  #photograph() {
    const { image } = this.store.scene.arrays;
    this.#bitmap("image", image, null, (pixels) => {
      const depth = image.length / pixels.length;
      for (let at = 0; at < pixels.length; at++) {
        const red = image[at * depth];
        const green = image[at * depth + (1 % depth)];
        const blue = image[at * depth + (2 % depth)];
        const base = 12 + (red + green + blue) / 6;
        pixels[at] = (base + red / 4) | ((base + green / 4) << 8) | ((base + blue / 4) << 16) | (255 << 24);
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
    return this.#discs((node) => labels && css(faded(table[labels[node]], scene.faintLabels)));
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
    return true;
  }

  #names() {
    const { context, radius, scale } = this;
    context.save();
    context.scale(1 / scale, 1 / scale);
    context.font = `600 ${Math.round(Math.max(radius * scale * 0.8, 9))}px sans-serif`;
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#000a", lineWidth: 3 });
    for (let node = 0; node < this.store.scene.nodeCount; node++) {
      const [x, y] = this.store.geometry.at(node);
      context.strokeText(node, x * scale, y * scale);
      context.fillText(node, x * scale, y * scale);
    }
    context.restore();
  }

  #edge(edge, isMirrored = false) {
    const { scene, geometry } = this.store;
    if (scene.layout === "matrix") this.cells(geometry.ends(edge), isMirrored);
    else this.lines(geometry.lines(edge));
  }

  #nodes(layer) {
    const { scene, palette, geometry } = this.store;
    const [values, table] = [this.store.plane(layer.plane), palette.table(layer.scale)];
    if (!values) return;
    if (!geometry.hasAreas) {
      const radius = this.radius * (layer.scale === "label" ? 0.85 : 1);
      return this.#discs((node) => table[values[node]] >>> 24 && css(table[values[node]]), radius);
    }
    this.#areas(layer.key, values, table);
    if (layer.scale === "gap" && this.scale < 8) {
      this.#halos(strongest(values, scene.most.halos + 1, palette.faintest), values, (node) => geometry.at(node));
    }
  }

  /** A glow round each of a few hot places, so that one edge in 35,000 is seen from the back row. */
  #halos(indices, codes, centreOf) {
    if (indices.length > this.store.scene.most.halos) return;
    const { context } = this;
    const [table, radius] = [this.store.palette.table("gap"), 15 / this.scale];
    const taken = [];
    context.globalAlpha = 1;
    for (const index of indices) {
      const [x, y] = centreOf(index);
      if (taken.some(([otherX, otherY]) => Math.hypot(otherX - x, otherY - y) < radius)) continue;
      taken.push([x, y]);
      context.beginPath();
      this.circle(x, y, radius);
      this.#fill(faded(table[codes[index]], 0.22));
      this.stroke(css(table[codes[index]]), 2);
    }
  }

  #edgeGaps(layer) {
    const { scene, palette, geometry } = this.store;
    const [codes, table, edges] = [this.store.plane(layer.plane), palette.table("gap"), this.shownEdges()];
    const width = scene.isTiny
      ? 7
      : Math.min(
          Math.max(this.scale * (scene.isFourConnected ? 0.22 : 0.11), 1.4),
          scene.layout === "segments" ? 3 : 5,
        );
    const casing = edges.length < 400 && this.scale > 8 ? 1.5 : 0;
    const finish = (code) =>
      scene.layout === "matrix" ? this.#fill(table[code]) : this.stroke(css(table[code]), width, casing);
    if (scene.isFourConnected && width < 2) this.context.lineCap = "square"; // looks the same, and is quicker
    this.#batches(edges, codes, (edge) => this.#edge(edge), finish);
    this.context.lineCap = "round";
    this.#strongestScopes("factors", this.store.plane("{}.factor"), (code) => this.#fill(faded(table[code], 0.4)));
    if (scene.isFourConnected && this.scale < 8 && !this.store.layers.share.visible) {
      this.#halos(edges, codes, (edge) => geometry.segment(edge));
    }
  }

  /** Draw the weakest first, with one path for each run of nearly equal colour. */
  #batches(indices, codes, addToPath, finish) {
    this.context.beginPath();
    for (let place = indices.length - 1; place >= 0; place--) {
      const code = codes[indices[place]];
      addToPath(indices[place]);
      if (place > 0 && codes[indices[place - 1]] >> 8 === code >> 8) continue;
      finish(code);
      this.context.beginPath();
    }
  }

  #strongestScopes(name, codes, finish) {
    const { scene, palette, geometry } = this.store;
    const [scopes, shown] = [geometry.scopes(name), strongest(codes, scene.most[name], palette.faintest)];
    this.#batches(shown, codes, (index) => this.trace(scopes.outline(index)), finish);
  }

  #fill(pixel) {
    this.context.fillStyle = css(pixel);
    this.context.fill();
  }

  #candidates(layer) {
    const [codes, table] = [this.store.plane(layer.plane), this.store.palette.table("gap")];
    if (!codes) return;
    if (layer.key === "sontag") return this.#strongestScopes("candidates", codes, (code) => this.#fill(table[code]));
    this.context.setLineDash([3 / this.scale, 4 / this.scale]);
    const { scene, palette, geometry } = this.store;
    const [scopes, shown] = [geometry.scopes("candidates"), strongest(codes, scene.most.candidates, palette.faintest)];
    this.context.beginPath();
    for (const index of shown) this.#shape(scopes.outline(index), Infinity);
    this.stroke(scene.colours.candidates, 1.6);
    this.context.setLineDash([]);
  }

  #clusters({ opacity, ofChosen = opacity }) {
    const { context } = this;
    const { scene, geometry, frame } = this.store;
    const [clusters, chosen] = [geometry.scopes("clusters"), geometry.scopes("chosen")];
    const frozen = frame.arrays["clusters.frozen"];
    const [room, faintest] = scene.crowd;
    const crowding = Math.min(1, room / (clusters.length + 1));
    context.globalAlpha = opacity * Math.max(faintest, crowding);
    for (const kind of ["frozen", "cluster"]) {
      context.beginPath();
      for (let index = Math.max(0, clusters.length - scene.most.clusters); index < clusters.length; index++) {
        if (Boolean(frozen[index]) === (kind === "frozen")) this.#shape(clusters.outline(index), clusters.length);
      }
      this.stroke(scene.colours[kind], crowding < 1 ? 0.8 : 1.8);
    }
    if (frame.status || !ofChosen) return;
    context.globalAlpha = ofChosen;
    context.beginPath();
    for (let index = 0; index < chosen.length; index++) this.#shape(chosen.outline(index), chosen.length);
    const isFresh = frame.phase === "score" || frame.phase === "add";
    this.stroke(scene.colours.chosen, isFresh ? 2.4 : 1.5, isFresh ? 2 : 0);
  }

  #inequalities(layer) {
    const { scene, geometry } = this.store;
    for (const { kind, name, indices } of this.store.inequalities(layer.key)) {
      const scopes = geometry.scopes(name);
      this.context.globalAlpha = (kind === "chosen" ? layer.ofChosen : null) ?? layer.opacity;
      this.context.beginPath();
      for (const index of indices) this.#shape(scopes.outline(index), indices.length);
      this.context.setLineDash(kind === "candidates" ? [3 / this.scale, 4 / this.scale] : []);
      this.stroke(scene.colours[kind === "cluster" ? kind : "chosen"], kind === "cluster" ? 1.4 : 1.8, 1.2);
    }
    this.context.setLineDash([]);
  }

  /** A line round its areas, or a ring round each of its discs. */
  #core(layer) {
    const { scene, geometry } = this.store;
    const isInside = this.store.plane(layer.plane);
    if (!isInside) return;
    if (this.#rim.isInside !== isInside) {
      const nodes = [...isInside.keys()].filter((node) => isInside[node]);
      this.#rim = { isInside, nodes, lines: geometry.hasAreas && geometry.rim(nodes) };
    }
    this.context.beginPath();
    if (geometry.hasAreas) this.lines(this.#rim.lines);
    else for (const node of this.#rim.nodes) this.circle(...geometry.at(node), this.radius + 1.5 / this.scale);
    this.stroke(scene.colours[layer.scale], 2, 2);
  }

  /** A cluster's outline. A few tiny ones get a box round them, and a large one stands clear of its edges. */
  #shape(points, count) {
    const [{ inset }, isBoxed] = [this.store.scene, this.scale < 6 && count <= MOST_BOXED];
    if (inset === 1 && !isBoxed) return this.trace(points);
    const [x, y] = [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    this.trace(points.map(([pointX, pointY]) => [x + (pointX - x) * inset, y + (pointY - y) * inset]));
    const side = 14 / this.scale;
    if (isBoxed) this.context.rect(x - side / 2, y - side / 2, side, side);
  }
}
