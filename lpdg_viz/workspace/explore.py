"""The Explore page, on which a visitor chooses a problem and options, plays the run, and edits or undoes either.

An edit builds its new run first and then swaps it in, so an edit that fails leaves the run on show as it was.
"""

import secrets
import time
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode
from weakref import WeakKeyDictionary

from lpdg_viz.errors import InputError, as_sentence, collecting_warnings
from lpdg_viz.exports import offers
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import read_run
from lpdg_viz.figures.scene import first_reference
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import File
from lpdg_viz.history.auditing import audit_record
from lpdg_viz.history.edits import applied, differs_only_in_costs, memory_of, setting_edit
from lpdg_viz.history.events import Edit, Event
from lpdg_viz.history.record import RunRecord
from lpdg_viz.model import MRF
from lpdg_viz.problems.given import labelling_for, labellings_for
from lpdg_viz.problems.kinds import Kind, register
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.scripting.proving import with_better_labelling
from lpdg_viz.settings import Settings
from lpdg_viz.solver.auditing import AUDIT_OPTIONS
from lpdg_viz.solver.frame import PROOFS
from lpdg_viz.solver.methods import check_methods
from lpdg_viz.solver.options import Options
from lpdg_viz.workspace import forms
from lpdg_viz.workspace.editing import recipe_on_show, stroke, typed_costs, with_edits_carried
from lpdg_viz.workspace.given_labelling import audit_form, carried_over, given_form, started
from lpdg_viz.workspace.job import Job
from lpdg_viz.workspace.links import Link, link_of, parameters_of, read_link, run_of
from lpdg_viz.workspace.messages import State
from lpdg_viz.workspace.own_functions import OwnFunctions
from lpdg_viz.workspace.page import Request
from lpdg_viz.workspace.playback import SLICE_SECONDS, Playback
from lpdg_viz.workspace.player import Player
from lpdg_viz.workspace.proving import Proof, ProofSearch, can_search
from lpdg_viz.workspace.scripts import command_of, python_of
from lpdg_viz.workspace.trials import Trials
from lpdg_viz.workspace.undo import Snapshot, Undo
from lpdg_viz.workspace.why import Why

SAVED = Kind(
    name="saved",
    title="Your saved run…",
    description="A file from the Share tab, or from --save-run.",
    settings=Settings(),
    needed={"run": "Saved run"},
    build=lambda _, run: read_run(run).problem,
    python=lambda _, run: f"open_run({run!r}).problem.mrf",
)
register(SAVED)
_UNDO_PART = 8  # the runs kept for undo and redo get 1/8 of the memory budget
_AUDIT_SECONDS = 30  # for the relaxation that an audit is measured against
_FEW_EVENTS = 8  # a run may have this many, however large their models are
_MOST_FAULTS, _LONGEST_FAULT = 4, 240
_EDITS = ("source", "setting", "file", "labelling", "audit", "initial", "option", "pin", "costs", "undo", "redo")


def opening_of(recipe: Recipe, problem: Problem, record: RunRecord) -> Snapshot:
    """Return the opening, the run that a new visitor sees first, positioned at its last step."""
    return Snapshot("the opening", recipe, problem, record, max(len(record.trace) - 1, 0))


def _notes_on(recipe: Recipe, problem: Problem) -> list[forms.Item]:
    pictures = [forms.picture(*preview)] if (preview := recipe.preview()) else []
    return [*(forms.note(warning, "warning") for warning in problem.warnings), *pictures]


class Explorer(Player):
    """The state of the Explore page.

    `recipe` made the problem that the run on show began with. `draft` is a recipe that the visitor has chosen but that
    still lacks usable files.
    """

    playback: Playback
    recipe: Recipe

    def __init__(self, opening: Snapshot | None = None) -> None:
        super().__init__()
        self._opening = opening  # shown to a visitor who comes with no link
        self._functions = OwnFunctions()
        if opening:
            self._functions.note_run(opening.record)
        self.draft: Recipe | None = None
        self.undo = Undo()
        self.faults: list[str] = []  # error messages from the latest edit or link
        self._remarks: list[str] = []  # warnings about what the latest edit did with a labelling or a method
        self._edits = 0
        self._described_for: object = None  # the options and the edits that the sidebar shows
        self._is_continued = False  # the latest request is a further move of a slider
        self._link_id = ""  # changes with each link, whose view the viewer then takes on
        self._problem_notes: list[forms.Item] = []
        self._downloads: list[dict[str, str]] = []
        self._trials = Trials()
        self._search: ProofSearch | None = None
        self._job: Job | None = None  # that makes an audit
        self._proofs: WeakKeyDictionary[MRF, Proof] = WeakKeyDictionary()

    @property
    def run_budget(self) -> int:
        return max(self.budget - self.undo.nbytes, self.budget // 2)

    @property
    def shown_recipe(self) -> Recipe:
        """The recipe with the settings of the step on show."""
        return recipe_on_show(self.recipe, self.playback)

    def handle(self, request: Request, file: File | None) -> None:
        self._is_continued = request.get("drag") == "further"
        self._described_for = None
        match request:
            case {"do": "arrive", "query": str(query), "isLink": bool(is_link)}:
                parameters = dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))
                if not self.playback and self._opening and not parameters:
                    self._open(self._opening)
                elif not self.playback or (is_link and parameters and parameters != self._parameters()):
                    self._open_link(parameters)
            case {"do": "add", "nodes": list(nodes)}:
                self._add_cluster(nodes)
            case {"do": "accept"}:
                self._accept_better_labelling()
            case {"do": "prove"}:
                self.notice = ""
                if self.playback and can_search(self.playback) and not (self._search and self._search.due is not None):
                    self._search, self.playback.mode_to_resume = ProofSearch(self.playback), None
            case {"do": "cancel"}:
                self.close()
            case {"do": str(action)} if action in _EDITS:
                self.faults, self._remarks, self.notice, self._edits, self._job = [], [], "", self._edits + 1, None
                try:
                    self._edit(request, file)
                except InputError as error:
                    self.faults = [f"{as_sentence(str(error))} The run on show is unchanged."]
                    self.notice = self.faults[0] if action in ("pin", "costs") else ""  # far from the sidebar
            case _:
                super().handle(request, file)

    def reset(self, playback: Playback) -> None:
        if playback.head or playback.record.events or playback.record.audit:
            options = Options(**self.recipe.kind.options) if playback.record.audit else playback.options
            self._start_again("the reset", playback.record.afresh(options))

    def _start_again(self, change: str, record: RunRecord) -> None:
        """Begin a new run, with the settings, pins and typed costs that are on show."""
        recipe = self.shown_recipe
        problem = self.playback.problem if recipe == self.recipe else recipe.build()
        record = with_edits_carried(self.playback, recipe, problem, record) or record
        self._replace(change, recipe, Playback(problem, record, len(record.events)))

    def export_request(self) -> ExportRequest:
        """Return an export request with a copy of the run, which another thread may use."""
        playback = self.playback
        return ExportRequest(playback.problem, playback.ready(self.run_budget).fork(), self._view(), playback.position)

    def link(self) -> Link:
        return link_of(self.recipe, self.playback.record, self._view(), self.playback.position)

    def _view(self) -> View:
        answer = self.why.answer if self.why and self.why.is_about(self.playback) else None
        return replace(self.view or View(), why=answer.node if answer else None)

    def due(self) -> float | None:
        dues = 0.0 if self._trials.has_work or self._job else super().due(), self._search.due if self._search else None
        return min((due for due in dues if due is not None), default=None)

    def work(self) -> None:
        self._drop_outdated_search()
        if job := self._job:
            self._job = job if job.advance(self.is_interrupted) else None
            return None
        if self._search and self._search.due is not None and self._search.due <= time.monotonic():
            return self._poll_search(self._search)
        if not (self._trials.has_work and self.playback.is_exact) or (self.why and self.why.can_work):
            return super().work()
        deadline = time.monotonic() + SLICE_SECONDS
        while self._trials.has_work and time.monotonic() < deadline and not self.is_interrupted():
            self._trials.advance()

    def halt(self) -> None:
        self._trials.abandon()
        self._job = None
        super().halt()

    def close(self) -> None:
        self._job = None
        if self._search:
            self._search.cancel()

    def fit_budget(self) -> None:
        self.undo.thin(self.budget // _UNDO_PART)
        super().fit_budget()

    def state(self, playback: Playback) -> State:
        proof = self._proofs.get(playback.shown_problem.mrf) if self._proofs else None
        search = (proof.state(playback) if proof else {}) | (self._search.state() if self._search else {})
        trial = self._trials.state(self.selection.nodes if self.selection else [])
        state = super().state(playback) | {"trial": trial, "search": search | {"isOffered": can_search(playback)}}
        return state | {"busy": self._job.progress if self._job else state["busy"], "canCancel": bool(self._job)}

    def announce(self) -> None:
        if not self.playback:
            return
        self._drop_outdated_search()
        # Describing the sidebar takes as long as a frame, and in play only a command or an event changes it.
        if self.playback.mode != "play" or self._described_for != self._in_force():
            self._describe_sidebar()
        super().announce()

    def _parameters(self) -> dict[str, str]:
        """Return the URL parameters of a link to the run on show.

        A link to the opening implies the opening's initial labelling, so it is used only if this run starts from that.
        """
        has_same_start = self._opening and self._opening.record.initial is self.playback.record.initial
        return parameters_of(self.link(), self._opening if has_same_start else None)

    def _in_force(self) -> object:
        return self.playback.options, self.playback.record.edits_at(self.playback.position)

    def _describe_sidebar(self) -> None:
        self._described_for = self._in_force()
        link, shown = self.link(), self.draft or self.shown_recipe
        faults = [forms.note(fault, "error") for fault in self.faults]
        waiting = [forms.note(f"{self.playback.problem.title} stays on show until the files are there")]
        problem_notes = (waiting if shown.missing else []) if self.draft else self._problem_notes
        settings = [] if shown.missing else forms.settings_form(shown, self.playback.options)
        given = [*(forms.note(remark, "warning") for remark in self._remarks), *given_form(self.playback.record)]
        audit = [] if self.draft else audit_form(self.playback.record)
        stacks = {"undo": self.undo.earlier, "redo": self.undo.later}
        form = {
            "problem": [
                *forms.source_form(shown),
                *faults,
                *problem_notes,
                *([] if self.draft else given),
                *settings,
                *audit,
            ],
            "pursuit": [*faults, *forms.options_form(self.playback.options, self._functions)],
            "controls": [*settings, *faults] if shown.kind.is_held and settings else [],  # where there is no sidebar
            "exports": self._downloads,
            "edits": self._edits,  # a refused value is taken out of its field, though nothing else has changed
        }
        self.describe("form", form | {name: stack[-1].change if stack else None for name, stack in stacks.items()})
        share: dict[str, Any] = {"query": urlencode(self._parameters(), safe=",:"), "opening": self._link_id}
        share |= {"command": command_of(link), "python": python_of(link), "view": asdict(self.view or View())}
        self.describe("share", share)

    def _drop_outdated_search(self) -> None:
        if self._search and not self._search.is_about(self.playback):
            self.close()
            self._search = None

    def _poll_search(self, proving: ProofSearch) -> None:
        """Check on toulbar2. Once it has ended, show the step that it started from, with any better labelling."""
        playback = self.playback
        if finding := proving.poll():
            playback.go_to(playback.head)
            if finding.outcome in PROOFS:
                self._proofs[playback.shown_problem.mrf] = Proof(finding, playback.head)
            if finding.is_better:
                before = self._snapshot("toulbar2's labelling")
                playback.run = with_better_labelling(
                    playback.problem, playback.ready(self.run_budget), finding.labelling
                )
                self._record_edit(before)
                if self.selection:
                    self.selection.forget_after(playback.head - 1)

    def _edit(self, request: Request, file: File | None) -> None:
        shown, was_playing = self.draft or self.shown_recipe, self.playback.mode == "play"
        match request:
            case {"do": "source", "text": "held"} if self._opening and self.recipe.source != "held":
                self._open(self._opening)
            case {"do": "source", "text": str(source)}:
                self._build_and_show(
                    "the change of problem", self.shown_recipe if source == self.recipe.source else Recipe.of(source)
                )
            case {"do": "setting", "name": str(name)} if spec := shown.settings.inputs().get(name):
                text = spec.from_file(file) if file and spec.from_file else str(request.get("text"))
                recipe, before = shown.with_settings(**{name: spec.parse(spec.label, text)}), self.playback
                goes_on = "drag" in request or shown.kind.is_held
                self._build_and_show(f"the change of {spec.label}", recipe, may_go_on=goes_on or before.position > 0)
                if goes_on and self.playback is not before:
                    self.playback.start("play" if was_playing else "end")
            case {"do": "pin", "nodes": list() | None as nodes, "label": int() | None as label}:
                self._change_model("the stroke", stroke(self.playback.shown_problem, nodes, label))
            case {"do": "costs", "nodes": list(nodes), "texts": list(texts)}:
                self._change_model("the change of costs", typed_costs(nodes, texts))
            case {"do": "file", "role": str(role)} if role in (*shown.kind.needed, *shown.kind.optional):
                self._use_file(shown, role, file)
            case {"do": "labelling"}:
                self._set_given_labelling(file)
            case {"do": "audit"} if file:
                self._begin_audit(file)
            case {"do": "audit"}:
                self.reset(self.playback)
            case {"do": "initial", "text": "true" | "false" as text}:
                self._start_again(
                    "the change of start", started(self.playback.record.afresh(self.playback.options), text == "true")
                )
            case {"do": "option", "name": str(name), "text": str(text)} if spec := Options.specs().get(name):
                options = replace(self.playback.options, **{name: self._functions.value_of(name, text, spec.label)})
                is_waiting = name == "tighten" and self.playback.is_at_end and self.playback.record.edits_at()
                self.retune(f"the change of {spec.label}", options)
                if is_waiting and options.tighten:
                    self.playback.start("end")
            case {"do": "undo"}:
                self._restore(self.undo.earlier, self.undo.later)
            case {"do": "redo"}:
                self._restore(self.undo.later, self.undo.earlier)
            case _:
                raise InputError("this problem has no such setting or file")

    def _use_file(self, shown: Recipe, role: str, file: File | None) -> None:
        needed, files = shown.kind.needed, dict(shown.files) | {role: file}
        in_use = dict(self.recipe.files) if shown.source == self.recipe.source and shown.kind is not SAVED else {}
        if file and role in needed and all(files.get(each) == in_use.get(each, False) for each in needed):
            self.draft = None
            return
        try:
            self._build_and_show("the change of file", shown.with_file(role, file))
        except InputError:
            # The first of a new pair may not fit the second of the old one, so keep it until the other comes.
            if file and role in needed and len(needed) > 1:
                self.draft = replace(shown, files=tuple((each, kept) for each in needed if (kept := files.get(each))))
            raise

    def _set_given_labelling(self, file: File | None) -> None:
        playback = self.playback
        with collecting_warnings() as self._remarks:
            labelling = labelling_for(playback.problem, file) if file else None
        if file or playback.record.given is not None:
            self.undo.record(self._snapshot("the change of your labelling"))
            playback.ready(self.run_budget).give(labelling, file)
            playback.show_again()
            self.fit_budget()
            if self.selection:
                self.selection.forget_after(-1)

    def _begin_audit(self, file: File) -> None:
        playback = self.playback
        problem, recipe, record = playback.shown_problem, self.shown_recipe, playback.record

        def show(audit: RunRecord) -> None:
            audit = replace(audit, given=record.given, files=record.afresh(playback.options).files_with("audit", file))
            self._replace("the audit", recipe, Playback(problem, audit))

        playback.pause()
        self._job = Job(audit_record(problem.mrf, labellings_for(problem, file), AUDIT_OPTIONS, _AUDIT_SECONDS), show)

    def _build_and_show(self, change: str, recipe: Recipe, may_go_on: bool = False) -> None:
        """Build a recipe's problem and show it, unless it lacks files or is on show already.

        If it `may_go_on`, and only costs have changed, the run on show takes them as its next step.
        """
        if recipe.missing or (recipe is self.recipe if recipe.kind is SAVED else recipe == self.shown_recipe):
            self.draft = recipe if recipe.missing else None
        elif recipe.kind is SAVED:
            problem, record = read_run(dict(recipe.files)["run"])
            self._move_to(change, recipe, problem, record)
        else:
            is_alike = recipe.source == self.recipe.source and not self.playback.record.audit
            options = self.playback.options if is_alike else Options(**recipe.kind.options)
            problem, chosen, pinned = recipe.build(), self.playback.options, self.recipe.kind.options.get("relaxation")
            check_methods(problem.mrf, [options])
            shown, is_same = (
                self.playback.shown_problem,
                is_alike and recipe.needed_files() == self.recipe.needed_files(),
            )
            if may_go_on and is_same and recipe.files == self.recipe.files and differs_only_in_costs(problem, shown):
                edit = setting_edit(recipe.settings, self.shown_recipe.settings)
                self._change_model(change, edit, shown.with_edits(problem.with_edits_of(shown).edits))
                self._problem_notes, self.draft = _notes_on(recipe, problem), None
                return
            fresh = RunRecord(options)
            carried = with_edits_carried(self.playback, recipe, problem, fresh) if is_same else fresh
            self._move_to(change, recipe, problem, carried or fresh)
            self._remarks += (
                [] if carried else ["your pins and typed costs do not fit this model; Undo brings them back"]
            )
            try:  # a new kind of problem brings its own options, so say if it could not use the chosen relaxation
                check_methods(problem.mrf, [chosen] if chosen.relaxation != pinned else [])
            except InputError as error:
                self._remarks.append(f"{error}, so this problem starts with its own relaxation")

    def _move_to(self, change: str, recipe: Recipe, problem: Problem, record: RunRecord) -> None:
        record, self._remarks = carried_over(self.playback.record, problem, record)
        self._replace(
            change,
            recipe,
            Playback(problem, record, len(record.trace) - 1 if len(record.trace) else len(record.events)),
        )

    def _open(self, opening: Snapshot) -> None:
        self._replace(
            opening.change, opening.recipe, Playback(opening.problem, opening.record.copy(), opening.position)
        )

    def _open_link(self, parameters: Mapping[str, str]) -> None:
        link, faults = read_link(parameters, self._opening, self._functions)
        self._replace("the link", link.recipe, Playback(*run_of(link, self._opening), link.step))
        self.view, self._link_id = replace(link.view, why=None), secrets.token_hex(4)
        if (why := link.view.why) is not None:
            against = link.view.against or first_reference(link.options)
            self.why = Why(self.playback, [] if isinstance(why, str) else [why], against)
        self.faults = [f"Part of the link is left at its default: {fault[:_LONGEST_FAULT]}" for fault in faults]
        del self.faults[_MOST_FAULTS:]

    def retune(self, change: str, options: Options) -> None:
        """Use `options` from the step on show onwards. `change` names the edit for the Undo button."""
        playback = self.playback
        if options != playback.options:
            run = playback.ready(self.run_budget)
            playback.position = min(playback.position, run.head)
            before = self._snapshot(change)
            run.retune(playback.position, options)
            self._functions.note(options)
            self._record_edit(before)

    def _change_model(self, change: str, edit: Edit, edited: Problem | None = None) -> None:
        """Make an edit the step after the one on show, and solve on. `edited` is its result, if that is at hand."""
        if not edit:
            return
        events, was_playing = [*self.playback.record.events.values()], self.playback.mode == "play"
        if len(events) > _FEW_EVENTS and memory_of(events) > self.budget and self.recipe.kind is not SAVED:
            self.reset(self.playback)
            self._remarks.append("the earlier edits took too much memory, so the timeline now begins with their result")
        playback = self.playback
        edited = edited or applied(edit, playback.shown_problem)
        check_methods(edited.mrf, [playback.options])
        run = playback.ready(self.run_budget)
        run.seek_exactly(min(playback.position, max(run.head, 1)))
        playback.position = run.step
        before = self._snapshot(change)
        run.take_next(Event(edit=edit, edits=edited.present_edits))
        self._record_edit(before)
        playback.solve_on(was_playing)

    def _add_cluster(self, nodes: list[int]) -> None:
        """Add a cluster at the present step, play its round, and start to measure its gain against the alternatives."""
        run, before = self.playback.ready(self.run_budget), self._snapshot("your cluster")
        if run.step != self.playback.position:
            raise InputError("wait for the replay to reach this step, then add the cluster")
        run.add_cluster(nodes)
        self._record_edit(before)
        self._trials.begin(run, nodes)
        self.playback.start("round")
        if self.why and self.why.answer:  # ask again once the round is over
            self.why = Why(self.playback, [self.why.answer.node], self.why.against)

    def _accept_better_labelling(self) -> None:
        """Make the better labelling that the explanation on show has found the next step, and explain what is left."""
        why, playback = self.why, self.playback
        if not (why and why.is_about(playback) and why.answer and why.answer.better and why.against == "best"):
            raise InputError("there is no better labelling on show to accept")
        before = self._snapshot("the better labelling")
        playback.ready(self.run_budget).take_next(Event(labels=tuple(why.answer.better.items())))
        self._record_edit(before)
        playback.go_to(playback.position + 1)
        self.why = Why(playback, [why.answer.node], "best")

    def _snapshot(self, change: str) -> Snapshot:
        playback, tables = self.playback, self._trials.tables
        return Snapshot(change, self.recipe, playback.problem, playback.record.copy(), playback.position, tables)

    def _record_edit(self, before: Snapshot) -> None:
        """Make an edit undoable, and discard what was known about the steps after the one on show."""
        self.undo.record(before, self._is_continued)
        self.faults, self.notice = [], ""  # they were about steps that are now discarded
        self.fit_budget()
        if self.selection:
            self.selection.forget_after(self.playback.position)
        self._trials.forget_after(self.playback.position)

    def _replace(self, change: str, recipe: Recipe, playback: Playback) -> None:
        """Show another run, as an edit that can be undone."""
        before = self._snapshot(change) if self.playback else None
        self._swap(recipe, playback)
        if before:
            self._record_edit(before)

    def _restore(self, source: list[Snapshot], target: list[Snapshot]) -> None:
        """Undo or redo: show the last snapshot of `source`, and push the present run on `target`."""
        if source:
            wanted = source[-1]
            present = self._snapshot(wanted.change)
            run = self.playback.run if wanted.problem is self.playback.problem else None
            checkpoints = run.checkpoints_for(wanted.record) if run else None
            self._swap(wanted.recipe, Playback(wanted.problem, wanted.record, wanted.position, checkpoints))
            self._trials.tables = wanted.gain_tables
            source.pop()
            target.append(present)
            self.fit_budget()

    def _swap(self, recipe: Recipe, playback: Playback) -> None:
        problem_notes, exports, problem = self._problem_notes, self._downloads, playback.problem
        if not self.playback or problem is not self.playback.problem:
            problem_notes, exports = _notes_on(recipe, problem), offers(problem)
        self.show(playback)
        self._functions.note_run(playback.record)
        self.recipe, self.draft, self._problem_notes, self._downloads = recipe, None, problem_notes, exports
        self._trials.tables = ()
