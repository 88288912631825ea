"""The playground's JavaScript against reference.py, brute force and an LP in scipy."""

import functools
import itertools
import operator
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from javascript import apply, model_of, sheet_of
from oracles import Plain, random_grid, random_model

from lpdg_viz import MRF, Potts, Problem, read_uai, reference, write_uai
from lpdg_viz.exports import playground

SETTINGS = {"batch": 2, "top_k": 3, "first_sweeps": 12, "sweeps_per_round": 4}
STEPS = """([model, score]) => {
  const tables = tablesOf(model);
  const options = {score, batch: 2, topK: 3, firstSweeps: 12, sweepsPerRound: 4};
  const pursuit = new Pursuit(tables, shortCycles(tables), options);
  const steps = [];
  while (!pursuit.status) {
    pursuit.step();
    const {phase, status, bound, energy, best, chosen, theta} = pursuit;
    steps.push([[phase, status, best, chosen.map(({nodes}) => nodes)], [bound, energy, ...theta.localGaps(best)]]);
  }
  return steps;
}"""
ENDING = """(sheet) => {
  const run = new Run(sheet);
  while (!run.hasEnded) run.advance();
  const {status, best, energy, theta} = run.now.pursuit;
  const [bounds, clusters] = [run.rows.map(({bound}) => bound), theta.clusters.map(({nodes}) => nodes)];
  return {status, best, energy, bounds, clusters};
}"""
# Each cluster is added by hand at the next scoring.
VERDICT = """([sheet, clusters]) => {
  sheet.model ??= CHALLENGES[sheet.challenge].start();
  const run = new Run(sheet);
  const finishRound = () => { do run.advance(); while (!run.hasEnded && run.now.pursuit.phase !== "score"); };
  finishRound();
  for (const nodes of clusters) nodes && run.add(nodes), finishRound();
  return judgeOf(sheet)(run);
}"""


def random_tables(seed, labels=(2, 4), is_whole=False):
    """Up to 7 nodes on a random graph. Whole costs make many ties."""
    random = np.random.default_rng(seed)
    counts = random.integers(*labels, random.integers(4, 8))
    theta = {(node,): random.normal(0, 0.3, count) for node, count in enumerate(counts)}
    for i, j in itertools.combinations(range(len(counts)), 2):
        if random.random() < 0.6:
            table = random.normal(0, 2, counts[[i, j]])
            theta[i, j] = table - 0.8 * (table.mean(axis=0) + table.mean(axis=1, keepdims=True))
    return {region: table.round() if is_whole else table for region, table in theta.items()}


def plain_of(theta):
    return Plain([len(table) for region, table in sorted(theta.items()) if len(region) == 1], list(theta.items()))


def binary(costs, strengths):
    """Each node's cost of label 1, and each edge's cost of different labels or, if negative, of equal ones."""
    theta = {(node,): np.array([0.0, cost]) for node, cost in enumerate(costs)}
    return theta | {ends: np.maximum(value * (1 - 2 * np.eye(2)), 0) for ends, value in strengths.items()}


def ring(*strengths):
    return dict(zip(reference.children(tuple(range(len(strengths)))), strengths, strict=True))


class ScriptsDraws:
    """NumPy's generator cannot be had in a browser, so the reference is given the draws of `seeded`."""

    def __init__(self, seeds):
        self.state = (seeds[1] + 1) * 0x9E3779B1

    def choice(self, count, size, replace):
        draws = [self._draw() for _ in range(count)]
        return sorted(range(count), key=lambda index: -draws[index])[:size]

    def _draw(self):
        self.state = (self.state * 1664525 + 1013904223) % 2**32
        return self.state


def reference_steps(theta, score):
    def plain_sum(values):  # from Python 3.12, `sum` rounds otherwise, which would break ties differently
        return functools.reduce(operator.add, values, 0)

    with patch("numpy.random.default_rng", ScriptsDraws), patch.object(reference, "sum", plain_sum, create=True):
        candidates = reference.triplets(theta) + reference.four_cycles(theta)
        return list(reference.cluster_pursuit(theta, candidates, score, **SETTINGS))


@pytest.mark.slow
def test_the_script_follows_the_reference_step_for_step():
    runs = [(random_tables(seed, is_whole=seed % 4 == 0), reference.SCORES[seed % 5]) for seed in range(200)]
    endings, tightened = Counter(), Counter()
    for (theta, score), steps in zip(
        runs, apply(STEPS, [(model_of(theta), score) for theta, score in runs]), strict=True
    ):
        for (facts, numbers), step in zip(steps, reference_steps(theta, score), strict=True):
            assert facts == [step.phase, step.status, step.labelling, list(map(list, step.chosen))]
            assert np.abs(np.subtract(numbers, [step.lower_bound, step.energy, *step.gaps.values()])).max() <= 1e-9
        endings[step.status] += 1
        tightened[score] += bool(step.chosen)
    assert len(endings) == 3 and min(tightened.values()) >= 15


def test_certified_is_never_said_against_brute_force():
    scales = [1, 1e-5, 1e4]
    models = [
        {region: scales[seed % 3] * table for region, table in random_tables(seed, is_whole=seed % 2).items()}
        for seed in range(200)
    ]
    models.append(binary([0] * 5, dict.fromkeys(itertools.combinations(range(5), 2), -1)))
    sheets = [sheet_of(theta, score=reference.SCORES[k % 5], isPaper=k % 7 == 0) for k, theta in enumerate(models)]
    for theta, ending in zip(models, endings := apply(ENDING, sheets), strict=True):
        plain, scale = plain_of(theta), max(map(np.ptp, theta.values()))
        assert ending["energy"] == pytest.approx(plain.energy(ending["best"]), abs=1e-9 * scale)
        assert max(ending["bounds"]) <= plain.optimum() + 1e-9 * scale
        assert ending["status"] != "optimal" or ending["energy"] <= plain.optimum() + 1e-4 * min(scale, 1)
    assert sum(ending["status"] == "optimal" for ending in endings) > 170 and endings[-1]["status"] != "optimal"


def test_longer_cycles_close_what_triangles_and_squares_leave():
    [ending] = apply(ENDING, [sheet_of(binary([0.1] * 7, ring(-2, 2, 2, 3, 2, 2, 2)))])
    assert ending["status"] == "optimal" and list(map(len, ending["clusters"])) == [7]


def test_every_start_is_loose_and_ends_certified():
    [models] = apply("() => Object.values(STARTS).map((start) => checked(start()))", [None])
    for ending in apply(ENDING, [sheet_of({}, model=model, batch=5) for model in models]):
        assert ending["status"] == "optimal" and ending["clusters"]


def test_a_rewind_repeats_the_same_steps():
    again = """(sheet) => {
      const run = new Run(sheet);
      while (!run.hasEnded) run.advance();
      return [run.head, 60, 26, 3].filter((step) => step <= run.head).map((step) => {
        for (run.approach(step); run.now.step < step; ) run.advance();
        return run.now.pursuit.bound - run.rows[step].bound;
      });
    }"""
    differences = apply(again, [sheet_of(random_tables(seed), score="random") for seed in range(20)])
    assert {*itertools.chain(*differences)} == {0} and max(map(len, differences)) == 4


def test_the_judges_values_are_those_of_scipy_and_brute_force():
    models = [random_tables(seed, labels=(2, 3)) for seed in range(30)]
    clusters = [reference.triplets(theta)[:2] + reference.four_cycles(theta)[:1] for theta in models]
    values = """([model, clusters], tables = tablesOf(model)) =>
      [lpValue(tables), lpValue(tables, clusters), optimum(tables)]"""
    found = apply(values, list(zip(map(model_of, models), clusters, strict=True)))
    for plain, some, answer in zip(map(plain_of, models), clusters, found, strict=True):
        assert answer == pytest.approx([plain.lp_bound(), plain.lp_bound(some), plain.optimum()], abs=1e-7)
    assert sum(tighter > first + 0.01 for first, tighter, _ in found) > 5


LADDER = {(0, 1): -2, (1, 2): 2, (3, 4): 2, (4, 5): 2, (0, 3): 2, (2, 5): 2}
CLIQUE = dict.fromkeys(itertools.combinations(range(5), 2), -2)
SLIGHT = [0.3, 0, -0.2, 0, 0.1, 0]
# For each challenge: a solution, a near miss, and what the page says of the miss.
CHALLENGES = {
    "square": (binary([0] * 4, ring(-2, 2, 2, 2)), binary([0] * 4, ring(-2, -2, 2, 2)), "is tight"),
    "tight": (binary([5, 1, 1.5], ring(-2, -2, -2)), binary([3, 1, 1.5], ring(-2, -2, -2)), "is still"),
    "two": ([[0, 1, 4, 5], [2, 3, 6, 7]], [[0, 1, 4, 5], [1, 2, 5, 6]], "is left"),
    "misled": (
        binary(SLIGHT, ring(-2, 2, 1, 2, 2) | {(2, 5): 0.5, (3, 5): 0.5}),
        binary(SLIGHT, ring(-2, 2, 1, 2, 2) | {(2, 5): 0.5, (3, 5): -0.5}),
        "raises the LP",
    ),
    "long": (binary(SLIGHT, LADDER), binary(SLIGHT, LADDER | {(1, 4): 0.1}), "is tight"),
    "beyond": (binary([0] * 5, CLIQUE), binary([0] * 5, CLIQUE | {(0, 1): 2}), "is tight"),
}


def verdicts(challenge, *attempts):
    """An attempt is a model, or clusters to add to the challenge's own. None lets the solver choose one."""
    sheets = [
        (sheet_of(each, challenge=challenge), [])
        if isinstance(each, dict)
        else (sheet_of({}, challenge=challenge, model=None), each)
        for each in attempts
    ]
    return apply(VERDICT, sheets)


@pytest.mark.parametrize("challenge", CHALLENGES)
def test_a_solution_passes_and_a_near_miss_does_not(challenge):
    solution, near_miss, hint = CHALLENGES[challenge]
    start, solved, missed = verdicts(challenge, [], solution, near_miss)
    assert [start["isSolved"], solved["isSolved"], missed["isSolved"]] == [False, True, False], (solved, missed)
    assert hint in missed["words"]


def test_no_challenge_is_untested_or_open_to_a_short_cut():
    assert apply("() => Object.keys(CHALLENGES)", [None]) == [list(CHALLENGES)]
    for challenge, attempt, hint in [
        ("two", [None, [2, 3, 6, 7]], "the solver has chosen"),
        ("two", binary([0] * 8, ring(*[2] * 8)), "must stay"),
        ("tight", binary([0] * 3, ring(-2, -2, -0.5)), "strength of 1"),
        ("square", binary([0] * 3, ring(-2, -2, -2)), "must be a square"),
        ("long", binary([0] * 9, ring(-2, *[2] * 8)), "at most 8 nodes"),
    ]:
        [verdict] = verdicts(challenge, attempt)
        assert not verdict["isSolved"] and hint in verdict["words"]


def test_a_link_holds_everything_and_a_bad_one_is_refused():
    opened = """async ([sheet, length]) =>
      sheetIn((await fragmentOf(sheet)).slice(0, length)).catch((error) => error instanceof Refusal && error.message)"""
    sheet = sheet_of(random_tables(0), clusters=[[3, [0, 1, 2]]], step=9, challenge="long")
    model, node = sheet["model"], sheet["model"]["nodes"][0]
    model["title"], model["edges"] = "<b>Zoë & 李</b>", [edge | {"ends": list(edge["ends"])} for edge in model["edges"]]
    faults = {
        "cut short": [sheet, -3],
        "no link of this": [sheet, 4],
        "settings": [sheet | {"challenge": "constructor"}],
        "damaged": [sheet | {"model": None}],
        "400 nodes": [sheet | {"model": model | {"nodes": [node] * 401}}],
        "8 labels": [sheet | {"model": model | {"nodes": [node | {"costs": [0] * 9}]}}],
        "a cost must": [sheet | {"model": model | {"nodes": [node | {"costs": ["1", None]}]}}],
        "two nodes, once": [sheet | {"model": model | {"edges": model["edges"] * 2}}],
        "too much": [sheet | {"model": model | {"title": "a" * 5 * 10**6}}],
    }
    whole, *messages = apply(opened, [[sheet], *faults.values()])
    assert whole == sheet
    assert [words for words, message in zip(faults, messages, strict=True) if words not in message] == []


@pytest.mark.parametrize("plain", [random_model(3, higher=False), random_grid(1, cap=2)], ids=["graph", "grid"])
def test_a_lecturers_model_comes_back_whole_as_a_uai_file(plain, tmp_path):
    model = playground.looks(Problem("Mine", plain.mrf()))["model"]
    [texts] = apply("(model) => [false, true].map((isLogarithmic) => uaiOf(checked(model), isLogarithmic))", [model])
    for name, text in zip(("a.uai", "a.uai.LG"), texts, strict=True):
        (tmp_path / name).write_text(text)
        mrf = read_uai(tmp_path / name)
        for labelling in np.random.default_rng(0).integers(0, plain.counts, (20, len(plain.counts))):
            assert mrf.energy(labelling) == pytest.approx(plain.energy(labelling), abs=1e-9)


def test_both_languages_have_the_same_limits():
    limits = [playground.MOST_NODES, playground.MOST_LABELS, playground.MOST_EDGES, playground.LARGEST_COST]
    assert apply("() => [LIMITS.nodes, LIMITS.labels, LIMITS.edges, LIMITS.cost]", [None]) == [limits]


@pytest.mark.parametrize(
    ("counts", "factors", "words"),
    [
        ([2] * 401, [], "at most 400 nodes, not 401"),
        ([9], [], "at most 8 labels, not 9"),
        ([2] * 70, [Potts(*ends, 1) for ends in itertools.combinations(range(70), 2)], "2,000 edges, not 2,415"),
        ([2] * 3, [((0, 1, 2), np.arange(8.0).reshape(2, 2, 2) ** 3)], "only pairwise"),
        ([2], [((0,), [0, np.inf])], "forbids some states"),
    ],
)
def test_a_model_past_a_limit_is_refused(counts, factors, words, refusal, tmp_path):
    write_uai(MRF.from_factors(counts, factors), model := tmp_path / "model.uai.LG")
    assert words in refusal("playground", model, "--save", page := tmp_path / "page.html")
    assert not page.exists()
