"""Selects and compresses the frames and inspector's tables of a saved page, which has no solver to compute them.

viewer/src/page_frames.js reads the result.
"""

import itertools
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.figures.explaining import explanation_payload, with_words
from lpdg_viz.figures.inspection import Inspection
from lpdg_viz.figures.payloads import with_choice
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.words import labelling_on_show
from lpdg_viz.history.packing import decode_gaps, pack, unpack
from lpdg_viz.history.run import Run
from lpdg_viz.history.trace import spread
from lpdg_viz.slices import allow_stop, tracked
from lpdg_viz.solver.why.explanation import Explanation
from lpdg_viz.solver.why.search import Explainer

_FEWEST_FRAMES = 4
_UNPACKED_BYTES = 100 * 2**20  # a page unpacks all its frames, on a phone too
_HOT_SPOTS, _LEAST_GAP = 10, 1e-6  # as viewer/src/hotspots.js lists them
_FEW_REGIONS = 40  # for a model this small, the tables of every region are stored
_EXPLAINED_WINDOWS = 3  # how many sizes of window a hot spot is given
_LARGEST_TABLE = 64 * 64
_REPLAY_SECONDS = 15  # only steps within this much solving time are recomputed to get their tables


def frames_within_budget(
    frames_at: Callable[[int], Sequence[bytes]], steps: list[int], landmarks: Iterable[int], budget: float
) -> tuple[list[int], list[list[bytes]]]:
    """Thin the steps evenly until their frames fit in `budget` bytes, always keeping the `landmarks` among them.

    Return the kept steps and, for each lane, its frames as encoded by `_chain`.
    """
    unpacked = sum(len(zlib.decompress(frame)) for frame in frames_at(steps[0]))
    count, needed = min(len(steps), _UNPACKED_BYTES // unpacked), {*landmarks} & {*steps}
    while True:
        kept = sorted({*spread(np.array(steps), max(count, _FEWEST_FRAMES)).tolist(), *needed})
        chains = _chains(map(frames_at, tracked("packing frames", kept)))
        size = sum(len(block) for chain in chains for block in chain)
        if size <= budget or count <= _FEWEST_FRAMES:
            return kept, chains
        count = int(0.9 * count * budget / size)


def _chains(steps: Iterable[Sequence[bytes]]) -> list[list[bytes]]:
    """Apply `_chain` to every lane. The lanes advance together, so that each step is fetched only when needed."""
    first, again = itertools.tee(steps)
    lanes = itertools.tee(again, len(next(first)))
    links = [_chain(map(itemgetter(place), lane)) for place, lane in enumerate(lanes)]
    return [[*chain] for chain in zip(*zip(*links, strict=True), strict=True)]


def _chain(frames: Iterable[bytes]) -> Iterator[bytes]:
    """Encode frames as differences, which compress well.

    Each array is XORed with the array of that name in the previous frame, over their common length, so what has not
    changed becomes 0.
    """
    before = dict[str, np.ndarray]()
    for header, arrays in map(unpack, frames):
        changes = {name: array.copy() for name, array in arrays.items()}
        for name in arrays.keys() & before.keys():
            now, old = changes[name].view(np.uint8), before[name].view(np.uint8)
            now[: len(old)] ^= old[: len(now)]
        yield pack(header, changes, level=6)
        before = arrays
        allow_stop()


def inspections(run: Run, steps: list[int], against: str, budget: float) -> list[bytes]:
    """Return, for each step, a packed block of the inspector's data for the regions with the largest gaps.

    Regions with smaller gaps are dropped until the blocks fit in `budget` bytes.
    """
    found: dict[int, list[Payload]] = {}
    with run.excursion():
        # A run that was stopped can be read at its head only before the cursor leaves it.
        for step in tracked("inspecting hot spots", sorted(steps, key=lambda step: step != run.step)):
            if step == run.step or (run.trace.rows["seconds"][step] < _REPLAY_SECONDS and run.can_reach(step)):
                run.seek(step)
                found[step] = _inspect_spots(run, against) if run.step == step else []
                allow_stop()
    most = _FEW_REGIONS
    while sum(map(len, blocks := [_block(found.get(step, [])[:most]) for step in steps])) > budget and most:
        most = 2 * min(most, _HOT_SPOTS) // 3
    return blocks


def _inspect_spots(run: Run, against: str) -> list[Payload]:
    header, arrays = unpack(run.frames[run.step])
    against = labelling_on_show(header["status"], against, header)[0]
    mrf, inspection = run.mrf, Inspection(run.solver, against, run.given if against == "given" else None)
    ends, starts = np.concatenate([mrf.edges.ends, arrays["chords"].reshape(-1, 2)]), arrays["clusters.starts"]
    nodes_of: dict[str, Callable[[int], Any]] = {
        "node": lambda index: [index],
        "edge": lambda index: ends[index],
        "factor": lambda index: mrf.factors[index].scope,
        "cluster": lambda index: arrays["clusters.nodes"][starts[index] : starts[index + 1]],
    }
    planes = {kind: decode_gaps(arrays[f"{against}.{kind}"]) for kind in nodes_of}
    is_small = sum(map(len, planes.values())) <= _FEW_REGIONS
    spots = [
        (plane[index], [*map(int, nodes_of[kind](index))])
        for kind, plane in planes.items()
        for listed in [np.flatnonzero(is_small | (plane > _LEAST_GAP))]
        for index in listed[np.argsort(-plane[listed], kind="stable")[:_FEW_REGIONS]]
    ]
    found = []
    for _, nodes in sorted(spots, key=lambda spot: -spot[0])[: _FEW_REGIONS if is_small else _HOT_SPOTS]:
        try:
            about, tables = inspection.of(nodes)
            found.append((with_choice(run, about), tables))
        except InputError:
            continue
    return [spot for spot in found if all(table.size <= _LARGEST_TABLE for table in spot[1].values())]


def explanations(request: ExportRequest, most: int) -> list[bytes]:
    """Return a "why" block for each of the largest hot spots at the end of the first relaxation, or else of the run.

    One that the view asks for comes first.
    """
    run, problem, blocks = request.run, request.problem, []
    step = run.trace.first_stop or run.head
    with suppress(InputError), run.excursion():
        if request.view.why is not None:
            at = step if request.step is None else request.shown_step
            header, arrays = request.explained(at, ({}, {}))[0]
            blocks.append(pack(header["why"] | {"step": at, "against": request.against}, arrays, level=6))
        run.seek_exactly(step if step == run.step or run.trace.rows["seconds"][step] < _REPLAY_SECONDS else run.step)
        name = labelling_on_show(run.solver.status, request.against)[0]
        explainer = Explainer(run.solver, run.labelling(name), _EXPLAINED_WINDOWS)
        spots: dict[int, Explanation] = {}
        for found in explainer.hot_spots():
            if found and found.node not in spots and len(spots) == most:
                break
            spots |= {found.node: found} if found else {}
            allow_stop()
        for found in spots.values():
            header, arrays = explanation_payload(with_words(problem, found, explainer.gap), problem.mrf.node_count)
            blocks.append(pack(header | {"step": run.step, "against": name}, arrays, level=6))
    return blocks


def _block(spots: list[Payload]) -> bytes:
    arrays = {f"{rank}.{name}": table for rank, (_, tables) in enumerate(spots) for name, table in tables.items()}
    return pack({"spots": [header for header, _ in spots]}, arrays, level=6)
