"""What users see of the methods beyond the paper."""

import csv
import io
import itertools
from dataclasses import replace

import numpy as np
import pytest
from headless import Tab

from lpdg_viz import MRF, InputError, Options, Problem, Solver, example, open_run, plot, race, record
from lpdg_viz.cli import main
from lpdg_viz.experiments.parameters import plan
from lpdg_viz.figures.drawing import Drawing
from lpdg_viz.figures.inspection import Inspection
from lpdg_viz.figures.outlook import FLAGS, TOO_LARGE, Standing, outlook
from lpdg_viz.figures.scene import scene_payload
from lpdg_viz.figures.style import COLOURS
from lpdg_viz.formats.files import File
from lpdg_viz.history.packing import unpack
from lpdg_viz.solver.methods import allowed_methods
from lpdg_viz.workspace.compare import Comparison
from lpdg_viz.workspace.lesson import Lesson

SPINS = Options(relaxation="semidefinite")
POOR = np.arange(30) % 2  # the best labelling leaves hardly any inequality slack
GLASS = "example=spin-glass&spins=24"
NOT_BINARY = "semidefinite relaxation needs binary variables"


@pytest.fixture(scope="module")
def glass():
    """After its first round of inequalities."""
    problem = example("spin-glass", spins=30)
    solver = Solver(problem, SPINS)
    while solver.step().phase != "tighten":
        pass
    assert solver.status is None
    return problem, solver


def test_the_spin_glass_has_its_stated_energy():
    random, labelling = np.random.default_rng(3), np.array([1, 0, 0, 1, 1])
    spins, fields, couplings = 2 * labelling - 1, random.normal(size=5), random.normal(size=10)
    energy = fields @ spins + couplings @ [a * b for a, b in itertools.combinations(spins, 2)]
    assert example("spin-glass", spins=5, seed=3).mrf.energy(labelling) == pytest.approx(energy)


def test_the_inspectors_numbers_are_those_of_the_picture(glass):
    _, solver = glass
    frame, gaps = solver.frame(), solver.gaps(POOR)
    loosest = int(gaps.per_cluster.argmax())
    assert gaps.per_cluster[loosest] > 0.1
    nodes = frame.clusters.nodes[loosest]
    for scope in (nodes[:1], nodes[:2], nodes):
        header, _ = Inspection(solver, "given", POOR).of(scope)
        spins = header["spins"]
        assert header["kind"] == ["node", "edge", "set"][len(scope) - 1] and spins["inequalities"]
        for row in spins["inequalities"]:
            values = [(1 if node is None else 2 * POOR[node] - 1, plus) for node, plus in row["members"]]
            total = sum(value if plus else -value for value, plus in values)
            assert (row["slack"], row["gap"]) == ((total**2 - 1) / 2, row["multiplier"] * row["slack"])
        for about in spins["nodes"]:
            assert header["shrinkage"] * about["square"] == pytest.approx(gaps.per_node[about["node"]])
            assert about["sides"][int(about["lean"] > 0)] == frame.decoded[about["node"]]
    own = [row["gap"] for row in spins["inequalities"] if tuple(node for node, _ in row["members"]) == nodes]
    assert header["shrinkage"] * max(own) == pytest.approx(gaps.per_cluster[loosest])


def test_a_plot_draws_few_of_the_inequalities(glass):
    problem, solver = glass
    figure = plot(problem, solver, layers="clusters,sontag,core", against=POOR)
    _casing, lines, *_just_added = (trace for trace in figure.select_traces({"mode": "lines"}) if len(trace.x) > 1)
    assert 0 < np.isnan(lines.x).sum() <= 8 < len(solver.frame().clusters)
    assert "Beyond the paper" in figure.layout.title.text


def test_a_semidefinite_run_is_told_in_its_own_words_and_rewinds():
    tab = Tab(GLASS).send("select", nodes=[0, 1, 2], against="best").send("end")
    last = tab.block("frame")
    tab.send("seek", step=0)
    assert last["proof"] == "semidefinite" and "by the semidefinite relaxation" in last["sentence"]
    frames = [tab.send("step", by=1).block("frame") for _ in range(last["step"])]
    assert frames[-1] == last and {frame["phase"] for frame in frames} == {"relax", "score", "add", "tighten"}
    for frame in frames:
        assert "semidefinite" in frame["beyond"]
        assert not any(word in frame["sentence"].lower() for word in ("cluster", "sweep", "lpdg", "candidate"))
    assert tab.block("inspection")["kind"] == "set" and not tab.errors()
    assert unpack(tab.page.blocks["state"])[1]["semidefinite"].tolist() == [0, last["step"]]


def test_a_semidefinite_run_is_exported_and_saved(tmp_path):
    record(example("spin-glass", spins=24), SPINS).save(tmp_path / "run.lpdg")
    run = open_run(tmp_path / "run.lpdg")
    for name in ("trace.csv", "figure.png", "page.html"):
        run.save(tmp_path / name)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "trace.csv").read_text())))
    assert {row["method"] for row in rows[1:]} == {"semidefinite"}
    run.save(tmp_path / "gaps.npz", step=next(int(row["step"]) for row in rows if row["phase"] == "add"))
    gaps = np.load(tmp_path / "gaps.npz")
    gap = pytest.approx(gaps["energy"] - gaps["lower_bound"])
    assert (
        gaps["per_pixel"].sum() == gap and sum(gaps[f"per_{kind}"].sum() for kind in ("node", "edge", "cluster")) == gap
    )


def test_the_core_grows_round_by_round_to_its_certificate():
    tab, cores = Tab("example=coffee&elimination=eager"), []
    while not tab.block("frame")["status"]:
        cores.append(unpack(tab.send("round").page.blocks["frame"])[1]["core"])
    assert len(cores) > 1 and all((later >= earlier).all() for earlier, later in itertools.pairwise(cores))
    assert f"by elimination of the core, which solved {cores[-1].sum()} of" in tab.block("frame")["sentence"]
    assert len(unpack(tab.page.blocks["state"])[1]["eliminations"]) == len(cores)


def test_a_figure_outlines_the_core(tmp_path):
    run = record(example("triangle"), Options(relaxation="local", elimination="eager"))
    for layers in ("none", "core"):
        run.save(tmp_path / f"{layers}.svg", layers=layers)
    plain, outlined = ((tmp_path / f"{layers}.svg").read_text() for layers in ("none", "core"))
    assert "Beyond the paper: elimination" in plain and COLOURS["core"] not in plain and COLOURS["core"] in outlined


def test_a_rim_goes_round_its_pixels():
    mrf = MRF.from_cost_volume(np.zeros((2, 3, 2)), np.ones((2, 2)), np.ones((1, 3)))
    rim = Drawing(scene_payload(Problem("Grid", mrf))).rim(np.array([0, 1, 1, 0, 0, 0]))
    across, down = [[[x, y], [x + 1, y]] for y in (0, 1) for x in (1, 2)], [[[x, 0], [x, 1]] for x in (1, 3)]
    assert sorted(map(sorted, itertools.pairwise(rim[0].tolist()))) == sorted(across + down) and len(rim) == 1


def test_the_papers_method_is_kept_where_it_is_the_point():
    lesson = Tab(page=Lesson())
    runs = [lesson.send("open", example=name).page.playback.options for name in ("deconv-text", "motorcycle")]
    runs += [Tab().page.playback.options, Options.paper(family="auto"), *plan("batch", [5], [0], Options())]
    assert not any(
        options.may_leave_clusters and (options.annealing or allowed_methods(options) != ["clusters"])
        for options in runs
    )
    assert [result.beyond for result in race(example("spin-glass", spins=6), "lpdg", Options()).values()] == [()]
    with pytest.raises(InputError, match="no semidefinite relaxation"):
        race(example("triangle"), options=SPINS)


@pytest.mark.parametrize("asked", ["relaxation=semidefinite", "changes=3:relaxation=semidefinite,batch=7"])
def test_a_link_or_flag_with_an_impossible_method_is_told_why(asked, capsys):
    tab = Tab(f"example=junction&{asked}&step=5")
    assert [NOT_BINARY in error for error in tab.errors()] == [True] and tab.block("frame")["step"] == 5
    assert main(["example", "junction", f"--{asked}"]) == 2 and NOT_BINARY in capsys.readouterr().err


def test_an_impossible_method_does_not_cost_the_run():
    binary, ternary = (File("m.uai", f"MARKOV 1 {n} 1 1 0 {n} {'1 ' * n}".encode()) for n in (2, 3))
    tab = Tab("example=junction&step=2").set("option", "relaxation", "semidefinite")
    assert NOT_BINARY in tab.errors()[0] and (tab.block("frame")["step"], tab.values("pursuit")["relaxation"]) == (
        2,
        "auto",
    )
    kept = tab.open("model").upload("model", binary).set("option", "relaxation", "semidefinite").page.playback
    assert NOT_BINARY in tab.upload("model", ternary).errors()[0] and tab.page.playback is kept
    assert any(NOT_BINARY in item["label"] for item in tab.open("junction").items())
    assert tab.values("pursuit")["relaxation"] == "auto"


def test_the_race_of_relaxations_shows_what_the_lp_cannot():
    glass = Tab(GLASS).page
    tab = Tab(page=Comparison(lambda: (glass.recipe, glass.playback.problem, "hybrid")))
    tab.set("setup", "experiment", "relaxations").send("source", text="explored/")
    tab.page.command({"do": "start"})
    racing = tab.page.shown
    while racing.race is None or not racing.race.lanes["Semidefinite"].solver.status:
        next(racing.job)
    racing.end_slice()
    lp, spins = tab.send("cancel").block("state")["lanes"]
    assert spins["status"] == "optimal" and spins["leads"] and lp["gap"] > 1 > 1e-3 > spins["gap"]
    assert b"Semidefinite" in tab.page.csv() and tab.block("frame.0")["beyond"] == ""
    tab.send("source", text="junction").send("start")
    assert NOT_BINARY in tab.page.notice and tab.page.shown is racing


def told(energy=10.0, bound=9.0, status="stalled", options=None, bounds=(9.0,) * 9, **more):
    standing = Standing(status, energy, bound, bounds, **{"frame": None} | more)
    return outlook(example("triangle"), options or Options(), standing, FLAGS)


@pytest.mark.parametrize(
    ("energy", "bound", "known"),
    [
        (1004, 1000, "at most 4 (0.4%) above"),
        (-300, -301, "at most 1 (0.34%) above"),
        (1.23451, 0, "at most 1.235 above"),
        (5, -5, "at most 10 above"),
        (900, 100, "at most 800 above"),
        (np.inf, 0, "No allowed labelling"),
    ],
)
def test_a_percentage_is_rounded_up_and_given_only_where_it_holds(energy, bound, known):
    assert known in told(energy, bound).known


@pytest.mark.parametrize(
    ("case", "remedy"),
    [
        ({}, "prove"),
        ({"was_searched": True}, "time"),
        ({"status": "time_limit"}, "prove"),
        ({"status": "time_limit", "bounds": range(10)}, "time"),
        ({"status": "relaxed"}, "tighten"),
        ({"status": "within_tolerance"}, "tolerance"),
        ({"options": Options(relaxation="local")}, "defaults"),
    ],
)
def test_one_remedy_is_named(case, remedy):
    assert told(**case).advice.startswith(f"Try {FLAGS[remedy].format(flags='--relaxation')}")


def test_the_gap_is_placed_and_a_core_too_large_is_named():
    problem, options = example("spin-glass"), Options(relaxation="local", elimination="eager")
    frame = next(frame for frame in Solver(problem, options).steps() if frame.phase != "relax")
    shares = np.where(np.arange(40) == 7, 100.0, 0.01)
    standing = Standing("stalled", 1, 0, [0], replace(frame, gaps=replace(frame.gaps, per_pixel=shares)))
    found = outlook(problem, options, standing, FLAGS)
    assert found[1:] == (
        "90% of the gap lies at 1 of 40 nodes, and the largest share is at node 7.",
        f"{TOO_LARGE} Try the default for --relaxation, --elimination.",
    )


def test_the_app_and_the_command_line_say_the_same_of_an_open_run(lpdg):
    said = lpdg("example", "triangle", "--no-tighten")["outlook"]
    sentence = Tab("example=triangle&tighten=false").send("end").block("frame")["sentence"]
    assert said["known"].endswith("(67%) above the optimum.")
    assert f"{said['known']} {said['where']} Try switching on Add clusters." in sentence
    assert lpdg("example", "triangle")["outlook"] is None
