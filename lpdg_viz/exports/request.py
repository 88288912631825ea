"""What an export is made from."""

from dataclasses import dataclass, field, replace

from lpdg_viz.exports.design import Design
from lpdg_viz.exports.stored_frames import stored_frame, stored_given_gaps
from lpdg_viz.figures.explaining import camera_on, explained
from lpdg_viz.figures.scene import Payload, first_reference, scene_payload
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import labelling_on_show
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.run import Run
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.frame import Frame, Gaps


@dataclass(frozen=True)
class ExportRequest:
    """The run to export, with the display settings to use. No other thread may use the run meanwhile."""

    problem: Problem
    run: Run
    view: View = field(default_factory=View)
    step: int | None = None  # without one, data are of the last step, and a figure shows the first gaps too
    design: Design = field(default_factory=Design)

    @property
    def scene(self) -> Payload:
        return scene_payload(self.problem, self.against)

    @property
    def against(self) -> str:
        if self.run.given is not None:
            return self.view.against or "given"
        asked = None if self.view.against == "given" else self.view.against
        return asked or first_reference(self.run.options_after(0))

    @property
    def shown_step(self) -> int:
        return self.run.head if self.step is None else min(self.step, self.run.head)

    @property
    def shown_problem(self) -> Problem:
        """The problem with the model of that step."""
        return self.problem.with_edits(self.run.record.edits_at(self.shown_step))

    @property
    def is_certified(self) -> bool:
        """Whether the step is the last, and proves its labelling optimal."""
        if self.shown_step < self.run.head:
            return False
        self.run.fill_in([self.run.head])
        return (
            self.run.has_packed_frame(self.run.head)
            and unpack(self.run.frames[self.run.head])[0]["status"] == "optimal"
        )

    def explained(self, step: int, frame: Payload) -> tuple[Payload, View]:
        """Return a step's frame with the explanation that the view asks for, and a view that shows all of it."""
        if self.view.why is None:
            return frame, self.view
        with self.run.excursion():
            self.run.seek_exactly(step)
            name = labelling_on_show(self.run.solver.status, self.against)[0]
            frame = explained(self.problem, self.run.solver, frame, self.run.labelling(name), self.view.why)
        return frame, replace(self.view, camera=self.view.camera or camera_on(self.scene, frame))

    def frame(self) -> Frame:
        """Return the step's exact frame, or the stored one if the solver cannot reproduce this step of a saved run."""
        with self.run.excursion():
            self.run.seek(step := self.shown_step)
            return self.run.solver.frame() if self.run.can_reach(step) else stored_frame(self.run, step)

    def given_gaps(self) -> Gaps | None:
        """Return the gaps of `frame()` against the user's labelling, or None if they are not available."""
        if self.run.given is None:
            return None
        with self.run.excursion():
            self.run.seek(step := self.shown_step)
            is_exact = self.run.can_reach(step)
            return self.run.solver.gaps(self.run.given) if is_exact else stored_given_gaps(self.run, step)
