"""The dual of the LP relaxation: its regions, their messages, and the lower bound that those prove.

`layout.py` describes the arrays. A "chord" is an edge of zero cost, added between two nodes of a factor that
the model does not join. A "larger region" is a factor or a cluster.
"""

from __future__ import annotations

import copy
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, ranges, read_only, starts_of
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF, limits
from lpdg_viz.model.changes import is_equal
from lpdg_viz.slices import slices
from lpdg_viz.solver import tuning
from lpdg_viz.solver.certificate import Dual
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.checked import checked_batches
from lpdg_viz.solver.dual.costs import Costs, finite_costs
from lpdg_viz.solver.dual.edges import describe_edges
from lpdg_viz.solver.dual.kernels import clusters, folding, structure, sweeps
from lpdg_viz.solver.dual.kernels.lattice import find_lattice
from lpdg_viz.solver.dual.layout import (
    ABSENT,
    CYCLE,
    EDGE,
    HOLDER,
    INCIDENT,
    NODE,
    REGION,
    RETIRED,
    TABLE,
    Graph,
)
from lpdg_viz.solver.frame import Scopes

_REGIONS, _MEMBERS, _POOL = range(3)
_CACHE_LINE = 64
_LARGEST_MESSAGE = 64  # times the largest cost; an update of the model cuts larger ones down to this
SLICE = 2**27  # operations in one call of a kernel, so that a long job can be stopped between calls


def cluster_operations(records: np.ndarray) -> Ints:
    """A rough count of the operations in each cluster's update."""
    per_entry = np.where(records["kind"] == CYCLE, records["most_labels"] // 4 + 1, 4).astype(np.int64)
    return records["size"] * per_entry + 30 * _message_sizes(records)


class Relaxation:
    """Owns the region graph: builds it from a model, grows it, and keeps its minima current.

    Regions are numbered nodes first, then edges, then factors; clusters follow as they are added.
    """

    def __init__(self, mrf: MRF, is_sequential: bool = True) -> None:
        """Start from zero messages. If the schedule `is_sequential` (TRW-S), a grid's edges are folded."""
        self.mrf = mrf
        self.costs = finite_costs(mrf)
        edge_fields, shared = describe_edges(mrf, self.costs)
        self.lattice = find_lattice(mrf, self.costs, len(shared))
        self.is_folded = is_sequential and self.lattice.columns > 0
        self._implied = self.is_folded * (len(self.costs.values) + self.lattice.labels * len(mrf.edges))  # entries
        # The pool begins as a copy of the costs, so that tables have the same offset in both. A folded grid has none.
        start = 0 if self.is_folded else len(self.costs.values)
        self.shared = slice(start, start + len(shared))  # the numbers that edges of one type share
        self.used = np.zeros(3, np.int64)  # of regions, members and the pool
        self.ends: Ints = np.zeros((0, 2), np.int64)  # the model's edges, then the chords
        self.factors: Ints = np.zeros(0, np.int64)
        self.clusters = np.zeros(0, np.int64)  # oldest first, without those that larger ones absorbed
        self.batches: tuple[Scopes, ...] = ()  # the clusters as they were added, to rebuild the same regions
        messages = int(mrf.label_counts[mrf.edges.ends[:, int(self.is_folded) :]].sum())
        self.graph = Graph(
            regions=np.zeros(0, REGION),
            incident=np.zeros(0, INCIDENT),
            members=np.zeros(0, np.int32),
            holders=np.zeros(0, HOLDER),
            pool=np.zeros(0),
            costs=read_only(self.costs.values),
            minima=np.zeros(0),
            scratch=np.zeros(4 * limits.MAX_LABELS),
            edge_work=np.zeros(3 * int(mrf.label_counts.max()) + 72),
            indices=np.zeros(mrf.node_count + limits.MAX_ARITY**2, np.int64),
            tiny=0.0,
        )
        self._reserve(mrf.node_count + len(mrf.edges), 0, self.shared.stop + messages)
        self._add_nodes()
        self._add_model_edges()
        self._write_costs(edge_fields, shared)
        del edge_fields
        self._add_factors()
        self.refresh(np.arange(self.region_count))

    def __deepcopy__(self, _memo: dict[int, Any]) -> Relaxation:
        return copy.copy(self)  # by way of `__setstate__`, which copies the arrays that sweeps write to

    def __setstate__(self, fields: dict[str, Any]) -> None:
        """Copy the arrays that sweeps change, with the alignment and read-only flags that the kernels expect."""
        vars(self).update(fields)
        self.used, graph = self.used.copy(), self.graph
        regions, members, pool = self.used.tolist()
        sizes = {"regions": regions, "minima": regions, "members": members, "holders": members, "pool": pool}
        copies = {name: _aligned(getattr(graph, name)[:size], size) for name, size in sizes.items()}
        work = {name: np.zeros_like(getattr(graph, name)) for name in ("scratch", "edge_work", "indices")}
        self.graph = graph._replace(**copies, **work)
        for locked in (graph.costs, self.lattice.weights, self.ends):
            read_only(locked)

    @property
    def region_count(self) -> int:
        return int(self.used[_REGIONS])

    @property
    def edges(self) -> Ints:
        """The region index of each edge in `ends`."""
        return np.arange(self.mrf.node_count, self.mrf.node_count + len(self.ends))

    @property
    def nodes(self) -> np.ndarray:
        """The records of the nodes."""
        return self.graph.regions[: self.mrf.node_count]

    @property
    def pool_size(self) -> int:
        return int(self.used[_POOL])

    @property
    def entries(self) -> int:
        """The number of entries in all tables and messages, stored or implied. It measures a sweep's work."""
        return self.pool_size + self._implied

    @property
    def is_large_grid(self) -> bool:
        """Whether the model is so large a grid that the memory for momentum and clusters is worth saving."""
        least = max(tuning.LARGE_MODEL, tuning.MANY_PER_PIXEL * self.mrf.node_count)
        return self.lattice.columns > 0 and self.entries >= least

    @property
    def is_general_grid(self) -> bool:
        """Whether the model is a folded grid with tables or a matrix, on which messages must often travel far."""
        return self.is_folded and not self.lattice.is_linear

    @property
    def nbytes(self) -> int:
        """The memory that a copy takes."""
        per_entry = [REGION.itemsize + 8, HOLDER.itemsize + 4, 8]
        return int(self.used @ per_entry)

    @property
    def larger_regions(self) -> Ints:
        """The region indices of the factors and clusters, each before any region that contains it."""
        return np.concatenate([self.factors, self.clusters])

    @property
    def is_small(self) -> bool:
        """Whether sweeps are so quick that narrowing them to a focus, which resets the momentum, would not pay."""
        return self.entries < tuning.SMALL_MODEL

    def lower_bound(self) -> float:
        """Return the sum of all regions' minima. The model's constant is not included."""
        return float(self.graph.minima[: self.region_count].sum())

    def refresh(self, regions: Ints) -> None:
        """Recompute the minima of these regions."""
        clusters.find_minima(self.graph, regions)

    def rebuild(self, changed: Ints | None = None) -> float:
        """Recompute all tables from the costs and the messages, which discards rounding error. Returns the bound.

        If only some regions have `changed` by more than rounding, naming those saves time.
        """
        sweeps.rebuild_tables(self.graph, self.region_count)
        self.refresh(np.arange(self.region_count) if changed is None else changed)
        return self.lower_bound()

    def replace_costs(self, costs: Costs) -> None:
        """Switch to other costs and start again from zero messages, with the same regions."""
        self.costs, self.lattice = costs, find_lattice(self.mrf, costs, self.lattice.messages)
        self.graph = self.graph._replace(costs=read_only(costs.values))
        self.graph.pool[: self.pool_size], self.nodes["kept"] = 0, 1
        self._write_costs(*describe_edges(self.mrf, costs))
        self.rebuild()

    def updated(self, mrf: MRF) -> Relaxation:
        """Return the relaxation of a model on the same graph, with these messages. It may be this object, changed."""
        costs, old = finite_costs(mrf), self.mrf.edges
        # Messages that passed on a penalty or a huge cost would drown the digits of a model that no longer has it.
        most = costs.penalty if costs.penalty < np.inf else _LARGEST_MESSAGE * costs.largest
        is_shrunk = max(self.costs.largest, self.costs.penalty if self.costs.penalty < np.inf else 0) > 2 * most
        has_same_edges = mrf.edges is old and not len(old.on_matrix) and self.costs.narrowed_to is None
        if not has_same_edges:
            described = describe_edges(mrf, costs)
            lattice = find_lattice(mrf, costs, len(described[1]))
            layouts = [(each.columns, each.messages) for each in (lattice, self.lattice)]
            has_same_layout = layouts[0] == layouts[1] and len(described[1]) == self.shared.stop - self.shared.start
            if not (has_same_layout and is_equal(old.table_starts, mrf.edges.table_starts)):
                return self._carried_to(Relaxation(mrf, self.is_folded or not self.lattice.columns), most)
            self.lattice = lattice
        if is_shrunk:
            self.put_messages(self.messages().clip(-most, most))
        changed = None
        if has_same_edges and not is_shrunk and len(places := np.flatnonzero(costs.values != self.costs.values)):
            nodes = np.flatnonzero(np.bincount(mrf.unary_starts.searchsorted(places, "right") - 1))
            changed = nodes if places[-1] < len(mrf.unary) else None
        self.mrf, self.costs, self.graph = mrf, costs, self.graph._replace(costs=read_only(costs.values))
        if not has_same_edges:
            self._write_costs(*described)
        self.rebuild(changed)
        return self

    def without_clusters(self) -> Relaxation:
        """Return the pairwise relaxation, with the messages of this one's edges."""
        if not self.batches:
            return self
        other = Relaxation(self.mrf, self.is_folded)
        other.put_messages(self.messages()[: other.message_count])
        return other

    def _carried_to(self, other: Relaxation, most: float = np.inf) -> Relaxation:
        """Give another relaxation of the same graph these clusters, and these messages up to a magnitude of `most`."""
        other.set_tiny(self.graph.tiny)
        other.add_checked(Scopes.joined(self.batches))
        messages = self.messages()
        other.put_messages(messages.clip(-most, most, out=messages))
        other.rebuild()
        return other

    def _write_costs(self, edge_fields: Mapping[str, np.ndarray], shared: Floats) -> None:
        if not self.is_folded:
            self.graph.pool[: len(self.costs.values)] = self.costs.values
        self.graph.pool[self.shared] = shared
        edges = self.graph.regions[self.mrf.node_count :][: len(self.mrf.edges)]
        for name, values in edge_fields.items():
            edges[name] = values
        edges["parameters"] += self.shared.start

    def set_tiny(self, tiny: float) -> None:
        """Set the size below which kernels take a gap or a score for rounding error."""
        self.graph = self.graph._replace(tiny=float(tiny))

    def dual(self) -> Dual:
        """The messages, in the form that the certificate checks. They are not copied."""
        graph, larger = self.graph, self.graph.regions[self.larger_regions]
        edges = graph.regions[self.mrf.node_count :][: len(self.ends)]
        children = graph.members[ranges(larger["start"] + larger["arity"], larger["children"])]
        shifts = np.repeat(larger["messages"] - starts_of(larger["message_size"])[:-1], larger["children"])
        return Dual(
            values=graph.pool[: self.pool_size],
            chords=self.ends[len(self.mrf.edges) :],
            from_lower=np.where(edges["is_folded"], -1, edges["messages"]),
            from_higher=edges["messages"] + edges["rows"] * (1 - edges["is_folded"]),
            arities=larger["arity"],
            nodes=graph.members[ranges(larger["start"], larger["arity"])],
            child_counts=larger["children"],
            children=children - self.mrf.node_count,
            child_starts=starts_of(graph.regions["size"][children])[:-1] + shifts,
        )

    def messages(self) -> Floats:
        """Return all messages as one vector: both of each edge, then each larger region's by ascending child."""
        start, places = self._larger_messages()
        values = np.empty(start + len(places))
        folding.read_messages(self.graph, self.edges, values)
        values[start:] = self.graph.pool[places]
        return values

    def put_messages(self, values: Floats) -> None:
        """Set the stored messages from a vector like that of `messages`. The tables are stale until `rebuild`."""
        start, places = self._larger_messages()
        if values.shape != (start + len(places),):
            raise InputError("the messages do not fit the model")
        folding.write_messages(self.graph, self.edges, np.require(values, np.float64, ["C", "W"]))
        self.graph.pool[places] = values[start:]

    @property
    def message_count(self) -> int:
        """The length of `messages()`."""
        start, places = self._larger_messages()
        return start + len(places)

    def _larger_messages(self) -> tuple[int, Ints]:
        """Return where the larger regions' messages begin in `messages()`, and their indices in the pool."""
        dual, sizes = self.dual(), self.graph.regions["size"][self.mrf.node_count :]
        order = np.lexsort((dual.children, np.repeat(np.arange(len(dual.arities)), dual.child_counts)))
        places = ranges(dual.child_starts[order], sizes[dual.children[order]])
        return int(self.mrf.label_counts[self.ends].sum()), places

    def laid_out(self, is_sequential: bool) -> Relaxation:
        """Return this relaxation in the layout that a schedule needs, as a copy if a grid must be folded or unfolded.

        Folding never lowers the bound.
        """
        if not self.lattice.columns or self.is_folded == is_sequential:
            return self
        other = Relaxation(self.mrf, is_sequential)
        other.replace_costs(self.costs)
        return self._carried_to(other)

    def add_checked(self, scopes: Scopes) -> None:
        """Add clusters that were read from a file, in order, after checking that they are valid and fit in memory."""
        for found in checked_batches(self.graph, self.mrf.label_counts, scopes):
            if self.affordable(found) < len(found):
                raise InputError("the clusters would take the solver past its memory limit")
            self.add_clusters(found)

    def fits(self, candidates: Candidates) -> Bools:
        """Which candidates can be scored within the memory limit."""
        return 8 * _work_space(candidates.records) < limits.MAX_MEMORY - self.memory_needed()

    def open_among(self, candidates: Candidates) -> Bools:
        """Flag the "open" candidates: those that fit in memory and that no factor or cluster covers yet."""
        is_open = self.fits(candidates)
        structure.mark_open(self.graph, candidates.records, candidates.members, is_open)
        return is_open

    def sontag_scores(self, candidates: Candidates, which: Ints) -> Floats:
        """Return Sontag's score (equation 10) of the candidates with the indices `which`."""
        records, scores = candidates.records[which], np.empty(len(which))
        self.reserve_scratch(records)
        for part in slices(cluster_operations(records), SLICE):
            clusters.sontag_scores(self.graph, candidates.records, candidates.members, which[part], scores[part])
        return scores

    def affordable(self, candidates: Candidates) -> int:
        """How many of the candidates, from the first on, fit in the memory limit."""
        records = candidates.records
        # Each child may need a table as large as its message.
        needed = self.memory_needed(np.arange(len(records)) + 1, np.cumsum(2 * _message_sizes(records)))
        return int(np.searchsorted(needed + 8 * np.maximum.accumulate(_work_space(records)), limits.MAX_MEMORY))

    def memory_needed(self, more_regions: Any = 0, more_messages: Any = 0) -> Any:
        """The most bytes that the model and its solver take, without the work space of one cluster."""
        tables = len(self.costs.values) + self.shared.stop - self.shared.start
        return limits.memory_needed(self.region_count + more_regions, tables, self.entries - tables + more_messages)

    def add_clusters(self, candidates: Candidates) -> Ints:
        """Add the candidates that are still open, and return their regions."""
        scopes = candidates.scopes()
        if self.is_folded:
            # Each edge gets two messages, and each of its nodes may get a table, which takes a spare row to compute.
            self._reserve(0, 0, 5 * self.lattice.labels * int(self.graph.regions["folded_edges"][scopes.nodes].sum()))
            folding.unfold(self.graph, scopes.nodes.copy(), self.used)
        added = self._append(candidates, absorb=True)
        self.batches += (scopes,) if len(scopes) else ()
        live = np.concatenate([self.clusters, added])
        self.clusters = live[self.graph.regions["kind"][live] != RETIRED]
        if len(self.clusters) < len(live):
            self.refresh(added)
        return added

    def _add_chords(self, pairs: Ints) -> None:
        """Add an edge of zero cost for each of these ascending pairs of nodes that has no edge yet."""
        digits = [self.mrf.node_count, 1]
        missing = np.setdiff1d(pairs @ digits, self.ends @ digits)
        if len(missing):
            self._add_edges(np.stack(np.divmod(missing, digits[0]), axis=1), None)

    def reserve_scratch(self, records: np.ndarray) -> None:
        """Make room for the work on any one of these clusters."""
        floats = int(_work_space(records).max(initial=0))
        self._grow(scratch=floats, indices=int(records["size"].max(initial=0)) if len(self.factors) else 0)

    def _grow(self, **sizes: int) -> None:
        arrays = self.graph._asdict()
        grown = {name: _aligned(arrays[name], size) for name, size in sizes.items() if size > len(arrays[name])}
        self.graph = self.graph._replace(**grown)

    def _reserve(self, regions: int, members: int, pool: int) -> None:
        regions, members, pool = (self.used + np.array([regions, members, pool])).tolist()
        self._grow(regions=regions, minima=regions, members=members, holders=members, pool=pool)

    def _add_nodes(self) -> None:
        mrf, nodes = self.mrf, self.nodes
        nodes["kind"], nodes["newest_holder"], nodes["kept"] = NODE, ABSENT, 1
        nodes["labels"] = nodes["size"] = mrf.label_counts
        nodes["cost"] = mrf.unary_starts[:-1]
        nodes["table"] = ABSENT if self.is_folded else nodes["cost"]
        self.used[:] = mrf.node_count, 0, self.shared.stop

    def _add_model_edges(self) -> None:
        edges = self.mrf.edges
        tables = np.where(edges.table_starts >= 0, len(self.mrf.unary) + edges.table_starts, ABSENT)
        self._add_edges(edges.ends, tables)
        self.nodes["folded_edges"] = self.nodes["degree"] * self.is_folded

    def _add_edges(self, ends: Ints, costs: Ints | None) -> None:
        """Append edge regions. `costs` locates the model's tables, or is None for chords, which get zero tables."""
        rows, columns = self.mrf.label_counts[ends].T
        messages = starts_of(columns if self.is_folded else rows + columns)
        tables = starts_of(rows * columns if costs is None else rows[:0])
        self._reserve(len(ends), 0, int(messages[-1] + tables[-1]))
        first, _, pool = self.used.tolist()
        records = self.graph.regions[first : first + len(ends)]
        records["kind"], records["is_folded"], records["arity"], records["children"] = EDGE, self.is_folded, 2, 2
        records["first"], records["second"] = ends.T
        records["rows"], records["columns"], records["size"] = rows, columns, rows * columns
        records["messages"] = pool + messages[:-1]
        records["cost"] = ABSENT if costs is None else costs
        records["table"] = pool + messages[-1] + tables[:-1] if costs is None else ABSENT if self.is_folded else costs
        self.used += len(ends), 0, messages[-1] + tables[-1]
        self.ends = read_only(np.concatenate([self.ends, ends]) if len(self.ends) else ends)
        self._link_edges()

    def _link_edges(self) -> None:
        """List each node's edges by ascending neighbour, in `incident`."""
        count, (first, second) = self.mrf.node_count, self.ends.T
        nodes, neighbours = np.append(second, first), np.append(first, second)
        order, incident = np.argsort(nodes * count + neighbours, kind="stable"), np.empty(len(nodes), INCIDENT)
        incident["edge"], incident["neighbour"] = count + order % max(len(first), 1), neighbours[order]
        self.nodes["degree"] = degrees = np.bincount(nodes, minlength=count)
        self.nodes["first_link"], self.graph = starts_of(degrees)[:-1], self.graph._replace(incident=incident)

    def _add_factors(self) -> None:
        scopes = [factor.scope for factor in self.mrf.factors]
        if not scopes:
            return
        self._add_chords(np.array([pair for scope in scopes for pair in itertools.combinations(scope, 2)]))
        nodes, sizes = np.concatenate(scopes), np.array([len(scope) for scope in scopes])
        factors = Candidates.describe(self.graph, TABLE, sizes, nodes)
        first = len(self.mrf.unary) + len(self.mrf.edges.tables)
        factors.records["table"] = factors.records["cost"] = first + starts_of(factors.records["size"])[:-1]
        self.factors = self._append(factors, absorb=False)
        self.graph.regions["in_factor"][nodes] = True

    def _append(self, candidates: Candidates, absorb: bool) -> Ints:
        """Give each candidate a region, which may `absorb` the clusters inside it."""
        records, first = candidates.records, self.region_count
        members = int(records["arity"].sum() + records["children"].sum())
        # Each child may need a table as large as its message.
        self._reserve(len(records), members, 2 * int(records["message_size"].sum()))
        self.reserve_scratch(records)
        structure.append_clusters(self.graph, records, candidates.members, self.used, absorb)
        return np.arange(first, self.region_count)


def _work_space(records: np.ndarray) -> Ints:
    return 2 * (_message_sizes(records) + records["size"])


def _message_sizes(records: np.ndarray) -> Ints:
    return records["message_size"].astype(np.int64)


def _aligned(array: np.ndarray, size: int) -> Any:
    """Return a copy that starts on a cache line and has room for `size` entries or more.

    The spare zeros take no memory until they are written.
    """
    # Rows that straddle cache lines make a sweep half as slow again.
    raw = np.zeros((size + size // 2) * array.itemsize + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    raw[start : start + array.nbytes] = array.view(np.uint8)
    return raw[start:][: len(raw) - _CACHE_LINE].view(array.dtype)
