"""The explorer in Safari's engine."""

import io

import pytest
from PIL import Image


@pytest.mark.parametrize("query", ["", "?example=triangle"])
def test_the_picture_is_drawn(safari, server, query):
    safari.open(f"{server.url}/{query}").settle()
    safari.until("""[...document.querySelectorAll(".main .picture")].slice(0, 1)
        .map((canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height))
        .some(({data}) => new Set(new Uint32Array(data.buffer)).size > 8)""")
    box = safari.read("document.querySelector('.main .picture').getBoundingClientRect().toJSON()")
    # The driver's screenshot of a single canvas is black.
    with Image.open(io.BytesIO(safari.driver.get_screenshot_as_png())) as screen:
        seen = screen.crop([box[side] for side in ("left", "top", "right", "bottom")])
    assert min(seen.size) > 100 and len(seen.getcolors(10**6)) > 8


def test_the_triangle_plays_to_its_certificate(safari, server):
    safari.open(f"{server.url}/?example=triangle").settle().click("Play").settle("store.frame.status")
    assert safari.read("[store.frame.status, store.frame.bound]") == ["optimal", pytest.approx(5, abs=1e-4)]
    safari.until("document.querySelector('.explorer').innerText.includes('Certified optimal')")
