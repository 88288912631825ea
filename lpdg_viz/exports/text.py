"""Users' text as a file can hold it."""

import unicodedata


def printable(text: str) -> str:
    """One line. Control characters, lone surrogates and non-characters, which XML and UTF-8 refuse, become U+FFFD."""
    line = " ".join(text.split())
    return "".join("\ufffd" if unicodedata.category(sign) in ("Cc", "Cs", "Cn") else sign for sign in line)
