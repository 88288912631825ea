"""Text for figures: finds fonts that have the needed glyphs, and wraps lines to fit. Lengths are in points."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from matplotlib import get_data_path
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from lpdg_viz.exports.text import printable

_FAMILY = "DejaVu Sans"  # it comes with matplotlib
_LONGEST = 300  # characters; more fit in no heading


class Lettering:
    """Measures and wraps text at one font size. `families` lists the installed fonts that `texts` need."""

    def __init__(self, size: float, texts: Iterable[str]) -> None:
        self.size, self.line, self.families = size, 1.3 * size, list[str]()
        self._lacking = {sign for text in texts for sign in printable(text)[:_LONGEST]}
        for family in _families():
            with suppress(OSError, RuntimeError, ValueError):  # a font that was removed, or is damaged
                font = get_font(findfont(FontProperties(family=[family]), fallback_to_default=False))
                found = {sign for sign in self._lacking if font.get_char_index(ord(sign))}
                # Only TrueType outlines can be embedded as Type 42.
                if family == _FAMILY or (found and font.scalable and _is_truetype(font.get_sfnt_table("maxp"))):
                    self.families.append(family)
                    self._lacking -= found
            if not self._lacking:
                break

    def legible(self, text: str) -> str:
        """Return one of the constructor's texts, with U+FFFD in place of characters that no font has."""
        return "".join("\ufffd" if sign in self._lacking else sign for sign in printable(text)[:_LONGEST])

    def width(self, text: str) -> float:
        return self.size * _ems(text, tuple(self.families))

    def cut(self, text: str, width: float) -> str:
        return text if self.width(text) <= width else f"{self._head(text, width - self.width('…')).rstrip()}…"

    def wrap(self, text: str, width: float) -> list[str]:
        """Break text into lines that fit the width. Lines end at spaces, unless a word is too long."""
        lines = []
        while text:
            line = self._head(text, width)
            if line != text and " " in text[: len(line) + 1]:
                line = text[: len(line) + 1].rpartition(" ")[0]
            lines.append(line)
            text = text[len(line) :].lstrip(" ")
        return lines

    def balanced(self, text: str, width: float) -> list[str]:
        """Wrap text into as many lines as `wrap` does, but avoid a single word on the last line."""
        lines = self.wrap(text, width)
        if len(lines) > 1 and " " not in lines[-1]:
            start, _, word = lines[-2].rpartition(" ")
            if start and self.width(last := f"{word} {lines[-1]}") <= width and last in text:
                lines[-2:] = start, last
        return lines

    def shortened(self, text: str, ending: str, width: float, most: int) -> list[str]:
        """Wrap `text + ending` into at most `most` lines. If it is too long, cut the text and keep the ending."""
        lines = self.wrap(text + ending, width)
        if len(lines) > most:
            lines = self.wrap(text, width)
            rest = " ".join(lines[most - 1 :])
            lines = [*lines[: most - 1], self.cut(rest, width - self.width(ending)) + ending]
        return lines

    def _head(self, text: str, width: float) -> str:
        if self.width(text) <= width:
            return text
        total = 0.0
        for count, sign in enumerate(text):
            if (total := total + self.width(sign)) > width:
                return text[: max(count, 1)]
        return text


def _is_truetype(profile: object) -> bool:
    return isinstance(profile, dict) and profile["version"] == (1, 0) and profile["maxPoints"] > 0


def _families() -> Iterator[str]:
    """Yield the font families to try, sans-serif first.

    The other fonts that come with matplotlib are skipped, since they hold mathematical symbols in place of letters.
    """
    yield _FAMILY
    regular = [font for font in fontManager.ttflist if (font.style, font.weight) == ("normal", 400)]
    names = {font.name for font in regular if not font.fname.startswith(get_data_path())}
    yield from sorted(names - {_FAMILY}, key=lambda name: ("Sans" not in name, name))


@lru_cache(4096)
def _ems(text: str, families: tuple[str, ...]) -> float:
    """Return a text's width in ems, with a little to spare, since hinting widens small type.

    The text is measured between two bars, so that spaces at its ends count.
    """
    font = FontProperties(family=list(families), size=100)
    whole, bars = (text_to_path.get_text_width_height_descent(each, font, False)[0] for each in (f"|{text}|", "||"))
    return 1.02 * (whole - bars) / 100
