"""The family "auto": which clusters to look for next, judged by how much each kind has helped."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.options import Options


class Source(NamedTuple):
    """A family of clusters, with the most joint states that it may grow them to."""

    family: str
    max_states: int = 0

    @property
    def name(self) -> str:
        """Its key in the records of an `Escalation`."""
        return f"{self.family} {self.max_states}"


WAIT = Source("")  # a round that adds nothing keeps the sweeps' momentum, which often gains more than new clusters
NEAR_GAPS = Source("squares near gaps")


def sources(relaxation: Relaxation, options: Options) -> list[Source]:
    """Return the families to draw from, cheapest first."""
    if options.family != "auto":
        return [Source(options.family, options.max_states)]
    degrees = relaxation.graph.regions["degree"][: relaxation.mrf.node_count].astype(float)
    is_dense = degrees.mean() > tuning.DENSE_GRAPH
    first = Source("greedy" if is_dense and degrees @ degrees > tuning.LISTABLE_PAIRS else "dictionary")
    first = NEAR_GAPS if relaxation.is_large_grid and tuning.LISTS_NEAR_GAPS else first
    caps = [min(tuning.FIRST_STATES, options.max_states)]
    while caps[-1] < options.max_states:
        caps.append(min(tuning.STATES_STEP * caps[-1], options.max_states))
    cliques, wait = [Source("cliques", cap) for cap in caps], [WAIT] if tuning.WAITING_ROUNDS else []
    if is_dense:  # where cliques are large, a cycle or patch costs as much as one and covers far fewer edges
        return [first, cliques[0], *wait, *cliques[1:], Source("cycles", caps[-1]), Source("patches", caps[-1])]
    return [first, cliques[0], Source("cycles"), *wait, *(Source("patches", cap) for cap in caps)]


@dataclass
class Escalation:
    """A record of how much each source has helped."""

    closed: dict[str, float] = field(default_factory=dict)  # the part of the gap that each one's latest round closed
    in_use: str | None = None  # the source of the present round
    waits: int = 0  # rounds to come that add nothing

    def by_promise(self, sources: list[Source]) -> list[Source]:
        """Order the sources for a new round. The best so far leads, unless it is slow and a dearer one is untried."""
        if self.waits and WAIT in sources:
            return [WAIT]
        tried = sorted((each for each in sources if each.name in self.closed), key=lambda each: -self.closed[each.name])
        untried = [source for source in sources if source.name not in self.closed]
        best = max(self.closed.get(source.name, 0.0) for source in sources)
        # The dearer the clusters, the slower the others must be before they are worth it.
        dearness = [max(source.max_states / tuning.FIRST_STATES, 1) ** tuning.DEARNESS_POWER for source in untried]
        due = [source for source, factor in zip(untried, dearness, strict=True) if best < tuning.SLOW / factor]
        return due + tried + untried[len(due) :]

    def note_nothing_from(self, source: Source) -> None:
        """Put last a source that had no cluster to offer."""
        self.closed = self.closed | {source.name: 0.0}

    def note_progress(self, closed: float) -> None:
        """Credit the source in use with the part of the gap that its round closed."""
        if self.in_use is not None:
            self.closed = self.closed | {self.in_use: closed if closed >= tuning.NO_PROGRESS else 0.0}
        # Clusters pay off late, and momentum takes a few rounds to build: a slow addition is followed by a wait.
        if closed < tuning.NO_PROGRESS:
            self.waits = 0
        elif self.in_use != WAIT.name and closed < tuning.SLOW / 2 and WAIT.name in self.closed:
            self.waits = tuning.WAITING_ROUNDS
        else:
            self.waits = max(self.waits - 1, 0)
