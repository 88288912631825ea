"""Pictures as people really save them."""

import io

import numpy as np
import pytest
from PIL import Image

from lpdg_viz import InputError, Stereo, read_disparity, read_image, stereo_problem
from lpdg_viz.formats.files import File
from lpdg_viz.formats.images import read_mask
from lpdg_viz.problems.disparity_range import advise, quick_settings
from lpdg_viz.problems.examples import DATA
from lpdg_viz.problems.middlebury import catalogue

LEFT, RIGHT = (Image.open(DATA / f"layers-{side}.png") for side in ("left", "right"))


def saved(image, suffix, **options):
    buffer = io.BytesIO()
    image.save(buffer, Image.registered_extensions()[suffix], **options)
    return File(f"picture{suffix}", buffer.getvalue())


def turned(image, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), suffix, exif=exif)


def deep(image):
    return Image.fromarray(np.asarray(image).astype(np.uint16) * 257)


def deep_ppm(image):
    return File(
        "deep.ppm", b"P6 %d %d 65535\n" % image.size + (np.asarray(image).astype(int) * 257).astype(">u2").tobytes()
    )


RESAVINGS = {
    "rgba": ("RGB", lambda image: saved(image.convert("RGBA"), ".png")),
    "tiff": ("RGB", lambda image: saved(image, ".tif", compression="tiff_lzw")),
    "cmyk": ("RGB", lambda image: saved(image.convert("CMYK"), ".tif")),
    "bmp": ("RGB", lambda image: saved(image, ".bmp")),
    "ppm": ("RGB", lambda image: saved(image, ".ppm")),
    "ppm-16": ("RGB", deep_ppm),
    "webp": ("RGB", lambda image: saved(image, ".webp", lossless=True)),
    "exif-png": ("RGB", lambda image: turned(image, ".png")),
    "exif-tiff": ("RGB", lambda image: turned(image, ".tif")),
    "png-16": ("L", lambda image: saved(deep(image), ".png")),
    "tiff-16": ("L", lambda image: saved(deep(image), ".tif")),
    "pgm-16": ("L", lambda image: saved(deep(image), ".pgm")),
    "grey-as-colour": ("L", lambda image: saved(image.convert("RGB"), ".png")),
    "palette": ("L", lambda image: saved(image.convert("P").remap_palette(range(255, -1, -1)), ".png")),
}


@pytest.mark.parametrize("name", RESAVINGS)
def test_a_lossless_resaving_gives_the_same_model(name):
    mode, resave = RESAVINGS[name]
    pair = [image.convert(mode) for image in (LEFT, RIGHT)]
    clean, resaved = stereo_problem(*pair).mrf, stereo_problem(*(read_image(resave(image)) for image in pair)).mrf
    np.testing.assert_allclose(resaved.unary, clean.unary, atol=1e-12)
    assert (resaved.edges.weights == clean.edges.weights).all()


def test_jpeg_is_turned_by_exif_and_one_bit_is_black_and_white():
    assert np.abs(read_image(turned(LEFT, ".jpg")) - np.asarray(LEFT, float)).mean() < 8
    assert read_image(saved(Image.fromarray(np.array([[True, False]])), ".png")).ravel().tolist() == [255, 0]


def test_colour_under_transparent_pixels_does_not_show():
    pixels = Image.fromarray(np.array([[[200, 0, 0, 0], [0, 0, 0, 255]]], np.uint8))
    for file in (
        saved(pixels, ".png"),
        saved(pixels.convert("LA"), ".png"),
        saved(pixels.convert("RGB"), ".png", transparency=(200, 0, 0)),
    ):
        assert read_image(file).mean(axis=2).tolist() == [[255, 0]]


def test_differences_do_not_wrap_round():
    dark, bright = np.full((2, 2), 10, np.uint8), np.full((2, 2), 13, np.uint8)
    assert set(stereo_problem(dark, bright).mrf.unary) == set(stereo_problem(bright, dark).mrf.unary) == {3}


def test_every_form_of_ground_truth():
    stored, truth = np.array([[16, 0], [40, 200]], np.uint8), np.array([[2, np.nan], [5, 25]])
    floats, array = np.where(stored, stored, np.inf)[::-1], io.BytesIO()
    np.save(array, floats[::-1])
    palette = Image.fromarray(np.array([[0, 1], [2, 3]], np.uint8))
    palette.putpalette(stored.repeat(3).tobytes())
    for file in (
        saved(Image.fromarray(stored), ".png"),
        saved(palette, ".png"),
        saved(Image.fromarray(stored.astype(np.uint16)), ".png"),
        File("t.pgm", b"P5 2 2 1023\n" + stored.astype(">u2").tobytes()),
        File("t.pgm", b"P2 2 2 200\n16 0 40 200"),
        File("t.pfm", b"Pf\n2 2\n-0.004\n" + floats.astype("<f4").tobytes()),
        File("t.pfm", b"Pf\n2 2\n3.0\n" + floats.astype(">f4").tobytes()),
        File("t.npy", array.getvalue()),
    ):
        np.testing.assert_array_equal(read_disparity(file, 8), truth)
    with pytest.raises(InputError, match="not a colour picture"):
        read_disparity(saved(LEFT, ".png"))
    assert read_mask(saved(Image.fromarray(np.array([[0, 128, 255]], np.uint8)), ".png")).tolist() == [[0, 0, 1]]


def test_damaged_and_oversized_images_are_refused():
    with pytest.raises(InputError, match="damaged"):
        read_image(File("cut.png", saved(LEFT, ".png").content[:2000]))
    with pytest.raises(InputError, match="megapixels"):
        read_image(File("huge.pgm", b"P5 9000 9000 255\n"))
    photo = np.broadcast_to(np.uint8(0), (3000, 4000))
    with pytest.raises(InputError, match="reduce the scale"):
        stereo_problem(photo, photo)
    with pytest.raises(InputError, match=r"GB.*number of labels"):
        stereo_problem(photo, photo, Stereo(scale=0.4, labels=256))
    offer = quick_settings(photo.shape, 300)
    assert 50_000 < photo.size * offer.scale**2 < 400_000 and offer.labels > 300 * offer.scale


@pytest.mark.parametrize("size", [(1, 1), (7, 1), (30, 20)])
def test_a_one_pixel_or_constant_image_gets_a_right_answer(lpdg, tmp_path, size):
    Image.new("L", size, 0).save(path := tmp_path / "flat.png")
    stereo, restored = lpdg("stereo", path, path), lpdg("deconvolve", path, "--noise", 0)
    assert (stereo["status"], stereo["energy"], len(stereo["labelling"])) == ("optimal", 0, size[0] * size[1])
    assert (restored["status"], restored["error_percent"]) == ("optimal", 0)


def test_advice_on_a_good_a_swapped_and_a_shifted_pair():
    left, right = np.asarray(LEFT), np.asarray(RIGHT)
    advice = advise(left, right)
    assert advice.warnings == () and 10 <= advice.labels_at(1) <= 16
    assert advice.notes(Stereo()) == () and "need about" in advice.notes(Stereo(labels=4))[0]
    assert ["swapped" in warning for warning in advise(right, left).warnings] == [True]
    assert ["rectified" in warning for warning in advise(left, np.roll(right, 3, axis=0)).warnings] == [True]


def test_the_2003_layout(tmp_path):
    (folder := tmp_path / "cones").mkdir()
    for name, value in (("im2", 9), ("im6", 9), ("disp2", 120), ("occl", 255)):
        Image.new("L", (450, 4), value).save(folder / f"{name}.png")
    scene = catalogue(tmp_path)["cones"]
    assert (scene.settings.labels, set(scene.pose({}).truth)) == (32, {30})


def test_the_shared_scenes_load_and_look_right(shared, lpdg):
    scenes = catalogue(shared / "stereo")
    for name, labels in (("tsukuba", 16), ("venus", 20), ("teddy-2014", 64)):
        assert (scenes[name].settings.labels, scenes[name].settings.scale) == (labels, 1)
        flags = ["--scale", 0.25, "--labels", labels // 4 + 1, "--tolerance", 100]
        assert lpdg("example", name, "--data", shared / "stereo", *flags)["error_percent"] < 15
    for pair, largest in (
        (("tsukuba/imL.png", "tsukuba/imR.png"), 14),
        (("teddy-2014/im0.png", "teddy-2014/im1.png"), 50),
    ):
        advice = advise(*(read_image(shared / "stereo" / name) for name in pair))
        assert advice.warnings == () and 0.85 * largest <= advice.disparity <= 1.6 * largest


def test_tsukubas_two_truths_agree(shared):
    truths = [read_disparity(shared / "stereo" / "tsukuba" / name, 16) for name in ("truedisp.pgm", "groundtruth.png")]
    np.testing.assert_array_equal(*truths)
