"""--initial and --against FILE: the user's own labellings, and what the report says of them."""

import argparse
from dataclasses import replace

from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.figures.words import REFERENCES, counted, number
from lpdg_viz.formats.files import format_of
from lpdg_viz.formats.labelling_files import SUFFIXES
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.result import Result


def with_labellings(arguments: argparse.Namespace, problem: Problem, record: RunRecord) -> tuple[Problem, RunRecord]:
    """Add the labellings of --initial and --against to a run's record, and their warnings to the problem.

    With --initial, a saved run begins again.
    """
    against = arguments.against
    is_file = against is not None and against not in REFERENCES
    if (is_file and format_of(against) not in SUFFIXES) or (against == "given" and record.given is None):
        raise InputError(f"against must be best, decoded, or an NPY, PNG or MPE file, not {against!r}")
    with collecting_warnings() as told:
        if arguments.initial is not None:
            initial = labelling_for(problem, arguments.initial)
            record = RunRecord(record.first_options, record.events, initial=initial, given=record.given)
        if is_file:
            record = record.with_given(labelling_for(problem, against))
    return replace(problem, warnings=(*problem.warnings, *told)) if told else problem, record


def given_rows(result: Result) -> dict[str, str]:
    rows = {} if result.initial_energy is None else {"initial energy": number(result.initial_energy)}
    if result.given is not None:
        energy, gap, excess, differing = result.given.values()
        rows["your labelling"] = (
            f"energy {number(energy)}: {number(gap)} above the bound and {number(abs(excess))} "
            f"{'below' if excess < 0 else 'above'} the best, from which it differs at {counted(int(differing), 'node')}"
        )
    return rows
