// Computes where nodes, edges and clusters are drawn. Nodes are about one unit apart. figures/drawing.py does the same
// in Python.

export class Geometry {
  constructor(scene, frame) {
    this.scene = scene;
    this.frame = frame;
  }

  at(node) {
    const { isGrid, width, arrays } = this.scene;
    if (isGrid) return [(node % width) + 0.5, Math.floor(node / width) + 0.5];
    return [arrays.positions[2 * node], arrays.positions[2 * node + 1]];
  }

  /** Whether nodes are areas that fill the picture, and not discs. */
  get hasAreas() {
    return this.scene.isGrid || this.scene.layout === "segments";
  }

  get edgeCount() {
    return (this.scene.arrays.ends.length + (this.frame?.arrays.chords.length ?? 0)) / 2;
  }

  ends(edge) {
    const own = this.scene.arrays.ends;
    const [list, place] = 2 * edge < own.length ? [own, 2 * edge] : [this.frame.arrays.chords, 2 * edge - own.length];
    return [list[place], list[place + 1]];
  }

  /** On a 4-connected grid an edge is the boundary between its pixels; elsewhere it joins their centres. */
  segment(edge) {
    const [[x0, y0], [x1, y1]] = this.ends(edge).map((node) => this.at(node));
    if (!this.scene.isFourConnected || Math.abs(x1 - x0) + Math.abs(y1 - y0) > 1) return [x0, y0, x1, y1];
    const [x, y, across, along] = [(x0 + x1) / 2, (y0 + y1) / 2, (y1 - y0) / 2, (x1 - x0) / 2];
    return [x - across, y - along, x + across, y + along];
  }

  /** The straight lines of an edge: the border of two segments that touch, or else its `segment`. */
  lines(edge) {
    const { arrays, sizes, width, height } = this.scene;
    const [starts, corners, lines] = [arrays["borders.starts"], arrays["borders.lines"], []];
    for (let place = 4 * starts?.[edge]; place < 4 * starts?.[edge + 1]; place += 4) {
      const [across, down] = [width / sizes.segments[0], height / sizes.segments[1]];
      lines.push([
        corners[place] * across,
        corners[place + 1] * down,
        corners[place + 2] * across,
        corners[place + 3] * down,
      ]);
    }
    return lines.length ? lines : [this.segment(edge)];
  }

  /** The nodes of these clusters. On a grid a small one covers its bounding box, or it would leave holes. */
  covered(clusters) {
    const [{ isGrid, width, widestBox }, found] = [this.scene, new Set()];
    for (const nodes of clusters) {
      const [xs, ys] = [nodes.map((node) => node % width).sort(), nodes.map((node) => node / width).sort()];
      for (const node of nodes) found.add(node);
      if (!isGrid || Math.max(xs.at(-1) - xs[0], ys.at(-1) - ys[0]) >= widestBox) continue;
      for (let y = ys[0]; y <= ys.at(-1); y++) for (let x = xs[0]; x <= xs.at(-1); x++) found.add(y * width + x);
    }
    return found;
  }

  /** The lines round these segments or pixels. */
  rim(nodes) {
    const { arrays, sizes, width, height, nodeCount } = this.scene;
    const [[columns, rows], lines, isIn] = [sizes.segments ?? [width, height], [], new Uint8Array(nodeCount + 1)];
    for (const node of nodes) isIn[node + 1] = 1;
    const has = (pixel) => isIn[(arrays.segments?.[pixel] ?? pixel) + 1];
    const side = (x0, y0, x1, y1) =>
      lines.push([(x0 * width) / columns, (y0 * height) / rows, (x1 * width) / columns, (y1 * height) / rows]);
    for (const pixel of arrays.segments?.keys() ?? nodes) {
      if (!has(pixel)) continue;
      const [x, y] = [pixel % columns, Math.floor(pixel / columns)];
      if (!x || !has(pixel - 1)) side(x, y, x, y + 1);
      if (!y || !has(pixel - columns)) side(x, y, x + 1, y);
      if (x + 1 === columns || !has(pixel + 1)) side(x + 1, y, x + 1, y + 1);
      if (y + 1 === rows || !has(pixel + columns)) side(x, y + 1, x + 1, y + 1);
    }
    return lines;
  }

  /** The edge whose cell of a matrix holds this point. */
  cellAt([x, y]) {
    const [row, column] = [Math.floor(y), Math.floor(x)];
    if (this.scene.layout !== "matrix" || row === column) return null;
    return this.edgesAt(row).find((edge) => this.ends(edge).includes(column)) ?? null;
  }

  /** The nodes of each of the scene's factors, or of a frame's clusters, candidates or chosen ones. */
  scopes(name) {
    const arrays = (name === "factors" ? this.scene : this.frame).arrays;
    const [starts, nodes] = [arrays[`${name}.starts`], arrays[`${name}.nodes`]];
    const at = (index) => nodes.subarray(starts[index], starts[index + 1]);
    return {
      length: starts.length - 1,
      at,
      outline: (index) => this.outline(at(index), arrays[`${name}.cycle`][index]),
    };
  }

  /** A cycle is drawn round its nodes, and any other set as its convex hull. In a matrix, edges' cells stand in. */
  outline(nodes, isCycle) {
    const list = Array.from(nodes);
    const partners = (place) => (isCycle ? [list.at(place - 1)] : list.slice(0, place));
    const cells = (node, place) =>
      partners(place).map((other) => [Math.max(node, other) + 0.5, Math.min(node, other) + 0.5]);
    const points = this.scene.layout === "matrix" ? list.flatMap(cells) : list.map((node) => this.at(node));
    return isCycle || points.length < 4 ? points : hull(points);
  }

  nodeAt([x, y], reach) {
    const { layout, width, height, nodeCount, sizes, arrays } = this.scene;
    if (layout !== "graph") {
      if (!(x >= 0 && y >= 0 && x < width && y < height)) return null;
      if (layout === "pixels") return Math.floor(y) * width + Math.floor(x);
      if (layout === "matrix") return Math.floor(x) === Math.floor(y) ? Math.floor(x) : null;
      const [columns, rows] = sizes.segments;
      const node = arrays.segments[Math.floor((y / height) * rows) * columns + Math.floor((x / width) * columns)];
      return node < 0 ? null : node;
    }
    let nearest = null;
    for (let node = 0; node < nodeCount; node++) {
      const [nodeX, nodeY] = this.at(node);
      const distance = Math.hypot(nodeX - x, nodeY - y);
      if (distance < reach) [nearest, reach] = [node, distance];
    }
    return nearest;
  }

  /** The edges at a node. Those of a grid are sorted by their ends, so only nearby ones are searched. */
  edgesAt(node) {
    const { ends } = this.scene.arrays;
    let [first, last] = [0, this.edgeCount];
    if (this.scene.isFourConnected && last === ends.length / 2) {
      const { width } = this.scene;
      const own = 2 * node - Math.floor(node / width);
      [first, last] = [Math.max(0, own - 3 * width - 2), Math.min(last, own + 3)];
    }
    const found = [];
    for (let edge = first; edge < last; edge++) if (this.ends(edge).includes(node)) found.push(edge);
    return found;
  }

  /** The nearest of these edges, if one is within reach. */
  nearestEdge(edges, [x, y], reach) {
    if (this.scene.layout === "matrix") return this.cellAt([x, y]);
    let nearest = null;
    for (const edge of edges)
      for (const [x0, y0, x1, y1] of this.lines(edge)) {
        const [dx, dy] = [x1 - x0, y1 - y0];
        const along = Math.min(Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0), 1);
        const distance = Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
        if (distance < reach) [nearest, reach] = [edge, distance];
      }
    return nearest;
  }

  get nodeWord() {
    return { pixels: "Pixel", segments: "Segment" }[this.scene.layout] ?? "Node";
  }

  name(node) {
    const { isGrid, width } = this.scene;
    return isGrid ? `(${node % width}, ${Math.floor(node / width)})` : `${node}`;
  }
}

export function contains(polygon, [x, y]) {
  let inside = false;
  polygon.forEach(([x0, y0], index) => {
    const [x1, y1] = polygon.at(index - 1);
    if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) inside = !inside;
  });
  return inside;
}

function hull(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  const half = (ordered) => {
    const chain = [];
    for (const [x, y] of ordered) {
      while (chain.length > 1) {
        const [[x0, y0], [x1, y1]] = chain.slice(-2);
        if ((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)) break;
        chain.pop();
      }
      chain.push([x, y]);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.toReversed())];
}

const tally = new Uint32Array(65536);

/** The indices of the largest codes that reach `least`, largest first. */
export function strongest(codes, count, least = 1) {
  const reaching = [];
  for (let index = 0; index < codes.length; index++) if (codes[index] >= least) reaching.push(index);
  const byCode = (a, b) => codes[b] - codes[a];
  if (reaching.length <= count) return reaching.sort(byCode);
  tally.fill(0);
  for (const index of reaching) tally[codes[index]]++;
  let [threshold, total] = [tally.length, 0];
  while (threshold > least && total < count) total += tally[--threshold];
  // Thousands may tie at the threshold, and only as many as are wanted get sorted.
  let ties = count - (total - tally[threshold]);
  return reaching.filter((index) => codes[index] >= threshold && (codes[index] > threshold || ties-- > 0)).sort(byCode);
}
