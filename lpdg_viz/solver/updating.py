"""Going on with a run after its model has changed.

Any messages are a reparameterisation of any model on their graph, and any cluster is valid there, so both are kept.
All that was proved or judged about the old model is dropped, by making a new state and a new scheduler.
"""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.model import MRF
from lpdg_viz.model.changes import changed_nodes, has_same_graph
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.methods import allowed_methods, check_methods
from lpdg_viz.solver.scheduler import Scheduler
from lpdg_viz.solver.state import Progress, State


def updated(scheduler: Scheduler, mrf: MRF, keeps_clusters: bool) -> Scheduler:
    """Return the run one step on, with another model. The old scheduler cannot be used afterwards."""
    old, options = scheduler.state, scheduler.state.options
    check_methods(mrf, [options])
    before, is_warm = old.relaxation.mrf, has_same_graph(old.relaxation.mrf, mrf)
    if not is_warm:
        state = State.start(Relaxation(mrf, old.schedule.is_sequential), options)
    else:
        labelling, changed = _allowed(mrf, old.labelling), changed_nodes(before, mrf)
        relaxation = old.relaxation if keeps_clusters else old.relaxation.without_clusters()
        state = State.start(relaxation.updated(mrf), options, labelling)
        # Sweeps begin at the changes, and at the gaps that were left. If nobody has looked for those, everywhere.
        if old.progress.status == "optimal":
            state.best.loose = changed
        elif old.best.loose is not None:
            state.best.loose = changed | old.best.loose
    state.progress = Progress(old.progress.step + 1, old.progress.sweeps, old.progress.rounds, "edit")
    state.fit_precision()
    state.reviewed_bounds = [state.bound]
    state.refocus()
    fresh = Scheduler(state, allowed_methods(options)[0], checked=scheduler.checked)
    fresh.clusters.first_sweep = old.progress.sweeps
    has_swept = scheduler.clusters.is_warm or old.progress.sweeps > scheduler.clusters.first_sweep
    fresh.clusters.is_warm = is_warm and has_swept
    if len(state.relaxation.clusters):
        fresh.clusters.pursuit.additions = scheduler.clusters.pursuit.additions
    return fresh


def _allowed(mrf: MRF, labelling: Ints) -> Ints:
    """Give each node whose own costs forbid its label the cheapest one."""
    labelling, starts = labelling.copy(), mrf.unary_starts
    nodes = np.flatnonzero(mrf.unary[starts[:-1] + labelling] == np.inf)
    for count in np.unique(mrf.label_counts[nodes]):
        alike = nodes[mrf.label_counts[nodes] == count]
        labelling[alike] = mrf.unary[starts[alike, None] + np.arange(count)].argmin(axis=1)
    return labelling
