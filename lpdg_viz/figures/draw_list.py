"""Turns the marks of layers into the shapes of one frame. viewer/src/draw_list.js chooses the same in the browser."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.figures.drawing import Drawing
from lpdg_viz.figures.layers import Mark
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.shapes import PANEL_WIDTH, Bar, Discs, DrawList, Image, Lines, Polygons, Shape, Swatch, Texts
from lpdg_viz.figures.style import colour_table, colours_along
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import gap_against, labelling_on_show
from lpdg_viz.history.packing import INFINITE, decode_gaps
from lpdg_viz.solver.methods import uses_inequalities

_ON_EVERY_NODE = ("nodes", "rim", "picture", "pies")
_ON_TOP = ("nodes", "pies", "letters")  # of a graph's discs


class Item(NamedTuple):
    """A mark as one frame has it."""

    mark: Mark
    opacity: float
    codes: np.ndarray | None  # the mark's array
    indices: Ints  # of the edges or clusters to draw, the most important first


class DrawLists:
    """Makes the draw lists of one scene's frames, under one view."""

    def __init__(self, scene: Payload, view: View) -> None:
        (self.scene, self._arrays), self.view, self.drawing = scene, view, Drawing(scene)
        self._low, self._high = map(float, view.gap_range or self.scene["gapRange"])
        self.table = cache(lambda scale: colour_table(self.scene, scale, self._low, self._high) / 255)
        keys = view.opacities.keys() - {each["key"] for each in self.scene["layers"] if not each["visible"]}
        shown = (layer for layer in self.scene["layers"] if layer["key"] in (view.layers or keys))
        self.layers = [layer | {"opacity": view.opacities[layer["key"]]} for layer in shown]
        self.layers = self.layers if view.why is None else [self.scene["whyLayer"]]

    def of(
        self, frame: Payload, alone: dict[str, Any] | None = None, phase: str = "tighten", zoom: float = 1
    ) -> DrawList:
        """Draw the view's layers over the picture, or one layer `alone`. `zoom` is on top of the view's own.

        Unless the user chose the layers, `phase` decides which outlines are dimmed.
        """
        self._across = self.scene["width"] / zoom / (self.view.camera or (1,))[0]
        self._scale = PANEL_WIDTH / self._across
        self._radius = float(np.clip((0.48 if self.drawing.layout == "matrix" else 0.24) * self._scale, 2.5, 30))
        items = self.items(frame, [alone | {"opacity": 1}] if alone else self.layers, None if alone else phase)
        made = DrawList([*self._backdrop(frame, alone is not None)], {}, {})
        # A graph's discs would be hidden under its edges, whereas pixels lie beneath theirs.
        discs = [item for item in items if self.drawing.cells is None and item.mark.shape in _ON_TOP]
        under = [item for item in items if self.drawing.cells is not None or item.mark.shape not in _ON_TOP]
        made.shapes.extend(shape for item in under for shape in self._shapes(frame, item))
        for colours in (self._flat("node", 1), self._faint_labels(frame)) if self.drawing.cells is None else ():
            made.shapes.append(Discs(self.drawing.points, colours, self._radius))
        made.shapes.extend(shape for item in discs for shape in self._shapes(frame, item))
        made.shapes.extend(self._halos(frame, items))
        for item in items:
            made.keys.update(self._keys(item))
            if item.mark.shape == "nodes" and item.codes is not None and item.mark.scale != "pin":
                made.readings[item.mark.name or self._label_name] = self._decoded(item.mark.scale, item.codes)
        return made

    def of_input(self) -> DrawList:
        """Draw the problem's picture in its own colours."""
        image = self._arrays["image"]
        return DrawList([self._picture(np.broadcast_to(image, (*image.shape[:2], 3)) / 255)], {}, {})

    def items(self, frame: Payload, layers: list[dict[str, Any]], phase: str | None) -> list[Item]:
        """Choose what each mark of these layers draws in a frame."""
        header, items, has_vectors = frame[0], [], uses_inequalities(frame[0].get("method", ""))
        strengths = self.scene["story"][phase] if phase and self.view.layers is None else {}
        for own, mark in ((layer["opacity"], Mark(**fields)) for layer in layers for fields in layer["marks"]):
            codes, opacity = self._plane(frame, mark.values), own * strengths.get(mark.scale, 1)
            is_due = mark.phases is None or (header["phase"] in mark.phases and not header["status"])
            is_there = (codes is not None or not mark.values) and self._plane(frame, mark.unless) is None
            if opacity and is_due and is_there and mark.with_vectors in (None, has_vectors):
                items.append(Item(mark, opacity, codes, self._chosen(frame, mark, codes)))
        return items

    def totals(self, frame: Payload) -> list[str]:
        """Return caption lines that give the total gap against each labelling that the layers use."""
        (header, arrays), lines = frame, []
        if "why" in header:
            return header["why"]["sentences"]
        reference, name = labelling_on_show(header["status"], self.scene["against"], header)
        planes = [layer["marks"][0]["values"] for layer in self.layers]
        shows_truth = "truth.share" in planes and "truth.share" in arrays
        if not shows_truth or any(plane.startswith("{}") for plane in planes):
            energy, gap = header[reference]["energy"], header["gap"]
            if reference != "best":
                gap = None if energy is None else max(energy - header["bound"], 0)
            is_closed = header["status"] == "optimal" and reference == "best"
            lines.append(gap_against(name, np.inf if gap is None else 0 if is_closed else gap))
        if shows_truth:  # a packed frame holds three digits
            lines.append(gap_against("truth", float(f"{decode_gaps(arrays['truth.share']).sum():.3g}")))
        return lines

    def hot_spots(self, frame: Payload) -> tuple[Floats, Floats]:
        """Return the points at which gaps are drawn, and the gap at each."""
        ends, edges, shares = self._arrays["ends"], self._plane(frame, "{}.edge"), self._plane(frame, "{}.share")
        if self.drawing.layout == "matrix" and (gaps := decode_gaps(edges[: len(ends)])).any():
            return ends + 0.5, gaps
        return self.drawing.points, decode_gaps(shares)

    @property
    def _label_name(self) -> str:
        return self.scene["labelName"][:1].upper() + self.scene["labelName"][1:]

    def _plane(self, frame: Payload, name: str) -> Any:
        return frame[1].get(name.format(labelling_on_show(frame[0]["status"], self.scene["against"], frame[0])[0]))

    def _scopes(self, frame: Payload, shape: str) -> list[np.ndarray]:
        return [(self._arrays | frame[1])[f"{shape}.{part}"] for part in ("starts", "nodes", "cycle")]

    def _ends(self, frame: Payload) -> Ints:
        return np.concatenate([self._arrays["ends"], frame[1]["chords"].reshape(-1, 2)])

    def _chosen(self, frame: Payload, mark: Mark, codes: np.ndarray | None) -> Ints:
        if mark.shape in (*_ON_EVERY_NODE, "letters"):
            return np.zeros(0, np.int64)
        if codes is not None:
            return self._strongest(codes, self.scene["most"][mark.most])
        indices = np.arange(len(self._scopes(frame, mark.shape)[2]))[:: -1 if mark.shape == "clusters" else 1]
        indices = indices[: self.scene["most"][mark.most]]
        return indices[frame[1][mark.where[0]][indices] == mark.where[1]] if mark.where else indices

    def _strongest(self, codes: np.ndarray, most: int) -> Ints:
        visible = np.flatnonzero(codes)
        visible = visible[decode_gaps(codes[visible]) > self._low * self.scene["faintest"]]
        return visible[np.argsort(~codes[visible], kind="stable")][:most]

    def _flat(self, colour: str, opacity: float) -> Floats:
        return self.table(colour)[1:] * [1, 1, 1, opacity]

    def _faint_labels(self, frame: Payload) -> Floats:
        return self.table("label")[self._plane(frame, "{}.labels")] * [1, 1, 1, self.scene["faintLabels"]]

    def _picture(self, pixels: Floats) -> Image:
        return Image(pixels, is_smooth=pixels.shape[:2] != (self.scene["height"], self.scene["width"]))

    def _rings(self, frame: Payload, shape: str, indices: Ints, inset: float = 1) -> list[Floats]:
        starts, nodes, is_cycle = self._scopes(frame, shape)
        rings = (self.drawing.outline(nodes[starts[index] : starts[index + 1]], is_cycle[index]) for index in indices)
        return [inset * np.vstack([ring, ring[:1]]) + (1 - inset) * ring.mean(axis=0) for ring in rings]

    def _backdrop(self, frame: Payload, is_alone: bool) -> Iterator[Shape]:
        drawing, ends, most = self.drawing, self._arrays["ends"], self.scene["most"]["links"]
        photograph = drawing.photograph()
        if drawing.cells is not None and is_alone:
            return
        if photograph is not None:
            yield self._picture(photograph)
        elif drawing.cells is not None:
            yield Image(drawing.spread(self._faint_labels(frame)))
        if drawing.layout == "graph":
            factors = self._rings(frame, "factors", np.arange(len(self._arrays["factors.cycle"]))[:most])
            colour = self._flat("link" if photograph is None else "node", 1)
            yield Lines([*drawing.points[ends[:most]], *factors], colour, 2.5 if self.scene["isTiny"] else 0.8)
        elif drawing.layout == "matrix" and is_alone:  # the labelling fills the rows
            yield Image(self.table("label")[self._plane(frame, "{}.labels")][:, None] * [1, 1, 1, 0.6])
        elif drawing.layout == "matrix":
            cells = drawing.matrix(ends, self._flat("link", 0.3))
            yield Image(cells + cells.swapaxes(0, 1))
        elif drawing.layout == "segments":
            yield Image(drawing.seams()[..., None] * [0, 0, 0, self.scene["seams"]], is_smooth=True)

    def _shapes(self, frame: Payload, item: Item) -> Iterator[Shape]:
        scene, drawing, (mark, opacity, codes, indices) = self.scene, self.drawing, item
        indices, is_flat = indices[::-1], mark.scale not in scene["ramps"]
        if codes is not None and mark.shape == "picture":
            pixels = codes.reshape(*scene["sizes"]["picture"][::-1], 3) / 255
            yield self._picture(np.dstack([pixels, np.full(pixels.shape[:2], opacity)]))
        elif codes is not None and mark.shape == "nodes":
            colours = self.table(mark.scale)[codes] * [1, 1, 1, opacity * (mark.fill or 1)]
            if drawing.cells is None:
                yield Discs(drawing.points, colours, self._radius * (0.85 if mark.scale == "label" else 1))
            else:
                yield Image(drawing.spread(colours), is_smooth=drawing.layout == "segments")
        elif codes is not None and mark.shape == "rim":
            yield self._rim(codes != 0, mark, opacity)
        elif codes is not None and mark.shape == "pies":
            yield from self._pies(frame[1]["why.nodes"], frame[1]["why.labels"], codes)
        elif mark.shape == "letters" and len(nodes := frame[1]["cycle.nodes"]):
            size = float(np.clip(1.1 * self._pie * self._scale, 9, 22))
            yield Texts(drawing.points[nodes], frame[0]["why"]["letters"], size)
        elif mark.shape == "cycle" and len(indices):
            yield Lines(self._rings(frame, "cycle", indices), self._flat(mark.scale, opacity), 4, is_cased=True)
        elif len(indices):
            shaded = self._flat(mark.scale, 1) if is_flat or codes is None else self.table(mark.scale)[codes[indices]]
            colours, (few, near), (room, faintest) = shaded * [1, 1, 1, opacity], scene["union"], scene["crowd"]
            if mark.shape == "edges":
                yield self._edges(self._ends(frame), indices, colours, mark)
            elif mark.fill:
                yield Polygons(self._rings(frame, mark.shape, indices), colours * [1, 1, 1, mark.fill])
            elif drawing.cells is not None and len(indices) > few and self._across > near:
                starts, nodes, _ = self._scopes(frame, mark.shape)
                yield self._rim(drawing.covered(nodes[starts[at] : starts[at + 1]] for at in indices), mark, opacity)
            else:
                colours[:, 3] *= (crowding := float(np.clip(room / (len(indices) + 1), faintest, 1)))
                rings = self._rings(frame, mark.shape, indices, scene["inset"])
                yield Lines(rings, colours, 1.8 if crowding == 1 else 0.8, mark.is_dashed, is_cased=crowding == 1)

    @property
    def _pie(self) -> float:
        """The radius of a split node, in the scene's units."""
        return self._radius / self._scale if self.drawing.cells is None else self.scene["pie"]

    def _pies(self, nodes: Ints, labels: Ints, weights: Floats) -> Iterator[Shape]:
        """Split a disc at each node among its labels' colours, clockwise from the top."""
        turns, centres = 2 * np.pi * np.cumsum(np.append(0, weights), dtype=float), self.drawing.points[nodes]
        angles = np.linspace(turns[:-1], turns[1:], 17).T
        arcs = centres[:, None] + self._pie * np.stack([np.sin(angles), -np.cos(angles)], axis=2)
        parts = zip(centres, arcs, weights, strict=True)
        rings = [arc if weight > 0.999 else np.vstack([centre, arc, centre]) for centre, arc, weight in parts]
        if rings:
            yield Polygons(rings, self.table("label")[labels])
            yield Lines(rings, self._flat("window", 1), float(np.clip(self._pie * self._scale / 10, 0.3, 1.5)))

    def _rim(self, is_inside: np.ndarray, mark: Mark, opacity: float) -> Shape:
        colour = self._flat(mark.scale, opacity)
        if self.drawing.cells is None:
            return Discs(self.drawing.points[is_inside], colour, self._radius + 1.5, width=2)
        return Lines(self.drawing.rim(is_inside), colour, 1.8, mark.is_dashed, is_cased=True)

    def _edges(self, ends: Ints, edges: Ints, colours: Floats, mark: Mark) -> Shape:
        if self.drawing.layout == "matrix":
            return Image(self.drawing.matrix(ends[edges], colours))
        widest = 3 if self.drawing.layout == "segments" else 5
        width = np.clip(self._scale * (0.22 if self.scene["isFourConnected"] else 0.11), 1.4, widest)
        part = 1 if mark.scale in self.scene["ramps"] else 0.4  # a flat colour leaves room for a gap beneath it
        return Lines(
            self.drawing.lines(edges, ends),
            colours,
            part * (7 if self.scene["isTiny"] else float(width)),
            mark.is_dashed,
        )

    def _halos(self, frame: Payload, items: list[Item]) -> Iterator[Shape]:
        """Ring a few hot places of the first mark that has halos, so that one edge in 35,000 can be seen."""
        item, most = next((item for item in items if item.mark.has_halos), None), self.scene["most"]["halos"]
        if not item or item.codes is None or not self.scene["isGrid"] or self._across <= self.scene["farWidth"]:
            return
        if len(hot := self._strongest(item.codes, most + 1)) <= most:
            points = self.drawing.points[hot if item.mark.shape == "nodes" else self._ends(frame)[hot, 0]]
            spacing, kept = self._across * self.scene["haloSpacing"], list[int]()
            for place, point in enumerate(points):
                kept += [place] if (np.hypot(*(points[kept] - point).T) >= spacing).all() else []
            colours = self.table(item.mark.scale)[item.codes[hot[kept]]]
            yield Discs(points[kept], np.c_[colours[:, :3], np.ones(len(kept))], 0.6 * spacing * self._scale, width=2)

    def _keys(self, item: Item) -> Iterator[tuple[str, Bar | Swatch]]:
        scene, mark, scale, count = self.scene, item.mark, item.mark.scale, self.scene["labelCount"]
        if scale == "label" and count <= (scene["most"]["names"] if scene["labelNames"] else 2):
            names = scene["labelNames"] or [f"{self._label_name} {scene['firstLabel'] + each}" for each in range(count)]
            for name, colour in zip(names, self.table(scale), strict=False):
                yield name, Swatch(tuple(colour), "filled")
        elif scale in ("label", "refined"):
            first = scene["firstLabel"] - 0.5
            yield self._label_name, Bar(self.table("label"), "whole", first, first + count)
        elif scale == "residual":
            yield (
                scene["keys"][scale],
                Bar(self.table(scale), "linear", -scene["residualRange"], scene["residualRange"]),
            )
        elif scale in scene["ramps"]:
            colours = colours_along(scene["ramps"][scale], np.linspace(0, 1, 256)) / 255
            yield scene["keys"][scale], Bar(colours, "signed" if scale == "change" else "log", self._low, self._high)
            if scale == "gap" and item.codes is not None and (item.codes == INFINITE).any():
                yield scene["keys"]["infinite"], Swatch(tuple(self._flat("infinite", 1)[0]), "filled")
        elif mark.name and (mark.shape in _ON_EVERY_NODE or len(item.indices)):
            style: Any = "filled" if mark.shape == "nodes" or mark.fill else "dashed" if mark.is_dashed else "solid"
            yield mark.name, Swatch(tuple(self._flat(scale, 1)[0]), style)

    def _decoded(self, scale: str, codes: np.ndarray) -> Floats:
        if scale in ("label", "refined"):
            return codes / (self.scene["labelParts"] if scale == "refined" else 1) + self.scene["firstLabel"]
        if scale == "residual":
            return (codes / 127.5 - 1) * self.scene["residualRange"]
        if scale == "change":
            return np.where(codes % 2, 1, -1) * decode_gaps(codes)
        return decode_gaps(codes) if scale in self.scene["ramps"] else codes.astype(float)
