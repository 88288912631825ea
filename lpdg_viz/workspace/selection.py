"""The node, edge or cluster that a visitor has selected for the inspector, and the history of its gap."""

from contextlib import suppress
from typing import Any

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.figures.inspection import Inspection, refusal
from lpdg_viz.figures.payloads import with_choice
from lpdg_viz.figures.words import labelling_on_show
from lpdg_viz.history.packing import decode_gaps, pack, unpack
from lpdg_viz.history.run import Run
from lpdg_viz.history.trace import spread
from lpdg_viz.problems.problem import Problem

# Each point of the history costs unpacking a frame, so there are fewer of them for large models.
_PAST_BYTES, _FEWEST_POINTS, _MOST_POINTS = 2**24, 8, 120


class Selection:
    def __init__(self, nodes: list[int], against: str) -> None:
        self.nodes, self.against = nodes, against
        self._past: dict[int, float] = {}

    def forget_after(self, step: int) -> None:
        self._past = {at: gap for at, gap in self._past.items() if at <= step}

    def message(self, run: Run, problem: Problem) -> bytes:
        """Return the "inspection" block: the selection's details at the run's cursor, and its gap at earlier steps."""
        asked = "best" if self.against == "given" and run.given is None else self.against
        against = labelling_on_show(run.solver.status, asked)[0]
        try:
            header, arrays = Inspection(run.solver, against, run.given if against == "given" else None).of(self.nodes)
        except InputError as error:
            return pack(*refusal(run.solver, self.nodes, error))
        mrf = run.mrf
        if header.get("kind") in ("node", "edge") and arrays and not run.audit:
            with suppress(InputError):  # an edge that the solver has added is no part of the model
                arrays["own"] = problem.present_edits.table(header["nodes"])
        affordable = np.clip(_PAST_BYTES // (8 * (mrf.node_count + len(mrf.edges))), _FEWEST_POINTS, _MOST_POINTS)
        kept = np.array([step for step in run.frames.steps if against != "given" or run.has_packed_frame(step)])
        for step in [run.step] if self._past else spread(kept, affordable).tolist():
            if step in run.frames:
                self._past[step] = self._gap_in(run, step, header)
        steps = spread(np.array(sorted(self._past)), 2 * _MOST_POINTS).tolist()
        self._past = {step: self._past[step] for step in steps}
        return pack(with_choice(run, header), arrays | {"past": np.array([steps, list(self._past.values())], float)})

    def _gap_in(self, run: Run, step: int, inspection: dict[str, Any]) -> float:
        """Read the selection's gap from a packed frame: a node's share, an edge's gap, or a cluster's total."""
        header, arrays = unpack(run.frames[step])
        against = labelling_on_show(header["status"], self.against, header)[0]
        nodes, view = inspection["nodes"], run.solver.inspect()
        if len(nodes) == 1:
            return float(decode_gaps(arrays[f"{against}.share"][nodes]).sum())
        pairs = [term["nodes"] for term in inspection.get("terms", [inspection]) if len(term["nodes"]) == 2]
        pairs = inspection["spins"]["edges"] if "spins" in inspection else pairs
        edges = [view.edge_index(*pair) for pair in pairs]
        codes = [arrays[f"{against}.edge"][edges], arrays[f"{against}.node"][nodes if len(nodes) > 2 else []]]
        if inspection["kind"] == "factor":
            codes.append(arrays[f"{against}.factor"][[[list(factor.scope) for factor in run.mrf.factors].index(nodes)]])
        elif len(nodes) > 2 and len(starts := arrays["clusters.starts"][:-1]):
            inside = np.logical_and.reduceat(np.isin(arrays["clusters.nodes"], nodes), starts)
            codes.append(arrays[f"{against}.cluster"][inside])
        return float(decode_gaps(np.concatenate(codes)).sum())
