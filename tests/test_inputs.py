"""Arrays and files as other programs write them: each gives the right value, a warning or a refusal."""

import hashlib
import io
import struct
import zlib
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image
from test_images import LEFT, RIGHT, saved

from lpdg_viz import (
    MRF,
    Deconvolution,
    InputError,
    InputWarning,
    Problem,
    deconvolution_problem,
    example,
    read_disparity,
    read_image,
    stereo_problem,
)
from lpdg_viz.cli import build_parser
from lpdg_viz.formats.files import File
from lpdg_viz.formats.images import read_images, read_kernel, read_mask
from lpdg_viz.formats.labelling_png import encode_labelling
from lpdg_viz.problems.examples import DATA
from lpdg_viz.problems.middlebury import catalogue
from lpdg_viz.problems.recipe import Recipe

pytestmark = pytest.mark.filterwarnings("error::lpdg_viz.InputWarning")
PAIR = np.stack([LEFT, RIGHT])[:, 20:40, 30:70]
TRUTH = np.linspace(2, 9, 800).reshape(20, 40)


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return File("array.npy", stream.getvalue())


def png(array):
    return saved(Image.fromarray(array), ".png")


def deep_png(array):
    """Pillow cannot write 16-bit colour."""
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in array)
    header = struct.pack(">IIBBBBB", *array.shape[1::-1], 16, {3: 2, 4: 6}[array.shape[2]], 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND")
    packed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return File("deep.png", b"\x89PNG\r\n\x1a\n" + b"".join(packed))


def deep_ppm(array):
    return File("deep.ppm", b"P6 %d %d 65535\n" % array.shape[1::-1] + array.astype(">u2").tobytes())


@pytest.mark.slow
@pytest.mark.parametrize("convert", [lambda a: a / 255, lambda a: a.astype(np.uint16) * 257, np.float32, np.int64])
def test_an_array_of_any_range_gives_the_same_model(convert):
    clean, blurred = stereo_problem(*PAIR), Deconvolution(blurred=True)
    for problem in (stereo_problem(*convert(PAIR)), stereo_problem(convert(PAIR[0]), PAIR[1])):
        np.testing.assert_allclose(problem.mrf.unary, clean.mrf.unary, atol=1e-9)
        assert (problem.image == PAIR[0]).all()
    with pytest.warns(InputWarning, match="does not fit the levels"):  # a photograph is no blurred print
        restored = [deconvolution_problem(picture, blurred).mrf.unary for picture in (PAIR[0], convert(PAIR[0]))]
    np.testing.assert_allclose(*restored, atol=1e-9)


@pytest.mark.parametrize("bits", [8, 10, 12, 14])
@pytest.mark.parametrize("write", [lambda array: png(array[..., 0]), deep_png, deep_ppm])
def test_camera_data_in_sixteen_bits(bits, write):
    white = 2**bits - 1
    stored = np.rint(PAIR[0, ..., :1].repeat(3, 2) / 255 * white).astype(np.uint16)
    with pytest.warns(InputWarning, match=f"{white} is read as white"):
        assert np.abs(read_image(write(stored)) - PAIR[0, ..., :1]).max() < 0.13
    with pytest.warns(InputWarning, match=f"{white} is read as white") if bits > 8 else nullcontext():
        assert (stereo_problem(stored, stored).image == PAIR[0, ..., :1]).all()


def test_a_pair_shares_its_white_level():
    with pytest.warns(InputWarning, match="4095 is read as white"):
        left, right = read_images(*(png(np.array([[819, top]], np.uint16)) for top in (1000, 1100)))
    assert left[0, 0, 0] == right[0, 0, 0] == pytest.approx(51)
    left, right = read_images(*(deep_png(np.array([[[2570, 0, top]]])) for top in (16000, 17000)))
    assert left[0, 0, 0] == right[0, 0, 0] == 10


@pytest.mark.parametrize(
    ("left", "right", "cause"),
    [(*PAIR // 16, "nearly black"), (PAIR[0] * 0, PAIR[1], "blank"), (PAIR[0] // 4, PAIR[1], "differ in brightness")],
)
def test_a_pair_with_little_to_match_is_told(left, right, cause):
    with pytest.warns(InputWarning, match=cause):
        assert cause in stereo_problem(left, right).warnings[0]


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_white_ink_on_a_transparent_ground(mode):
    ink = np.eye(5, dtype=np.uint8)
    file = saved(Image.fromarray(np.dstack([ink * 0 + 255] * 3 + [ink * 255])).convert(mode), ".png")
    assert (deconvolution_problem(read_image(file)).truth == ink.ravel()).all()
    assert (read_mask(file) == ink).all()


def test_a_truth_stored_negative():
    with pytest.warns(InputWarning, match="stored negative"):
        assert (stereo_problem(*PAIR, truth=-TRUTH).truth == TRUTH.ravel()).all()
    with pytest.warns(InputWarning, match="stored negative"):
        assert (read_disparity(npy(-TRUTH)) == TRUTH).all()


@pytest.mark.parametrize(
    ("mark", "kind"),
    [(-1, "f4"), (-16, "i2"), (-32768, "i2"), (65535, "u2"), (-3.4e38, "f4"), (3.4e38, "f4"), (-np.inf, "f8")],
)
def test_marks_of_invalid_pixels(mark, kind):
    file = npy(np.array([[mark, mark, mark, 48]], kind))
    with pytest.warns(InputWarning, match="negative at 3") if mark in (-1, -16) else nullcontext():
        np.testing.assert_array_equal(read_disparity(file, 16), [[np.nan, np.nan, np.nan, 3]])


@pytest.mark.parametrize(
    ("truth", "cause"),
    [(TRUTH / 9, "within one pixel"), (TRUTH * (TRUTH > 3), "0 counts"), (np.where(TRUTH < 9, TRUTH, 255), "255")],
)
def test_a_doubtful_truth_is_told(truth, cause):
    with pytest.warns(InputWarning, match=cause):
        stereo_problem(*PAIR, truth=truth)


def test_truth_in_several_channels():
    stored = np.array([[300, 5000, 70]], np.uint16)[..., None].repeat(3, 2)
    for file in (deep_png(stored), deep_ppm(stored), deep_png(np.dstack([stored, [[65535] * 3]]))):
        assert read_disparity(file, 10).tolist() == [[30, 500, 7]]
    np.testing.assert_array_equal(read_disparity(png(np.array([[[9, 255], [9, 0]]], np.uint8))), [[9, np.nan]])
    assert read_disparity(File("t.pfm", b"PF\n1 1\n-1\n" + np.full(3, 7, "<f4").tobytes())).tolist() == [[7]]
    with pytest.warns(InputWarning, match="JPEG"):
        read_disparity(saved(LEFT.convert("L"), ".jpg"))


@pytest.mark.parametrize("count", [2, 3, 12, 16, 17, 256, 300])
def test_a_saved_labelling_reads_back_as_labels(count):
    labels = np.array([[0, 1], [count - 1, 0]])
    assert (read_disparity(File("out.png", encode_labelling(labels, count))) == labels).all()


def test_a_saved_labelling_serves_as_truth(lpdg, tmp_path):
    command = ["stereo", DATA / "layers-left.png", DATA / "layers-right.png"]
    lpdg(*command, "--tolerance", 1e4, "--save-labelling", tmp_path / "out.png")
    assert lpdg(*command, "--tolerance", 1e4, "--truth", tmp_path / "out.png")["error_percent"] == 0
    with pytest.raises(InputError, match="not a colour picture"):
        read_disparity(saved(LEFT.quantize(16), ".png"))


def test_masks_as_files_and_arrays():
    counted = TRUTH > 5
    for file in (npy(counted), png(counted), png(counted.astype(np.uint8)), png(counted.astype(np.uint16))):
        assert (read_mask(file) == counted).all()
    for mask in (np.where(counted, 255, 128), np.where(counted, 1, np.nan), read_image(png(counted))):
        assert (np.isfinite(stereo_problem(*PAIR, truth=TRUTH, mask=mask).truth) == counted.ravel()).all()
    hidden = np.ma.masked_array(TRUTH, ~counted)
    assert (np.isfinite(stereo_problem(*PAIR, truth=hidden).truth) == counted.ravel()).all()


@pytest.mark.parametrize(
    "text",
    [
        "1 0.5 1\n2 3 4",
        "\ufeff1,0.5,1\r\n2,3,4\r\n\r\n",
        "sep=;\r\n1;0,5;1\r\n2;3;4\r\n",
        "# a row; or two\n1\t5e-1\t1\r2\t3\t4 #last",
        "% MATLAB\n   1.0e+00   5.0e-01   1.0e+00\n   2   3   4\n\x1a",
        "1 0,5 1\n2 3 4",
        "1\t0,5\t1\n2\t3\t4",
        "1\t\t0.5\t1\n2\t3\t4",
        '"1","0,5","1"\n"2","3","4"',
        "1, 0.5, 1\n2,\t3,4",
        "k = [1 0.5 1; 2 3 4];",
        "1,0.5,1;2,3,4",
        "1 0.5 1;\n2 3 4;",
        "array([[1. , 0.5,\n 1. ],\n [2. , 3. , 4. ]])",
    ],
)
def test_kernel_files(text):
    assert read_kernel(File("k.csv", text.encode())).tolist() == [[1, 0.5, 1], [2, 3, 4]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,0\n1,,1", "line 2 has an empty cell"),
        (",,1\n,1,\n1,,", "line 1 has an empty cell"),
        ("\t\t1\n\t1\t\n1\t\t", "line 1 has an empty cell"),
        ("1,2,1\n#N/A,1,1", "#N/A"),
        ("1 2 1\n1 2", "line 2 has 2 of the 3"),
        ("# none", "no numbers"),
    ],
)
def test_a_kernel_with_a_missing_weight_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_kernel(File("k.csv", text.encode()))


def scene(folder, width, **values):
    folder.mkdir(parents=True, exist_ok=True)
    for name, value in values.items():
        Image.fromarray(np.tile(np.array([[value], [value // 2]], np.uint8), width)).save(folder / f"{name}.PNG")


@pytest.mark.parametrize(("width", "disparity"), [(413, 40), (465, 40), (620, 60), (698, 60), (1240, 120), (1396, 120)])
@pytest.mark.parametrize("views", ["", "Illum1/Exp1"])
def test_the_layouts_of_2005_and_2006(tmp_path, width, disparity, views):
    scene(tmp_path / "Art", width, disp1=120, disp5=30)
    scene(tmp_path / "Art" / views, width, view1=90, view5=90)
    assert catalogue(tmp_path)["Art"].pose({}).truth.max() == disparity


@pytest.mark.parametrize("text", ["\ufeffndisp=40\r\n", "# ndisp=9\nNDISP: 4.0e+01", '"ndisp","40"', "ndisp = '40';"])
def test_calibration_files(tmp_path, text):
    scene(tmp_path / "s", 50, im0=90, im1=90)
    (tmp_path / "s" / "Calib.TXT").write_bytes(text.encode())
    assert catalogue(tmp_path)["s"].settings.labels == 40
    (tmp_path / "s" / "Calib.TXT").write_text("ndisp=many")
    with pytest.raises(InputError, match=r"Calib\.TXT: ndisp is 'many'"):
        catalogue(tmp_path)


def test_a_problem_checks_its_image_and_truth():
    grid = MRF.from_cost_volume(np.zeros((2, 3, 2)), np.ones((2, 2)), np.ones((1, 3)))
    problem = Problem("caf\udce9", grid, np.ones((2, 3)), [[0, 1, np.inf], [0, 0, 0]])
    assert (problem.title, problem.image.tolist()) == ("caf?", [[[255]] * 3] * 2)
    assert problem.error_percent(np.zeros(6, int)) == 20
    for wrong in (np.ones((3, 2)), np.ones(5), [[1], [1, 2]], "x.png", np.full((2, 3), np.nan)):
        for name in ("image", "truth"):
            with pytest.raises(InputError, match=f"the {name}"):
                Problem("", grid, **{name: wrong})


def test_the_text_is_the_same_on_every_install():
    assert hashlib.sha256(np.packbits(example("deconv-text").truth > 0)).hexdigest()[:16] == "76c476ebe51d3618"
    with pytest.warns(InputWarning, match="lacks 'é', '中'"):
        assert len(example("deconv-text", text="é中é").warnings) == 1


def test_hosts_get_the_warnings_in_the_problem(tmp_path):
    (model := tmp_path / "m.uai").write_text("BAYES 1 2 1 1 0 2 1 1")
    arguments = build_parser().parse_args(["solve", str(model)])
    posed, _ = arguments.pose(arguments)
    built = Recipe.of("model").with_file("model", File("m.uai", model.read_bytes())).build()
    assert posed.warnings == built.warnings and "sums to 2" in built.warnings[0]
