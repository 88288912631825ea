"""Where the viewer's files are."""

from pathlib import Path

VIEWER = Path(__file__).parent / "src"
BUNDLE = Path(__file__).parent / "bundle.js"
THUMBNAILS = Path(__file__).parent / "thumbnails"
