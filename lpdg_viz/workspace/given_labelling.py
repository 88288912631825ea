"""A labelling that a visitor uploads: its controls, and what becomes of it when the problem changes.

It has two possible roles: gaps are measured against the "given" labelling, and the solver starts from the "initial"
one.
"""

from contextlib import suppress
from dataclasses import replace

from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.formats.files import File
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.problem import Problem
from lpdg_viz.workspace import forms

_HELP = "Begin a new run whose best labelling is never worse than yours."


def given_form(record: RunRecord) -> list[forms.Item]:
    def name(role: str) -> str:
        return record.files[role].name if role in record.files else "The run's own labelling"

    slot = {"type": "file", "label": "Your labelling", "value": record.given is not None and name("given")}
    items = [slot | {"request": {"do": "labelling"}}]
    if record.given is None and record.initial is None:
        return [*items, forms.note("an NPY, PNG or MPE file, to see where it loses energy")]
    is_started = record.initial is not None
    is_same = record.given is not None and (not is_started or record.files.get("initial") == record.files.get("given"))
    label = "Start the solver from it" if is_same else f"Start the solver from {name('initial')}"
    return [*items, {"type": "bool", "label": label, "help": _HELP, "value": is_started, "request": {"do": "initial"}}]


def audit_form(record: RunRecord) -> list[forms.Item]:
    name = record.files["audit"].name if "audit" in record.files else "The run's own labellings"
    slot = {
        "type": "file",
        "label": "Stack of labellings",
        "value": bool(record.audit) and name,
        "request": {"do": "audit"},
    }
    note = forms.note("an NPY file of another solver's labellings in order, which become the steps of the timeline")
    return forms.group("Audit another solver", [slot, note], is_open=bool(record.audit))


def started(record: RunRecord, from_given: bool) -> RunRecord:
    """Return a record that starts from its given labelling, or from none. `record` must have no steps yet."""
    file = record.files.get("given") if from_given else None
    return replace(record, initial=record.given if from_given else None, files=record.files_with("initial", file))


def carried_over(before: RunRecord, problem: Problem, record: RunRecord) -> tuple[RunRecord, list[str]]:
    """Copy the uploaded labellings of `before` into the `record` of a new problem, where they fit that problem.

    Return the new record, and a warning for each file that was dropped.
    """
    dropped: dict[File, str] = {}
    for role, file in before.files.items():
        if role == "audit" or getattr(record, role) is not None or (role == "initial" and record.saved):
            continue
        dropped[file] = f"{file.name} does not fit this problem, so it was dropped"
        with suppress(InputError), collecting_warnings():
            labelling = labelling_for(problem, file)
            if role == "given":
                record = record.with_given(labelling, file)
            else:
                record = replace(record, initial=labelling, files=record.files_with(role, file))
            del dropped[file]
    return record, list(dropped.values())
