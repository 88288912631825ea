"""Making the record of an audit: solve the model, and then step through another solver's labellings."""

import time
from collections.abc import Generator

from lpdg_viz.arrays import Ints
from lpdg_viz.history.record import RunRecord
from lpdg_viz.model import MRF
from lpdg_viz.solver.auditing import Audit
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.saving import save
from lpdg_viz.solver.solver import Solver

Progress = tuple[float, str]  # the part that is done, and what is being done


def audit_record(
    mrf: MRF, labellings: Ints, options: Options, time_limit: float
) -> Generator[Progress, None, RunRecord]:
    """Return the record of an audit with all its steps, and yield after each step of the work."""
    solver, seconds = Solver(mrf, options), 0.0
    while solver.status is None and seconds < time_limit:
        began = time.perf_counter()
        solver.advance()
        seconds += time.perf_counter() - began
        yield seconds / time_limit, "Tightening the relaxation that the labellings are measured against"
    solver.interrupt("time_limit")
    record = RunRecord(options, audit=Audit(save(solver), labellings))
    assert record.audit is not None
    solver = record.audit.solver(mrf, options)
    for step in range(len(labellings)):
        record.trace.append(solver, 0.0)
        solver.advance()
        yield step / len(labellings), "Measuring the labellings"
    return record
