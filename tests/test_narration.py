"""The sentence under the picture is true of its step, and its nouns agree with its numbers."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from lpdg_viz import Options, Solver, example
from lpdg_viz.figures.narration import narrate
from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.run import Run
from lpdg_viz.history.trace import ROW
from lpdg_viz.problems.examples import EXAMPLES


def sentences(problem, options):
    run = Run(problem.mrf, options, partial(packed_frame_of, problem))
    while True:
        yield run, unpack(run.packed_frame())[0]["sentence"]
        if run.has_ended:
            return
        run.advance()


def test_the_triangle_is_told_in_the_singular():
    told = " ".join(sentence for _, sentence in sentences(example("triangle"), Options()))
    assert (
        "The bound has stopped rising, and is 2 below the best energy. The only candidate cluster holds some "
        "of the gap, and is added next. Round 1 added 1 cluster to tighten the relaxation. Certified optimal"
    ) in told


def test_a_bound_that_was_cut_short_is_not_said_to_have_stopped():
    told = " ".join(sentence for _, sentence in sentences(example("triangle"), Options.paper(first_sweeps=2)))
    assert "candidate" in told and "stopped" not in told


def test_the_counts_of_a_round_add_up():
    for run, sentence in sentences(example("deconv-maze"), Options(**EXAMPLES["deconv-maze"].options)):
        if "absorbed" in sentence:
            before, after = run.trace.rows["clusters"][-2:]
            _, added, absorbed, both, left = map(int, re.findall(r"\d+", sentence.replace(",", "")))
            assert (both, both - absorbed, left) == (before + added, after, after)
            return
    pytest.fail("no cluster was absorbed")


@pytest.mark.parametrize(
    ("listed", "loose", "is_chosen", "words"),
    [
        (0, 0, False, "No cluster was chosen"),
        (5, 0, True, "Of 5 candidate clusters, none holds"),
        (5, 1, True, "one holds"),
        (5, 2, True, "2 hold part"),
    ],
)
def test_every_count_of_candidates_has_its_words(listed, loose, is_chosen, words):
    frames = list(Solver(example("triangle")).steps())
    frame = next(frame for frame in frames if frame.phase == "score")
    ranking = replace(frame.candidates, open_count=listed, loose_count=loose)
    frame = replace(frame, candidates=ranking, chosen=(frame if is_chosen else frames[0]).chosen, energy=np.inf)
    sentence = narrate(frame, example("triangle"), np.zeros(3, ROW), 1000)
    assert words in sentence and "no allowed labelling yet" in sentence
