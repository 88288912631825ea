"""The LP relaxation as frames show it: the local gaps of the messages, the clusters and the candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.dual.candidates import scopes_of
from lpdg_viz.solver.dual.gaps import lpdg_of, split_gaps
from lpdg_viz.solver.dual.gaps import region_gaps as measured_gaps
from lpdg_viz.solver.frame import Clusters, Gaps, Ranking, Scopes
from lpdg_viz.solver.methods.clusters.pursuit import Pursuit
from lpdg_viz.solver.primal.decoding import decode_independently, margins
from lpdg_viz.solver.state import State
from lpdg_viz.solver.strategies.scores import best_of

_RANKED_ENTRIES = 2**20  # of the tables of the candidates that a frame lists


@dataclass(frozen=True)
class MessageView:
    """The `View` of the shared messages."""

    state: State
    pursuit: Pursuit

    def gaps(self, labelling: Ints, region_gaps: Floats | None) -> Gaps:
        relaxation = self.state.relaxation
        return split_gaps(
            relaxation, labelling, measured_gaps(relaxation, labelling) if region_gaps is None else region_gaps
        )

    def decoded(self) -> Ints:
        return decode_independently(self.state.relaxation)

    def margins(self) -> Floats:
        return margins(self.state.relaxation)

    def cluster_count(self) -> int:
        return len(self.state.relaxation.clusters)

    def clusters(self) -> Clusters:
        graph, regions = self.state.relaxation.graph, self.state.relaxation.clusters
        is_frozen = ~np.isin(regions, self.state.sweeper.focus.clusters)
        return Clusters(scopes_of(graph.regions[regions], graph.members), is_frozen, self.pursuit.added_at(regions))

    def chosen(self) -> Scopes:
        return self.pursuit.chosen.scopes()

    def ranking(self, region_gaps: Floats, most: int) -> Ranking:
        relaxation, candidates, is_open = self.state.relaxation, self.pursuit.candidates, self.pursuit.is_open
        scores = np.where(is_open, lpdg_of(relaxation, candidates, region_gaps), 0.0)
        top = best_of(scores, most)
        top = top[np.cumsum(candidates.records["size"][top]) <= _RANKED_ENTRIES]
        sontag = relaxation.sontag_scores(candidates, top).clip(min=0)
        return Ranking(candidates.take(top).scopes(), scores[top], sontag, int(is_open.sum()), int((scores > 0).sum()))

    def details(self, nodes: Sequence[int], labelling: Ints) -> None:
        return None
