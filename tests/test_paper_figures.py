"""Figures at the sizes of a paper: what they hold, that it fits, and how long exports report."""

import itertools
import re
from functools import cache
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from headless import Tab
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from test_exports import texts_of

from lpdg_viz import MRF, InputError, Options, Problem, example, record
from lpdg_viz.cli import main, saving
from lpdg_viz.exports import EXPORTS, ticks
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.slices import watching
from lpdg_viz.workspace.workspace import Workspace

pytestmark = pytest.mark.filterwarnings("error")
NASTY = "a\x00\x1b\x0b\udce9\ufffe--> <&$\\ 模型 🙂 \U000f0000\n"


def triangle(scale=1.0, offset=0.0, **words):
    pairs = [((a, b), scale * np.eye(2) * (3 + a + b)) for a, b in ((0, 1), (1, 2), (0, 2))]
    return Problem(words.pop("title", "T"), MRF.from_factors([2] * 3, [*pairs, ((0,), [offset] * 2)]), **words)


PROBLEMS = {
    "text": lambda: example("deconv-text", crop_width=20),
    "stereo": lambda: example("layers", scale=0.4, labels=5),
    "wordy": lambda: triangle(title="A long title, " * 20 + "W" * 90, label_names=("_" + "W" * 60, "b")),
    "huge": lambda: triangle(1e14, label_name="a long name " * 9),
    "tiny": lambda: triangle(1e-7),
    "offset": lambda: triangle(1e-2, 1.5e9),
    "infeasible": lambda: Problem("None", MRF.from_factors([2, 2], [((0, 1), np.full((2, 2), np.inf))])),
}


@cache
def run_of(name):
    return record(PROBLEMS[name](), Options(first_sweeps=9))


@pytest.fixture
def drawn(monkeypatch, tmp_path):
    """Save a figure, and return it with each text and its box in points."""
    seen, save = [], Figure.savefig

    def spy(figure, *arguments, **keywords):
        save(figure, *arguments, **keywords)
        figure.set_dpi(288)
        texts, draw = [], Text.draw
        with monkeypatch.context() as patch:
            patch.setattr(Text, "draw", lambda text, renderer: (texts.append(text), draw(text, renderer)))
            FigureCanvasAgg(figure).draw()
        shown = [text for text in texts if text.get_visible() and text.get_text().strip()]
        seen.append((figure, [(text, text.get_window_extent().padded(-2)) for text in shown]))

    monkeypatch.setattr(Figure, "savefig", spy)
    return lambda run, **choices: (run.save(tmp_path / "a.svg", **choices), seen.pop())[1]


def lines_of(texts):
    return [line for text, _ in texts for line in text.get_text().splitlines()]


def assert_fits(figure, texts):
    drawn_on = [each for axes in figure.axes for each in (axes, *axes.child_axes) if each.axison]
    for text, box in texts:
        assert text.get_size() >= 7
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
        assert text.get_text().endswith("throughout") or not any(box.overlaps(axes.bbox) for axes in drawn_on), text
    for (one, box), (other, other_box) in itertools.combinations(texts, 2):
        assert not box.overlaps(other_box), (one, other)


@pytest.mark.slow
@pytest.mark.parametrize("width", [2, 3.3, 7])
@pytest.mark.parametrize("name", PROBLEMS)
def test_type_is_legible_whole_and_clear_of_all_else(name, width, drawn):
    assert_fits(*drawn(run_of(name), width=width, x="seconds" if width == 7 else "steps"))


@pytest.mark.parametrize("panels", ["gap", "labelling,bounds", "bounds,input,gap,gaps,labelling"])
def test_panels_come_in_the_order_asked_for(panels, drawn):
    figure, texts = drawn(run_of("stereo"), width=5, panels=panels, layers="share,change,errors,doubt", step=3)
    assert_fits(figure, texts)
    marks = {"gap": "Gap of", "bounds": "Lower", "input": ".*[iI]nput", "gaps": "Gap [0-9]", "labelling": "Best label"}
    found = {
        name: box for name, mark in marks.items() for text, box in texts if re.search(f"(?m)^{mark}", text.get_text())
    }
    assert found.keys() == {*panels.split(",")}
    for one, other in itertools.pairwise(found[name] for name in panels.split(",")):
        assert one.x1 < other.x0 or one.y0 > other.y1


@pytest.mark.slow
def test_the_page_is_as_wide_as_asked_whatever_the_users_settings(lpdg, tmp_path):
    pdf, png, gif = (tmp_path / f"a.{suffix}" for suffix in ("pdf", "png", "gif"))
    with matplotlib.rc_context({"savefig.bbox": "tight", "text.usetex": True}):
        files = [word for path in (pdf, png, gif) for word in ("--save-figure", path)]
        lpdg("example", "triangle", "--first-sweeps", 2, "--width", 3.3, "--panels", "gaps,gap", *files)
    content = pdf.read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) == pytest.approx(3.3 * 72)
    assert b"/FontFile2" in content and b"/Type3" not in content
    with Image.open(png) as image, Image.open(gif) as movie:
        assert image.width / image.info["dpi"][0] == pytest.approx(3.3, abs=0.002)
        assert movie.width == 640 and movie.n_frames > 3


def test_seconds_are_the_solvers(drawn):
    run = run_of("text")
    figure, texts = drawn(run, panels=["bounds"], x="seconds")
    assert figure.axes[0].lines[0].get_xdata()[-1] == pytest.approx(run.result.seconds)
    assert "Seconds" in [text.get_text() for text, _ in texts]


def test_a_heading_writes_powers_as_the_axes_do(drawn):
    assert "Gap 4×10¹⁴ against the best labelling" in lines_of(drawn(run_of("huge"))[1])


def test_several_steps_get_a_column_each_and_share_one_colour_bar(drawn):
    run = run_of("text")
    figure, texts = drawn(run, steps=[run.record.trace.first_stop, 40, -1])
    assert_fits(figure, texts)
    headings = sorted((box.x0, line) for text, box in texts for line in lines_of([(text, box)]) if line[:4] == "Step")
    assert [line.partition(": ")[2] for _, line in headings] == ["the first relaxation", "round 2", "optimal"]
    assert lines_of(texts).count("Local gap") == 1 and sum(bool(axes.images) for axes in figure.axes) == 6
    for choices, words in (({"steps": [1, 10**6]}, "from 0 to"), ({"steps": [1], "step": 1}, "not both")):
        with pytest.raises(InputError, match=words):
            drawn(run, **choices)


@pytest.mark.parametrize("first_sweeps", [1000, 30])
def test_a_tight_relaxation_says_so_and_shows_no_gap_or_cluster(first_sweeps, drawn):
    """Cut short, the sweeps leave a trace of a gap, for which clusters are chosen."""
    costs = np.random.default_rng(0).random((12, 12, 2))
    run = record(MRF.from_cost_volume(costs, 0.2, 0.2), Options.paper(first_sweeps=first_sweeps))
    figure, texts = drawn(run, inset="auto")
    assert "The first relaxation is tight" in " ".join(lines_of(texts)) and "Cluster" not in lines_of(texts)
    assert not figure.axes[0].collections and not figure.axes[0].child_axes
    assert "tight" not in " ".join(lines_of(drawn(run_of("text"))[1]))


def test_a_small_gap_beside_a_large_energy_is_charted(drawn):
    low, high = drawn(run_of("offset"), panels="gap")[0].axes[0].get_ylim()
    assert 0 < low < run_of("offset").frame(0).gap < high


def test_an_inset_magnifies_its_spot_and_auto_finds_the_gap(drawn):
    whole = drawn(run_of("stereo"), panels="labelling", inset=(4, 20, 15))[0].axes[0]
    [inset] = whole.child_axes
    assert (np.mean(inset.get_xlim()), np.mean(inset.get_ylim())) == pytest.approx((20, 15))
    assert inset.transData.get_matrix()[0, 0] == pytest.approx(4 * whole.transData.get_matrix()[0, 0])
    chain = [((node, node + 1), 1 - np.eye(2)) for node in range(99)]
    mrf = MRF.from_factors([2] * 100, [*chain, ((76, 78), np.eye(2))])
    problem = Problem("Chain", mrf, positions=np.stack(np.divmod(np.arange(100), 10)[::-1], axis=1).astype(float))
    run = record(problem, Options(first_sweeps=9))
    inset = drawn(run, panels="gaps", inset="auto")[0].axes[0].child_axes[0]
    assert 6 < np.mean(inset.get_xlim()) < 9 and 6.5 < np.mean(inset.get_ylim()) < 8.5


@pytest.mark.parametrize(
    ("made", "labels", "unit"),
    [
        (ticks.logarithmic(0.01, 100, 5), "0.01 0.1 1 10 100", ""),
        (ticks.logarithmic(1, 1e6, 4), "10⁰ 10² 10⁴ 10⁶", ""),
        (ticks.logarithmic(2e-7, 5e-7, 4), "2×10⁻⁷ 5×10⁻⁷", ""),
        (ticks.linear(-2100, 100, 4), "−2,000 −1,000 0", ""),
        (ticks.linear(0, 3.1e14, 5), "0 1 2 3", ", in units of 10¹⁴"),
        (ticks.linear(1.5e9 + 0.005, 1.5e9 + 0.035, 5), "0.01 0.02 0.03", " − 1,500,000,000"),
        (ticks.linear(-0.5, 1.5, 6, is_whole=True), "0 1", ""),
    ],
)
def test_an_axis_keeps_to_one_notation(made, labels, unit):
    assert (" ".join(made.labels), made.unit) == (labels, unit)


@pytest.mark.slow
@pytest.mark.parametrize("words", [{"title": NASTY}, {"label_name": NASTY}, {"label_names": (NASTY, "")}], ids=min)
def test_any_text_gives_valid_files_and_no_warning(words, tmp_path, caplog):
    run = record(triangle(**words))
    for suffix in ("svg", "pdf", "png", "html"):
        run.save(tmp_path / f"a.{suffix}")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    assert any(text.lower().startswith("a\ufffd\ufffd ") for text in texts_of(tmp_path / "a.svg"))
    assert (tmp_path / "a.pdf").read_bytes().rstrip().endswith(b"%%EOF")
    assert not [entry for entry in caplog.records if entry.levelname == "WARNING"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--panels gaps,heat", "some of input, gaps, labelling, bounds, gap"),
        ("--panels gaps,gaps", "each once"),
        ("--panels input", "no picture"),
        ("--width nan", "from 2 to 20"),
        ("--width 3in", "from 2 to 20"),
        ("--steps 1,last", "whole numbers"),
        ("--steps 1,2 --step 1", "takes the place of --step"),
        ("--steps 1,2,3 --width 2", "need a width of 3"),
        ("--x sweeps", "steps or seconds"),
        ("--inset 0,1,1", "auto or ZOOM,X,Y"),
        ("--inset 2,31,1", "X from 0 to 30"),
        ("--inset auto --panels gap", "needs one of the panels"),
    ],
)
def test_a_bad_choice_is_refused_before_solving(flags, words, refusal, tmp_path):
    assert words in refusal("example", "k30", "--save-figure", tmp_path / "a.pdf", *flags.split())


def test_a_choice_that_nothing_would_heed_is_refused(refusal, tmp_path):
    assert "needs --save-figure" in refusal("example", "k30", "--width", 3)
    with pytest.raises(InputError, match="width is for a figure"):
        run_of("tiny").save(tmp_path / "a.html", width=3)


@pytest.mark.slow
def test_only_a_named_step_brings_its_phase_forward(monkeypatch, tmp_path):
    run, phases, paint = record(example("triangle"), Options(first_sweeps=2, elimination="never")), set(), DrawLists.of
    monkeypatch.setattr(DrawLists, "of", lambda *given: (phases.add(given[3]), paint(*given))[1])
    scoring = next(step for step in range(run.last_step) if run.frame(step).phase == "score")
    for name, step, phase in (("a.png", scoring, "score"), ("a.png", None, "tighten"), ("a.gif", None, "tighten")):
        phases.clear()
        run.save(tmp_path / name, step=step, panels="gaps")
        assert phases == {phase}


@pytest.mark.parametrize("layers", ["", "&layers=share"])
def test_the_app_pairs_a_certified_step_with_the_first_gaps_unless_layers_are_set(layers, tmp_path):
    visitor = Workspace()
    visitor.explore.page = page = Tab(f"example=triangle{layers}").send("end").page
    (svg := tmp_path / "a.svg").write_bytes(visitor.export("figure.svg", {"width": "7"}))
    visitor.close()
    run = page.export_request().run
    assert f"Frustrated triangle, step {run.head if layers else run.trace.first_stop}" in texts_of(svg)
    assert run.trace.first_stop < run.head and 'width="504pt"' in svg.read_text(encoding="utf-8")
    assert not visitor.progress


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "stages"),
    [("figure.gif", ["drawing frames"]), ("figure.html", ["packing frames", "inspecting hot spots"])],
)
def test_each_stage_of_a_long_export_reports_from_start_to_end(name, stages):
    request, told = Tab("example=triangle").send("end").page.export_request(), []
    with watching(lambda *news: told.append(news)):
        EXPORTS[name].make(request)
    for stage in stages:
        parts = [done for what, done in told if what == stage]
        assert parts == sorted(parts) and parts[0] == 0 and 0.9 < parts[-1] < 1


@pytest.mark.parametrize(
    ("words", "line"),
    [("example triangle --save-figure", "replaying the run"), ("compare triangle --save", "packing frames")],
)
def test_the_command_line_reports_on_standard_error(words, line, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(saving, "_SECONDS_PER_LINE", -1)
    assert main([*words.split(), str(tmp_path / "a.html")]) == 0
    output = capsys.readouterr()
    assert re.search(rf"^saving a.html: {line}, \d+%$", output.err, re.MULTILINE) and "saving" not in output.out
