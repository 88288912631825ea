"""The same numbers, however an image file lays them out."""

import io
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image
from test_images import saved

from lpdg_viz import MRF, InputError, InputWarning, labelling_for, read_disparity, read_image
from lpdg_viz.formats.files import File
from lpdg_viz.formats.images import read_mask, read_segments

pytestmark = pytest.mark.filterwarnings("error::lpdg_viz.InputWarning")
PHOTO = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8)
NUMBERS = np.arange(10, 360, 10).reshape(5, 7)
LAYOUTS = [
    {"byteorder": order, **more}
    for order in "<>"
    for more in ({}, {"compression": "zlib"}, {"compression": "lzw"}, {"tile": (16, 16)}, {"bigtiff": True})
]


def tiff(array, **options):
    tifffile.imwrite(stream := io.BytesIO(), array, **options)
    return File("picture.tif", stream.getvalue())


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_a_colour_tiff_in_any_layout(layout):
    for stored in (PHOTO, PHOTO.astype(np.uint16) * 257 ^ 1, PHOTO / np.float32(255), PHOTO / 255):
        planes = tiff(np.moveaxis(stored, 2, 0), photometric="rgb", planarconfig="separate", **layout)
        for file in (tiff(stored, photometric="rgb", **layout), planes):
            np.testing.assert_allclose(read_image(file), PHOTO, atol=0.01)


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_a_tiff_of_truth_segments_or_labels(layout):
    mrf = MRF.from_cost_volume(np.zeros((5, 7, 400)), 1, 1)
    for kind in ("u2", "i2", "u4", "i4", "i8", "f4", "f8"):
        file = tiff(NUMBERS.astype(kind), **layout)
        for values in (read_disparity(file), read_segments(file), labelling_for(mrf, file).reshape(5, 7)):
            np.testing.assert_array_equal(values, NUMBERS)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_turned_as_a_png_is(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    files = [saved(Image.fromarray(PHOTO), suffix, exif=exif) for suffix in (".tif", ".png")]
    np.testing.assert_array_equal(*map(read_image, files))


def test_the_colours_of_a_tiff():
    photo, bits = Image.fromarray(PHOTO), Image.fromarray(PHOTO[..., 0] > 127)
    assert (read_image(saved(photo.quantize(8), ".tif")) == photo.quantize(8).convert("RGB")).all()
    assert (read_image(tiff(255 - PHOTO[..., 0], photometric="miniswhite")) == PHOTO[..., :1]).all()
    for compression in ("raw", "group4"):
        assert (read_mask(saved(bits, ".tif", compression=compression)) == bits).all()
    flat = Image.new("RGB", (16, 16), (200, 90, 30))
    for file in (saved(flat, ".tif", compression="jpeg"), saved(flat.convert("YCbCr"), ".tif", compression="tiff_lzw")):
        np.testing.assert_allclose(read_image(file), np.asarray(flat), atol=3)
    for red, alpha in ((200, "unassalpha"), (40, "assocalpha")):
        file = tiff(np.uint8([[[red, 0, 0, 51]]]), photometric="rgb", extrasamples=[alpha])
        np.testing.assert_allclose(read_image(file), [[[244, 204, 204]]], atol=1)


def test_a_tiff_that_is_odd_is_told():
    with pytest.warns(InputWarning, match="several pictures"):
        assert (read_image(tiff(np.stack([PHOTO, PHOTO // 2]), photometric="rgb")) == PHOTO).all()
    with pytest.warns(InputWarning, match="read as black and white"):
        assert read_image(tiff(np.float32([[-2, 0, 2]]))).ravel().tolist() == [0, 127.5, 255]
    for length in (6, 40, -20):
        with pytest.raises(InputError, match="damaged"):
            read_image(File("cut.tif", tiff(PHOTO, photometric="rgb", compression="zlib").content[:length]))


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b" \n", b"\r", b" "])
def test_a_netpbm_header_with_any_line_end(end):
    numbers = NUMBERS.astype("<f4")
    numbers.view("u1")[-1, 0] = 10  # so that the stored values begin with a line feed
    for header, stored, read in (
        (b"Pf|7 5|-1.0|", numbers[::-1], numbers),
        (b"Pf|7 5|1.0|", numbers[::-1].astype(">f4"), numbers),
        (b"P5|7 5|65535|", NUMBERS.astype(">u2"), NUMBERS),
        (b"P5|5 5|255|", np.full(25, 10, "u1"), np.full((5, 5), 10)),
    ):
        np.testing.assert_array_equal(read_disparity(File("t", header.replace(b"|", end) + stored.tobytes())), read)
    assert (read_image(File("a.ppm", end.join([b"P6", b"7 5", b"255", PHOTO.tobytes()]))) == PHOTO).all()
    for content in (end.join([b"P4", b"3 1", b"\xa0"]), end.join([b"P1", b"3 1", b"101"])):
        assert read_image(File("a.pbm", content)).ravel().tolist() == [0, 255, 0]


def test_a_netpbm_file_of_the_wrong_length_is_refused():
    whole = b"P5\n3 1\n255\n\x01\n\x02"
    for content in (whole.replace(b"\n", b"\r\n"), whole[:-1], b"P5\r\n3 1\r\n255\r\n\x01\x02"):
        with pytest.raises(InputError, match="damaged"):
            read_image(File("a.pgm", content))


@pytest.mark.parametrize(
    ("chunk", "error"), [(b"tEXtTitle\0a", 1), (b"zTXtTitle\0\7a", 0), (b"iCCPa\0\7a", 0), (b"pHYs\1", 0)]
)
def test_a_png_with_a_damaged_note_is_read(chunk, error):
    content = saved(Image.fromarray(PHOTO), ".png").content
    packed = (len(chunk) - 4).to_bytes(4) + chunk + (zlib.crc32(chunk) ^ error).to_bytes(4)
    for place in (33, len(content) - 12):
        assert (read_image(File("a.png", content[:place] + packed + content[place:])) == PHOTO).all()
