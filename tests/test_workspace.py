"""The workspace under any order of commands: what it reports is in force, and nothing is lost."""

import pytest
from headless import Tab
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from oracles import random_model

from lpdg_viz import Solver
from lpdg_viz.exports import EXPORTS
from lpdg_viz.formats.files import File
from lpdg_viz.formats.uai_writing import model_lines

MODELS = [
    File(f"{seed}.uai.LG", "".join(model_lines(random_model(seed, 7, higher=False).mrf(), True)).encode())
    for seed in (1, 3)
]
SMALL = "example=deconv-rings&crop_width=9&crop_height=9&first_sweeps=6&sweeps_per_round=3&batch=4"
OPTIONS = [("batch", 2), ("batch", 9), ("score", "random"), ("tighten", "false"), ("schedule", "mplp"), ("seed", 4)]
BAD = [
    ("option", None, {"name": "batch", "text": "0"}),
    ("option", None, {"name": "hue", "text": "1"}),
    ("setting", None, {"name": "crop_left", "text": "900"}),
    ("source", None, {"text": "nothing"}),
    ("file", File("bad.uai", b"MARKOV 1 2 1 1 0 2 nan 1"), {"role": "model"}),
    ("file", File("cut.lpdg", b"PK"), {"role": "run"}),
    ("add", None, {"nodes": [0, 1]}),
    ("dance", None, {}),
]


class Visit(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.tab = Tab(SMALL)
        self.page, self.earlier, self.later = self.tab.page, [], []

    def everything(self):
        playback = self.page.playback
        trace = playback.record.trace.rows[["phase", "lower_bound", "energy"]].tolist()
        return self.page.recipe, playback.position, dict(playback.record.events), trace, self.tab.block("frame")

    def change(self, action, file=None, **details):
        """A command that is either refused, or has no effect, or can be undone."""
        before, undoable = self.everything(), len(self.page.undo.earlier) and self.page.undo.earlier[-1]
        self.tab.send(action, file, **details)
        if self.page.undo.earlier and self.page.undo.earlier[-1] is not undoable:
            assert not self.tab.errors() or action == "add"
            self.earlier, self.later = [*self.earlier, before][-len(self.page.undo.earlier) :], []
        else:
            assert self.everything() == before

    @rule(source=st.sampled_from(["triangle", "model", "saved"]))
    def choose(self, source):
        self.change("source", text=source)

    @rule(model=st.sampled_from(MODELS))
    def upload(self, model):
        self.change("source", text="model")
        self.change("file", model, role="model")
        assert self.tab.block("scene")["title"] == model.name

    @rule(evidence=st.sampled_from([None, File("a.evid", b"1 0 1"), File("b.evid", b"1 9999 0")]))
    def observe(self, evidence):
        self.change("file", evidence, role="evidence")

    @rule(noise=st.sampled_from(["0.05", "0.2"]))
    def set_noise(self, noise):
        self.change("setting", name="noise", text=noise)

    @rule(option=st.sampled_from(OPTIONS))
    def retune(self, option):
        self.change("option", name=option[0], text=str(option[1]))
        assert str(self.tab.values("pursuit")[option[0]]).lower() == str(option[1])

    @rule(nodes=st.sampled_from([[0, 1, 2], [0, 1, 9], [2, 3, 4]]))
    def add_cluster(self, nodes):
        self.change("add", nodes=nodes)

    @rule()
    def reset(self):
        self.change("reset")

    @rule(bad=st.sampled_from(BAD))
    def fail(self, bad):
        before, stacks = self.everything(), (list(self.page.undo.earlier), list(self.page.undo.later))
        self.tab.send(bad[0], bad[1], **bad[2])
        assert self.tab.errors() and self.everything() == before
        assert [len(stack) for stack in stacks] == [len(self.page.undo.earlier), len(self.page.undo.later)]

    @rule(steps=st.integers(1, 12))
    def advance(self, steps):
        for _ in range(steps):
            self.tab.send("step", by=1)

    @rule(part=st.floats(0, 1))
    def rewind(self, part):
        self.page.command({"do": "seek", "step": int(part * self.page.playback.head)})
        self.tab.send("step", by=-1)

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        self.later.append(self.everything())
        self.tab.send("undo")
        assert self.everything() == self.earlier.pop()

    @precondition(lambda self: self.later)
    @rule()
    def redo(self):
        self.earlier.append(self.everything())
        self.tab.send("redo")
        assert self.everything() == self.later.pop()

    @rule(is_link=st.booleans())
    def reconnect(self, is_link):
        before = self.everything()
        self.tab.send("arrive", query=self.tab.block("share")["query"] if is_link else "example=k30", isLink=is_link)
        assert self.everything() == before

    @rule()
    def export(self):
        before = self.everything()
        EXPORTS["gaps.npz"].make(self.page.export_request())
        assert self.everything() == before

    @rule(steps=st.integers(1, 8))
    def save_reopen_and_continue(self, steps):
        file = File("run.lpdg", EXPORTS["run.lpdg"].make(self.page.export_request()))
        self.change("source", text="saved")
        self.change("file", file, role="run")
        assert not self.tab.errors()
        self.advance(steps)

    @invariant()
    def what_is_reported_is_in_force(self):
        """A solver of its own, given the recipe and the events, comes to the frame on show with the options on show."""
        record, state, shown = self.page.playback.record, self.tab.block("state"), self.tab.values("problem")
        solver = Solver(self.page.recipe.build().mrf, record.first_options)
        for step in range(state["position"] + 1):
            if event := record.events.get(step):
                solver.options = event.options or solver.options
            if step < state["position"]:
                solver.add_cluster(event.cluster) if event and event.cluster else solver.advance()
                bound = solver.lower_bound
        frame = self.tab.block("frame")
        assert state["isExact"] and frame["step"] == state["position"]
        assert not state["position"] or frame["bound"] == bound
        assert self.tab.values("pursuit") == vars(solver.options)
        recipe = self.page.draft or self.page.recipe
        assert shown["source"] == recipe.source
        assert {role: shown[role] for role in recipe.kind.needed | recipe.kind.optional if shown[role]} == {
            role: file.name for role, file in recipe.files
        }
        assert recipe.missing or {name: shown[name] for name in vars(recipe.settings)} == vars(recipe.settings)


TestVisit = pytest.mark.slow(Visit.TestCase)
TestVisit.settings = settings(
    max_examples=25,
    phases=[Phase.generate],
    stateful_step_count=30,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
