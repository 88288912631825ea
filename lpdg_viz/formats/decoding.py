"""Decoding image files: TIFF with tifffile, 16-bit colour PNG with imagecodecs, and the rest with Pillow."""

import io
import logging
import math
import warnings
import zlib
from dataclasses import replace

import numpy as np
from PIL import ExifTags, Image, ImageOps

from lpdg_viz.errors import InputError
from lpdg_viz.formats import netpbm
from lpdg_viz.formats.files import File, naming
from lpdg_viz.formats.labelling_png import is_labelling
from lpdg_viz.formats.raster import TOO_LARGE, Raster, as_opacity, check_pixel_count, upright

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "PPM", "GIF")
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PNG = b"\x89PNG\r\n\x1a\n"
_PNG_PICTURE_CHUNKS = (b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"eXIf", b"acTL", b"fcTL", b"fdAT")
_MOST_CHANNELS = 5  # CMYK and alpha

# What is wrong with a file is told in an InputError, so tifffile's log need not reach standard error as well.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def decode(file: File) -> Raster:
    """Return the first picture of an image file. Its content decides the format, not its name."""
    content = file.content
    with naming(file.name), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")
        try:
            if netpbm.SIGNATURE.match(content):
                return netpbm.read_netpbm(content)
            if content.startswith(_TIFF):
                return _with_tifffile(content)
            return _with_pillow(_without_damaged_metadata(content) if content.startswith(_PNG) else content)
        except (InputError, ImportError):
            raise
        except Image.DecompressionBombError:
            raise InputError(TOO_LARGE) from None
        except Image.UnidentifiedImageError:
            if content.startswith((_PNG, b"\xff\xd8", *_TIFF)):
                raise InputError("the image is damaged (its header cannot be read)") from None
            raise InputError("not an image that can be read (PNG, JPEG, TIFF, WebP, BMP, GIF, PGM, PPM, PFM)") from None
        except Exception as error:  # each codec has errors of its own
            raise InputError(f"the image is damaged ({error})") from None


def _without_damaged_metadata(png: bytes) -> bytes:
    """Keep only a PNG's picture and its intact text chunks, so that damaged metadata is ignored as in a viewer."""
    kept, start = [_PNG], len(_PNG)
    while start < len(png):
        chunk = png[start : start + 12 + int.from_bytes(png[start : start + 4])]
        name, start = chunk[4:8], start + len(chunk)
        if name in _PNG_PICTURE_CHUNKS or (name == b"tEXt" and zlib.crc32(chunk[4:-4]).to_bytes(4) == chunk[-4:]):
            kept.append(chunk)
    return b"".join(kept)


def _with_pillow(content: bytes) -> Raster:
    with Image.open(io.BytesIO(content), formats=FORMATS) as stored:
        check_pixel_count(stored.width * stored.height)
        has_more = stored.format != "MPO" and getattr(stored, "is_animated", False)
        if stored.format == "PNG" and content[24] == 16 and stored.mode in ("RGB", "RGBA", "LA"):
            import imagecodecs  # Pillow would keep only the high bytes

            pixels = upright(imagecodecs.png_decode(content), stored.getexif().get(ExifTags.Base.Orientation))
            count = 1 if pixels.shape[2] == 2 else 3
            opacity = as_opacity(pixels[..., count:]) if pixels.shape[2] > count else None
            return Raster(pixels[..., :count], opacity, has_more=has_more)
        image, opacity, palette = ImageOps.exif_transpose(stored), None, None
        if image.mode.startswith("I"):
            values = np.atleast_3d(np.asarray(image, np.uint16))
            opacity = as_opacity(values != image.info["transparency"]) if "transparency" in image.info else None
        else:
            mode = image.mode if image.mode in ("1", "P") else "L" if image.mode in ("L", "LA") else "RGB"
            values = np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode), np.uint8))
            palette = np.array(image.getpalette(), np.uint8).reshape(-1, 3) if mode == "P" else None
            if image.has_transparency_data:
                opacity = as_opacity(np.asarray(image.convert("RGBA"))[..., 3:])
        return Raster(
            values,
            opacity,
            palette,
            white=1 if image.mode == "1" else None,
            is_lossy=stored.format in ("JPEG", "MPO"),
            is_labelling=is_labelling(image),
            has_more=has_more,
        )


def _with_tifffile(content: bytes) -> Raster:
    from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile

    with TiffFile(io.BytesIO(content)) as tiff:
        page = tiff.pages.first
        check_pixel_count(page.imagewidth * page.imagelength * page.imagedepth)
        check_pixel_count(math.prod(page.chunks) // _MOST_CHANNELS)
        if page.samplesperpixel > _MOST_CHANNELS:
            raise InputError(f"has {page.samplesperpixel} channels; save a grey or RGB picture")
        ends = [start + size for start, size in zip(page.dataoffsets, page.databytecounts, strict=True)]
        if max(ends) > len(content):
            raise ValueError("it is cut short")
        meaning, bits = page.photometric, page.bitspersample
        is_fax = page.compression in (COMPRESSION.CCITTRLE, COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4)
        is_lossy = page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG)
        counts = {PHOTOMETRIC.MINISWHITE: 1, PHOTOMETRIC.MINISBLACK: 1, PHOTOMETRIC.PALETTE: 1}
        counts |= {PHOTOMETRIC.RGB: 3, PHOTOMETRIC.SEPARATED: 4}
        if is_fax or is_lossy or meaning not in counts:  # Pillow converts their colours, and tifffile does not
            return replace(_with_pillow(content), is_lossy=is_lossy)
        # The axes are: channels stored by planes, depth, rows, columns, and channels stored by pixels.
        pixels = np.dstack(tuple(page.asarray(squeeze=False, maxworkers=1)[:, 0]))
        pixels = upright(pixels, page.tags.valueof("Orientation"))
        has_more = page.imagedepth > 1 or (len(tiff.pages) > 1 and not tiff.pages.get(1).aspage().is_reduced)
        colours = page.colormap if meaning == PHOTOMETRIC.PALETTE else None
    if pixels.dtype.kind not in "fiub":
        raise InputError(f"holds numbers of the type {pixels.dtype}; save real ones")
    count = counts[PHOTOMETRIC(meaning)]
    has_alpha = any(extra != EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples[:1])
    if count == 1 and pixels.shape[2] > 1 and not has_alpha:  # bands, whose meaning the file does not state
        if pixels.shape[2] != 3:
            raise InputError(f"has {pixels.shape[2]} channels that are no colours; save a grey or RGB picture")
        count = 3
    values = pixels[..., :count].astype(np.uint8 if pixels.dtype == bool else pixels.dtype)
    alpha = pixels[..., count : count + 1]
    opacity = as_opacity(alpha) if has_alpha else None
    if opacity is not None and page.extrasamples[0] == EXTRASAMPLE.ASSOCALPHA:  # colours are stored times the opacity
        values = (np.minimum(values, alpha) / opacity.clip(min=1e-9)).astype(values.dtype)
    return Raster(
        _cmyk_to_rgb(values) if count == 4 else values,
        opacity,
        None if colours is None else (colours.T >> (8 if colours.max() > 255 else 0)).astype(np.uint8),
        white=2**bits - 1 if isinstance(bits, int) and bits % 8 and colours is None else None,
        is_inverted=meaning == PHOTOMETRIC.MINISWHITE,
        has_more=has_more,
    )


def _cmyk_to_rgb(inks: np.ndarray) -> np.ndarray:
    full = 1 if inks.dtype.kind == "f" else np.iinfo(inks.dtype).max
    colours = (full - inks[..., :3]) * (1 - inks[..., 3:] / np.float32(full))
    return colours if full == 1 else np.rint(colours).astype(inks.dtype)
