"""Makes users' text safe to write into an exported file."""

import unicodedata


def printable(text: str) -> str:
    """Return text on one line, with U+FFFD for what XML or UTF-8 refuse: controls, lone surrogates, non-characters."""
    line = " ".join(text.split())
    return "".join("\ufffd" if unicodedata.category(sign) in ("Cc", "Cs", "Cn") else sign for sign in line)
